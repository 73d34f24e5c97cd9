package tree

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// maxLinks keeps links from growing with the square of the resources.
const maxLinks = 32

// link gives each resource span its links, once the spans have their final times.
// It returns the deletions that by those times began before a dependency ended.
func link(p *outline.Phase, resources spanByResource) (early map[*spans.Span]bool) {
	if len(p.Resources) < 2 {
		return nil
	}
	early = map[*spans.Span]bool{}
	graph := p.Graph()
	l := linker{resources, make([]vertexLinks, len(graph.Vertices))}
	for r := range resources {
		if _, block := graph.VerticesOf(r); block != nil && !r.Deletes {
			l.vertices[block.Index].hasParts = true
		}
	}
	for _, r := range p.Resources {
		s := resources[r]
		if s == nil {
			continue
		}
		own, block := graph.VerticesOf(r)
		// One half of a replacement waits for the other.
		links := l.spansOf(p.VisitsTo(r.Node.Address))
		halves := len(links)
		links = append(links, l.waitsFor(own)...)
		if block != nil {
			links = append(links, l.waitsFor(block)...)
		}
		// An edge may have been dropped or reversed after it was logged.
		slack := time.Millisecond
		if r.Ready.Coarse || len(r.Steps) > 0 && r.Steps[0].Coarse {
			slack = time.Second
		}
		overlaps := func(dep *spans.Span) bool { return dep.End.Sub(s.Start) > slack || !startsFirst(dep, s) }
		if r.Deletes && slices.ContainsFunc(links[halves:], overlaps) {
			early[s] = true
		}
		s.Links = lastToEnd(slices.DeleteFunc(links, overlaps))
	}
	return early
}

func startsFirst(a, b *spans.Span) bool { return cmp.Or(a.Start.Compare(b.Start), a.Line-b.Line) < 0 }

type linker struct {
	resources spanByResource
	vertices  []vertexLinks
}

// vertexLinks is what has been worked out of a vertex.
type vertexLinks struct {
	hasParts        bool          // it is a resource whose instances are vertices of their own
	entered, listed bool          // whether before and last have been asked for
	before          []*spans.Span // the last resources to end among those it waits for
	last            []*spans.Span // the last of its own to end
}

func (l *linker) spansOf(resources []*outline.Resource) (found []*spans.Span) {
	for _, r := range resources {
		if s := l.resources[r]; s != nil {
			found = append(found, s)
		}
	}
	return found
}

// waitsFor returns the resources that a vertex waits for, directly or through
// values, modules, providers and resources that had nothing to do.
func (l *linker) waitsFor(v *outline.Vertex) []*spans.Span {
	known := &l.vertices[v.Index]
	if known.entered {
		return known.before
	}
	known.entered = true
	var all []*spans.Span
	for _, dep := range v.Deps {
		if own := l.lastOf(dep); len(own) > 0 {
			all = append(all, own...)
		} else if !l.vertices[dep.Index].hasParts {
			all = append(all, l.waitsFor(dep)...)
		}
	}
	known.before = lastToEnd(all)
	return known.before
}

func (l *linker) lastOf(v *outline.Vertex) []*spans.Span {
	known := &l.vertices[v.Index]
	if !known.listed {
		known.last, known.listed = lastToEnd(l.spansOf(v.Resources)), true
	}
	return known.last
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
