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

// fitSlots ends what must have given up its slot, the longest silent first. An
// end is logged after the next resource has begun, or not at all.
func fitSlots(extents []extent, slots int) {
	var doubtful []*extent
	for i := range extents {
		if x := &extents[i]; x.timing == spans.Unfinished {
			slots--
			if !x.Ready.Known() || x.isOver() {
				doubtful = append(doubtful, x)
			}
		}
	}
	silence := func(x *extent) int64 {
		if x.isOver() {
			return 0
		}
		return x.end.Time
	}
	slices.SortStableFunc(doubtful, func(a, b *extent) int { return cmp.Compare(silence(a), silence(b)) })
	for _, x := range doubtful[:min(len(doubtful), max(0, -slots))] {
		x.timing = spans.Inferred
	}
}

// isUnderWay reports whether one that has begun no change is still at work.
func (x *extent) isUnderWay(p *outline.Phase) bool {
	replanned := p.Name == spans.PhaseApply && x.Has(event.PlanReturned) && p.End.Time-x.end.Time < int64(time.Second)
	return x.Ready.Known() || x.Printed.Start.Known() && !x.Printed.End.Known() || x.awaitsAnswer() || replanned
}

// isOver reports whether it has no more to do than record its result.
func (x *extent) isOver() bool {
	return x.Has(event.Planned) && !x.Applied() || x.Applied() && x.returned()
}

// awaitsAnswer reports whether the log ends inside one of its RPCs or calls, or
// after a call that needs another.
func (x *extent) awaitsAnswer() bool {
	calls := x.Calls
	if n := len(x.RPCs); n > 0 && !x.RPCs[n-1].Served {
		calls = x.RPCs[n-1].Calls
	}
	return slices.ContainsFunc(x.RPCs, (*attribute.RPC).IsOpen) || len(calls) > 0 && needsMore(calls[len(calls)-1])
}

func needsMore(c *attribute.Call) bool {
	return c.Timing == spans.Unfinished || c.Operation() == attribute.StartsOperation || c.Response != nil && c.Response.Throttled
}
