package attribute

import (
	"cmp"
	"slices"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// A window is a stretch of time in which a resource instance could have made
// one RPC.
type window struct {
	resource *outline.Resource
	from, to event.Pos
	// An end is tight when the RPC must have begun just after it or ended just
	// before it. Otherwise it is only a bound.
	tightStart, tightEnd bool
}

// holds reports whether something that ran from start to end fits the window.
// A line that core writes before a request precedes the provider's lines about
// it, but those may be relayed after core's next, so the end goes by time.
func (w *window) holds(start, end event.Pos) bool {
	return w.from.Floor() <= start.Time && w.from.Line <= start.Line && end.Time <= w.to.Latest()
}

// An rpcRule says which steps an RPC lies between.
type rpcRule struct {
	opener  event.StepKind
	closers []event.StepKind
	// always is set when core logs the opener before every such RPC, if it logs it at all.
	always bool
}

var rpcRules = map[string]rpcRule{
	facts.UpgradeState:     {event.Upgrading, []event.StepKind{event.Returned, event.Refreshing, event.Planning, event.Planned, event.ApplyStarted, event.Applying}, true},
	facts.ReadResource:     {event.Refreshing, []event.StepKind{event.Returned, event.Planning, event.PlanReturned, event.Planned}, true},
	facts.ValidateResource: {event.Planning, []event.StepKind{event.PlanReturned, event.Planned, event.ApplyStarted, event.Applying}, false},
	facts.ValidateData:     {event.Planning, []event.StepKind{event.Reading, event.Planned}, false},
	facts.PlanChange:       {event.Planning, []event.StepKind{event.Planned, event.ApplyStarted, event.Applying}, false},
	facts.ReadDataSource:   {event.Reading, []event.StepKind{event.Returned, event.Planned}, false},
	facts.ApplyChange:      {event.Applying, []event.StepKind{event.Returned, event.Provisioning}, true},
}

// whole returns the widest window of a visit.
func whole(p *outline.Phase, r *outline.Resource) window {
	w := window{resource: r, from: cmp.Or(r.Ready, r.Declared, p.Walk, p.Start), to: cmp.Or(r.Done, r.Limit, p.End)}
	w.tightStart, w.tightEnd = r.Ready.Known(), r.Done.Known()
	if f := r.Failure; f != nil && f.Known() && !f.Printed && !r.Done.Known() {
		w.to, w.tightEnd = f.Pos, true
	}
	return w
}

// appendWindows appends a window for each RPC of one method that a visit may have made.
func appendWindows(all []window, run *facts.Run, p *outline.Phase, r *outline.Resource, method string) []window {
	w := whole(p, r)
	rule, ruled := rpcRules[method]
	switch imported := r.FirstStep(event.Imported); {
	case !facts.IsFor(method, r.Node):
		return all
	case (method == facts.InvokeAction || method == facts.ListResource) && (r.Ready.Known() || r.Printed.Start.Known()):
		w.narrowToOutput(p, method)
		return append(all, w)
	case method == facts.ImportState && imported >= 0:
		w.to, w.tightEnd = r.Steps[imported].Pos, true
		return append(all, w)
	case method == facts.ImportState && run.StepsSeen[event.Imported] && len(r.Steps) > 0:
		return all // it got under way without an import
	case !ruled:
		return append(all, w, w) // too little is known of it to rule out a second
	case r.Node.Data != (method == facts.ReadDataSource || method == facts.ValidateData),
		method == facts.ReadResource && (r.Has(event.NoRefresh) || p.Name == spans.PhaseApply):
		return all
	case r.OverlapsSameAddress:
		return append(all, w)
	}
	opened := r.FirstStep(rule.opener)
	if opened < 0 && method == facts.ApplyChange {
		opened = r.FirstStep(event.ApplyStarted)
	}
	switch {
	case opened >= 0:
		w.from, w.tightStart = r.Steps[opened].Pos, true
	case rule.always && run.StepsSeen[rule.opener] && run.Banner != nil:
		return all
	case method == facts.PlanChange && r.Deletes && !r.Node.Deposed && p.Name == spans.PhaseApply:
		return all // only the deletion of a deposed object is planned again
	case r.Ready.Known() && r.FirstStep(event.Working) == 0:
		w.from = r.Steps[0].Pos // until then it had no slot
	}
	// A plan that turns out to be a replacement is made again.
	twice := method == facts.PlanChange && p.Name != spans.PhaseApply && (r.Action == "" || r.Action == "replace")
	for _, m := range r.Steps[opened+1:] {
		closes := slices.Contains(rule.closers, m.Kind) || m.Kind == event.PlanReturned && method == facts.PlanChange && !twice
		// The state is also written before an RPC, so that step needs an opener before it.
		if closes && (opened >= 0 || m.Kind != event.Returned) {
			w.to, w.tightEnd = m.Pos, true
			break
		}
	}
	if method == facts.ApplyChange || method == facts.ReadResource || method == facts.ReadDataSource {
		w.narrowToOutput(p, method)
	}
	if twice {
		return append(all, w, w)
	}
	return append(all, w)
}

func (w *window) narrowToOutput(p *outline.Phase, method string) {
	r := w.resource
	if p.Name == "" && (method == facts.ApplyChange) != (r.Action != "" && r.Action != "read") {
		return // with no phases, a visit's printed times may be those of another RPC
	}
	if r.Printed.Start.Time > w.from.Time {
		w.from.Time, w.tightStart = r.Printed.Start.Time, true
	}
	if r.Printed.End.Known() && r.Printed.End.Time <= w.to.Latest() {
		w.to, w.tightEnd = r.Printed.End, true
	}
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
