//go:build unix

package child

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// openTerminal makes the relay a pseudo-terminal, if it writes to a terminal
// and the system has one to give. It carries output only: the command keeps the
// user's terminal for its input and for Ctrl-C.
func (r *relay) openTerminal() {
	screen, ok := r.to.(*os.File)
	if !ok || !term.IsTerminal(int(screen.Fd())) {
		return
	}
	ourEnd, childEnd, err := pty.Open()
	if err != nil {
		return
	}
	r.ourEnd, r.childEnd = ourEnd, childEnd
	// Otherwise both terminals would turn \n into \r\n.
	_, _ = term.MakeRaw(int(childEnd.Fd()))

	resized, stopped := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(resized, syscall.SIGWINCH)
	_ = pty.InheritSize(screen, ourEnd)
	go func() {
		defer close(stopped)
		for range resized {
			_ = pty.InheritSize(screen, ourEnd)
		}
	}()
	r.stopResizing = func() {
		signal.Stop(resized)
		close(resized)
		<-stopped
	}
}

func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }
