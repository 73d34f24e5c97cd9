package tree

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/convert/internal/attribute"
	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// An extent is the time for which a resource held its slot. One of which the
// log shows no start and no work has no start, and gets no span.
type extent struct {
	*attribute.Resource
	start, end event.Pos
	timing     spans.Timing
	// mayRunOn is set when the log ends while it could still be running.
	mayRunOn bool
}

// findExtents returns the extent of each of a phase's resources.
func findExtents(run *outline.Run, p *attribute.Phase) []extent {
	extents := make([]extent, len(p.Resources))
	var changes []*extent
	for i, r := range p.Resources {
		x := &extents[i]
		x.Resource, x.start = r, startOf(r, p.Name == spans.PhaseApply)
		x.mayRunOn = run.LeftOpen && p.Phase == run.Last() && !r.Limit.Known() && r.Failure == nil &&
			(r.Host.Process == nil || !r.Host.Process.Exited())
		switch {
		case !x.start.Known() && x.mayRunOn && r.Deletes && r.Printed.Untimed != nil && r.Printed.Untimed.Elapsed < 0:
			x.start, x.end, x.timing = p.End, p.End, spans.Unfinished // in a provisioner, whose start is found later
		case !x.start.Known():
		case r.Done.Known():
			x.end, x.timing = r.Done, spans.Logged
			if len(r.Steps) == 0 || !r.Ready.Known() {
				x.timing = spans.Inferred // it may have waited for a slot, or begun before the log
			}
		case r.Holdup != nil:
			x.end, x.timing = lastSign(r, r.Holdup.End), spans.Inferred
			if r.Holdup.Ongoing && x.mayRunOn {
				x.timing = spans.Unfinished
			}
		case x.mayRunOn && run.Facts.LogsEnds && p.Traced && r.LacksEnd():
			x.end, x.timing = lastSign(r, x.start), spans.Unfinished
		case r.Printed.Start.Known() && r.Printed.End.Known() && (r.Action != "" || p.Name == spans.PhaseApply):
			x.end, x.timing = r.Printed.End, spans.Logged
			if r.Printed.Rough {
				x.timing = spans.Inferred
			}
			if !r.Node.Action { // which writes no state
				changes = append(changes, x)
			}
		case r.Applied():
			x.end, x.timing = lastSign(r, x.start), spans.Inferred
			changes = append(changes, x)
		default:
			x.end, x.timing = lastSign(r, x.start), spans.Inferred
			if x.mayRunOn && x.isUnderWay(p.Phase) {
				x.timing = spans.Unfinished
			} else {
				x.stretchToPrinted(p.Phase)
			}
		}
	}
	estimateEnds(p.Phase, changes)
	if run.Facts.Command != nil && run.Facts.MixedAt == 0 {
		fitSlots(extents, run.Facts.Parallelism())
	}
	return extents
}

// stretchToPrinted gives its printed length to a resource of which the log has
// only a few of the provider's lines.
func (x *extent) stretchToPrinted(p *outline.Phase) {
	elapsed := int64(x.Printed.Elapsed)
	if x.end.Time-x.start.Time >= elapsed-int64(time.Second) {
		return
	}
	from, to := p.Start, p.End
	if process := x.Host.Process; process != nil {
		from, to = process.Start, process.End
	}
	// Below TRACE the first line of a read may be its last.
	if !x.Node.Data {
		x.end.Time = max(x.end.Time, min(x.start.Time+elapsed, to.Time, p.End.Time))
	}
	x.start.Time = min(x.start.Time, max(x.end.Time-elapsed, from.Time, p.Start.Time))
}

// startOf finds when a resource took its slot. Nothing logs that, but only a
// resource with a slot logs anything.
func startOf(r *attribute.Resource, applying bool) event.Pos {
	switch {
	case r.Holdup != nil && r.FirstStep(event.Working) != 0:
		return r.Holdup.Start
	case r.Printed.Start.Known() && !r.Ready.Known():
		start := r.Printed.Start
		if len(r.Steps) > 0 {
			start.Line = r.Steps[0].Line
		}
		return start
	case r.FirstStep(event.Imported) == 0 && len(r.RPCs) > 0:
		return r.RPCs[0].Start // nothing is logged before an import
	case len(r.Steps) > 0 && (r.Ready.Known() || r.Applied() || applying || r.Steps[0].Kind < event.PlanReturned):
		return r.Steps[0].Pos
	case r.Ready.Known():
		return r.Ready
	case len(r.RPCs) > 0:
		return r.RPCs[0].Start
	case len(r.Calls) > 0:
		return r.Calls[0].Start
	case r.Failure != nil && r.Failure.Known():
		return r.Failure.Pos
	}
	return event.Pos{}
}

// lastSign returns the last moment at which a resource is known to have run.
func lastSign(r *attribute.Resource, last event.Pos) event.Pos {
	see := func(at event.Pos) {
		if at.Time > last.Time {
			last = at
		}
	}
	see(r.Printed.End)
	if len(r.Steps) > 0 {
		see(r.Steps[len(r.Steps)-1].Pos)
	}
	if r.Failure != nil && !r.Failure.Printed {
		see(r.Failure.Pos)
	}
	for _, c := range r.RPCs {
		see(c.End)
	}
	for _, c := range r.Calls {
		see(c.End)
	}
	return last
}

// returned reports whether the log shows that a change came to an end.
func (x *extent) returned() bool {
	n := len(x.Steps)
	return x.Printed.End.Known() || x.Failure != nil || n > 0 && x.Steps[n-1].Kind == event.Returned
}

// priority is lower the more is known of a change's end.
func (x *extent) priority() int {
	switch {
	case x.returned():
		return 0
	case len(x.RPCs) > 0 || x.Printed.Elapsed >= 0 || len(x.Calls) > 0 && x.mayRunOn:
		return 1
	}
	return 2
}

func (x *extent) earliestEnd() int64 {
	return max(x.end.Floor(), x.start.Time+int64(x.Printed.Elapsed-time.Second))
}

// estimateEnds ends the changes of a walk that logs only their starts.
//
// Core writes the state after each change, and says so without saying whose it
// was. Each change takes the first such line after its last sign of life, those
// of which most is known choosing first.
func estimateEnds(p *outline.Phase, changes []*extent) {
	slices.SortStableFunc(changes, func(a, b *extent) int {
		if k := a.priority(); k != b.priority() || k < 2 {
			return cmp.Or(k-b.priority(), cmp.Compare(a.earliestEnd(), b.earliestEnd()))
		}
		return cmp.Compare(cmp.Or(a.Limit, p.End).Line, cmp.Or(b.Limit, p.End).Line)
	})
	writes := newPool(p.ChangesDone)
	for _, x := range changes {
		limit, elapsed := cmp.Or(x.Limit, p.End), x.Printed.Elapsed
		if process := x.Host.Process; process != nil && process.End.Time < limit.Time {
			limit = process.End
		}
		open := x.awaitsAnswer() || x.Ready.Known() && !x.Ready.Coarse
		written, ok := event.Pos{}, false
		if !open || !x.mayRunOn {
			written, ok = writes.take(x.earliestEnd(), limit.Latest())
		}
		switch {
		case x.returned() && elapsed < 2*time.Second:
		case ok:
			x.end = written
		case x.returned():
		case elapsed >= 0:
			x.end.Time = min(limit.Time, max(x.end.Time, x.start.Time+int64(elapsed)))
		case x.mayRunOn && (open || len(p.ChangesDone) > 0 || p.End.Time-x.end.Time < int64(time.Minute) || len(x.RPCs) == 0):
			x.timing = spans.Unfinished
		case len(x.RPCs)+len(x.Calls) == 0:
			x.end = limit
		}
	}
}
