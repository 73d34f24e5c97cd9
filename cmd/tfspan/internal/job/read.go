package job

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/edit"
	"github.com/tfspan/tfspan/convert"
)

// LogName is what messages call the log, whose path is soon gone.
const LogName = "the log"

var errNoLog = errors.New("the command wrote no Terraform log; it must pass TF_LOG and TF_LOG_PATH on to Terraform, and a TF_LOG of your own must be TRACE, DEBUG or JSON")

// TakeRuns reads the runs, prints their warnings and deletes the log. It may be
// called once. An error may come with the runs that were read before it; a log
// that was never captured gives neither.
func (r *Result) TakeRuns() (runs []*convert.Run, err error) {
	if r.captured == nil {
		return nil, nil
	}
	defer func() { err = errors.Join(err, r.release()) }() // also on a panic
	runs, err = r.readAll()
	if errors.Is(err, convert.ErrNotALog) {
		err = errNoLog
	}
	if len(runs) == 0 {
		return nil, fmt.Errorf("no trace: %w", err)
	}
	for _, run := range runs {
		r.job.Console.Warn(run.Warnings...)
		if r.job.Redact {
			run.Trace.Redact()
		}
	}
	if r.interrupted {
		edit.MarkInterrupted(runs[len(runs)-1].Trace)
	}
	return runs, err
}

func (r *Result) readAll() ([]*convert.Run, error) {
	runs, err := r.read(convert.Options{UI: r.captured.Output(time.Time{}), Process: &r.Process})
	if err != nil || len(runs) < 2 {
		return runs, err
	}
	last, err := r.rereadLast()
	return append(runs[:len(runs)-1], last...), err
}

// rereadLast is for a command that turns out to be a script of several runs.
// Its start and status are not the last run's, nor is what it printed before
// that run began, such as another run's errors.
func (r *Result) rereadLast() ([]*convert.Run, error) {
	bare, err := r.read(convert.Options{Run: convert.LastRun})
	if err != nil {
		return nil, err
	}
	return r.read(convert.Options{Run: convert.LastRun, UI: r.captured.Output(bare[0].Trace.Root.Start)})
}

func (r *Result) read(opts convert.Options) (runs []*convert.Run, err error) {
	log, size, err := r.captured.OpenLog()
	if err != nil {
		return nil, err
	}
	defer log.Close()
	bar := r.job.Console.Progress("reading", size)
	defer bar.Pause()
	opts.Name, opts.Timezone = LogName, time.Local
	for run, err := range convert.Runs(io.TeeReader(log, bar), opts) {
		if err != nil {
			return runs, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func (r *Result) release() error {
	if !r.job.KeepLog {
		return r.captured.Remove()
	}
	r.captured.Keep()
	r.job.Console.Notef("kept the log and the output, which hold secrets: %s --ui %s", r.captured.LogPath, r.captured.Stdout.Name())
	return nil
}
