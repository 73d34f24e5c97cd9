package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/activity"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/watch"
	"github.com/tfspan/tfspan/convert"
)

// watchFlags holds the flags of the watch command.
type watchFlags struct {
	log      watch.LogOptions
	timezone zoneChoice
	format   render.Format
	interval time.Duration
}

func watchCommand(std files.Streams, con *console.Console) *cobra.Command {
	f := watchFlags{format: render.Text}
	cmd := &cobra.Command{
		Use:   "watch LOG",
		Short: "Follow a growing log and say what the run is doing now",
		Long: `Watch follows a log that Terraform is writing, and says what each resource in
progress is doing and for how long: on a live screen, or as lines if standard
output is not a terminal.

It waits for a LOG that does not exist yet, and prints the report when the run
ends or on Ctrl-C.`,
		Example: `  TF_LOG=TRACE TF_LOG_PATH=apply.log terraform apply   # in another terminal
  tfspan watch apply.log
  tfspan watch apply.log --format json --interval 1s`,
		Args: needOneLog,
		RunE: func(cmd *cobra.Command, logs []string) error { return f.run(cmd.Context(), std, con, logs[0]) },
	}
	flags := cmd.Flags()
	flags.Var(&f.format, "format", "write as `FORMAT`: text or json")
	flags.DurationVar(&f.interval, "interval", 5*time.Second, "print lines every `DURATION`; the screen keeps its own pace")
	flags.BoolVar(&f.log.Next, "next", false, "pass over the runs that LOG already holds, and wait for another")
	flags.StringVar(&f.log.UI, "ui", "", "`FILE` to which Terraform's own output is going, which ties calls to resources")
	flags.Var(&f.timezone, "timezone", "`ZONE` of a log from Terraform 0.14 or older (default this machine's)")
	addRedactFlags(cmd, &f.log.Redaction)
	return cmd
}

func (f *watchFlags) check(path string) error {
	for _, input := range []string{path, f.log.UI} {
		if info, err := os.Stat(input); input == "-" || err == nil && !info.Mode().IsRegular() {
			return usagef("watch follows files, and %s is not one", files.Name(input))
		}
	}
	switch {
	case f.format == render.Markdown:
		return usagef("watch writes text or json")
	case f.interval < 10*time.Millisecond:
		return usagef("--interval takes 10ms or more")
	}
	return nil
}

func (f *watchFlags) run(ctx context.Context, std files.Streams, con *console.Console, path string) error {
	if err := f.check(path); err != nil {
		return err
	}
	lines := watch.Lines{Out: std.Out, Waiting: func() { con.Notef("waiting for a run in %s", path) }}
	run, err := f.follow(ctx, lines, path)
	if err != nil {
		return err
	}
	if run == nil {
		return fmt.Errorf("%s: no run had begun", path)
	}
	con.Warn(run.Warnings...)
	report := func(w io.Writer) error {
		return render.WriteReports(w, f.format, render.DefaultTop, func(yield func(*convert.Run, error) bool) { yield(run, nil) })
	}
	if f.format == render.JSON {
		return (&watch.JSONLines{Lines: lines}).End(activity.At(run.Trace, run.Trace.Root.End), report)
	}
	return report(std.Out)
}

// follow has given the terminal back by the time it returns.
func (f *watchFlags) follow(ctx context.Context, lines watch.Lines, path string) (*convert.Run, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	f.log.Timezone = cmp.Or(f.timezone.Location, time.Local)
	w := watch.Watch{Log: watch.OpenLog(path, f.log), Display: &lines, Interval: f.interval}
	defer w.Log.Close()
	if f.format == render.JSON {
		w.Display = &watch.JSONLines{Lines: lines}
	} else if screen := watch.OpenScreen(lines.Out, path, stop); screen != nil {
		defer screen.Close()
		w.Display, w.Interval = screen, 0
	}
	return w.Run(ctx)
}
