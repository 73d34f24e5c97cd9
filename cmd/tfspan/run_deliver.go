package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tfspan/tfspan/exporter"
)

const (
	// sendLimit is the longest that a slow server holds up a job, unless
	// --timeout is given.
	sendLimit = 30 * time.Second
	// echoTime is how late a signal may come and still be the one that ended
	// the command rather than a request to stop sending.
	echoTime = 200 * time.Millisecond
)

// deliver saves, describes and sends the runs. Each part is tried whatever
// became of the others, and the trace is safe on disk first.
func (r *tracedRun) deliver(ctx context.Context, runs []loadedRun, signals <-chan os.Signal) {
	for _, run := range runs {
		r.edit.apply(r.app, run)
	}
	saved := r.output != "" && r.try(func() error { return r.save(r.output, runs) })
	r.describe(runs)

	rescue := runs
	if saved || r.output == "" {
		rescue = nil
	}
	if onlySaves := r.output != "" && r.connectErr == nil && r.to.exporter.IsDefault(); !onlySaves {
		unsent := r.send(ctx, runs, signals)
		if saved && len(unsent) > 0 {
			r.notef("to send it later: tfspan export %s", r.output)
		} else if rescue == nil {
			rescue = unsent
		}
	}
	if len(rescue) > 0 {
		name := fmt.Sprintf("tfspan-%s.jsonl", rescue[0].Trace.Root.ID)
		for _, path := range []string{name, filepath.Join(os.TempDir(), name)} {
			if r.try(func() error { return r.save(path, rescue) }) {
				r.notef("to send it later: tfspan export %s", path)
				break
			}
		}
	}
}

func (r *tracedRun) save(path string, runs []loadedRun) error {
	err := r.writeOutput(path, userLog(), func(w io.Writer) error {
		for _, run := range runs {
			if err := exporter.Write(w, run.Trace); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot save the trace: %w", err)
	}
	r.notef("saved the trace to %s", path)
	return nil
}

// userLog is the one input that an output of the run command could overwrite.
func userLog() []string { return []string{os.Getenv("TF_LOG_PATH")} }

// send returns the runs that should have been sent and were not.
func (r *tracedRun) send(ctx context.Context, runs []loadedRun, signals <-chan os.Signal) (unsent []loadedRun) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if r.to.options.Timeout == 0 {
		defer time.AfterFunc(sendLimit, func() { cancel(fmt.Errorf("gave up after %s", sendLimit)) }).Stop()
	}
	go cancelOnSignal(ctx, cancel, signals)

	unsent = slices.DeleteFunc(slices.Clone(runs), func(run loadedRun) bool { return r.to.skips(r.app, run) })
	r.try(func() error {
		for ; len(unsent) > 0; unsent = unsent[1:] {
			if r.connectErr != nil {
				return fmt.Errorf("cannot send: %w", r.connectErr)
			}
			line, err := r.to.send(ctx, r.app, unsent[0])
			if err != nil {
				return err
			}
			r.notef("sent %s", line)
		}
		return nil
	})
	return unsent
}

func cancelOnSignal(ctx context.Context, cancel context.CancelCauseFunc, signals <-chan os.Signal) {
	for began := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-signals:
			if time.Since(began) > echoTime {
				cancel(errors.New("interrupted"))
			}
		}
	}
}

func (r *tracedRun) describe(runs []loadedRun) {
	for _, run := range runs {
		r.notef("%s took %s", run.Trace.Root.Name, run.Trace.Root.Duration().Round(time.Millisecond))
	}
}
