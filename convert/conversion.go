package convert

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"time"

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
	picker
	decoder *event.Decoder
	run     *facts.Run
	build   func(*attribute.Run) *spans.Trace

	// held are runs that have ended, of which the first may only have been cut
	// short by another that wrote to the log at the same time. A later one tells.
	held   []ended
	tangle *tangle // nil unless runs are interleaved

	// These are set for a log that was dealt out of Terragrunt's console.
	inFile  func(line int) int     // for errors
	prepare func(*ended) io.Reader // sees each run first, and returns its output or nil
}

// An ended run is the facts of one, with its own output if that was apart.
type ended struct {
	*facts.Run
	output      []event.Event
	lacksOutput bool // the file given as its output has none
	stopsShort  bool // more than its log shows that it is cut off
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

func newConversion(p picker) *conversion {
	return &conversion{picker: p, decoder: event.NewDecoder(p.Timezone), run: facts.NewRun(nil), build: tree.Consume}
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
		return cmp.Or(c.release(false), c.errorAt(end.line, end.err))
	}
	if err := c.addEvents(c.decoder.End(end.truncated)); err != nil {
		return err
	}
	if err := c.release(true); err != nil {
		return err
	}
	return c.checkCount()
}

func (c *conversion) errorAt(line int, err error) error {
	if c.inFile != nil {
		line = c.inFile(line)
	}
	return c.picker.errorAt(line, err)
}

func (c *conversion) addEvents(events []event.Event) error {
	for i, e := range events {
		if err := c.run.Add(e); err != nil {
			return c.errorAt(int(e.At().Line), err)
		}
		if ended := c.run; ended.End != nil {
			c.run = facts.NewRun(ended)
			if err := c.finish(ended, isCrowded(ended, events[i+1:])); err != nil {
				return err
			}
		}
	}
	return nil
}

// maxHeld bounds the runs that wait for a later one.
const maxHeld = 16

// quickestRestart is less than it takes for one Terraform to exit and another to start.
const quickestRestart = 15 * time.Millisecond

// isCrowded reports whether the next run began before this one can have ended.
func isCrowded(run *facts.Run, next []event.Event) bool {
	if len(next) == 0 || run.End.First.Coarse || run.Completed.Line != 0 {
		return false
	}
	gap := next[0].At().Time - run.End.Time
	return gap > 0 && gap < int64(quickestRestart)
}

// finish takes a run that has ended.
func (c *conversion) finish(observed *facts.Run, crowded bool) error {
	if !observed.Substantial || observed.HasFlaw(record.Superseded) {
		return nil
	}
	if c.isApart(observed) {
		if err := c.release(false); err != nil {
			return err
		}
	}
	if c.tangle != nil || observed.MixedAt != 0 && len(c.held) > 0 {
		c.entangle(observed)
		return nil
	}
	run, err := c.withOutput(observed)
	if err != nil {
		return c.outputError(err)
	}
	c.held = append(slices.Clip(c.held), run)
	if !observed.End.Last && len(c.held) < maxHeld && (crowded || mayBeCutShort(observed) || len(c.held) > 1 && observed.Operations == 0) {
		return nil
	}
	return c.release(observed.End.Last)
}

// isApart reports whether a run began too late to overlap those that wait.
func (c *conversion) isApart(next *facts.Run) bool {
	if c.tangle != nil {
		return !c.tangle.reaches(next)
	}
	return len(c.held) > 0 && next.End.First.Time-c.held[len(c.held)-1].End.Time > int64(operationSilence)
}

func mayBeCutShort(run *facts.Run) bool {
	return run.MixedAt != 0 || run.Completed.Line == 0 && outline.New(run, nil, nil).Unfinished
}

func (c *conversion) entangle(observed *facts.Run) {
	t := cmp.Or(c.tangle, new(tangle))
	for _, piece := range append(slices.Clip(c.held), ended{Run: observed}) {
		t = t.with(piece.Run, c.traceOf(outline.New(piece.Run, nil, nil)))
	}
	c.held, c.tangle = nil, t
}

// withOutput reads a run's output while the decoder still knows its secrets.
func (c *conversion) withOutput(observed *facts.Run) (run ended, err error) {
	run.Run = observed
	if c.prepare != nil {
		if ui := c.prepare(&run); ui != nil {
			run.output, err = c.decoder.Output(ui)
		}
	} else if c.UI != nil && c.isFinal(c.runs+len(c.held)+1, observed.End.Last) {
		ui := &lookahead{file: c.UI}
		n, _ := ui.peek().Read(make([]byte, 1)) // the error comes again
		run.output, err = c.readOutput(ui.whole(), observed)
		run.lacksOutput = n > 0 && len(run.output) == 0 && observed.Operations > 0 && c.Process == nil
	}
	return run, err
}

// release yields what is picked of the runs that wait. atEnd says that no more follow.
func (c *conversion) release(atEnd bool) error {
	held, tangled := c.held, c.tangle
	c.held, c.tangle = nil, nil
	if tangled != nil {
		if picked, final := c.count(atEnd); picked {
			return c.give(tangled.trace(), final)
		}
	}
	for len(held) > 0 {
		run := held[0]
		held = slices.Clone(held[1:]) // so that its facts are garbage once its trace is built
		picked, final := c.count(atEnd && len(held) == 0)
		if !picked {
			continue
		}
		var invocation *outline.Invocation
		if p := c.Process; final && p != nil {
			invocation = &outline.Invocation{Start: p.Start.UnixNano(), End: p.End.UnixNano() + run.ClockShift(), ExitCode: p.ExitCode, Failed: p.Failed}
		}
		shape := outline.New(run.Run, run.output, invocation)
		shape.Output.Empty = run.lacksOutput
		if run.stopsShort {
			shape.Unfinished, shape.LeftOpen = true, true
		}
		if err := c.give(c.traceOf(shape), final); err != nil {
			return err
		}
	}
	return nil
}

func (c *conversion) traceOf(shape *outline.Run) *spans.Trace {
	run := attribute.Owners(shape)
	if c.observe != nil {
		c.observe(run, c.inFile)
	}
	return c.build(run)
}
