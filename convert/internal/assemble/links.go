package assemble

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// maxLinks keeps links from growing with the square of the resources.
const maxLinks = 32

// link gives each resource span its links, once the spans have their final times.
func (p *phase) link() {
	if len(p.instances) < 2 {
		return
	}
	p.finishGraph()
	for _, in := range p.instances {
		if vertices := p.verticesOf(in); in.span != nil && len(vertices) > 1 && !in.destroys {
			vertices[1].hasParts = true
		}
	}
	for _, in := range p.instances {
		if in.span == nil {
			continue
		}
		var links []*spans.Span
		for _, v := range p.verticesOf(in) {
			links = append(links, v.waitsFor()...)
		}
		// One half of a replacement waits for the other.
		for _, half := range p.byAddress[in.node.Address] {
			if half.span != nil {
				links = append(links, half.span)
			}
		}
		// An edge may have been dropped or reversed after it was logged.
		slack := time.Millisecond
		if in.start.Coarse {
			slack = time.Second
		}
		in.span.Links = lastToEnd(slices.DeleteFunc(links, func(dep *spans.Span) bool {
			return dep.End.Sub(in.span.Start) > slack || !startsFirst(dep, in.span)
		}))
	}
}

func startsFirst(a, b *spans.Span) bool { return cmp.Or(a.Start.Compare(b.Start), a.Line-b.Line) < 0 }

// waitsFor returns the resources that a vertex waits for, directly or through
// values, modules, providers and resources that had nothing to do.
func (v *vertex) waitsFor() []*spans.Span {
	if v.resolved || v.visiting {
		return v.before
	}
	v.visiting = true
	var all []*spans.Span
	for _, dep := range v.deps {
		if own := dep.lastInstances(); len(own) > 0 {
			all = append(all, own...)
		} else if !dep.hasParts {
			all = append(all, dep.waitsFor()...)
		}
	}
	v.before, v.resolved = lastToEnd(all), true
	return v.before
}

func (v *vertex) lastInstances() []*spans.Span {
	if v.instances != nil {
		for _, in := range v.instances {
			if in.span != nil {
				v.last = append(v.last, in.span)
			}
		}
		v.last, v.instances = lastToEnd(v.last), nil
	}
	return v.last
}

// lastToEnd returns up to maxLinks distinct spans, the last to end first.
func lastToEnd(all []*spans.Span) []*spans.Span {
	if len(all) == 0 {
		return nil
	}
	slices.SortFunc(all, func(a, b *spans.Span) int {
		if a == b {
			return 0
		}
		return cmp.Or(b.End.Compare(a.End), b.Line-a.Line, cmp.Compare(a.Name, b.Name))
	})
	all = slices.Compact(all)
	return slices.Clone(all[:min(len(all), maxLinks)])
}
