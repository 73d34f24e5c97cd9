package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/exporter"
	"github.com/tfspan/tfspan/spans/analysis"
)

const (
	// sendLimit is the longest that a slow server holds up a job, unless
	// --timeout is given.
	sendLimit = 30 * time.Second
	// echoTime is how late a signal may come and still be the one that ended
	// the command rather than a request to stop sending.
	echoTime = 200 * time.Millisecond
)

// deliver describes, saves and sends the runs. Each part is tried whatever
// became of the others, and a trace that is neither saved nor sent is
// saved under a name of its own.
func (r *tracedRun) deliver(ctx context.Context, runs []loadedRun, signals <-chan os.Signal) {
	r.describe(runs) // before --min-duration prunes them
	for _, run := range runs {
		r.edit.apply(r.app, run)
	}
	saved := r.output != "" && r.try(func() error { return r.save(r.output, runs) })

	var rescue []loadedRun
	if r.output != "" && !saved {
		rescue = runs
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

// describe writes what is for people: a few lines, the report and the page.
func (r *tracedRun) describe(runs []loadedRun) {
	r.try(func() error {
		// Of a script's runs, explain the one that stopped it, or else the longest.
		run := runs[len(runs)-1]
		if outcome(run.Trace.Root) == "" {
			run = slices.MaxFunc(runs, func(a, b loadedRun) int { return cmp.Compare(a.Trace.Root.Duration(), b.Trace.Root.Duration()) })
		}
		r.notef("%s", strings.Join(render.Brief(analysis.Analyze(run.Trace)), "\n"))
		return nil
	})
	all := func(yield func(loadedRun, error) bool) {
		for _, run := range runs {
			if !yield(run, nil) {
				return
			}
		}
	}
	if r.summary != "" {
		r.try(func() error { return r.appendSummary(all) })
	}
	if r.html != "" {
		r.try(func() error {
			return r.writeOutput(r.html, userLog(), func(w io.Writer) error { return writePage(w, all) })
		})
	}
}

func (r *tracedRun) appendSummary(runs iter.Seq2[loadedRun, error]) error {
	if err := r.checkOutput(r.summary, userLog()); err != nil {
		return err
	}
	file, err := os.OpenFile(r.summary, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return fileError(r.summary, err)
	}
	// The empty line parts the report from what the file already holds.
	_, err = io.WriteString(file, "\n")
	return errors.Join(err, writeReport(file, render.Markdown, render.DefaultTop, runs), file.Close())
}
