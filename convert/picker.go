package convert

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tfspan/tfspan/convert/internal/attribute"
	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/remarks"
	"github.com/tfspan/tfspan/spans"
)

// A picker numbers the runs of a log, and yields those that [Options.Run] picks.
type picker struct {
	Options
	yield func(*Run) bool
	runs  int // how many have been counted
	// observe, unless it is nil, sees each run before its trace is built. inFile
	// gives the file's line for one of the run's log, and is nil if those are the same.
	observe func(run *attribute.Run, inFile func(int) int)
}

func newPicker(opts Options, yield func(*Run) bool) picker {
	opts.Name = cmp.Or(opts.Name, "log")
	return picker{Options: opts, yield: yield}
}

// count takes the next run. It reports whether that is picked, and whether it is
// the final one that is, which UI and Process describe.
func (p *picker) count(isLast bool) (picked, final bool) {
	p.runs++
	final = p.isFinal(p.runs, isLast)
	return final || p.Run == 0, final
}

func (p *picker) isFinal(number int, isLast bool) bool {
	return p.Run == number || p.Run <= 0 && isLast
}

// give yields the run that was counted last.
func (p *picker) give(trace *spans.Trace, final bool) error {
	run := &Run{File: p.Name, Number: p.runs, Trace: trace}
	for _, w := range remarks.Of(trace) {
		run.Warnings = append(run.Warnings, Warning{p.Name, w.Line, w.Message})
	}
	if more := p.yield(run); !more || final {
		return errDone
	}
	return nil
}

// checkCount is for a log that has ended.
func (p *picker) checkCount() error {
	switch {
	case p.runs == 0:
		return fmt.Errorf("%s: %w", p.Name, ErrNotALog)
	case p.Run > p.runs:
		return fmt.Errorf("%s: there is no run %d: the log has %d", p.Name, p.Run, p.runs)
	}
	return errDone
}

func (p *picker) errorAt(line int, err error) error {
	return fmt.Errorf("%s:%d: %w", p.Name, max(1, line), err)
}

var errOutputTooLong = fmt.Errorf("it is longer than the limit of %d MiB; output from -json has no such limit", record.MaxRecordBytes>>20)

func (p *picker) outputError(err error) error {
	if errors.Is(err, record.ErrRecordTooLong) { // human output is all one record
		err = errOutputTooLong
	}
	return fmt.Errorf("cannot use the output given with --ui for %s: %w", p.Name, err)
}
