// Package child runs a command as if no program stood between it and the user,
// while keeping a copy of what it prints.
package child

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// A Command is a program to run and the streams that it should seem to have.
type Command struct {
	Args           []string
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// StdoutCopy and StderrCopy get what Stdout and Stderr get. Their errors
	// are ignored, so that a full disk does not disturb the command.
	StdoutCopy, StderrCopy io.Writer
	// Merged says that Stdout and Stderr are one file. They then stay one
	// stream, which keeps their order, and StdoutCopy gets all of it.
	Merged bool
	// Signals comes from [Notify].
	Signals <-chan os.Signal
	// Signalled is called as each signal comes, and must not block.
	Signalled func()
	// Aside is told where the command's lines end.
	Aside *Aside
	// System may be nil.
	System *syscall.SysProcAttr
}

// A Result tells how a command ended.
type Result struct {
	Start, End time.Time
	// Status is the exit status as a shell gives it: 128 plus the number of a
	// signal that killed the command.
	Status int
	// Signal is that signal, or 0.
	Signal syscall.Signal
	// OutputErr is the first failure to pass output on, other than a closed pipe.
	OutputErr error
}

// Run waits for the command. An error means that it did not start.
func (c *Command) Run() (Result, error) {
	forwarder := newForwarder()
	defer forwarder.close()
	defer c.Aside.end()
	return c.run(forwarder)
}

func (c *Command) run(forwarder *forwarder) (Result, error) {
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	if errors.Is(cmd.Err, exec.ErrDot) { // the user's PATH asks for it, as in a shell
		cmd.Err = nil
	}
	cmd.Env, cmd.Stdin, cmd.SysProcAttr, cmd.WaitDelay = c.Env, c.Stdin, c.System, lingerTime

	stdout, err := newRelay(c.Stdout, c.StdoutCopy, c.Aside)
	if err != nil {
		return Result{}, err
	}
	defer stdout.close()
	relays := []*relay{stdout}
	cmd.Stdout, cmd.Stderr = stdout.childEnd, stdout.childEnd
	if !c.Merged {
		stderr, err := newRelay(c.Stderr, c.StderrCopy, c.Aside)
		if err != nil {
			return Result{}, err
		}
		defer stderr.close()
		relays, cmd.Stderr = append(relays, stderr), stderr.childEnd
	}

	// A signal between the start of the witness and that of the command is lost.
	forwarder.startWitness()
	result := Result{Start: time.Now()}
	if err := cmd.Start(); err != nil {
		return Result{}, err
	}
	exited := make(chan struct{})
	var tasks sync.WaitGroup
	for _, r := range relays {
		tasks.Go(func() { r.run(exited) })
	}
	tasks.Go(func() { forwarder.run(cmd.Process, c.Signals, c.Signalled, exited) })
	_ = cmd.Wait() // ProcessState says all that matters
	result.End = time.Now()
	close(exited)
	tasks.Wait()

	result.Status = cmd.ProcessState.ExitCode()
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		result.Signal, result.Status = status.Signal(), 128+int(status.Signal())
	}
	for _, r := range relays {
		result.OutputErr = errors.Join(result.OutputErr, r.err)
	}
	return result, nil
}
