package compare_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

// atOnce starts every resource of a plan at the plan's start.
func atOnce(t *spans.Trace) *spans.Trace {
	end := t.Root.Start
	each(t, spans.Resource, func(resource *spans.Span) {
		early := t.Root.Start.Sub(resource.Start)
		for s := range resource.All() {
			s.Start, s.End = s.Start.Add(early), s.End.Add(early)
		}
		if resource.End.After(end) {
			end = resource.End
		}
	})
	for _, kind := range []spans.Kind{spans.Run, spans.Phase, spans.Provider} {
		each(t, kind, func(s *spans.Span) { s.End = end })
	}
	t.Sort()
	t.Identify()
	return t
}

func TestEffectsFollowThePath(t *testing.T) {
	m := newMaker()
	m.jitter = 0
	plan := func(parameter, table time.Duration) *spans.Trace {
		return m.plan(parameters(8, get(parameter)), block{typ: "table", count: 1, calls: []call{{name: "DB.Get", length: table}}})
	}
	const s = time.Second
	retried := m.plan(parameters(2, call{name: "SSM.Get", length: ms, throttled: true}, call{name: "SSM.Get", length: s, wait: spans.WaitBackoff}))
	late := each(m.plan(parameters(2, get(2*s))), spans.Resource, func(resource *spans.Span) {
		for span := range resource.All() {
			span.Start = span.Start.Add(ms / 2) // a gap that the path gives to the resource
		}
	})
	for _, c := range []struct {
		name       string
		base, next *spans.Trace
		want       map[string]time.Duration // by name, or else cause
	}{
		{"more time off the path counts for nothing", atOnce(plan(s, 5*s)), atOnce(plan(4*s, 6*s)), map[string]time.Duration{"DB.Get": s}},
		{"taking over the path costs the excess", atOnce(plan(s, 5*s)), atOnce(plan(7*s, 5*s)), map[string]time.Duration{"SSM.Get": 2 * s}},
		{"leaving the path saves the excess", atOnce(plan(7*s, 5*s)), atOnce(plan(s, 5*s)), map[string]time.Duration{"SSM.Get": -2 * s}},
		{"the same work in a row", atOnce(plan(s, 5*s)), plan(s, 5*s), map[string]time.Duration{"scheduling": 8 * s}},
		{"a wait is its call's", m.plan(parameters(2, get(s))), retried, map[string]time.Duration{"SSM.Get": 2 * s}},
		{"a gap of under a millisecond", m.plan(parameters(2, get(s))), late, map[string]time.Duration{"SSM.Get": 2 * s}},
		{"drift is said once", scaledPlan(m, 1, 1, 1, 1), scaledPlan(m, 1.5, 1.5, 1.5, 4), map[string]time.Duration{"drift": 24 * s, "API.Op3": 30 * s}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := map[string]time.Duration{}
			for _, e := range between(c.base, c.next).Effects {
				if e.Kind == "" {
					e.Name = string(e.Cause)
				}
				if rounded := e.Time.Round(100 * ms); rounded != 0 { // each RPC has a millisecond of its own
					got[e.Name] = rounded
				}
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestCallChanges(t *testing.T) {
	m := newMaker()
	one, list, tags := get(ms), call{name: "SSM.List", length: ms}, call{name: "SSM.Tags", length: ms}
	plan := func(calls ...call) *spans.Trace { return m.plan(parameters(2, calls...)) }
	change := func(c compare.CallChange) []compare.CallChange {
		c.Provider, c.RPC, c.Type = provider.Name, "ReadResource", "parameter"
		return []compare.CallChange{c}
	}
	for _, c := range []struct {
		name       string
		base, next *spans.Trace
		want       []compare.CallChange
	}{
		{"two resources are enough", plan(one), plan(one, one, tags),
			change(compare.CallChange{Base: 1, New: 3, Exact: true, Added: []string{"SSM.Tags"}, More: []string{"SSM.Get"}})},
		{"one call for another", plan(list), plan(tags),
			change(compare.CallChange{Base: 1, New: 1, Exact: true, Added: []string{"SSM.Tags"}, Removed: []string{"SSM.List"}})},
		{"resources that differ", plan(one, one), m.plan(parameters(1, one), parameters(1, one, one)),
			change(compare.CallChange{Base: 2, New: 1.5, Fewer: []string{"SSM.Get"}})},
		{"more resources", plan(one), m.plan(parameters(9, one)), nil},
		{"a retry", plan(one), plan(one, call{name: "SSM.Get", length: ms, wait: spans.WaitBackoff}), nil},
		{"the base's calls are tied to nothing", untie(plan(one)), plan(one), nil},
	} {
		if diff := cmp.Diff(c.want, between(c.base, c.next).CallChanges); diff != "" {
			t.Errorf("%s:\n%s", c.name, diff)
		}
	}
}
