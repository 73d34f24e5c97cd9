package assemble

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// settleEnds gives each instance its start, end and timing. One of which the
// log shows no start and no work is left without, and gets no span.
func (r *Run) settleEnds(p *phase) {
	var changes []*instance
	for _, in := range p.instances {
		in.settleStart()
		switch {
		case !in.start.Known():
		case in.done.Known():
			in.end, in.timing = in.done, spans.Logged
			if len(in.marks) == 0 {
				in.timing = spans.Inferred // it may have waited for a slot
			}
		case in.hookStart.Known() && in.hookEnd.Known() && (in.action != "" || p.name == spans.PhaseApply):
			in.end, in.timing = in.hookEnd, spans.Logged
			changes = append(changes, in)
		default:
			in.end, in.timing = in.lastSign(), spans.Inferred
			if in.applied() {
				changes = append(changes, in)
			} else if r.cutDuring(p, in) && (in.ready.Known() || in.hookStart.Known() && !in.hookEnd.Known() || slices.ContainsFunc(in.rpcs, (*rpc).isOpen)) {
				in.timing = spans.Unfinished
			}
		}
	}
	r.estimateEnds(p, changes)
}

// cutDuring reports whether the log ends while an instance could still be running.
func (r *Run) cutDuring(p *phase, in *instance) bool {
	return r.isLeftOpen() && p == r.current() && !in.limit.Known() && in.failure == nil && (in.process == nil || !in.process.exited)
}

// isLeftOpen reports whether the run stopped without closing what it had begun.
func (r *Run) isLeftOpen() bool {
	return r.cut || slices.ContainsFunc(r.failures[max(0, len(r.failures)-8):], func(f *event.Failure) bool { return f.Crash })
}

// settleStart finds when the instance took its slot. Nothing logs that, but
// only an instance with a slot logs anything.
func (in *instance) settleStart() {
	switch {
	case in.hookStart.Known() && !in.ready.Known():
		if in.start = in.hookStart; len(in.marks) > 0 {
			in.start.Line = in.marks[0].Line
		}
	case in.first(event.Imported) == 0 && len(in.rpcs) > 0:
		in.start = in.rpcs[0].start // nothing is logged before an import
	case len(in.marks) > 0 && (in.ready.Known() || in.applied() || in.marks[0].kind < event.PlanReturned):
		in.start = in.marks[0].Pos
	case in.ready.Known():
		in.start = in.ready
	case len(in.rpcs) > 0:
		in.start = in.rpcs[0].start
	case len(in.calls) > 0:
		in.start = in.calls[0].start
	case in.failure != nil && in.failure.Known():
		in.start = in.failure.Pos
	}
}

// lastSign returns the last moment at which the instance is known to have run.
func (in *instance) lastSign() event.Pos {
	last := in.start
	see := func(at event.Pos) {
		if at.Time > last.Time {
			last = at
		}
	}
	if see(in.hookEnd); len(in.marks) > 0 {
		see(in.marks[len(in.marks)-1].Pos)
	}
	if in.failure != nil && !in.failure.Printed {
		see(in.failure.Pos)
	}
	for _, c := range in.rpcs {
		see(c.end)
	}
	for _, c := range in.calls {
		see(c.end)
	}
	return last
}

// returned reports whether the log shows that a change came to an end.
func (in *instance) returned() bool {
	n := len(in.marks)
	return in.hookEnd.Known() || in.failure != nil || n > 0 && in.marks[n-1].kind == event.Returned
}

// estimateEnds ends the changes of a walk that logs only their starts.
//
// Core writes the state after each change, and says so without saying whose it
// was. Each change takes the first such line after its last sign of life, those
// of which most is known choosing first.
func (r *Run) estimateEnds(p *phase, changes []*instance) {
	knowledge := func(in *instance) int {
		switch {
		case in.returned():
			return 0
		case len(in.rpcs) > 0 || in.elapsed >= 0:
			return 1
		}
		return 2
	}
	earliest := func(in *instance) int64 {
		return max(in.end.Floor(), in.start.Time+int64(in.elapsed-time.Second))
	}
	slices.SortStableFunc(changes, func(a, b *instance) int {
		if k := knowledge(a); k != knowledge(b) || k < 2 {
			return cmp.Or(k-knowledge(b), cmp.Compare(earliest(a), earliest(b)))
		}
		return cmp.Compare(cmp.Or(a.limit, p.end).Line, cmp.Or(b.limit, p.end).Line)
	})
	writes := newPool(p.changesDone)
	for _, in := range changes {
		limit := cmp.Or(in.limit, p.end)
		if in.process != nil && in.process.end.Time < limit.Time {
			limit = in.process.end
		}
		open := slices.ContainsFunc(in.rpcs, (*rpc).isOpen) || in.ready.Known() && !in.ready.Coarse
		written, ok := event.Pos{}, false
		if !open || !r.cutDuring(p, in) {
			written, ok = writes.take(earliest(in), limit.Latest())
		}
		switch {
		case in.returned() && in.elapsed < 2*time.Second:
		case ok:
			in.end = written
		case in.returned():
		case in.elapsed >= 0:
			in.end.Time = min(limit.Time, max(in.end.Time, in.start.Time+int64(in.elapsed)))
		case r.cutDuring(p, in) && (open || len(p.changesDone) > 0 || p.end.Time-in.end.Time < int64(time.Minute) || len(in.rpcs) == 0):
			in.timing = spans.Unfinished
		case len(in.rpcs)+len(in.calls) == 0:
			in.end = limit
		}
	}
}

// A pool hands out each of a sorted list of positions once.
type pool struct {
	positions []event.Pos
	next      []int // by index: one at or after it that may be free
}

func newPool(positions []event.Pos) pool {
	p := pool{positions, make([]int, len(positions)+1)}
	for i := range p.next {
		p.next[i] = i
	}
	return p
}

// take returns the first free position between two times.
func (p pool) take(from, to int64) (event.Pos, bool) {
	i := sort.Search(len(p.positions), func(i int) bool { return p.positions[i].Time >= from })
	for p.next[i] != i {
		p.next[i] = p.next[p.next[i]]
		i = p.next[i]
	}
	if i == len(p.positions) || p.positions[i].Time > to {
		return event.Pos{}, false
	}
	p.next[i]++
	return p.positions[i], true
}
