package outline

import (
	"cmp"
	"slices"

	"github.com/tfspan/tfspan/convert/internal/event"
)

// limitByDependents bounds the end of each resource by the start of the first
// one that waited for it. At DEBUG that is often all there is.
func (p *Phase) limitByDependents() {
	if p.Traced || p.Start.Coarse || len(p.Resources) == 0 {
		return
	}
	type begun struct {
		at event.Pos
		r  *Resource
	}
	var starts []begun
	for _, r := range p.Resources {
		if r.Declared.Known() && !r.Node.Action {
			starts = append(starts, begun{r.Declared, r})
		} else if len(r.Steps) > 0 && !r.Deletes {
			starts = append(starts, begun{r.Steps[0].Pos, r})
		}
	}
	slices.SortFunc(starts, func(a, b begun) int { return cmp.Compare(a.at.Line, b.at.Line) })

	graph := p.Graph()
	limited := make([]bool, len(graph.Vertices))
	var limitDeps func(v *Vertex, at event.Pos)
	limitDeps = func(v *Vertex, at event.Pos) {
		for _, dep := range v.Deps {
			if limited[dep.Index] || dep.role == asDestroyer || dep.role >= asInstances {
				continue
			}
			limited[dep.Index] = true
			for _, r := range dep.Resources {
				r.limit(at)
			}
			limitDeps(dep, at)
		}
	}
	for _, s := range starts {
		own, block := graph.VerticesOf(s.r)
		limitDeps(own, s.at)
		if block != nil {
			limitDeps(block, s.at)
		}
	}
}

func (r *Resource) limit(at event.Pos) {
	if n := len(r.Steps); (!r.Limit.Known() || at.Line < r.Limit.Line) && (n == 0 || r.Steps[n-1].Line < at.Line) {
		r.Limit = at
	}
}
