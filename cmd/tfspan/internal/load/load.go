// Package load reads the runs of a LOG: a debug log or a saved trace.
package load

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"runtime"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/exporter"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// ErrSavedWithUI is the error for a saved trace when [Loader.UI] is set.
var ErrSavedWithUI = errors.New("--ui needs the log that it was made from")

// A Loader holds the choices of how to read a LOG.
type Loader struct {
	Streams files.Streams
	Console *console.Console

	UI       string // the path of Terraform's own output, or ""
	Run      int    // as in [convert.Options]
	Timezone *time.Location
	Redact   bool
	// Mark applies [analysis.Mark] to the runs of a log. A saved trace, which may
	// have been pruned, keeps the marks that it has.
	Mark bool
}

// Runs yields the chosen runs of a LOG, one at a time, each after printing its
// warnings. There is at least one run or an error, which ends the sequence.
func (l Loader) Runs(path string) iter.Seq2[*convert.Run, error] {
	return func(yield func(*convert.Run, error) bool) {
		for run, err := range l.read(path) {
			if err != nil {
				yield(nil, err)
				return
			}
			l.Console.Warn(run.Warnings...)
			if l.Redact {
				run.Trace.Redact()
			}
			if !yield(run, nil) {
				return
			}
		}
	}
}

func (l Loader) read(path string) iter.Seq2[*convert.Run, error] {
	return func(yield func(*convert.Run, error) bool) {
		file, err := l.Streams.Open(path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		opts := convert.Options{Name: files.Name(path), Run: l.Run, Timezone: l.Timezone}
		if l.UI != "" {
			ui, err := l.Streams.Open(l.UI)
			if err != nil {
				yield(nil, err)
				return
			}
			defer ui.Close()
			opts.UI = ui
		}

		bar := l.Console.Progress("reading", l.Streams.Size(path))
		defer bar.Pause()
		log := bufio.NewReader(io.TeeReader(file, bar))
		head, err := log.Peek(log.Size())
		if err != nil && !errors.Is(err, io.EOF) {
			yield(nil, files.Error(opts.Name, err))
			return
		}
		read, isSaved := convert.Runs, exporter.IsSaved(head)
		if isSaved {
			read = savedRuns
		}
		for run, err := range read(log, opts) {
			bar.Pause()
			if errors.Is(err, convert.ErrNotALog) {
				err = fmt.Errorf("%w\nTo make one: TF_LOG=TRACE TF_LOG_PATH=plan.log terraform plan", err)
			}
			if err == nil && !isSaved {
				l.finish(run.Trace)
			}
			if !yield(run, err) {
				return
			}
			bar.Resume()
		}
	}
}

// largeTrace is a number of spans beside which a collection costs little.
const largeTrace = 30_000

// finish takes a trace that has just been converted.
func (l Loader) finish(trace *spans.Trace) {
	// What it was built from is garbage now, but the collector would first let the
	// heap grow to twice the two of them.
	if trace.Len() >= largeTrace {
		runtime.GC()
	}
	if l.Mark {
		analysis.Mark(trace)
	}
}

// savedRuns is [convert.Runs] for a saved trace.
func savedRuns(file io.Reader, opts convert.Options) iter.Seq2[*convert.Run, error] {
	return func(yield func(*convert.Run, error) bool) {
		if opts.UI != nil {
			yield(nil, fmt.Errorf("%s is a saved trace: %w", opts.Name, ErrSavedWithUI))
			return
		}
		run := new(convert.Run)
		for trace, err := range exporter.Read(file) {
			if err != nil {
				yield(nil, fmt.Errorf("%s: %w", opts.Name, err))
				return
			}
			run = &convert.Run{Number: run.Number + 1, Trace: trace, Warnings: savedWarnings(opts.Name, trace)}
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

// savedWarnings returns those of the conversion that made a trace. Their lines
// are not the saved file's.
func savedWarnings(name string, trace *spans.Trace) (warnings []convert.Warning) {
	for _, w := range trace.Root.Warnings() {
		warnings = append(warnings, convert.Warning{File: name, Message: fmt.Sprintf("log line %d: %s", w.Line, w.Message)})
	}
	return warnings
}
