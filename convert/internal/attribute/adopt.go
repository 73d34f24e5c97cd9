package attribute

import (
	"math"
	"slices"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/convert/internal/token"
	"github.com/tfspan/tfspan/spans"
)

// An owner is an RPC or a resource instance that may have made a call which
// carries no tf_req_id.
type owner struct {
	rpc      *RPC
	resource *outline.Resource
	// from and to are lines for an RPC, whose own come down the same pipe as
	// the call's, and times for an instance.
	from, to int64
	bounded  bool // the log shows that it had begun at from
}

// couldMake refines an instance's times by the order of lines, which says more
// when times are whole seconds.
func (o *owner) couldMake(c *Call) bool {
	r := o.resource
	if o.rpc != nil || !r.Ready.Coarse {
		return true
	}
	return c.Start.Line > r.Ready.Line && (!r.Done.Known() || c.Start.Line < r.Done.Line)
}

// RelayLag is how much later than core's next line a plugin's may be logged.
const RelayLag = 50 * time.Millisecond

// matchCalls places the calls that no id accounts for: under the only RPC or
// resource that was running, or else under the one whose id they name.
func matchCalls(run *outline.Run, p *outline.Phase, rpcs []*RPC, rpcOwners []rpcOwner, calls []*Call) []callOwner {
	processes := run.ProvidersIn(p)
	byPlugin := map[string][]int{}
	for i, c := range calls {
		name := c.Origin.Plugin
		if writers := processes.Writers(c.Start.Line, name, ""); len(writers) > 0 && len(writers.Named(writers[0].Name)) == len(writers) {
			name = writers[0].Name
		}
		byPlugin[name] = append(byPlugin[name], i)
	}
	owners := make([]callOwner, len(calls))
	for name, group := range byPlugin {
		a := adopter{owners: rpcCandidates(rpcs, rpcOwners, processes, name), byLine: true, sure: run.Facts.MixedAt == 0 && p.Index > 0}
		if a.owners == nil {
			// Another configuration's own calls would look like this one's resources'.
			a.sure = a.sure && len(processes.Named(name)) == 1 && (p.Traced || p.Walk.Known() && p.Name != spans.PhaseApply)
			a.owners, a.byLine = resourceCandidates(p, name), false
		}
		a.adopt(calls, group, owners)
	}
	return owners
}

// rpcCandidates returns a plugin's RPCs, if the log has their bounds.
func rpcCandidates(rpcs []*RPC, rpcOwners []rpcOwner, processes outline.Providers, plugin string) (owners []owner) {
	for i, c := range rpcs {
		if !c.Received || !c.MayCall() || c.Plugin != plugin && processes.Writers(c.Start.Line, c.Plugin, c.Type).Named(plugin) == nil {
			continue
		}
		o := owner{rpc: c, resource: rpcOwners[i].resource, from: int64(c.Start.Line), to: int64(c.End.Line), bounded: true}
		if !c.Served {
			o.to = math.MaxInt64
		}
		owners = append(owners, o)
	}
	return owners
}

func resourceCandidates(p *outline.Phase, plugin string) (owners []owner) {
	for _, r := range p.Resources {
		if p.PluginOf(r) != plugin || p.Name == spans.PhaseValidate {
			continue
		}
		w := whole(p, r)
		o := owner{resource: r, from: w.from.Time, to: w.to.Latest(), bounded: r.Ready.Known() || r.Declared.Known()}
		if len(r.Steps) > 0 && (r.Ready.Known() || r.Applied()) {
			o.from, o.bounded = r.Steps[0].Time, true
		}
		if i := r.FirstStep(event.Applying); i >= 0 && !r.OverlapsSameAddress {
			if returned := slices.IndexFunc(r.Steps[i:], func(m facts.Step) bool { return m.Kind == event.Returned }); returned >= 0 {
				o.to = r.Steps[i+returned].Latest()
			}
		}
		if r.Printed.End.Known() && (r.Applied() || r.Node.Data) {
			o.to = min(o.to, r.Printed.End.Latest())
		} else if r.Printed.Elapsed >= 0 && !r.Done.Known() {
			o.to = min(o.to, o.from+int64(r.Printed.Elapsed+2*time.Second))
		}
		o.to += int64(RelayLag)
		owners = append(owners, o)
	}
	return owners
}

type adopter struct {
	owners []owner
	byLine bool
	sure   bool // the owners are all that can have made a call
}

func (a *adopter) adopt(calls []*Call, group []int, owners []callOwner) {
	ids := make([]token.ID, len(a.owners))
	var intervals []interval
	for i, o := range a.owners {
		if o.resource != nil && !o.resource.Printed.ID.Weak {
			ids[i] = o.resource.Printed.ID
		}
		if o.bounded {
			intervals = append(intervals, interval{o.from, o.to, i})
		}
	}
	index, running := newIDIndex(ids), newSweep(intervals)
	var candidates []int
	for _, k := range group {
		c := calls[k]
		candidates = candidates[:0]
		running.at(a.point(c, c.Start), func(i int) {
			if a.owners[i].couldMake(c) {
				candidates = append(candidates, i)
			}
		})
		chosen := a.byID(index, c, c.Request.Tokens)
		if chosen < 0 && c.Response != nil {
			chosen = a.byID(index, c, c.Response.Tokens)
		}
		sure := a.sure && len(candidates) == 1 && (chosen < 0 || chosen == candidates[0])
		if !c.ResponseGuessed && len(candidates) > 1 {
			candidates = slices.DeleteFunc(candidates, func(i int) bool { return a.owners[i].to < a.point(c, c.End) })
		}
		if chosen < 0 && len(candidates) == 1 {
			chosen = candidates[0]
		}
		if chosen < 0 {
			continue
		}
		owners[k] = a.owners[chosen].take(*c, a.byLine, sure)
	}
}

func (a *adopter) point(c *Call, at event.Pos) int64 {
	switch {
	case a.byLine:
		return int64(at.Line)
	case c.Timing == spans.Inferred && c.Response != nil:
		return c.End.Time // its start is not logged
	}
	return at.Time
}

// byID returns the running owner with the longest id in tokens, or -1 if there
// is none or a tie. The longest wins because a child's path holds its parent's.
func (a *adopter) byID(index idIndex, c *Call, tokens token.Set) int {
	found, _ := index.named(tokens)
	best, longest := -1, 0
	for _, i := range found {
		o, words := &a.owners[i], len(index.ids[i].Words)
		switch at := a.point(c, c.Start); {
		case at < o.from || at > o.to || !o.couldMake(c):
		case o.resource.Node.Data && !o.bounded && !c.Request.Reads:
		case words > longest:
			best, longest = i, words
		case words == longest:
			best = -1
		}
	}
	return best
}

func (o *owner) take(c Call, byLine, sure bool) callOwner {
	c.ParentGuessed = !sure
	// A response that came after its owner ended was another request's.
	if late := byLine && int64(c.End.Line) > o.to || !byLine && c.End.Time > o.to; late {
		c.ResponseGuessed, c.Timing = true, spans.Inferred
		if byLine {
			c.End.Time = max(c.Start.Time, o.rpc.End.Time)
		} else {
			c.End.Time = max(c.Start.Time, o.to-int64(RelayLag))
		}
	}
	if c.Timing == spans.Inferred && c.Response != nil { // its start is only a bound
		if byLine {
			c.Start.Time = min(c.End.Time, max(c.Start.Time, o.rpc.Start.Time))
		} else {
			c.Start.Time = min(c.End.Time, max(c.Start.Time, o.from))
		}
	}
	return callOwner{o.rpc, o.resource, &c}
}
