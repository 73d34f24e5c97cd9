//go:build unix

package shim

import (
	"encoding/gob"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/capture"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/child"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
)

// relay runs the program that a shim stands in for, and ends as that does. It
// returns only if the program cannot be started. Where the run cannot be reported,
// as when tfspan was killed, it goes on as if there had been no shim.
func relay(shim string, args []string) error {
	program, err := stepAside(shim)
	if err != nil {
		return err
	}
	line := append([]string{program}, args...)
	if isProbe(args) {
		_ = os.Setenv("TF_LOG_PATH", os.DevNull)
		return become(line)
	}
	parent, err := dial(dirOf(shim))
	if err != nil {
		return become(line)
	}
	tap, err := capture.StartTap(dirOf(shim), reportWriter(func(chunk []byte) { parent.tell(Report{Log: chunk}) }))
	if err != nil {
		return become(line)
	}
	start := startOf(args)
	parent.tell(Report{Start: &start})

	signals, stopSignals := child.Notify()
	c := commandFor(start, tap, parent)
	c.Args, c.Signals = line, signals
	ended, err := c.Run()
	tap.Stop()
	if err != nil {
		return err
	}
	parent.tell(Report{End: &End{ended.Start, ended.End, ended.Status}})
	parent.awaitHearing()
	stopSignals()
	endAs(ended)
	return nil
}

func commandFor(start Start, tap *capture.Tap, parent *reporter) *child.Command {
	c := &child.Command{
		Env: append(os.Environ(), tap.Env...), System: endWithParent(), Aside: child.NewAside(io.Discard),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,

		Signalled:  func() { go parent.tell(Report{Signalled: true}) },
		Merged:     files.Streams{Out: os.Stdout, Err: os.Stderr}.Merged() && !tap.OnStderr,
		StdoutCopy: io.Discard,
		StderrCopy: reportWriter(func(chunk []byte) { parent.tell(Report{Stderr: chunk}) }),
	}
	switch {
	case tap.OnStdout:
		c.StdoutCopy = tap.Log
	case slices.Contains(progressCommands, start.Command):
		c.StdoutCopy = reportWriter(func(chunk []byte) { parent.tell(Report{Stdout: chunk}) })
	}
	if tap.OnStderr {
		c.StderrCopy = tap.Log
	}
	return c
}

// endAs dies by the signal that the program died by, if Go lets a process do that
// in silence.
func endAs(ended child.Result) {
	if slices.Contains([]syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGKILL, syscall.SIGTERM}, ended.Signal) {
		_ = syscall.Kill(os.Getpid(), ended.Signal)
		time.Sleep(time.Second) // another thread may be the one to take it
	}
	os.Exit(ended.Status)
}

// A reporter ignores errors, since the run must outlive the tfspan that listens.
type reporter struct {
	conn    net.Conn
	mu      sync.Mutex
	encoder *gob.Encoder
}

func dial(dir string) (*reporter, error) {
	r := new(reporter)
	err := within(dir, func() (err error) {
		r.conn, err = net.Dial("unix", socketName)
		return err
	})
	r.encoder = gob.NewEncoder(r.conn)
	return r, err
}

func (r *reporter) tell(report Report) {
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = r.encoder.Encode(report)
}

// awaitHearing returns when the listener has read the End, so that a command that
// has ended has no report still on its way.
func (r *reporter) awaitHearing() { _, _ = r.conn.Read(make([]byte, 1)) }

type reportWriter func(chunk []byte)

func (w reportWriter) Write(chunk []byte) (int, error) {
	w(chunk)
	return len(chunk), nil
}
