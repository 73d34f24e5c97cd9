package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/capture"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/child"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

// The statuses that a shell gives for a command that it cannot start.
const (
	statusCannotRun = 126
	statusNotFound  = 127
)

// A tracedRun is one use of the run command.
type tracedRun struct {
	*app
	in   input
	edit edits
	to   destination

	output, summary, html string
	keepLog, strict       bool

	connectErr error // why nothing can be sent
	failed     bool  // some part of the tracing did
}

func (a *app) runCommand() *cobra.Command {
	r := &tracedRun{app: a}
	cmd := &cobra.Command{
		Use:   "run [flags] -- terraform ARG...",
		Short: "Run Terraform or OpenTofu with logging on, then export the trace",
		Long: `Run starts the command with logging on and sends its trace when it ends, also
after a failure or an interrupt.

The command keeps its input, its output and its exit status, and each Ctrl-C
reaches it once. The raw log holds secrets and is deleted. A trace that cannot
be sent is saved for "tfspan export".`,
		Example: `  tfspan run -- terraform apply
  tfspan run -o plan.jsonl --html plan.html -- tofu plan
  tfspan run --slower-than 5m --summary "$GITHUB_STEP_SUMMARY" -- terraform apply -auto-approve`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a command, as in: tfspan run -- terraform plan")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return r.run(cmd.Context(), args) },
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false) // what follows the command's name is the command's
	flags.StringVarP(&r.output, "output", "o", "", "save the trace to `FILE`; with no endpoint set, send nothing")
	flags.StringVar(&r.summary, "summary", "", "append the report to `FILE`, as Markdown")
	flags.StringVar(&r.html, "html", "", "write the page that \"tfspan view\" shows to `FILE`")
	flags.BoolVar(&r.keepLog, "keep-log", false, "keep the raw log and output, which hold secrets, and print where")
	flags.BoolVar(&r.strict, "strict", false, "exit 1 if the command succeeds but tracing fails")
	r.to.addFlags(cmd)
	r.edit.addFlags(cmd)
	r.in.addRedactFlag(cmd)
	return cmd
}

func (r *tracedRun) run(ctx context.Context, args []string) error {
	if err := r.prepare(); err != nil {
		return err
	}
	if r.connectErr == nil {
		defer r.to.exporter.Close()
	}
	signals, stop := child.Notify()
	defer stop()
	r.holdsSignals = true

	command := child.Command{
		Args: args, Env: os.Environ(), Signals: signals,
		Stdin: r.stdin, Stdout: r.stdout, Stderr: r.stderr, StdoutCopy: io.Discard, StderrCopy: io.Discard,
		Merged: os.SameFile(statStream(r.stdout), statStream(r.stderr)),
	}
	files, err := capture.Start()
	switch {
	case err == nil:
		command.Env = append(command.Env, files.Env...)
		command.StdoutCopy, command.StderrCopy = files.Stdout, files.Stderr
		command.Merged = command.Merged && !files.LogsToStderr()
	case r.strict:
		return fmt.Errorf("cannot capture the log: %w", err)
	default:
		r.notef("running without a trace: cannot capture the log: %v", err)
	}

	result, err := command.Run()
	if err != nil {
		r.release(files, false)
		r.notef("cannot run %s: %v", args[0], innermost(err))
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return exitStatus(statusNotFound)
		}
		return exitStatus(statusCannotRun)
	}
	if result.OutputErr != nil {
		r.notef("some of the command's output was lost: %v", result.OutputErr)
	}
	process := &convert.Process{Start: result.Start, End: result.End, ExitCode: result.Status, Failed: isFailure(result.Status, args)}
	if files != nil {
		r.try(func() error { return r.trace(ctx, files, process, result.Interrupted, signals) })
	}
	if r.strict && r.failed && !process.Failed {
		return exitStatus(statusFailed)
	}
	return exitStatus(result.Status)
}

// prepare returns only what should keep the command from starting.
func (r *tracedRun) prepare() error {
	paths := []string{r.output, r.summary, r.html}
	for i, path := range paths {
		if path == "-" {
			return usagef("standard output is the command's: give a file in place of -")
		}
		if path != "" && slices.ContainsFunc(paths[:i], func(other string) bool { return other != "" && isOneFile(path, other) }) {
			return usagef("-o, --summary and --html need a file each: %s is given twice", path)
		}
	}
	if err := r.edit.resolve(r.app); err != nil {
		return err
	}
	ambient := pipelineAttrs()
	maps.Copy(ambient, r.edit.ambientAttrs)
	r.edit.ambientAttrs = ambient
	// The endpoint and the headers often come from a pipeline's secrets, whose
	// mistakes must not stop a deployment.
	r.connectErr = r.to.connect()
	if r.connectErr != nil && r.strict {
		return r.connectErr
	}
	return nil
}

// try does a part of the tracing, which must not cost the command its exit
// status, even by a panic.
func (r *tracedRun) try(part func() error) (ok bool) {
	defer func() {
		if cause := recover(); cause != nil {
			r.notef("internal error: %v", cause)
		}
		r.failed = r.failed || !ok
	}()
	err := part()
	if err != nil {
		r.notef("%v", err)
	}
	return err == nil
}

func (r *tracedRun) trace(ctx context.Context, files *capture.Capture, process *convert.Process, interrupted bool, signals <-chan os.Signal) error {
	runs, err := r.readAndRelease(files, process)
	if errors.Is(err, convert.ErrNotALog) {
		return errors.New("no trace: the command wrote no Terraform log; it must pass TF_LOG and TF_LOG_PATH on to Terraform, and a TF_LOG of your own must be TRACE, DEBUG or JSON")
	}
	if len(runs) == 0 {
		return fmt.Errorf("no trace: %w", err)
	}
	if last := runs[len(runs)-1].Trace; interrupted {
		last.Root.Attrs.SetBool(spans.KeyInterrupted, true)
		last.Identify()
	}
	r.deliver(ctx, runs, signals)
	return err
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
