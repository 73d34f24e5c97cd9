package compare_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

const readParameter = "ReadResource parameter"

func TestVerdictAndCause(t *testing.T) {
	m := newMaker()
	one := get(100 * ms)
	throttled := call{name: "SSM.Get", length: 10 * ms, throttled: true}
	retry := call{name: "SSM.Get", length: 100 * ms, wait: spans.WaitBackoff}
	poll := call{name: "SSM.Get", length: 100 * ms, wait: spans.WaitPoll}
	list := call{name: "SSM.List", length: 20 * ms}
	documents := func(n int) block { return block{typ: "document", count: n, calls: []call{one, one, one}} }
	plan := func(count int, calls ...call) *spans.Trace { return m.plan(parameters(count, calls...)) }
	fail := func(s *spans.Span) { s.Failed = true }

	for _, c := range []struct {
		name       string
		base, next *spans.Trace
		verdict    compare.Verdict
		cause      compare.Cause
	}{
		{"unchanged", plan(200, one), plan(200, one), compare.Same, ""},
		{"slower", plan(12, one), plan(12, get(300*ms)), compare.Slower, compare.Latency},
		{"faster", plan(12, get(300*ms)), plan(12, one), compare.Faster, compare.Latency},
		{"under the absolute minimum", plan(50, get(20*ms)), plan(50, get(90*ms)), compare.Same, ""},
		{"under the relative minimum", plan(50, get(2000*ms)), plan(50, get(2300*ms)), compare.Same, ""},
		{"too few", plan(2, one), plan(2, get(9000*ms)), compare.TooFew, compare.Latency},
		{"more calls", plan(12, one), plan(12, one, one), compare.MoreCalls, compare.Calls},
		{"one resource pages", plan(1, one), plan(1, slices.Repeat([]call{one}, 20)...), compare.MoreCalls, compare.Calls},
		{"a few more calls", plan(2, one), plan(2, one, one), compare.TooFew, compare.Calls},
		{"more calls that cost nothing", plan(12, get(ms)), plan(12, get(ms), get(ms)), compare.Same, ""},
		{"fewer calls", plan(12, one, one), plan(12, one), compare.Same, compare.Calls},
		{"more resources", plan(12, one), plan(120, one), compare.Same, compare.Resources},
		{"another mix of resources", m.plan(parameters(40, one), documents(2)), m.plan(parameters(2, one), documents(40)), compare.Same, compare.Resources},
		{"a new type of resource", plan(12, one), m.plan(parameters(12, one), documents(12)), compare.Same, compare.Resources},
		{"a type starts to call it", m.plan(parameters(12, list), documents(1)), m.plan(parameters(12, list, one), documents(1)), compare.MoreCalls, compare.Calls},
		{"throttling", plan(12, one), plan(12, throttled, retry), compare.Same, compare.Throttling},
		{"less throttling", plan(12, throttled, retry), plan(12, one), compare.Same, compare.Throttling},
		{"retries", plan(12, one), plan(12, one, retry), compare.Same, compare.Retries},
		{"polling", plan(12, one, poll), plan(12, one, poll, poll, poll), compare.Same, compare.Polling},
		{"added", plan(12, list), plan(12, list, one), compare.Added, compare.Calls},
		{"removed", plan(12, list, one), plan(12, list), compare.Removed, compare.Calls},
		{"the base's RPCs failed early", each(plan(12, one), spans.RPC, fail), plan(12, one, one), compare.Same, compare.Calls},
		{"another action", applying("delete", plan(12, one)), applying("create", plan(12, one, one)), compare.Same, compare.Calls},
		{"untied, more calls", untie(plan(12, one)), untie(plan(12, one, one)), compare.MoreCalls, compare.Calls},
		{"untied, more resources", untie(plan(12, one)), untie(plan(24, one)), compare.Same, compare.Calls},
		{"untied base, far more resources", untie(plan(12, one)), plan(600, one), compare.Same, compare.Calls},
		{"untied in an apply, so maybe polls", untie(applying("create", plan(12, one))), untie(applying("create", plan(12, one, one))), compare.Same, compare.Calls},
	} {
		t.Run(c.name, func(t *testing.T) {
			if g := find(t, between(c.base, c.next), "SSM.Get"); g.Verdict != c.verdict || g.Cause != c.cause {
				t.Errorf("got %s by %q, want %s by %q: %+v", g.Verdict, g.Cause, c.verdict, c.cause, g)
			}
		})
	}
}

func TestFigures(t *testing.T) {
	m := newMaker()
	m.jitter = 0
	var rising []call
	for i := range 20 {
		rising = append(rising, get(time.Duration(i+1)*10*ms))
	}
	next := m.plan(parameters(1, call{name: "SSM.Get", length: 10 * ms, throttled: true},
		call{name: "SSM.Get", length: 30 * ms, wait: spans.WaitBackoff}, call{name: "SSM.Get", length: 50 * ms, wait: spans.WaitPoll}))
	g := find(t, compare.Compare(runsOf(m.plan(parameters(1, rising...))), runsOf(next, next), compare.DefaultOptions()), "SSM.Get")
	if want := (compare.Stats{Count: 20, Median: 105 * ms, P95: 190 * ms, Total: 2100 * ms, PerResource: 20}); g.Base != want {
		t.Errorf("base is %+v, want %+v", g.Base, want)
	}
	if want := (compare.Stats{Count: 6, Median: 30 * ms, P95: 50 * ms, Total: 180 * ms, PerResource: 1, Throttled: 2, Retries: 2, Polls: 2, Waited: 4000 * ms}); g.New != want {
		t.Errorf("new is %+v, want %+v", g.New, want)
	}
	if g.TimeAdded != -10*ms {
		t.Errorf("time added is %s, want -10ms for one run", g.TimeAdded)
	}
}

func TestUntestedChangeRanksFirstAndAnRPCNamesItsOperation(t *testing.T) {
	m := newMaker()
	list := call{name: "SSM.List", length: 50 * ms}
	r := between(
		m.plan(parameters(12, get(100*ms), list), block{typ: "table", count: 1, own: time.Second}),
		m.plan(parameters(12, get(400*ms), list), block{typ: "table", count: 1, own: 9 * time.Second}))
	if g := r.Groups[1]; r.Groups[0].Kind != spans.Phase || g.Name != "ReadResource table" || g.Verdict != compare.TooFew {
		t.Errorf("the phase and the table do not lead: %+v", r.Groups)
	}
	if g := find(t, r, readParameter); g.Verdict != compare.Slower || g.Through != "SSM.Get" {
		t.Errorf("got %+v, want it slower through SSM.Get", g)
	}
}

func TestMoreRPCsPerResource(t *testing.T) {
	m := newMaker()
	plan := func() *spans.Trace { return m.plan(parameters(12, get(100*ms))) }
	twice := each(plan(), spans.Resource, func(s *spans.Span) { s.Children = append(s.Children, s.Children[0]) })
	if g := find(t, between(plan(), twice), readParameter); g.Verdict != compare.MoreCalls || g.New.PerResource != 2 {
		t.Errorf("read twice: %+v", g)
	}

	// Before 0.14 a plan read each resource in a walk of its own.
	old := each(plan(), spans.Provider, func(process *spans.Span) {
		for _, refreshed := range process.Children {
			planned := *refreshed
			planned.Attrs, planned.Children = slices.Clone(refreshed.Attrs), nil
			refreshed.Attrs.SetStr(spans.KeyPhase, spans.PhaseRefresh)
			process.Children = append(process.Children, &planned)
		}
	})
	if r := between(old, plan()); len(r.Regressions()) > 0 || r.Base.Resources != 12 {
		t.Errorf("read in another walk: %d resources, regressions %+v", r.Base.Resources, r.Regressions())
	}
}

func TestResourcesStandInForMissingRPCs(t *testing.T) {
	m := newMaker()
	plan := func(d time.Duration) *spans.Trace {
		return each(m.plan(parameters(12, get(d))), spans.Resource, func(s *spans.Span) { s.Children = nil })
	}
	if g := find(t, between(plan(time.Second), plan(2*time.Second)), "plan parameter"); g.Verdict != compare.Slower {
		t.Errorf("got %+v, want it slower", g)
	}
}

func TestNotComparable(t *testing.T) {
	m := newMaker()
	rest := func(d time.Duration) call { return call{name: "GET /users/{id}", length: d} }
	atDebug := func(t *spans.Trace) { t.Root.Attrs.SetStr(spans.KeyLogLevel, "DEBUG") }
	for _, c := range []struct {
		name           string
		edit           func(base *spans.Trace)
		group, warning string
	}{
		{"inferred bounds", func(t *spans.Trace) {
			each(t, spans.RPC, func(s *spans.Span) { s.Timing = spans.Inferred })
		}, "ApplyResourceChange parameter", "inferred bounds"},
		{"silent RPCs", func(t *spans.Trace) {
			atDebug(t)
			each(t, spans.Resource, func(s *spans.Span) { s.Children = nil })
		}, "ApplyResourceChange parameter", "log levels differ"},
		{"no API calls logged", func(t *spans.Trace) {
			each(t, spans.RPC, func(s *spans.Span) { s.Children = nil })
		}, "SSM.Get", "may not log"},
		{"pruned", func(t *spans.Trace) { t.Prune(100 * ms) }, "SSM.Get", "pruned"},
		{"redacted", (*spans.Trace).Redact, "GET /users/{id}", "--redact"},
		{"another action", func(t *spans.Trace) { applying("delete", t) }, "ApplyResourceChange parameter", "different actions"},
		{"another command", func(t *spans.Trace) { t.Root.Attrs.SetStr(spans.KeyCommand, "apply") }, "plan", "commands differ"},
		{"cut off", func(t *spans.Trace) {
			t.Root.Timing = spans.Unfinished
			each(t, spans.RPC, func(s *spans.Span) { s.Children = s.Children[:1] })
		}, "GET /users/{id}", "cut off"},
	} {
		t.Run(c.name, func(t *testing.T) {
			base := applying("create", m.plan(parameters(12, get(100*ms), rest(100*ms))))
			c.edit(base)
			r := between(base, applying("create", m.plan(parameters(12, get(900*ms), rest(900*ms)))))
			if g := find(t, r, c.group); g.Verdict != compare.NotComparable || g.Reason == "" {
				t.Errorf("got %+v, want it not comparable", g)
			}
			if !strings.Contains(strings.Join(r.Warnings, "\n"), c.warning) {
				t.Errorf("no warning says %q: %q", c.warning, r.Warnings)
			}
		})
	}
}

func TestNoRuns(t *testing.T) {
	r := compare.Compare(runsOf(), runsOf(newMaker().plan(parameters(12, get(ms)))), compare.Options{})
	if g := find(t, r, "SSM.Get"); g.Verdict != compare.NotComparable || len(r.Warnings) != 1 {
		t.Errorf("got %+v and warnings %q", g, r.Warnings)
	}
}

func TestUnfinishedSpansCountButAreNotTested(t *testing.T) {
	m := newMaker()
	cut := each(m.plan(parameters(12, get(10*ms))), spans.HTTP, func(s *spans.Span) { s.Timing = spans.Unfinished })
	g := find(t, between(cut, m.plan(parameters(12, get(500*ms)))), "SSM.Get")
	if g.Verdict != compare.TooFew || g.Base.Count != 12 || g.Base.Unfinished != 12 {
		t.Errorf("got %+v", g)
	}
}

func TestApprovalIsLeftOutAndCoresCompare(t *testing.T) {
	m := newMaker()
	m.jitter = 0
	next := m.plan(parameters(12, get(100*ms)))
	m.leaf(next.Root, spans.Wait, "approval", time.Hour).Attrs.SetStr(spans.KeyWaitReason, spans.WaitApproval)
	for _, kind := range []spans.Kind{spans.Run, spans.Phase, spans.Resource} {
		each(next, kind, func(s *spans.Span) { s.Service.Name = "opentofu" })
	}
	r := between(m.plan(parameters(12, get(100*ms))), next)
	if r.New.Wall != r.Base.Wall || r.New.Approval != time.Hour || len(r.Groups) != 3 || len(r.Warnings) > 0 {
		t.Errorf("got %+v", r)
	}
}

func BenchmarkCompare(b *testing.B) {
	for _, resources := range []int{1000, 10000} {
		b.Run(fmt.Sprint(resources), func(b *testing.B) {
			m := newMaker()
			plan := func(d time.Duration) *spans.Trace {
				var blocks []block
				for i := range 20 {
					blocks = append(blocks, block{typ: fmt.Sprint("type", i), count: resources / 20, calls: []call{
						get(d), {name: fmt.Sprint("API.Read", i), length: d}, {name: "API.Poll", length: d, wait: spans.WaitPoll},
					}})
				}
				return m.plan(blocks...)
			}
			base, next := plan(100*ms), plan(300*ms) // so that every group is tested
			b.ReportAllocs()
			for b.Loop() {
				between(base, next)
			}
		})
	}
}
