package job

import (
	"errors"
	"fmt"

	"github.com/tfspan/tfspan/convert"
)

// LogName is what messages call the log, which has no lasting path.
const LogName = "the log"

var errNoLog = errors.New("the command wrote no Terraform log; it must pass TF_LOG and TF_LOG_PATH on to Terraform, and a TF_LOG of your own must be TRACE, DEBUG or JSON")

// TakeRuns finishes the runs, prints their warnings and lets go of the capture.
// It may be called once. An error may come with the runs that were read before
// it; a log that was never captured gives neither.
func (r *Result) TakeRuns() (runs []*convert.Run, err error) {
	if r.live == nil {
		return nil, nil
	}
	defer func() { err = errors.Join(err, r.release()) }() // also on a panic
	runs, err = r.live.finish(r.Process)
	if len(runs) == 0 {
		return nil, fmt.Errorf("no trace: %w", err)
	}
	for _, run := range runs {
		r.job.Console.Warn(run.Warnings...)
	}
	return runs, err
}

func (r *Result) release() error {
	captured := r.live.captured
	if !r.job.KeepLog {
		return captured.Remove()
	}
	captured.Close()
	if g := r.live.group; g != nil && len(g.members) > 0 {
		r.job.Console.Notef("kept each run's log and output, which hold secrets, in %s", captured.Dir())
		return nil
	}
	r.job.Console.Notef("kept the log and the output, which hold secrets: %s --ui %s", captured.LogPath, captured.Stdout.Name())
	return nil
}
