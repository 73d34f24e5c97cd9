package assemble

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// An instance is one visit to a resource instance in one walk. A replacement is
// two: one that creates and one that deletes.
type instance struct {
	node        *event.Node
	ready, done event.Pos // its vertex's, at TRACE
	declared    event.Pos // when its resource was expanded, which is before it starts
	marks       []mark
	action      string
	destroys    bool
	// tangled is set when another visit to the same address ran at the same
	// time, so that a mark may be either's.
	tangled   bool
	discarded bool // the vertex only held others
	failure   *event.Failure

	id                 event.ID
	hookStart, hookEnd event.Pos     // from -json output
	elapsed            time.Duration // from human output; negative if unknown
	provisioners       []*work
	limit              event.Pos // it ended before this

	rpcs       []*rpc
	calls      []*call // those with no known RPC
	process    *process
	match      spans.Match // how sure process is
	start, end event.Pos
	timing     spans.Timing
	span       *spans.Span
}

type mark struct {
	event.Pos
	kind event.MarkKind
}

func (p *phase) newInstance(node *event.Node) *instance {
	in := &instance{node: node, destroys: node.Destroy, elapsed: -1, match: spans.Certain}
	p.instances = append(p.instances, in)
	// Only the last few visits to an address are ever looked for.
	visits := p.byAddress[node.Address]
	p.byAddress[node.Address] = append(visits[max(0, len(visits)-15):], in)
	return in
}

// first returns the index of the first mark of one of the kinds, or -1.
func (in *instance) first(kinds ...event.MarkKind) int {
	return slices.IndexFunc(in.marks, func(m mark) bool { return slices.Contains(kinds, m.kind) })
}

func (in *instance) applied() bool { return in.first(event.Applying, event.ApplyStarted) >= 0 }

// inWalk reports whether vertices and marks belong to the current phase.
func (r *Run) inWalk() bool { return r.current().walks || r.banner == nil }

func (r *Run) addVertex(e *event.Vertex, loose *event.Failure) {
	p, node := r.current(), e.Node
	if !r.inWalk() {
		return
	}
	p.traced = true
	switch {
	case node.Group || node.Close:
	case node.Kind == event.ResourceNode:
		r.visitResource(p, e, loose)
	case node.Kind == event.ProviderNode:
		p.visitProvider(e)
	case node.Kind == event.ValueNode:
		r.visitValue(p, e)
	}
}

func (r *Run) visitResource(p *phase, e *event.Vertex, loose *event.Failure) {
	stack := p.visiting[e.Node]
	if e.Stage == event.Ready {
		in := p.newInstance(e.Node)
		in.ready = e.Pos
		p.visiting[e.Node] = append(stack, in)
		p.busy++
		r.size++
		return
	}
	if len(stack) == 0 {
		// The log began after the visit did.
		if in := p.visitFor(e.Node.Address); in != nil && e.Stage == event.Done && !in.done.Known() {
			in.done = e.Pos
		}
		return
	}
	in := stack[len(stack)-1]
	if !in.done.Known() && !in.discarded {
		p.busy--
	}
	switch e.Stage {
	case event.Expanding:
		// Before 0.12 a vertex that has deleted an object goes on to the deposed ones.
		if in.discarded = !in.applied(); !in.discarded {
			in.done = cmp.Or(in.done, e.Pos)
		}
	case event.Evaluated:
		if in.done = e.Pos; loose != nil && in.failure == nil {
			in.failure = loose
		}
	case event.Done:
		in.done = e.Pos
		if p.visiting[e.Node] = stack[:len(stack)-1]; len(stack) == 1 {
			delete(p.visiting, e.Node)
		}
	}
}

// minSlowValue is the least that a variable, local or output must take to get a span.
const minSlowValue = 500 * time.Millisecond

// visitValue times a value only if a slot was free for it, since a wait for one
// looks the same as slow work.
func (r *Run) visitValue(p *phase, e *event.Vertex) {
	start, timed := p.values[e.Node]
	delete(p.values, e.Node)
	switch {
	case e.Stage == event.Ready && p.busy < r.parallelism() && !e.Coarse:
		p.values[e.Node] = e.Pos
	case e.Stage == event.Done && timed && e.Time-start.Time >= int64(minSlowValue) && p.busy < r.parallelism()-1:
		r.work.record(spans.StepEvaluate, "evaluate "+e.Node.Address, start, e.Pos, spans.Logged)
	}
}

// defaultParallelism is Terraform's.
const defaultParallelism = 10

func (r *Run) parallelism() int {
	if r.command != nil && r.command.Parallelism > 0 {
		return r.command.Parallelism
	}
	return defaultParallelism
}

// visitFor returns the visit to an address that a line is most likely about.
func (p *phase) visitFor(address string) *instance {
	var last, open *instance
	for _, in := range p.byAddress[address] {
		if in.discarded {
			continue
		}
		if last = in; in.ready.Known() && !in.done.Known() {
			if open != nil && !in.ready.Coarse {
				open.tangled, in.tangled = true, true
			}
			open = in
		}
	}
	if open != nil {
		return open
	}
	return last
}

// declareInstances adds the instances that the graph had but that logged
// nothing, as most do at DEBUG, and drops the vertices that were not instances.
func (p *phase) declareInstances() {
	p.discardKeyless()
	p.instances = slices.DeleteFunc(p.instances, func(in *instance) bool { return in.discarded })
	for _, e := range p.declared {
		in := p.visitFor(e.Node.Address)
		if in == nil {
			in = p.newInstance(e.Node)
		}
		if e.Line > p.walk.Line && !in.declared.Known() {
			in.declared = e.Pos
		}
	}
	p.listed, p.declared = p.traced || len(p.declared) > 0, nil
}

// discardKeyless discards the vertices of a destroy plan that stand for keyed
// instances. Terraform names them all by their resource, so which is whose is
// not known, and the instances are left with their marks.
//
//	vertex "aws_sqs_queue.jobs (destroy)": starting visit (*terraform.NodePlanDestroyableResourceInstance)
//	readResourceInstanceState: reading state for aws_sqs_queue.jobs[1]
func (p *phase) discardKeyless() {
	if p.name == spans.PhaseApply {
		return
	}
	keyed := map[string]bool{}
	for _, in := range p.instances {
		if in.node.Address != in.node.Config {
			keyed[in.node.Config] = true
		}
	}
	for _, in := range p.instances {
		if in.node.Destroy && keyed[in.node.Address] && len(in.marks) == 0 && in.failure == nil {
			in.discarded = true
		}
	}
}
