package main

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
)

// version is set by the release build.
var version string

// An app is one invocation. Results go to stdout and all else to stderr.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	warnings warningLimit
	// holdsSignals is set by a command that handles interrupts itself.
	holdsSignals bool
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "tfspan",
		Short: "Turn a Terraform or OpenTofu debug log into a trace",
		Long: `tfspan turns a Terraform or OpenTofu debug log into an OpenTelemetry trace and
says where the time went.

A LOG is a debug log, plain or gzipped, a trace saved by "tfspan convert", or -
for standard input.`,
		Example: `  TF_LOG=TRACE TF_LOG_PATH=plan.log terraform plan
  tfspan report plan.log
  tfspan export plan.log
  tfspan run -- terraform apply`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		a.compareCommand(),
		a.convertCommand(),
		a.exportCommand(),
		a.reportCommand(),
		a.viewCommand(),
		a.runCommand(),
	)
	return root
}

// The exit statuses. The run command returns Terraform's instead.
const (
	statusFailed = 1
	statusUsage  = 2
)

// An exitStatus is an error that sets the exit status and prints nothing.
type exitStatus int

func (s exitStatus) Error() string { return "exit status " + strconv.Itoa(int(s)) }

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// execute runs a command line and returns its exit status.
func execute(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	parsed := false // every error before a command starts is one of usage
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }

	cmd, err := root.ExecuteC()
	a.reportHiddenWarnings()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	a.notef("%s", strings.TrimSpace(err.Error()))
	if errors.As(err, new(usageError)) || !parsed {
		fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return statusUsage
	}
	return statusFailed
}

// notef prints a message on standard error.
func (a *app) notef(format string, args ...any) {
	fmt.Fprintf(a.stderr, "tfspan: %s\n", printable(fmt.Sprintf(format, args...)))
}

// printable spells out the characters that a terminal would act on, and indents
// every line after the first so that none can pass for a message of its own.
func printable(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = render.Printable(strings.TrimPrefix(line, "\t"))
	}
	return strings.Join(lines, "\n  ")
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
