// Package job runs Terraform, or Terragrunt or a script that runs it, with logging
// on, and converts the log as it is written.
package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/child"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/edit"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/shim"
	"github.com/tfspan/tfspan/convert"
)

// A Job is a command to run as if tfspan were not there.
type Job struct {
	Args    []string
	Streams files.Streams
	Console *console.Console
	// Signals comes from [child.Notify].
	Signals <-chan os.Signal
	// NeedsLog keeps the command from starting if its log cannot be captured.
	NeedsLog bool
	// KeepLog leaves the log and the output on disk.
	KeepLog bool
	// Redaction is applied to every run.
	Redaction edit.Redaction
	// Join names the one trace that the runs make, or is "" for a trace each.
	Join string
	// Aside is standard error for as long as the command runs.
	Aside *child.Aside
	// Companions run beside the command if it has a log. Each must return soon
	// after its context is done, which is when the command has ended.
	Companions []func(context.Context, *Live)
}

// A StartError says that the command could not be started.
type StartError struct {
	name string
	err  error
}

func (e *StartError) Error() string {
	return fmt.Sprintf("cannot run %s: %v", e.name, innermost(e.err))
}

// NotFound reports whether there is no such command.
func (e *StartError) NotFound() bool {
	return errors.Is(e.err, exec.ErrNotFound) || errors.Is(e.err, fs.ErrNotExist)
}

// A Result is a command that has ended. [Result.TakeRuns] must be called.
type Result struct {
	convert.Process

	job  Job
	live *Live // nil when there is no log
}

// Run waits for the command. An error means that it did not start.
func (j Job) Run() (*Result, error) {
	live, err := j.startCapture()
	if err != nil && j.NeedsLog {
		return nil, fmt.Errorf("cannot capture the log: %w", err)
	}
	if err != nil {
		j.Console.Notef("running without a trace: cannot capture the log: %v", err)
	}
	ended, err := j.runCommand(live)
	if err != nil {
		err = &StartError{j.Args[0], err}
		if live != nil {
			err = errors.Join(err, live.discard())
		}
		return nil, err
	}
	if ended.OutputErr != nil {
		j.Console.Notef("some of the command's output was lost: %v", ended.OutputErr)
	}
	process := processOf(ended.Start, ended.End, ended.Status, shim.HasDetailedExitCode(j.Args))
	return &Result{Process: process, job: j, live: live}, nil
}

func (j Job) runCommand(live *Live) (child.Result, error) {
	c := &child.Command{
		Args: j.Args, Env: os.Environ(), Signals: j.Signals, Signalled: func() {}, Aside: j.Aside,
		Stdin: j.Streams.In, Stdout: j.Streams.Out, Stderr: j.Streams.Err, Merged: j.Streams.Merged(),
		StdoutCopy: io.Discard, StderrCopy: io.Discard,
	}
	if live == nil {
		return c.Run()
	}
	c.Env, c.Signalled = append(c.Env, live.captured.Env...), live.noteSignal
	c.StdoutCopy, c.StderrCopy = live.captured.Stdout, live.captured.Stderr
	c.Merged = c.Merged && !live.captured.LogsToStderr()
	if live.group != nil {
		args, env := live.group.install(live.captured)
		c.Args, c.Env = args, append(c.Env, env...)
	}

	var companions sync.WaitGroup
	defer companions.Wait()
	ctx, commandEnded := context.WithCancel(context.Background())
	defer commandEnded()
	for _, companion := range j.Companions {
		companions.Go(func() {
			if err := guard(func() { companion(ctx, live) }); err != nil {
				console.New(j.Aside, 0).Notef("%v", err)
			}
		})
	}
	return c.Run()
}

// guard turns a panic into an error, since our bug must not cost the command its
// parent.
func guard(work func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	work()
	return nil
}

// processOf knows that under -detailed-exitcode, 2 means a plan with changes.
func processOf(start, end time.Time, status int, detailed bool) convert.Process {
	return convert.Process{Start: start, End: end, ExitCode: status, Failed: status != 0 && (status != 2 || !detailed)}
}

func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
