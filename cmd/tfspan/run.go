package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/budget"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/child"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/deliver"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/edit"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/job"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/send"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/terragrunt"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/watch"
	"github.com/tfspan/tfspan/convert"
)

// The statuses that a shell gives for a command that it cannot start.
const (
	statusCannotRun = 126
	statusNotFound  = 127
)

// sendLimit is the longest that a slow server holds up a job, unless the user
// has set a timeout.
const sendLimit = 30 * time.Second

// runFlags holds the flags of the run command.
type runFlags struct {
	edits edit.Options
	to    send.Options

	redaction edit.Redaction
	budget    budget.Budget
	join      groupName

	output, summary, html string
	keepLog, strict       bool
	status                time.Duration
}

func runCommand(std files.Streams, con *console.Console) *cobra.Command {
	f := runFlags{edits: edit.Options{DescribePipeline: true}}
	cmd := &cobra.Command{
		Use:   "run [flags] -- terraform ARG...",
		Short: "Run Terraform or OpenTofu with logging on, then export the trace",
		Long: `Run starts the command with logging on and sends its trace when it ends, also
after a failure or an interrupt.

The command keeps its input, its output and its exit status, and each Ctrl-C
reaches it once. The raw log holds secrets and is not kept. A trace that cannot
be sent is saved for "tfspan export".

A job that is cancelled or killed keeps its trace: -o is kept up to date, and
the first signal saves and sends the run so far.

Terragrunt's units make one trace, and with --join so do a script's runs.`,
		Example: `  tfspan run -- terraform apply
  tfspan run -o plan.jsonl --html plan.html -- tofu plan
  tfspan run --html estate.html -- terragrunt run --all -- apply
  tfspan run --join deploy --max-duration 20m -- ./deploy.sh
  tfspan run --slower-than 5m --summary "$GITHUB_STEP_SUMMARY" -- terraform apply -auto-approve`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a command, as in: tfspan run -- terraform plan")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), std, con, args) },
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false) // what follows the command's name is the command's
	flags.StringVarP(&f.output, "output", "o", "", "save the trace to `FILE`; with no endpoint set, send nothing")
	flags.StringVar(&f.summary, "summary", "", "append the report to `FILE`, as Markdown")
	flags.StringVar(&f.html, "html", "", "write the page that \"tfspan view\" shows to `FILE`")
	flags.Var(&f.join, "join", "put all of a script's runs in one trace called `NAME`; implied for Terragrunt")
	flags.DurationVar(&f.status, "status", time.Minute, "say what each resource that has run for `DURATION` is doing, that often; 0 is off")
	flags.BoolVar(&f.keepLog, "keep-log", false, "keep the raw log and output, which hold secrets, and print where")
	flags.BoolVar(&f.strict, "strict", false, "exit 1 if the command succeeds but tracing fails")
	addSendFlags(cmd, &f.to)
	addEditFlags(cmd, &f.edits)
	addRedactFlags(cmd, &f.redaction)
	f.budget.AddFlags(flags)
	return cmd
}

func (f *runFlags) run(ctx context.Context, std files.Streams, con *console.Console, args []string) error {
	if err := f.checkOutputs(); err != nil {
		return err
	}
	if f.status < 0 {
		return usagef("--status cannot be negative")
	}
	editor, err := edit.New(f.edits, con)
	if err != nil {
		return usageError{err}
	}
	sender := send.New(f.to, con)
	defer sender.Close()
	// The endpoint and the headers often come from a pipeline's secrets, whose
	// mistakes must not stop a deployment.
	if err := sender.Err(); err != nil && f.strict && !isSDKDisabled() {
		return err
	}
	signals, stop := child.Notify()
	defer stop()

	aside := child.NewAside(std.Err)
	asideConsole := console.New(aside, 0)
	earlySender := send.New(f.to, asideConsole)
	defer earlySender.Close()
	delivery := deliver.Delivery{
		Streams: std, Console: con, Editor: editor, Sender: sender,
		Output: f.output, Summary: f.summary, HTML: f.html, Inputs: f.redaction.Paths(), NeverSend: isSDKDisabled(),
		Signals: signals, EchoTime: echoTime, SendLimit: f.sendLimit(),
		Interim: deliver.Interim{Console: asideConsole, Sender: earlySender},
	}
	companions := []func(context.Context, *job.Live){
		func(ctx context.Context, live *job.Live) { delivery.Accompany(ctx, live) },
	}
	if f.status > 0 {
		companions = append(companions, func(ctx context.Context, live *job.Live) {
			watch.Reminder{After: f.status, Status: live.Status, Clear: aside.Clear, Notef: asideConsole.Notef}.Run(ctx)
		})
	}

	result, err := job.Job{
		Args: args, Streams: std, Console: con, Signals: signals, Aside: aside, Companions: companions,
		NeedsLog: f.strict, KeepLog: f.keepLog, Redaction: f.redaction,
		Join: cmp.Or(string(f.join), terragrunt.Title(args)),
	}.Run()
	if startErr, ok := errors.AsType[*job.StartError](err); ok {
		con.Notef("%v", err)
		if startErr.NotFound() {
			return exitStatus(statusNotFound)
		}
		return exitStatus(statusCannotRun)
	}
	if err != nil {
		return err
	}

	return f.finish(ctx, &delivery, result)
}

// finish delivers the runs and returns the exit status. The command's own failure
// comes first, then the budget, then a failure of tracing.
func (f *runFlags) finish(ctx context.Context, delivery *deliver.Delivery, result *job.Result) error {
	verdict, isWhole := f.budget.Open(), false
	delivered := delivery.Deliver(ctx, func() ([]*convert.Run, error) {
		runs, err := result.TakeRuns()
		for _, run := range runs {
			verdict.Judge(run)
		}
		isWhole = err == nil || len(runs) == 0
		return runs, err
	})
	if result.Failed {
		return exitStatus(result.ExitCode)
	}
	if !isWhole {
		verdict.Doubt("the trace lacks some of the runs")
	}
	if status := verdict.Announce(delivery.Console); status != 0 {
		return exitStatus(status)
	}
	if f.strict && !delivered {
		return exitStatus(statusFailed)
	}
	return exitStatus(result.ExitCode)
}

func (f *runFlags) sendLimit() time.Duration {
	if f.to.HasTimeout() {
		return 0
	}
	return sendLimit
}

// isSDKDisabled reads OpenTelemetry's switch, for which only "true" is on.
func isSDKDisabled() bool {
	return strings.EqualFold(strings.TrimSpace(os.Getenv("OTEL_SDK_DISABLED")), "true")
}

func (f *runFlags) checkOutputs() error {
	paths := []string{f.output, f.summary, f.html}
	for i, path := range paths {
		if path == "-" {
			return usagef("standard output is the command's: give a file in place of -")
		}
		if path != "" && slices.ContainsFunc(paths[:i], func(other string) bool { return other != "" && files.AreOne(path, other) }) {
			return usagef("-o, --summary and --html need a file each: %s is given twice", path)
		}
	}
	return nil
}
