package outline

import (
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// A Graph is what a walk's vertices wait for, as far as the log shows it.
type Graph struct {
	Vertices []*Vertex
	byKey    map[vertexKey]*Vertex
	// Only an apply's graph has a vertex for each instance. In the others a
	// resource's instances are walked as a whole.
	hasInstances bool
}

// A Vertex is something that others wait for.
type Vertex struct {
	Index     int
	Deps      []*Vertex
	Resources []*Resource // those that a dependent of this vertex waits for

	vertexKey
	module string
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
	// The rest are for the edges of actions: all of a block's instances, and the
	// actions that it sets off.
	asInstances
	asActionsBefore
	asActionsAfter
)

// Graph builds the phase's graph.
func (p *Phase) Graph() *Graph {
	g := &Graph{byKey: map[vertexKey]*Vertex{}, hasInstances: p.Name == spans.PhaseApply}
	stored, deletes := false, false // whether the log gives the order of destruction, and needs to
	for _, e := range p.References {
		g.addReferences(e)
		stored = stored || e.Stored
	}
	for _, r := range p.Resources {
		own, block := g.VerticesOf(r)
		own.Resources = append(own.Resources, r)
		if r.Deletes && block != nil {
			block.Resources, deletes = append(block.Resources, r), true
		}
	}
	g.addTriggers(p)
	if deletes && !stored {
		g.reverse()
	}
	for i := 0; i < len(g.Vertices); i++ { // it grows
		v := g.Vertices[i]
		if provider := p.Configs[p.Served[v.name]].Node; provider != nil && v.role == asBlock {
			v.Deps = append(v.Deps, g.vertexOf(provider))
		}
		if v.module != "" {
			outer := parentModule(v.module)
			v.Deps = append(v.Deps, g.vertex(v.module, asBlock, outer))
			end := g.vertex(v.module, asModuleEnd, outer)
			end.Deps = append(end.Deps, v)
		}
	}
	return g
}

func (g *Graph) addReferences(e *event.References) {
	v := g.vertexOf(e.Node)
	for _, on := range e.On {
		if dep := g.vertexOf(on); dep != v && (on.Kind != event.ProviderNode || !on.Close) {
			v.Deps = append(v.Deps, dep)
		}
	}
}

func (g *Graph) vertex(name string, role role, module string) *Vertex {
	key := vertexKey{name, role}
	v := g.byKey[key]
	if v == nil {
		v = &Vertex{Index: len(g.Vertices), vertexKey: key, module: module}
		g.byKey[key], g.Vertices = v, append(g.Vertices, v)
	}
	return v
}

func (g *Graph) vertexOf(n *event.Node) *Vertex {
	switch {
	case n.Kind == event.ModuleNode && n.Close:
		return g.vertex(n.Config, asModuleEnd, parentModule(n.Module))
	case n.Kind == event.ModuleNode:
		return g.vertex(n.Config, asBlock, parentModule(n.Module))
	case !n.IsInstance() || !g.hasInstances:
		return g.vertex(n.Config, asBlock, n.Module)
	case n.Destroy:
		return g.vertex(n.Address, asDestroyer, "")
	}
	return g.vertex(n.Address, asInstance, n.Module)
}

func parentModule(module string) string {
	return module[:max(0, strings.LastIndex(module, ".module."))]
}

// VerticesOf returns the vertices whose dependencies are a resource's: its own
// and, where that is not the same, its block's.
func (g *Graph) VerticesOf(r *Resource) (own, block *Vertex) {
	n := r.Node
	switch {
	case !g.hasInstances:
		return g.vertex(n.Config, asBlock, n.Module), nil
	case r.Deletes:
		return g.vertex(n.Address, asDestroyer, ""), g.vertex(n.Config, asReversed, "")
	}
	return g.vertex(n.Address, asInstance, n.Module), g.vertex(n.Config, asBlock, n.Module)
}

// reverse gives the order of destruction where the log has only the
// configuration's references: what refers to a resource is deleted before it.
func (g *Graph) reverse() {
	for _, v := range slices.Clone(g.Vertices) {
		for _, dep := range v.Deps {
			if v.role == asBlock && dep.role == asBlock {
				reversed := g.vertex(dep.name, asReversed, "")
				reversed.Deps = append(reversed.Deps, g.vertex(v.name, asReversed, ""))
			}
		}
	}
}
