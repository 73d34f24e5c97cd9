package convert

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/estate"
	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/spans"
)

// A consoleConversion converts each log that is dealt out of Terragrunt's console,
// and yields a group for each of Terragrunt's commands.
type consoleConversion struct {
	picker
	output estate.Output // may be nil
	logs   map[*estate.Log]*unitLog
	// lacksOutput is set when nothing shows the end of a run of this invocation.
	lacksOutput bool
}

func convertConsole(console io.Reader, p picker) error {
	c := &consoleConversion{picker: p, logs: map[*estate.Log]*unitLog{}}
	if c.UI != nil {
		var err error
		c.UI, c.output, err = unwrapOutput(c.UI)
		if err != nil {
			return c.outputError(err)
		}
	}
	err := estate.Deal(console, c)
	for _, log := range c.logs {
		_ = log.end() // it was left open by err
	}
	if unread, ok := errors.AsType[*estate.ReadError](err); ok {
		return c.errorAt(unread.Line, unread.Err)
	}
	if err != nil {
		return err
	}
	return c.checkCount()
}

// Open implements [estate.Table].
func (c *consoleConversion) Open(log *estate.Log) io.Writer {
	c.logs[log] = &unitLog{
		Log: log, opts: Options{Name: c.Name, Timezone: c.Timezone}, observe: c.observe,
		prepare: func(run *ended) io.Reader { return c.prepare(log, run) },
	}
	return c.logs[log]
}

// Idle implements [estate.Table].
func (c *consoleConversion) Idle(log *estate.Log) error { return c.logs[log].endIfOver() }

// prepare adds to a run what the rest of the console says of it.
func (c *consoleConversion) prepare(log *estate.Log, run *ended) io.Reader {
	run.Flaws = slices.DeleteFunc(run.Flaws, func(f event.Flaw) bool { return f.Kind == record.Undated }) // the group's to say
	run.End.Last = run.End.Last && log.MayBeCut
	concluded := slices.Contains(run.Shown, event.Completed) || run.Completed.Line != 0 || len(run.Failures) > 0
	run.stopsShort = run.End.Last && len(run.UILines) > 0 && !concluded
	if run.Operations == 0 {
		return nil
	}
	if c.output == nil {
		c.lacksOutput = c.lacksOutput || !concluded && run.End.Level < event.Debug && len(run.UILines)+len(run.Shown) == 0
		return nil
	}
	return outputOf(run.Run, c.output, log.Label)
}

// Close implements [estate.Table].
func (c *consoleConversion) Close(inv *estate.Invocation, isLast bool) error {
	var members, others []*spans.Trace
	for _, log := range inv.Logs {
		if err := c.logs[log].end(); err != nil {
			return err
		}
		traces := c.logs[log].traces
		delete(c.logs, log)
		for i, trace := range traces {
			next := inv.LastLine + 1
			if i+1 < len(traces) {
				next = traces[i+1].Root.Line
			}
			if start := trace.Root.Start; start.Year() == record.AssumedDate.Year() {
				trace.Shift(inv.Date(start, trace.Root.Line).Sub(start))
			}
			switch unit, ok := inv.UnitOf(log, trace.Root.Line, next); {
			case log.Label == "" && isTangle(trace) && isWork(trace):
				members = append(members, inUnit(trace, estate.Unit{Name: tangledUnits}))
			case ok && (log.Label != "" || !isTangle(trace)):
				members = append(members, inUnit(trace, unit))
			default:
				others = append(others, trace)
			}
		}
	}
	traces := others
	if len(members) > 0 {
		traces = groupOf(inv, members, others)
	}
	if len(traces) > 0 {
		c.warnOfOutput(traces[0].Root)
	}
	slices.SortStableFunc(traces, func(a, b *spans.Trace) int { return a.Root.Line - b.Root.Line })
	for i, trace := range traces {
		if picked, final := c.count(isLast && i == len(traces)-1); picked {
			if err := c.give(trace, final); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *consoleConversion) warnOfOutput(root *spans.Span) {
	if c.UI != nil {
		root.Warn(spans.Warning{Line: root.Line, Message: "the output given with --ui names no unit, so it is not used"})
	}
	if c.lacksOutput {
		root.Warn(spans.Warning{Line: root.Line, Message: "the console has neither DEBUG lines nor Terraform's output, so a run seems to end " +
			"as its last change begins; save standard output too, with 2>&1, or give it with --ui"})
	}
	c.lacksOutput = false
}

const (
	launcher = "terragrunt"
	// tangledUnits stands for those that ran at once in a format with no labels.
	tangledUnits = "(several units)"
)

func inUnit(trace *spans.Trace, unit estate.Unit) *spans.Trace {
	attrs := &trace.Root.Attrs
	attrs.SetStr(spans.KeyUnit, unit.Name)
	attrs.SetStr(spans.KeyLauncher, launcher)
	attrs.SetStr(spans.KeyDependsOn, strings.Join(unit.DependsOn, "\n"))
	if unit.OrderKnown {
		attrs.SetBool(spans.KeyOrderKnown, true)
	}
	trace.Identify()
	return trace
}
