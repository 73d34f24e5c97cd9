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
)

// A Delivery says where the runs of one job go.
type Delivery struct {
	Streams files.Streams
	Console *console.Console
	Editor  *edit.Editor
	Sender  *send.Sender

	// These are files for the trace, the report and the page, or "".
	Output, Summary, HTML string

	// SendLimit is the longest that sending may take, or 0 for no limit.
	SendLimit time.Duration
	// Signals stop the sending, once it has gone on for EchoTime. One that comes
	// sooner is taken for the signal that ended the command.
	Signals  <-chan os.Signal
	EchoTime time.Duration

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
	if d.Output == "" {
		d.rescue(d.send(ctx, runs))
		return
	}
	saved := d.save(d.Output, runs)
	var unsent []*convert.Run
	if !d.Sender.IsDefault() {
		unsent = d.send(ctx, runs)
	}
	if !saved {
		d.rescue(runs)
	} else if len(unsent) > 0 {
		d.noteUnsent(d.Output)
	}
}

// rescue saves runs in the working directory, or failing that the temporary one.
func (d *Delivery) rescue(runs []*convert.Run) {
	if len(runs) == 0 {
		return
	}
	name := fmt.Sprintf("tfspan-%s.jsonl", runs[0].Trace.Root.ID)
	for _, path := range []string{name, filepath.Join(os.TempDir(), name)} {
		if saved := d.save(path, runs); saved {
			d.noteUnsent(path)
			return
		}
	}
}

func (d *Delivery) noteUnsent(path string) {
	d.Console.Notef("to send it later: tfspan export %s", path)
}

func (d *Delivery) save(path string, runs []*convert.Run) (saved bool) {
	write := func(w io.Writer) error {
		for _, run := range runs {
			if err := exporter.Write(w, run.Trace); err != nil {
				return err
			}
		}
		return nil
	}
	return d.try(func() error {
		if err := d.outputs().Write(path, write); err != nil {
			return fmt.Errorf("cannot save the trace: %w", err)
		}
		d.Console.Notef("saved the trace to %s", path)
		return nil
	})
}

// outputs guards the one input that a job has: a log file of the user's own.
func (d *Delivery) outputs() files.Outputs {
	return files.Outputs{Streams: d.Streams, Inputs: []string{os.Getenv("TF_LOG_PATH")}, HoldsSignals: true}
}
