package outline

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/spans"
)

// OutputUse says what became of Terraform's own output.
type OutputUse struct {
	Present bool // some was given, or was mixed into the log
	Foreign bool // what was given is of another run
	GoesOn  bool // it is a plan's, and then an apply's, which was left out
	Empty   bool // a file was given, and has none
}

// printedRun is Terraform's output, whether it was mixed into the log or came as
// a separate file.
type printedRun struct {
	lines    []*event.UILine
	failures []*event.Failure // those of the log itself count as mixed in
	shown    []event.MilestoneKind
}

func mixedOutput(run *facts.Run) printedRun {
	return printedRun{withRoughTimes(run), slices.Clip(run.Failures), run.Shown}
}

// readOutput takes the events of a separate file, less those that by their times
// are another run's.
func readOutput(run *facts.Run, output []event.Event) (printed printedRun) {
	for _, e := range output {
		if !mayBeOf(run, *e.At()) {
			continue
		}
		switch e := e.(type) {
		case *event.UILine:
			printed.lines = append(printed.lines, e)
		case *event.Failure:
			printed.failures = append(printed.failures, e)
		case *event.Milestone:
			printed.shown = append(printed.shown, e.Kind)
		}
	}
	return printed
}

func (printed printedRun) with(more printedRun) printedRun {
	return printedRun{slices.Concat(printed.lines, more.lines), slices.Concat(printed.failures, more.failures), slices.Concat(printed.shown, more.shown)}
}

func (printed printedRun) isEmpty() bool {
	return len(printed.lines)+len(printed.failures)+len(printed.shown) == 0
}

// outputLag is how long after its last log line a run may still print.
const outputLag = 2 * time.Second

// mayBeOf reports whether a line of output has no time, or one within the run.
func mayBeOf(run *facts.Run, at event.Pos) bool {
	return !at.Known() || run.End.First.Time <= at.Time+int64(outputLag) && at.Time <= run.End.Time+int64(outputLag)
}

// isTimed reports whether a line has a time of its own.
func isTimed(line *event.UILine) bool { return line.Known() && !line.Follows }

// applyTo fills in each resource's Printed. Where the log does not list a
// phase's instances, those in the output stand in.
func (printed printedRun) applyTo(phases []*Phase, run *facts.Run) {
	for _, line := range printed.lines {
		// The output can go on where the log was cut off.
		if isTimed(line) && mayBeOf(run, line.Pos) && (line.Time <= run.End.Latest() || run.Completed.Line != 0 || !run.Plugins.AnyRunning()) {
			after := sort.Search(len(phases), func(i int) bool { return phases[i].Start.Time > line.Time })
			phases[max(0, after-1)].applyTimedLine(line)
		}
	}
	addresses := printed.byAddress(run)
	for _, p := range phases {
		p.addStandIns(addresses)
		p.applyAddresses(addresses)
	}
}

// applyTimedLine gives a resource the exact bounds that -json output has. Its
// lines are printed inside the slot, just before and after the RPC.
func (p *Phase) applyTimedLine(line *event.UILine) {
	r := p.resourceAwaiting(line)
	if !p.Walks || r == nil && (line.End || line.Action == event.UIProvision || p.Traced) {
		return
	}
	if r == nil {
		r = p.add(&facts.Visit{Node: line.Node})
		r.Deletes = line.Action == "delete"
	}
	at, printed := line.Pos, &r.Printed
	if at.Line == 0 && len(r.Steps) > 0 {
		at.Line = r.Steps[0].Line
	}
	at.Line = cmp.Or(at.Line, max(p.Start.Line, r.Declared.Line))
	switch n := len(printed.Provisioners); {
	case line.Action == event.UIProvision && !line.End:
		printed.Provisioners = append(printed.Provisioners, ProvisionerWork(line.Provisioner, at, event.Pos{}))
	case line.Action == event.UIProvision && n > 0:
		printed.Provisioners[n-1].End, printed.Provisioners[n-1].Timing = at, spans.Logged
	case line.Action == event.UIProvision:
	case line.End:
		printed.End = at
	case line.Action == event.UIRefresh:
		printed.Start = at
	default:
		printed.Start, r.Action = at, cmp.Or(r.Action, line.Action)
	}
}

func (p *Phase) resourceAwaiting(line *event.UILine) *Resource {
	for _, r := range p.VisitsTo(line.Node.Address) {
		running := r.Printed.Start.Known() && !r.Printed.End.Known()
		switch {
		case line.Action == event.UIProvision:
			if running {
				return r
			}
		case line.Action != event.UIRefresh && r.Has(event.Applying) && r.Deletes != (line.Action == "delete"):
		case line.End && running, !line.End && !r.Printed.Start.Known():
			return r
		}
	}
	return nil
}
