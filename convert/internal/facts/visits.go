package facts

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
)

// A Visit is one stay of a walk at a resource instance. A replacement is two:
// one that creates and one that deletes.
type Visit struct {
	Node         *event.Node
	Ready, Done  event.Pos // its vertex's, at TRACE
	Steps        []Step
	Provisioning []Provisioning
	NextVisit    event.Pos // when a later visit to its address was first seen, at DEBUG

	LoggedAction  string
	LoggedDelete  bool
	LoggedFailure *event.Failure
	// OverlapsSameAddress is set when another visit to its address ran at the
	// same time, so that a step may be either's.
	OverlapsSameAddress bool
	Holder              bool // its vertex only held others
}

// IsOpen reports whether its vertex has begun and not ended.
func (v *Visit) IsOpen() bool { return v.Ready.Known() && !v.Done.Known() }

// LacksEnd reports whether it has begun and nothing says that it is over. In a
// destroy plan an instance may have only its steps.
func (v *Visit) LacksEnd() bool {
	return !v.Done.Known() && (v.Ready.Known() || len(v.Steps) > 0 && !v.Has(event.Planned))
}

// A SlowValue is a variable, local or output that took long although a slot was
// free for it. With none free, a wait for one would look the same.
type SlowValue struct {
	Interval
	Node *event.Node
}

const minSlowValue = 500 * time.Millisecond

// walkState is what it takes to give a walk's next line to its visit.
type walkState struct {
	byAddress map[string][]int      // indexes of the last few Visits
	visiting  map[*event.Node][]int // a stack, as a resource and its only instance can share a name
	values    map[*event.Node]event.Pos
	awaited   map[*event.Node]int // indexes of Awaits
	busy      int                 // how many vertices hold or want a slot
}

func newWalkState() walkState {
	return walkState{byAddress: map[string][]int{}, visiting: map[*event.Node][]int{}, values: map[*event.Node]event.Pos{}, awaited: map[*event.Node]int{}}
}

// clone can share the maps' slices, since they are clipped before they grow.
func (s walkState) clone() walkState {
	return walkState{maps.Clone(s.byAddress), maps.Clone(s.visiting), maps.Clone(s.values), maps.Clone(s.awaited), s.busy}
}

// HasOpenVertex reports whether a resource's vertex has begun and not ended.
func (p *Phase) HasOpenVertex() bool { return len(p.visiting) > 0 }

// Mentions reports whether any vertex or line had an address.
func (p *Phase) Mentions(address string) bool { return p.byAddress[address] != nil }

// maxVisitsKept is how many visits to one address are ever looked through.
const maxVisitsKept = 16

func (r *Run) newVisit(node *event.Node) *Visit {
	p, v := r.Current(), &Visit{Node: node, LoggedDelete: node.Destroy}
	earlier := p.byAddress[node.Address]
	p.byAddress[node.Address] = append(slices.Clip(earlier[max(0, len(earlier)+1-maxVisitsKept):]), len(p.Visits))
	p.Visits = append(p.Visits, v)
	r.size++
	return v
}

// visitsTo returns the last visits to an address, less the holders.
func (p *Phase) visitsTo(address string) iter.Seq[*Visit] {
	return func(yield func(*Visit) bool) {
		for _, i := range p.byAddress[address] {
			if !p.Visits[i].Holder && !yield(p.Visits[i]) {
				return
			}
		}
	}
}

// visitFor returns the visit to an address that a line is most likely about.
func (p *Phase) visitFor(address string) (likeliest *Visit) {
	for v := range p.visitsTo(address) {
		if likeliest == nil || v.IsOpen() || !likeliest.IsOpen() {
			likeliest = v
		}
	}
	return likeliest
}

// inWalk reports whether vertices and steps belong to the current phase.
func (r *Run) inWalk() bool { return r.Current().HasGraph || r.Banner == nil }

func (r *Run) addVertex(e *event.Vertex, pending *event.Failure) {
	if !r.inWalk() {
		return
	}
	p, node := r.Current(), e.Node
	p.Traced = true
	r.LogsEnds = r.LogsEnds || !e.Coarse || e.Stage == event.Evaluated || e.Stage == event.Done
	p.visitAwaited(e)
	switch {
	case node.Group || node.Close:
	case node.Kind == event.ResourceNode && e.Stage == event.Ready:
		p.visiting[node] = append(slices.Clip(p.visiting[node]), len(p.Visits))
		v := r.newVisit(node)
		v.Ready, v.Holder = e.Pos, e.Holder
		if !v.Holder {
			p.busy++
		}
	case node.Kind == event.ResourceNode:
		p.leaveResource(e, pending)
	case node.Kind == event.ProviderNode:
		p.visitProvider(e)
	case node.Kind == event.ValueNode && !e.Holder:
		p.visitValue(e, r.Parallelism())
	}
}

func (p *Phase) leaveResource(e *event.Vertex, pending *event.Failure) {
	stack := p.visiting[e.Node]
	if len(stack) == 0 {
		// The log began after the visit did.
		if v := p.visitFor(e.Node.Address); v != nil && e.Stage == event.Done {
			v.Done = cmp.Or(v.Done, e.Pos)
		}
		return
	}
	// Invocations of one action share a name, and are taken to end in the order that they began.
	at, rest := len(stack)-1, stack[:len(stack)-1]
	if e.Node.Action {
		at, rest = 0, stack[1:]
	}
	v := p.Visits[stack[at]]
	if !v.Done.Known() && !v.Holder {
		p.busy--
	}
	switch e.Stage {
	case event.Expanding:
		// Before 0.12 a vertex that has deleted an object goes on to the deposed ones.
		v.Holder = !v.Applied()
		if !v.Holder {
			v.Done = cmp.Or(v.Done, e.Pos)
		}
	case event.Evaluated:
		v.Done, v.LoggedFailure = e.Pos, cmp.Or(v.LoggedFailure, pending)
	case event.Done:
		v.Done, p.visiting[e.Node] = e.Pos, rest
		if len(stack) == 1 {
			delete(p.visiting, e.Node)
		}
	}
}

func (p *Phase) visitProvider(e *event.Vertex) {
	config := p.config(e.Node)
	switch {
	case e.Stage == event.Ready:
		p.busy++
	case e.Stage != event.Expanding && !config.Configured.Known():
		config.Configured = e.Pos
		p.busy--
	}
	p.Configs[e.Node.Config] = config
}

func (p *Phase) visitValue(e *event.Vertex, slots int) {
	start, timed := p.values[e.Node]
	delete(p.values, e.Node)
	switch {
	case e.Stage == event.Ready && p.busy < slots && !e.Coarse:
		p.values[e.Node] = e.Pos
	case e.Stage == event.Done && timed && e.Time-start.Time >= int64(minSlowValue) && p.busy < slots-1:
		p.SlowValues = append(p.SlowValues, SlowValue{Interval{start, e.Pos}, e.Node})
	}
}

func (r *Run) addFailure(e *event.Failure) {
	r.size++
	r.Failures = append(r.Failures, e)
	switch {
	case e.Printed || e.Crash:
	case e.Node == nil || e.Node.Kind != event.ResourceNode:
		if e.Precedes {
			r.pendingFailure = e
		}
	case !e.Node.Group && r.inWalk():
		v := r.Current().visitFor(e.Node.Address)
		if open := r.Current().visiting[e.Node]; e.Node.Action && len(open) > 0 {
			v = r.Current().Visits[open[0]] // its end comes next
		}
		// In a traced walk, an address with no visit is the resource of the instance that failed.
		if v == nil && !r.Current().Traced {
			v = r.newVisit(e.Node)
		}
		if v != nil {
			v.LoggedFailure = cmp.Or(v.LoggedFailure, e)
		}
	}
}
