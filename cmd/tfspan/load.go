package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/exporter"
	"github.com/tfspan/tfspan/internal/words"
)

// A loadedRun is a run with the name of the LOG that it came from.
type loadedRun struct {
	*convert.Run
	file string
}

// load yields the chosen runs of each LOG, one at a time, after printing their
// warnings. A LOG gives at least one run or an error, which ends the sequence.
func (a *app) load(in *input, logs ...string) iter.Seq2[loadedRun, error] {
	return func(yield func(loadedRun, error) bool) {
		if err := in.check(logs); err != nil {
			yield(loadedRun{}, err)
			return
		}
		for _, path := range logs {
			for run, err := range a.readLog(in, path) {
				if err != nil {
					yield(loadedRun{}, err)
					return
				}
				if !yield(a.accept(in, run, displayName(path)), nil) {
					return
				}
			}
		}
	}
}

func (a *app) accept(in *input, run *convert.Run, file string) loadedRun {
	for _, warning := range run.Warnings {
		a.warn(warning)
	}
	if in.redact {
		run.Trace.Redact()
	}
	return loadedRun{run, file}
}

func (a *app) readLog(in *input, path string) iter.Seq2[*convert.Run, error] {
	return func(yield func(*convert.Run, error) bool) {
		file, err := a.open(path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		opts := convert.Options{Name: displayName(path), Run: int(in.run), Timezone: in.timezone.Location}
		if in.ui != "" {
			ui, err := a.open(in.ui)
			if err != nil {
				yield(nil, err)
				return
			}
			defer ui.Close()
			opts.UI = ui
		}

		bar := a.newProgress("reading", a.sizeOf(path))
		defer bar.pause()
		log := bufio.NewReader(io.TeeReader(file, bar))
		head, err := log.Peek(log.Size())
		if err != nil && !errors.Is(err, io.EOF) {
			yield(nil, fileError(opts.Name, err))
			return
		}
		read := convert.Runs
		if exporter.IsSaved(head) {
			read = savedRuns
		}
		for run, err := range read(log, opts) {
			bar.pause()
			if errors.Is(err, convert.ErrNotALog) {
				err = fmt.Errorf("%w\nTo make one: TF_LOG=TRACE TF_LOG_PATH=plan.log terraform plan", err)
			}
			if !yield(run, err) {
				return
			}
			bar.resume()
		}
	}
}

// savedRuns is [convert.Runs] for a saved trace.
func savedRuns(file io.Reader, opts convert.Options) iter.Seq2[*convert.Run, error] {
	return func(yield func(*convert.Run, error) bool) {
		if opts.UI != nil {
			yield(nil, usagef("%s is a saved trace: --ui needs the log that it was made from", opts.Name))
			return
		}
		run := new(convert.Run)
		for trace, err := range exporter.Read(file) {
			if err != nil {
				yield(nil, fmt.Errorf("%s: %w", opts.Name, err))
				return
			}
			run = &convert.Run{Number: run.Number + 1, Trace: trace}
			if opts.Run == run.Number {
				yield(run, nil)
				return
			}
			if opts.Run == 0 && !yield(run, nil) {
				return
			}
		}
		if opts.Run == convert.LastRun {
			yield(run, nil)
		} else if opts.Run > 0 {
			yield(nil, fmt.Errorf("%s: there is no run %d: it holds %s", opts.Name, opts.Run, words.PlainCount(run.Number, "run")))
		}
	}
}
