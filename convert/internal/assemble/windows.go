package assemble

import (
	"cmp"
	"slices"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// A window is a stretch of time in which a resource instance could have made
// one RPC.
type window struct {
	instance *instance
	from, to event.Pos
	// An end is close when the RPC must have begun just after it or ended just
	// before it. Otherwise it is only a bound.
	closeFrom, closeTo bool
}

// holds reports whether something that ran from start to end fits the window.
// A line that core writes before a request precedes the provider's lines about
// it, but those may be relayed after core's next, so the end goes by time.
func (w *window) holds(start, end event.Pos) bool {
	return w.from.Floor() <= start.Time && w.from.Line <= start.Line && end.Time <= w.to.Latest()
}

// An rpcRule says which marks an RPC lies between.
type rpcRule struct {
	opener  event.MarkKind
	closers []event.MarkKind
	// always is set when core logs the opener before every such RPC, if it logs it at all.
	always bool
}

var rpcRules = map[string]rpcRule{
	upgradeState:     {event.Upgrading, []event.MarkKind{event.Returned, event.Refreshing, event.Planning, event.Planned, event.ApplyStarted, event.Applying}, true},
	readResource:     {event.Refreshing, []event.MarkKind{event.Returned, event.Planning, event.PlanReturned, event.Planned}, true},
	validateResource: {event.Planning, []event.MarkKind{event.PlanReturned, event.Planned, event.ApplyStarted, event.Applying}, false},
	validateData:     {event.Planning, []event.MarkKind{event.Reading, event.Planned}, false},
	planChange:       {event.Planning, []event.MarkKind{event.Planned, event.ApplyStarted, event.Applying}, false},
	readDataSource:   {event.Reading, []event.MarkKind{event.Returned, event.Planned}, false},
	applyChange:      {event.Applying, []event.MarkKind{event.Returned, event.Provisioning}, true},
}

// whole returns the widest window of a visit.
func (p *phase) whole(in *instance) window {
	w := window{instance: in, from: cmp.Or(in.ready, in.declared, p.walk, p.start), to: cmp.Or(in.done, in.limit, p.end)}
	w.closeFrom, w.closeTo = in.ready.Known(), in.done.Known()
	if f := in.failure; f != nil && f.Known() && !f.Printed && !in.done.Known() {
		w.to, w.closeTo = f.Pos, true
	}
	return w
}

// windows appends a window for each RPC of one method that a visit may have made.
func (r *Run) windows(all []window, p *phase, in *instance, method string) []window {
	w := p.whole(in)
	rule, ruled := rpcRules[method]
	switch imported := in.first(event.Imported); {
	case method == importState && imported >= 0:
		w.to, w.closeTo = in.marks[imported].Pos, true
		return append(all, w)
	case method == importState && r.marksSeen[event.Imported] && len(in.marks) > 0:
		return all // it got under way without an import
	case !ruled:
		return append(all, w, w) // too little is known of it to rule out a second
	case in.node.Data != (method == readDataSource || method == validateData),
		method == readResource && (in.first(event.NoRefresh) >= 0 || p.name == spans.PhaseApply):
		return all
	case in.tangled:
		return append(all, w)
	}
	opened := in.first(rule.opener)
	if opened < 0 && method == applyChange {
		opened = in.first(event.ApplyStarted)
	}
	switch {
	case opened >= 0:
		w.from, w.closeFrom = in.marks[opened].Pos, true
	case rule.always && r.marksSeen[rule.opener] && r.banner != nil:
		return all
	case method == planChange && in.destroys && !in.node.Deposed && p.name == spans.PhaseApply:
		return all // only the deletion of a deposed object is planned again
	}
	// A plan that turns out to be a replacement is made again.
	twice := method == planChange && p.name != spans.PhaseApply && (in.action == "" || in.action == "replace")
	for _, m := range in.marks[opened+1:] {
		closes := slices.Contains(rule.closers, m.kind) || m.kind == event.PlanReturned && method == planChange && !twice
		// The state is also written before an RPC, so that mark needs an opener before it.
		if closes && (opened >= 0 || m.kind != event.Returned) {
			w.to, w.closeTo = m.Pos, true
			break
		}
	}
	if method == applyChange || method == readResource || method == readDataSource {
		w.narrowToHooks(p, method)
	}
	if all = append(all, w); twice {
		all = append(all, w)
	}
	return all
}

func (w *window) narrowToHooks(p *phase, method string) {
	in := w.instance
	if p.name == "" && (method == applyChange) != (in.action != "" && in.action != "read") {
		return // with no phases, a visit's hooks may be those of another RPC
	}
	if in.hookStart.Time > w.from.Time {
		w.from.Time, w.closeFrom = in.hookStart.Time, true
	}
	if in.hookEnd.Known() && in.hookEnd.Time <= w.to.Latest() {
		w.to, w.closeTo = in.hookEnd, true
	}
}

// maxRivals is the most windows that are weighed for one RPC or call. It keeps
// the work linear where the log gives windows no end, and is far above any
// useful -parallelism.
const maxRivals = 128

// A sweep finds the intervals that are open at a point, for points in rising order.
type sweep struct {
	pending []interval // by start
	open    []interval
}

type interval struct {
	from, to int64
	index    int
}

func newSweep(intervals []interval) *sweep {
	slices.SortStableFunc(intervals, func(a, b interval) int { return cmp.Compare(a.from, b.from) })
	return &sweep{pending: intervals}
}

// at yields the intervals that hold a point, the latest first. It reports
// whether that was all of them.
func (s *sweep) at(point int64, yield func(index int)) (all bool) {
	for ; len(s.pending) > 0 && s.pending[0].from <= point; s.pending = s.pending[1:] {
		s.open = append(s.open, s.pending[0])
	}
	i, found := len(s.open), 0
	for i > 0 && found < maxRivals {
		if i--; s.open[i].to >= point {
			found++
			yield(s.open[i].index)
		}
	}
	live := slices.DeleteFunc(s.open[i:], func(in interval) bool { return in.to < point })
	s.open = s.open[:i+len(live)]
	return i == 0
}

// sweepOf returns a sweep over the windows that keep accepts.
func sweepOf(windows []window, keep func(*window) bool) *sweep {
	var intervals []interval
	for i := range windows {
		if w := &windows[i]; keep(w) {
			intervals = append(intervals, interval{w.from.Floor(), w.to.Latest(), i})
		}
	}
	return newSweep(intervals)
}

// An idIndex finds the ids that a request names, by the rarest word of each.
type idIndex struct {
	ids    []event.ID
	byWord map[uint64][]int
}

func newIDIndex(ids []event.ID) idIndex {
	frequency := map[uint64]int{}
	for _, id := range ids {
		for _, word := range id.Words {
			frequency[word]++
		}
	}
	index := idIndex{ids, map[uint64][]int{}}
	for i, id := range ids {
		if len(id.Words) > 0 {
			// Ties may fall either way, since the ids found are the same.
			rarest := slices.MinFunc(id.Words, func(a, b uint64) int { return frequency[a] - frequency[b] })
			index.byWord[rarest] = append(index.byWord[rarest], i)
		}
	}
	return index
}

// named returns the indexes of the ids in tokens, in order, and whether that is
// all of them. An id that very many share says nothing, and is passed over.
func (x idIndex) named(tokens event.Tokens) (found []int, all bool) {
	if len(x.byWord) == 0 {
		return nil, true
	}
	all = true
	for _, word := range tokens.Hashes {
		sharers := x.byWord[word]
		if len(sharers) > maxRivals {
			all = false
			continue
		}
		for _, i := range sharers {
			if x.ids[i].In(tokens) {
				found = append(found, i)
			}
		}
	}
	slices.Sort(found)
	return found, all
}
