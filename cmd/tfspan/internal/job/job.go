// Package job runs Terraform, or a script that runs it, with logging on, and
// reads its runs back from the log.
package job

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/capture"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/child"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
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
	// Redact applies [spans.Trace.Redact] to every run.
	Redact bool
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

// A Result is a command that has ended. Its log stays on disk until
// [Result.TakeRuns] is called.
type Result struct {
	convert.Process

	job         Job
	captured    *capture.Capture // nil when there is no log
	interrupted bool
}

// Run waits for the command. An error means that it did not start.
func (j Job) Run() (*Result, error) {
	captured, err := capture.Start()
	if err != nil && j.NeedsLog {
		return nil, fmt.Errorf("cannot capture the log: %w", err)
	}
	if err != nil {
		j.Console.Notef("running without a trace: cannot capture the log: %v", err)
	}
	ended, err := j.command(captured).Run()
	if err != nil {
		err = &StartError{j.Args[0], err}
		if captured != nil {
			err = errors.Join(err, captured.Remove())
		}
		return nil, err
	}
	if ended.OutputErr != nil {
		j.Console.Notef("some of the command's output was lost: %v", ended.OutputErr)
	}
	process := convert.Process{Start: ended.Start, End: ended.End, ExitCode: ended.Status, Failed: isFailure(ended.Status, j.Args)}
	return &Result{Process: process, job: j, captured: captured, interrupted: ended.Interrupted}, nil
}

func (j Job) command(captured *capture.Capture) *child.Command {
	c := &child.Command{
		Args: j.Args, Env: os.Environ(), Signals: j.Signals,
		Stdin: j.Streams.In, Stdout: j.Streams.Out, Stderr: j.Streams.Err, Merged: j.Streams.Merged(),
		StdoutCopy: io.Discard, StderrCopy: io.Discard,
	}
	if captured != nil {
		c.Env = append(c.Env, captured.Env...)
		c.StdoutCopy, c.StderrCopy = captured.Stdout, captured.Stderr
		c.Merged = c.Merged && !captured.LogsToStderr()
	}
	return c
}

// isFailure knows that under -detailed-exitcode, 2 means a plan with changes.
func isFailure(status int, args []string) bool {
	words := strings.Fields(strings.Join(args, " ") + " " + os.Getenv("TF_CLI_ARGS") + " " + os.Getenv("TF_CLI_ARGS_plan"))
	detailed := slices.ContainsFunc(words, func(word string) bool {
		name, value, hasValue := strings.Cut(strings.TrimLeft(strings.Trim(word, `"';`), "-"), "=")
		on, _ := strconv.ParseBool(value)
		return name == "detailed-exitcode" && (on || !hasValue)
	})
	return status != 0 && (status != 2 || !detailed)
}

func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
