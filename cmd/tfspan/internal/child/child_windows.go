package child

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/windows"
)

// Notify keeps Ctrl-C and Ctrl-Break from ending this process until stop is
// called, and delivers them.
func Notify() (signals <-chan os.Signal, stop func()) {
	stops := make(chan os.Signal, 8)
	signal.Notify(stops, os.Interrupt, syscall.SIGTERM)
	return stops, func() { signal.Stop(stops) }
}

// A forwarder has nothing to forward on Windows: the console sends its events
// to every process that is attached to it.
type forwarder struct{}

func newForwarder() *forwarder { return new(forwarder) }

func (*forwarder) startWitness() {}

func (*forwarder) close() {}

func (*forwarder) run(_ *os.Process, signals <-chan os.Signal, signalled func(), exited <-chan struct{}) {
	for {
		select {
		case <-exited:
			return
		case <-signals:
			signalled()
		}
	}
}

// openTerminal leaves the command a pipe. Terraform colours its output whatever
// it writes to, but cannot turn on a console's escape codes through a pipe.
func (r *relay) openTerminal() {
	var mode uint32
	if screen, ok := r.to.(*os.File); ok && windows.GetConsoleMode(windows.Handle(screen.Fd()), &mode) == nil {
		_ = windows.SetConsoleMode(windows.Handle(screen.Fd()), mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
	}
}

// startStandby has no shell to start.
func (*relay) startStandby() {}

func isClosedPipe(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA)
}
