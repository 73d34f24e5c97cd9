//go:build unix

package child

import (
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// Notify keeps the signals that stop a job, and a closed pipe, from ending this
// process until stop is called. It delivers the former.
func Notify() (signals <-chan os.Signal, stop func()) {
	stops, pipes := make(chan os.Signal, 8), make(chan os.Signal, 1)
	signal.Notify(stops, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) { // under nohup the command must inherit that
		signal.Notify(stops, syscall.SIGHUP)
	}
	signal.Notify(pipes, syscall.SIGPIPE)
	return stops, func() {
		signal.Stop(stops)
		signal.Stop(pipes)
	}
}

// settleTime lets a sender that signals one process after another finish.
// Signals within it count as one: timeout(1) signals its child, then the group.
const settleTime = 150 * time.Millisecond

// A forwarder sees to it that each signal reaches the command exactly once.
// Terraform stops gracefully at the first and abandons its state at the second.
//
// The command shares our process group, so that it can read the terminal, obeys
// Ctrl-Z and dies with the job. A signal to the group or the process tree thus
// reaches it without help, and one to our pid alone does not, yet the two look
// the same from here. A witness tells them apart: an idle shell, also our child
// and in our group. If the signal killed the witness, the command has it too.
type forwarder struct {
	witness *exec.Cmd // nil where there is no shell
	ask     io.Writer
	answer  io.Reader

	// settle waits for settleTime, and handled follows each signal. Tests replace
	// them to take the steps one at a time.
	settle, handled func()
}

func newForwarder() *forwarder {
	return &forwarder{settle: func() { time.Sleep(settleTime) }, handled: func() {}}
}

// The witness also ends when we do, since its input closes.
func (f *forwarder) startWitness() {
	witness := exec.Command("/bin/sh", "-c", "while read -r line; do echo; done")
	witness.Env = []string{}
	ask, askErr := witness.StdinPipe()
	answer, answerErr := witness.StdoutPipe()
	if askErr != nil || answerErr != nil {
		return
	}
	if err := witness.Start(); err == nil {
		f.witness, f.ask, f.answer = witness, ask, answer
	}
}

func (f *forwarder) close() {
	if f.witness != nil {
		_ = f.witness.Process.Kill()
		_ = f.witness.Wait()
		f.witness = nil
	}
}

// run forwards until the command exits.
func (f *forwarder) run(command *os.Process, signals <-chan os.Signal, signalled func(), exited <-chan struct{}) {
	for {
		select {
		case <-exited:
			return
		case received := <-signals:
			signalled()
			f.settle()
			shared := f.wasShared(received)
			for len(signals) > 0 {
				<-signals
			}
			if !shared {
				_ = command.Signal(received) // fails if it has just exited
			}
			f.handled()
		}
	}
}

// wasShared reports whether the command got the signal that we did. Asking the
// witness involves no race: with a fatal signal pending, it can never answer.
func (f *forwarder) wasShared(received os.Signal) bool {
	if f.witness == nil { // all we know is that a terminal signals the whole group
		terminal, err := os.Open("/dev/tty")
		if err == nil {
			_ = terminal.Close()
		}
		return err == nil && received != syscall.SIGTERM
	}
	_, _ = io.WriteString(f.ask, "\n")
	if _, err := f.answer.Read(make([]byte, 1)); err == nil {
		return false
	}
	f.close()
	f.startWitness()
	return true
}
