package analysis

import (
	"cmp"
	"slices"

	"github.com/tfspan/tfspan/spans"
)

// A pool holds the jobs that may really be a part of another, in order of end.
type (
	pool struct {
		starts []*job // of providers
		strays map[poolKey][]*job
	}
	poolKey struct {
		provider *spans.Span
		typeName string
	}
)

func poolOf(st *stage) pool {
	p := pool{strays: map[poolKey][]*job{}}
	for _, j := range st.jobs {
		if j.span.Kind == spans.Provider {
			p.starts = append(p.starts, j)
		} else if j.provider != nil && isStray(j.span, j.provider) {
			key := poolKey{j.provider, j.span.Attrs.Str(spans.KeyType)}
			p.strays[key] = append(p.strays[key], j)
		}
	}
	slices.SortStableFunc(p.starts, jobEndOrder)
	for _, jobs := range p.strays {
		slices.SortStableFunc(jobs, jobEndOrder)
	}
	return p
}

func jobEndOrder(a, b *job) int { return cmp.Compare(a.end, b.end) }

// take lends out the job that ended last within a silence, or returns nil.
func take(lenders [2][]*job, silence interval) (found *job) {
	if silence.length() < handover {
		return nil
	}
	for _, jobs := range lenders {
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
func (p pool) lenders(at *place) (jobs [2][]*job) {
	switch {
	case at.span.Kind == spans.Step && at.span.Attrs.Str(spans.KeyStep) == spans.StepBuildGraph:
		jobs[0] = p.starts
	case at.provider == nil || len(p.strays) == 0:
	case at.span.Kind == spans.Resource:
		jobs[0], jobs[1] = p.strays[poolKey{at.provider, at.typeName}], p.strays[poolKey{at.provider, ""}]
	case at.span.Kind == spans.RPC:
		jobs[0] = p.strays[poolKey{at.provider, ""}]
	}
	return jobs
}
