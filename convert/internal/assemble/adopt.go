package assemble

import (
	"math"
	"slices"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// An owner is an RPC or a resource instance that may have made a call which
// carries no tf_req_id.
type owner struct {
	rpc      *rpc
	instance *instance
	// from and to are lines for an RPC, whose own come down the same pipe as
	// the call's, and times for an instance.
	from, to int64
	bounded  bool // the log shows that it had begun at from
}

// couldMake refines an instance's times by the order of lines, which says more
// when times are whole seconds.
func (o *owner) couldMake(c *call) bool {
	in := o.instance
	if o.rpc != nil || !in.ready.Coarse {
		return true
	}
	return c.start.Line > in.ready.Line && (!in.done.Known() || c.start.Line < in.done.Line)
}

// relayLag is how much later than core's next line a plugin's may be logged.
const relayLag = 50 * time.Millisecond

// adoptCalls places the calls that no id accounts for: under the only RPC or
// resource that was running, or else under the one whose id they name.
func (r *Run) adoptCalls(p *phase) {
	if len(p.calls) == 0 {
		return
	}
	processes := r.processes.during(p)
	byPlugin, plugins := map[string][]*call{}, []string(nil)
	for _, c := range p.calls {
		name := c.origin.Plugin
		if writers := processes.writers(c.start.Line, name, ""); len(writers) > 0 && len(writers.named(writers[0].Name)) == len(writers) {
			name = writers[0].Name
		}
		if byPlugin[name] == nil {
			plugins = append(plugins, name)
		}
		byPlugin[name] = append(byPlugin[name], c)
	}
	p.calls = nil
	for _, name := range plugins {
		a := adopter{owners: p.rpcOwners(processes, name), byLine: true, sure: r.mixedAt == 0 && p != r.phases[0]}
		if a.owners == nil {
			// Another configuration's own calls would look like this one's resources'.
			a.sure = a.sure && len(processes.named(name)) == 1 && (p.traced || p.walk.Known() && p.name != spans.PhaseApply)
			a.owners, a.byLine = p.instanceOwners(name), false
		}
		p.calls = append(p.calls, a.adopt(byPlugin[name])...)
	}
}

// rpcOwners returns a plugin's RPCs, if the log has their bounds.
func (p *phase) rpcOwners(processes providers, plugin string) (owners []owner) {
	for _, c := range p.rpcs {
		if !c.received || !c.mayCall() || c.plugin != plugin && processes.writers(c.start.Line, c.plugin, c.resourceType).named(plugin) == nil {
			continue
		}
		o := owner{rpc: c, instance: c.instance, from: int64(c.start.Line), to: int64(c.end.Line), bounded: true}
		if !c.served {
			o.to = math.MaxInt64
		}
		owners = append(owners, o)
	}
	return owners
}

func (p *phase) instanceOwners(plugin string) (owners []owner) {
	for _, in := range p.instances {
		if p.pluginOf(in) != plugin || p.name == spans.PhaseValidate {
			continue
		}
		w := p.whole(in)
		o := owner{instance: in, from: w.from.Time, to: w.to.Latest(), bounded: in.ready.Known() || in.declared.Known()}
		if len(in.marks) > 0 && (in.ready.Known() || in.applied()) {
			o.from, o.bounded = in.marks[0].Time, true
		}
		if i := in.first(event.Applying); i >= 0 && !in.tangled {
			if returned := slices.IndexFunc(in.marks[i:], func(m mark) bool { return m.kind == event.Returned }); returned >= 0 {
				o.to = in.marks[i+returned].Latest()
			}
		}
		if in.hookEnd.Known() && (in.applied() || in.node.Data) {
			o.to = min(o.to, in.hookEnd.Latest())
		} else if in.elapsed >= 0 && !in.done.Known() {
			o.to = min(o.to, o.from+int64(in.elapsed+2*time.Second))
		}
		o.to += int64(relayLag)
		owners = append(owners, o)
	}
	return owners
}

type adopter struct {
	owners []owner
	byLine bool
	sure   bool // the owners are all that can have made a call
}

// adopt returns the calls that it could not place.
func (a *adopter) adopt(calls []*call) (rest []*call) {
	ids := make([]event.ID, len(a.owners))
	var intervals []interval
	for i, o := range a.owners {
		if o.instance != nil && !o.instance.id.Weak {
			ids[i] = o.instance.id
		}
		if o.bounded {
			intervals = append(intervals, interval{o.from, o.to, i})
		}
	}
	index, running := newIDIndex(ids), newSweep(intervals)
	var candidates []int
	for _, c := range calls {
		candidates = candidates[:0]
		running.at(a.point(c, c.start), func(i int) {
			if a.owners[i].couldMake(c) {
				candidates = append(candidates, i)
			}
		})
		chosen := a.byID(index, c, c.request.Tokens)
		if chosen < 0 && c.response != nil {
			chosen = a.byID(index, c, c.response.Tokens)
		}
		sure := a.sure && len(candidates) == 1 && (chosen < 0 || chosen == candidates[0])
		if !c.guessed && len(candidates) > 1 {
			candidates = slices.DeleteFunc(candidates, func(i int) bool { return a.owners[i].to < a.point(c, c.end) })
		}
		if chosen < 0 && len(candidates) == 1 {
			chosen = candidates[0]
		}
		if chosen < 0 {
			rest = append(rest, c)
			continue
		}
		c.guessed = c.guessed || !sure
		a.owners[chosen].take(c, a.byLine)
	}
	return rest
}

func (a *adopter) point(c *call, at event.Pos) int64 {
	switch {
	case a.byLine:
		return int64(at.Line)
	case c.timing == spans.Inferred && c.response != nil:
		return c.end.Time // its start is not logged
	}
	return at.Time
}

// byID returns the running owner with the longest id in tokens, or -1 if there
// is none or a tie. The longest wins because a child's path holds its parent's.
func (a *adopter) byID(index idIndex, c *call, tokens event.Tokens) int {
	found, _ := index.named(tokens)
	best, longest := -1, 0
	for _, i := range found {
		o, words := &a.owners[i], len(index.ids[i].Words)
		switch at := a.point(c, c.start); {
		case at < o.from || at > o.to || !o.couldMake(c):
		case o.instance.node.Data && !o.bounded && !c.reads():
		case words > longest:
			best, longest = i, words
		case words == longest:
			best = -1
		}
	}
	return best
}

func (o *owner) take(c *call, byLine bool) {
	// A response that came after its owner ended was another request's.
	if late := byLine && int64(c.end.Line) > o.to || !byLine && c.end.Time > o.to; late {
		if c.guessed, c.timing = true, spans.Inferred; byLine {
			c.end.Time = max(c.start.Time, o.rpc.end.Time)
		} else {
			c.end.Time = max(c.start.Time, o.to-int64(relayLag))
		}
	}
	if c.timing == spans.Inferred && c.response != nil { // its start is only a bound
		if byLine {
			c.start.Time = min(c.end.Time, max(c.start.Time, o.rpc.start.Time))
		} else {
			c.start.Time = min(c.end.Time, max(c.start.Time, o.from))
		}
	}
	if o.rpc == nil {
		o.instance.calls = append(o.instance.calls, c)
		return
	}
	// "This resource made these calls" is only as sure as its least sure part.
	if o.rpc.calls = append(o.rpc.calls, c); c.guessed {
		o.rpc.match = spans.Guess
	}
}
