package load

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/convert/internal/remarks"
	"github.com/tfspan/tfspan/exporter"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

// ErrSavedWithUI is the error for a saved trace when [convert.Options.UI] is set.
var ErrSavedWithUI = errors.New("--ui needs the log that it was made from")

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
			run = &convert.Run{File: opts.Name, Number: run.Number + 1, Saved: true, Trace: trace, Warnings: savedWarnings(opts.Name, trace)}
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
	for _, w := range remarks.Of(trace) {
		warnings = append(warnings, convert.Warning{File: name, Message: fmt.Sprintf("log line %d: %s", w.Line, w.Message)})
	}
	return warnings
}
