package assemble

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// A graph is what a walk's vertices wait for, as far as the log shows it.
type graph struct {
	vertices map[vertexKey]*vertex
	order    []*vertex
	served   map[string]*configuration // by a resource's Config
	stored   bool                      // the log gives the order of destruction
	finished bool
}

type vertexKey struct {
	name string
	role role
}

type role uint8

const (
	// asBlock is a block of configuration: a value, a provider, a module's
	// expansion, or a resource with all its instances.
	asBlock role = iota
	asInstance
	asDestroyer // an instance being deleted
	asModuleEnd
	asReversed // a block, in the order of destruction
)

type vertex struct {
	vertexKey
	module    string
	deps      []*vertex
	instances []*instance // those that a dependent of this vertex waits for
	hasParts  bool        // it is a resource whose instances are vertices of their own

	limited  bool
	visiting bool
	resolved bool
	before   []*spans.Span // the last resources to end among those it waits for
	last     []*spans.Span // the last of its instances to end
}

func newGraph() graph {
	return graph{vertices: map[vertexKey]*vertex{}, served: map[string]*configuration{}}
}

func (g *graph) vertex(name string, role role, module string) *vertex {
	key := vertexKey{name, role}
	v := g.vertices[key]
	if v == nil {
		v = &vertex{vertexKey: key, module: module}
		g.vertices[key], g.order = v, append(g.order, v)
	}
	return v
}

// vertexOf returns a node's vertex. Only an apply's graph has a vertex for each
// instance; in the others a resource's instances are walked as a whole.
func (p *phase) vertexOf(n *event.Node) *vertex {
	switch {
	case n.Kind == event.ModuleNode && n.Close:
		return p.graph.vertex(n.Config, asModuleEnd, parentModule(n.Module))
	case n.Kind == event.ModuleNode:
		return p.graph.vertex(n.Config, asBlock, parentModule(n.Module))
	case n.Kind != event.ResourceNode || n.Group || p.name != spans.PhaseApply:
		return p.graph.vertex(n.Config, asBlock, n.Module)
	case n.Destroy:
		return p.graph.vertex(n.Address, asDestroyer, "")
	}
	return p.graph.vertex(n.Address, asInstance, n.Module)
}

func parentModule(module string) string {
	return module[:max(0, strings.LastIndex(module, ".module."))]
}

func (p *phase) addNeeds(e *event.Needs) {
	if p.check != nil || !p.walks {
		return
	}
	p.graph.served[e.Node.Config] = p.configuration(e.Provider)
	if e.Node.Kind == event.ResourceNode && !e.Node.Group && (p.name == spans.PhaseApply || p.name == spans.PhaseValidate) && !e.Coarse {
		p.declared = append(p.declared, event.References{Pos: e.Pos, Node: e.Node})
	}
}

func (p *phase) addReferences(e *event.References) {
	if p.check != nil {
		p.check.end = e.Pos
		return
	}
	if e.Node.Close || !p.walks {
		return
	}
	// A resource's own graph is built during the walk, and lists its instances.
	if e.Node.Kind == event.ResourceNode && !e.Node.Group && p.walk.Known() && !p.traced && !e.Stored {
		p.declared = append(p.declared, event.References{Pos: e.Pos, Node: e.Node})
	}
	p.graph.stored = p.graph.stored || e.Stored
	v := p.vertexOf(e.Node)
	for _, on := range e.On {
		if dep := p.vertexOf(on); dep != v && (on.Kind != event.ProviderNode || !on.Close) {
			v.deps = append(v.deps, dep)
		}
	}
}

// verticesOf returns the vertices whose dependencies are an instance's.
func (p *phase) verticesOf(in *instance) []*vertex {
	g, n := &p.graph, in.node
	switch {
	case p.name != spans.PhaseApply:
		return []*vertex{g.vertex(n.Config, asBlock, n.Module)}
	case in.destroys:
		return []*vertex{g.vertex(n.Address, asDestroyer, ""), g.vertex(n.Config, asReversed, "")}
	}
	return []*vertex{g.vertex(n.Address, asInstance, n.Module), g.vertex(n.Config, asBlock, n.Module)}
}

// finishGraph adds the instances, and the edges that are no references.
func (p *phase) finishGraph() {
	g := &p.graph
	if g.finished {
		return
	}
	g.finished = true
	destroys := false
	for _, in := range p.instances {
		vertices := p.verticesOf(in)
		vertices[0].instances = append(vertices[0].instances, in)
		if in.destroys && len(vertices) > 1 {
			vertices[1].instances, destroys = append(vertices[1].instances, in), true
		}
	}
	if destroys && !g.stored {
		g.reverse()
	}
	for i := 0; i < len(g.order); i++ { // it grows
		v := g.order[i]
		if config := g.served[v.name]; config != nil && v.role == asBlock {
			v.deps = append(v.deps, p.vertexOf(config.node))
		}
		if v.module != "" {
			outer := parentModule(v.module)
			v.deps = append(v.deps, g.vertex(v.module, asBlock, outer))
			end := g.vertex(v.module, asModuleEnd, outer)
			end.deps = append(end.deps, v)
		}
	}
}

// reverse gives the order of destruction where the log has only the
// configuration's references: what refers to a resource is deleted before it.
func (g *graph) reverse() {
	for _, v := range slices.Clone(g.order) {
		for _, dep := range v.deps {
			if v.role == asBlock && dep.role == asBlock {
				reversed := g.vertex(dep.name, asReversed, "")
				reversed.deps = append(reversed.deps, g.vertex(v.name, asReversed, ""))
			}
		}
	}
}

// limitByDependents bounds the end of each instance by the start of the first
// one that waited for it. At DEBUG that is often all there is.
func (p *phase) limitByDependents() {
	if p.traced || p.start.Coarse {
		return
	}
	p.finishGraph()
	type begun struct {
		event.Pos
		*instance
	}
	var starts []begun
	for _, in := range p.instances {
		if at := in.declared; at.Known() {
			starts = append(starts, begun{at, in})
		} else if len(in.marks) > 0 && !in.destroys {
			starts = append(starts, begun{in.marks[0].Pos, in})
		}
	}
	slices.SortFunc(starts, func(a, b begun) int { return cmp.Compare(a.Line, b.Line) })
	for _, s := range starts {
		for _, v := range p.verticesOf(s.instance) {
			for _, dep := range v.deps {
				dep.limit(s.Pos)
			}
		}
	}
}

func (v *vertex) limit(at event.Pos) {
	if v.limited || v.role == asDestroyer {
		return
	}
	v.limited = true
	for _, in := range v.instances {
		if n := len(in.marks); (!in.limit.Known() || at.Line < in.limit.Line) && (n == 0 || in.marks[n-1].Line < at.Line) {
			in.limit = at
		}
	}
	for _, dep := range v.deps {
		dep.limit(at)
	}
}
