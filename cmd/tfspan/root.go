package main

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/load"
)

// version is set by the release build.
var version string

// Tests set these to zero, so that none has to wait.
var (
	// progressDelay is how long work goes on before it gets a bar.
	progressDelay = 700 * time.Millisecond
	// echoTime is how late a signal may come and still be the one that ended
	// the command under run, rather than a request to stop sending.
	echoTime = 200 * time.Millisecond
)

func rootCommand(std files.Streams, con *console.Console) *cobra.Command {
	root := &cobra.Command{
		Use:   "tfspan",
		Short: "Turn a Terraform or OpenTofu debug log into a trace",
		Long: `tfspan turns a Terraform or OpenTofu debug log into an OpenTelemetry trace and
says where the time went.

A LOG is a debug log, plain or gzipped, a trace saved by "tfspan convert", or -
for standard input. To make one:

  TF_LOG=TRACE TF_LOG_PATH=plan.log terraform plan`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addByNeed(root, []need{
		{"Find what was slow", []offer{
			{reportCommand(std, con), "tfspan report plan.log"},
		}},
		{"See it in a backend or viewer", []offer{
			{viewCommand(std, con), "tfspan view plan.log"},
			{exportCommand(std, con), "tfspan export plan.log --endpoint http://localhost:4318"},
			{convertCommand(std, con), "tfspan convert plan.log -o plan.jsonl"},
		}},
		{"Follow a run", []offer{
			{runCommand(std, con), "tfspan run -- terraform apply"},
			{watchCommand(std, con), "tfspan watch apply.log"},
		}},
		{"Compare runs", []offer{
			{compareCommand(std, con), "tfspan compare before.log after.log"},
			{trendCommand(std, con), "tfspan trend traces/"},
		}},
		{"Share evidence", []offer{
			{showCommand(std, con), "tfspan show apply.log aws_dynamodb_table.orders"},
			{scrubCommand(std, con), "tfspan scrub apply.log -o scrubbed.log"},
		}},
	})
	root.SetFlagErrorFunc(suggestFlag)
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
	con := console.New(stderr, progressDelay)
	root := rootCommand(files.NewStreams(stdin, stdout, stderr), con)
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	parsed := false // every error before a command starts is one of usage
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }

	cmd, err := root.ExecuteC()
	con.NoteHidden()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	con.Notef("%s", strings.TrimSpace(err.Error()))
	if errors.As(err, new(usageError)) || errors.Is(err, load.ErrSavedWithUI) || !parsed {
		fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return statusUsage
	}
	return statusFailed
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
