// Package deliver describes, saves and sends the runs of a job. Nothing that goes
// wrong here may cost the command its exit status, so each part is tried
// whatever became of the others, and a failure is only noted.
package deliver

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/edit"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/job"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/send"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/exporter"
	"github.com/tfspan/tfspan/spans/analysis"
)

// A Delivery says where the runs of one job go.
type Delivery struct {
	Streams files.Streams
	Console *console.Console
	Editor  *edit.Editor
	Sender  *send.Sender

	// These are files for the trace, the report and the page, or "".
	Output, Summary, HTML string
	// Inputs are files that none of those may overwrite.
	Inputs []string
	// NeverSend leaves the Sender unused. Without an Output the trace is then lost.
	NeverSend bool

	// SendLimit is the longest that sending may take, or 0 for no limit.
	SendLimit time.Duration
	// Signals stop the sending, once it has gone on for EchoTime. One that comes
	// sooner is taken for the signal that ended the command.
	Signals  <-chan os.Signal
	EchoTime time.Duration

	// Interim is for [Delivery.Accompany].
	Interim Interim

	failed bool
}

// Deliver delivers what take returns, even beside an error, and reports whether
// every part succeeded. A trace that is neither saved nor sent is saved under a
// name of its own.
func (d *Delivery) Deliver(ctx context.Context, take func() ([]*convert.Run, error)) (ok bool) {
	d.try(func() error {
		runs, err := take()
		if len(runs) > 0 {
			d.describe(runs) // before any are pruned
			for _, run := range runs {
				d.try(func() error { analysis.Mark(run.Trace); return nil })
				d.Editor.Apply(run.Trace, d.Console.About(job.LogName, run))
			}
			d.saveAndSend(ctx, runs)
		}
		return err
	})
	return !d.failed
}

// try does one part, and notes its error or its panic.
func (d *Delivery) try(part func() error) (ok bool) {
	defer func() {
		if cause := recover(); cause != nil {
			d.Console.Notef("internal error: %v", cause)
		}
		d.failed = d.failed || !ok
	}()
	err := part()
	if err != nil {
		d.Console.Notef("%v", err)
	}
	return err == nil
}

func (d *Delivery) saveAndSend(ctx context.Context, runs []*convert.Run) {
	if d.NeverSend && (d.Output == "" || !d.Sender.IsDefault()) {
		d.Console.Notef("sent nothing, since OTEL_SDK_DISABLED is true")
	}
	if d.Output == "" {
		if d.sends() {
			d.rescue(d.send(ctx, runs))
		}
		return
	}
	saved := d.save(d.Output, runs)
	var unsent []*convert.Run
	if d.sends() {
		unsent = d.send(ctx, runs)
	}
	if !saved {
		d.rescue(runs)
	} else if len(unsent) > 0 {
		d.noteUnsent(d.Output)
	}
}

// sends reports whether the runs go to a backend.
func (d *Delivery) sends() bool { return !d.NeverSend && (d.Output == "" || !d.Sender.IsDefault()) }

// rescue saves runs in the working directory, or failing that the temporary one.
func (d *Delivery) rescue(runs []*convert.Run) {
	if len(runs) == 0 {
		return
	}
	name := rescueName(runs)
	for _, path := range []string{name, filepath.Join(os.TempDir(), name)} {
		if saved := d.save(path, runs); saved {
			d.noteUnsent(path)
			return
		}
	}
}

func rescueName(runs []*convert.Run) string {
	return fmt.Sprintf("tfspan-%s.jsonl", runs[0].Trace.Root.ID)
}

func (d *Delivery) noteUnsent(path string) {
	d.Console.Notef("to send it later: tfspan export %s", path)
}

func (d *Delivery) writeTraces(path string, runs []*convert.Run) error {
	return d.outputs().Write(path, func(w io.Writer) error {
		for _, run := range runs {
			if err := exporter.Write(w, run.Trace); err != nil {
				return err
			}
		}
		return nil
	})
}

func (d *Delivery) save(path string, runs []*convert.Run) (saved bool) {
	return d.try(func() error {
		if err := d.writeTraces(path, runs); err != nil {
			return fmt.Errorf("cannot save the trace: %w", err)
		}
		d.Console.Notef("saved the trace to %s", path)
		return nil
	})
}

// outputs also guards a log file of the user's own.
func (d *Delivery) outputs() files.Outputs {
	return files.Outputs{Streams: d.Streams, Inputs: append([]string{os.Getenv("TF_LOG_PATH")}, d.Inputs...), HoldsSignals: true}
}
