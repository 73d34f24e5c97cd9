package attribute

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// A candidate is an RPC, or where the log has no RPCs a resource, that may have
// made a call which carries no tf_req_id.
type candidate struct {
	from, to     event.Pos
	resource     *outline.Resource
	rpc          *RPC
	resourceType string
	// firstDue and lastDue are when its first call should begin and its last
	// should end. Each is unknown where the log has only a bound.
	firstDue, lastDue event.Pos
	bounded           bool // the log shows that it had begun at from
	// possible has the resources whose RPC it can be.
	possible []*outline.Resource
}

// A field is the candidates for one provider's calls in one phase.
type field struct {
	candidates []candidate
	// byLine is set when they are RPCs, whose lines come down the same pipe as
	// the calls' and so are in order with them.
	byLine bool
	// complete is set when nothing else can have made a call.
	complete bool
}

func newField(run *outline.Run, p *outline.Phase, plugin string, rpcs []*RPC, owners func() []rpcOwner) field {
	providers := run.ProvidersIn(p)
	f := field{byLine: true, complete: run.Facts.MixedAt == 0 && p.Index > 0}
	for i, c := range rpcs {
		if !c.Received || !c.MayCall() || c.Plugin != plugin && providers.Writers(c.Start.Line, c.Plugin, c.Type).Named(plugin) == nil {
			continue
		}
		own := candidate{from: c.Start, to: c.End, firstDue: c.Start, lastDue: c.End, rpc: c, resourceType: c.Type, bounded: true, possible: owners()[i].possible}
		if !c.Served {
			own.lastDue, own.to = event.Pos{}, event.Pos{Time: math.MaxInt64 / 2, Line: math.MaxInt32}
		}
		f.candidates = append(f.candidates, own)
	}
	if f.candidates != nil {
		return f
	}
	// Another configuration's own calls would look like this one's resources'.
	f.byLine, f.complete = false, f.complete && len(providers.Named(plugin)) == 1 && (p.Traced || p.Walk.Known() && p.Name != spans.PhaseApply)
	for _, r := range p.Resources {
		if p.PluginOf(r) == plugin && p.Name != spans.PhaseValidate {
			f.candidates = append(f.candidates, resourceCandidate(p, r))
		}
	}
	return f
}

func resourceCandidate(p *outline.Phase, r *outline.Resource) candidate {
	w := whole(p, r)
	c := candidate{from: w.from, to: w.to, resource: r, resourceType: r.Node.Type, bounded: r.Ready.Known() || r.Declared.Known(), possible: []*outline.Resource{r}}
	if w.tightEnd {
		c.lastDue = w.to
	}
	// Being ready is only a bound, since it may have waited for a slot.
	if len(r.Steps) > 0 && (r.Ready.Known() || r.Applied()) {
		c.from, c.firstDue, c.bounded = r.Steps[0].Pos, r.Steps[0].Pos, true
	}
	// Most calls are those of one RPC, which lies between two steps.
	opened := r.FirstStep(event.Applying, event.Refreshing, event.Reading)
	if opened >= 0 && !r.OverlapsSameAddress {
		c.firstDue = r.Steps[opened].Pos
	}
	if (opened >= 0 || !p.Traced) && !r.OverlapsSameAddress {
		after := r.Steps[opened+1:]
		if i := slices.IndexFunc(after, func(s facts.Step) bool {
			return s.Kind == event.Returned || s.Kind == event.PlanReturned && !r.Applied()
		}); i >= 0 {
			c.lastDue = after[i].Pos
			if r.Applied() {
				c.to = c.lastDue
			}
		}
	}
	switch printed := r.Printed; {
	case printed.End.Known():
		c.lastDue.Time, c.lastDue.Coarse = printed.End.Time, false
		if r.Applied() || r.Node.Data {
			c.to.Time = min(c.to.Time, printed.End.Time)
		}
	case printed.Elapsed >= 0 && !r.Done.Known() && c.bounded:
		c.to.Time = min(c.to.Time, c.from.Time+int64(printed.Elapsed+2*time.Second))
	}
	return c
}

// point returns where a call began, on the field's scale.
func (f *field) point(c *Call) int64 {
	switch {
	case f.byLine:
		return int64(c.Start.Line)
	case c.startIsBound():
		return c.End.Time
	}
	return c.Start.Time
}

// startIsBound reports whether the call's start is not logged.
func (c *Call) startIsBound() bool { return c.Timing == spans.Inferred && c.Response != nil }

func (f *field) interval(i int) interval {
	c := &f.candidates[i]
	if f.byLine {
		return interval{int64(c.from.Line), int64(c.to.Line), i}
	}
	return interval{c.from.Floor(), c.to.Latest() + int64(RelayLag), i}
}

// began reports whether a call began while a candidate ran.
func (f *field) began(i int, c *Call) bool {
	in, at, own := f.interval(i), f.point(c), &f.candidates[i]
	if r := own.resource; r != nil && r.Ready.Coarse {
		// When times are whole seconds, the order of lines says more.
		return c.Start.Line > own.from.Line && (!r.Done.Known() || c.Start.Line < r.Done.Line)
	}
	return in.from <= at && at <= in.to && (own.bounded || c.Request.Reads || !own.resource.Node.Data)
}

// overruns reports whether a call was answered after a candidate had ended.
func (f *field) overruns(i int, c *Call) bool {
	end := c.End.Time
	if f.byLine {
		end = int64(c.End.Line)
	}
	return c.Response != nil && end > f.interval(i).to
}

// A presence is the candidates that were running when a call began.
type presence struct {
	running []int32
	all     bool
}

func (f *field) presences(calls []*Call) map[*Call]presence {
	var intervals []interval
	for i, c := range f.candidates {
		if c.bounded {
			intervals = append(intervals, f.interval(i))
		}
	}
	found, running := make(map[*Call]presence, len(calls)), newSweep(intervals)
	for _, c := range slices.SortedStableFunc(slices.Values(calls), func(a, b *Call) int { return cmp.Compare(f.point(a), f.point(b)) }) {
		var p presence
		p.all = running.at(f.point(c), func(i int) {
			if f.began(i, c) {
				p.running = append(p.running, int32(i))
			}
		})
		found[c] = p
	}
	return found
}

// within returns a copy of a call with its times bounded by its owner's.
func (f *field) within(i int, c Call) *Call {
	owner := &f.candidates[i]
	// A response that came after its owner ended was another request's.
	if f.overruns(i, &c) {
		end := owner.to.Latest()
		if f.byLine {
			end = owner.to.Time
		}
		c.End.Time, c.Timing, c.ResponseGuessed = max(c.Start.Time, min(c.End.Time, end)), spans.Inferred, true
	}
	if c.startIsBound() {
		c.Start.Time = min(c.End.Time, max(c.Start.Time, owner.from.Time))
	}
	return &c
}
