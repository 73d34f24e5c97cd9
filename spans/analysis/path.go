package analysis

import (
	"slices"
	"sort"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// A Step is a resource on the critical path.
type Step struct {
	Span                  spans.SpanID
	Address, Type, Action string
	Duration              time.Duration
	// WaitedFor is the last thing that held it back.
	WaitedFor Blocker
	// Delay is the time since the step before ended, or since the walk began.
	Delay time.Duration
	// Breakdown sums to Duration, largest part first.
	Breakdown []Part
}

// A Blocker is why a resource or a unit did not start sooner.
type Blocker string

// The blockers.
const (
	Nothing       Blocker = "nothing"    // it is the first step
	ProviderStart Blocker = "provider"   // it is the first step, and its provider was ready later than another
	Dependency    Blocker = "dependency" // it depends on the step before
	Slot          Blocker = "slot"       // it took the slot that the step before gave up
	Earlier       Blocker = "earlier"    // the step before ended last before it started, and no more is known
)

// criticalPath goes back from the resource that ended last, each time to the
// one whose end let it start.
func (w *schedule) criticalPath() []Step {
	last := w.byEnd[len(w.byEnd)-1]
	// Where the log stops is chance, so take the one that has run longest.
	if i := slices.IndexFunc(w.tasks, func(t *task) bool { return t.span.Timing == spans.Unfinished }); i >= 0 && w.run.Timing == spans.Unfinished {
		last = w.tasks[i]
	}
	var path []Step
	for t := last; t != nil; {
		before, blocker := w.blockerOf(t)
		attrs := t.span.Attrs
		step := Step{
			Span: t.span.ID, Address: t.span.Name, Type: attrs.Str(spans.KeyType), Action: attrs.Str(spans.KeyAction),
			Duration: t.span.Duration(), Delay: t.start, WaitedFor: blocker, Breakdown: breakdownOf(t.span, w.detail),
		}
		if before != nil {
			step.Delay = max(0, t.start-before.end)
		}
		// Before 0.14, an apply visits a resource once just to prepare its state.
		if n := len(path); n > 0 && path[n-1].Address == step.Address && step.Action == "" {
			path[n-1].WaitedFor, path[n-1].Delay = blocker, path[n-1].Delay+step.Delay+step.Duration
		} else {
			path = append(path, step)
		}
		t = before
	}
	slices.Reverse(path)
	return path
}

// handover is how much later a slot's release may be logged than its taking.
const handover = 2 * time.Millisecond

func (w *schedule) blockerOf(t *task) (*task, Blocker) {
	if ready := w.readyAt(t); t.start-ready >= minQueued {
		i := sort.Search(len(w.byEnd), func(i int) bool { return w.byEnd[i].end > t.start+handover })
		for _, holder := range slices.Backward(w.byEnd[:i]) {
			if holder.end <= ready {
				break
			}
			if holder.index < t.index {
				return holder, Slot
			}
		}
	}
	switch {
	case t.lastDep != nil && t.lastDep.end+minQueued >= t.released:
		return t.lastDep, Dependency
	case t.released > minQueued:
		return nil, ProviderStart
	}
	return nil, Nothing
}
