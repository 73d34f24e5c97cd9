package convert

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/tfspan/tfspan/convert/internal/attribute"
	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/tree"
	"github.com/tfspan/tfspan/spans"
)

// A conversion takes the parsed records of one log in order, and hands each
// picked run to yield as it ends.
type conversion struct {
	Options
	yield   func(*Run) bool
	decoder *event.Decoder
	run     *facts.Run
	build   func(*attribute.Run) *spans.Trace
	runs    int // how many have ended
}

// errDone stops a conversion that needs no more of the log.
var errDone = errors.New("done")

// failure returns nil for a conversion that is going on or is done.
func failure(err error) error {
	if errors.Is(err, errDone) {
		return nil
	}
	return err
}

func newConversion(opts Options, yield func(*Run) bool) *conversion {
	opts.Name = cmp.Or(opts.Name, "log")
	return &conversion{Options: opts, yield: yield, decoder: event.NewDecoder(opts.Timezone), run: facts.NewRun(nil), build: tree.Build}
}

func (c *conversion) add(record *event.Parsed) error { return c.addEvents(c.decoder.Decode(record)) }

// A logEnd is how reading came to an end.
type logEnd struct {
	err       error // io.EOF if all was read
	line      int
	truncated bool
}

func endOf(records *record.Reader, err error) logEnd {
	return logEnd{err, records.Line(), records.Truncated()}
}

// end finishes the last run.
func (c *conversion) end(end logEnd) error {
	if !errors.Is(end.err, io.EOF) {
		return c.errorAt(end.line, end.err)
	}
	switch err := c.addEvents(c.decoder.End(end.truncated)); {
	case err != nil:
		return err
	case c.runs == 0:
		return fmt.Errorf("%s: %w", c.Name, ErrNotALog)
	case c.Run > c.runs:
		return fmt.Errorf("%s: there is no run %d: the log has %d", c.Name, c.Run, c.runs)
	}
	return errDone
}

func (c *conversion) errorAt(line int, err error) error {
	return fmt.Errorf("%s:%d: %w", c.Name, max(1, line), err)
}

func (c *conversion) addEvents(events []event.Event) error {
	for _, e := range events {
		if err := c.run.Add(e); err != nil {
			return c.errorAt(int(e.At().Line), err)
		}
		if ended := c.run; ended.End != nil {
			c.run = facts.NewRun(ended)
			if err := c.finish(ended); err != nil {
				return err
			}
		}
	}
	return nil
}

// finish yields a run if it is picked.
func (c *conversion) finish(observed *facts.Run) error {
	if !observed.Substantial || observed.HasFlaw(record.Superseded) {
		return nil
	}
	c.runs++
	selected := c.Run == c.runs || c.Run <= 0 && observed.End.Last
	if !selected && c.Run != 0 {
		return nil
	}
	var (
		output     []event.Event
		invocation *outline.Invocation
	)
	if selected && c.UI != nil {
		var err error
		output, err = c.decoder.Output(c.UI)
		if err != nil {
			return fmt.Errorf("reading Terraform's output for %s: %w", c.Name, err)
		}
	}
	if p := c.Process; selected && p != nil {
		invocation = &outline.Invocation{Start: p.Start.UnixNano(), End: p.End.UnixNano() + observed.ClockShift(), ExitCode: p.ExitCode, Failed: p.Failed}
	}

	owners := attribute.Owners(outline.New(observed, output, invocation))
	run := &Run{File: c.Name, Number: c.runs, Trace: c.build(owners)}
	for _, w := range run.Trace.Root.Warnings() {
		run.Warnings = append(run.Warnings, Warning{c.Name, w.Line, w.Message})
	}
	if more := c.yield(run); !more || selected {
		return errDone
	}
	return nil
}
