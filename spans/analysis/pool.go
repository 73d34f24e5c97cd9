package analysis

import (
	"cmp"
	"slices"

	"github.com/tfspan/tfspan/spans"
)

// A pool holds the jobs that may really be a part of another, in order of end.
type (
	pool    map[poolKey][]*job
	poolKey struct {
		provider *spans.Span // nil for the starts of providers
		typeName string
	}
)

func poolOf(st *stage) pool {
	p := pool{}
	for _, j := range st.jobs {
		if j.span.Kind == spans.Provider {
			p[poolKey{}] = append(p[poolKey{}], j)
		} else if j.provider != nil && isStray(j.span, j.provider) {
			key := poolKey{j.provider, j.span.Attrs.Str(spans.KeyType)}
			p[key] = append(p[key], j)
		}
	}
	for _, jobs := range p {
		slices.SortStableFunc(jobs, jobEndOrder)
	}
	return p
}

func jobEndOrder(a, b *job) int { return cmp.Compare(a.end, b.end) }

// take lends out the job that ended last within a silence at a place, or returns nil.
func (p pool) take(silence interval, at place) (found *job) {
	if len(p) == 0 || silence.length() < handover {
		return nil
	}
	for _, key := range at.lenders() {
		jobs := p[key]
		for _, j := range slices.Backward(jobs[:endedBy(jobs, silence.end+handover)]) {
			if j.end <= silence.start {
				break
			}
			if !j.lent && j.start >= silence.start-handover && j.start < silence.end {
				if found == nil || j.end > found.end {
					found = j
				}
				break
			}
		}
	}
	if found != nil {
		found.lent = true
	}
	return found
}

// lenders returns whose work may explain a silence at a place: a resource's by
// requests and calls that have no resource, a graph's by a provider's start.
func (p place) lenders() []poolKey {
	switch {
	case p.span.Attrs.Str(spans.KeyStep) == spans.StepBuildGraph:
		return []poolKey{{}}
	case p.provider == nil:
		return nil
	case p.span.Kind == spans.Resource:
		return []poolKey{{p.provider, p.typeName}, {p.provider, ""}}
	case p.span.Kind == spans.RPC:
		return []poolKey{{p.provider, ""}}
	}
	return nil
}
