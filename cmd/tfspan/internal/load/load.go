// Package load reads the runs of the LOGs that a command line names, and shows
// their warnings and its progress.
package load

import (
	"io"
	"iter"
	"runtime"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/edit"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/convert/load"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// ErrSavedWithUI is the error for a saved trace when [Loader.UI] is set.
var ErrSavedWithUI = load.ErrSavedWithUI

// A Loader holds the choices of how to read a LOG.
type Loader struct {
	Streams files.Streams
	Console *console.Console

	UI        string // the path of Terraform's own output, or ""
	Run       int    // as in [convert.Options]
	Timezone  *time.Location
	Redaction edit.Redaction
	// Join is the name of the group that [Loader.All] makes of its runs, or "".
	Join string
	// Origins, unless it is nil, is filled when runs are joined.
	Origins Origins
	// Mark applies [analysis.Mark] to the runs of a log. A saved trace, which may
	// have been pruned, keeps the marks that it has.
	Mark bool
}

// All yields the runs of each LOG in turn or, with [Loader.Join], one group of
// them all. A LOG may then be a folder.
func (l Loader) All(logs []string) iter.Seq2[*convert.Run, error] {
	return func(yield func(*convert.Run, error) bool) {
		if l.Join != "" {
			yield(l.join(logs))
			return
		}
		for _, log := range logs {
			for run, err := range l.Runs(log) {
				if !yield(run, err) || err != nil {
					return
				}
			}
		}
	}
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
			l.Redaction.Apply(run.Trace)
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
		for run, err := range load.Runs(io.TeeReader(file, bar), opts) {
			bar.Pause()
			if err == nil && !run.Saved {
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
