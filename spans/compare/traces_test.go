package compare_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

const ms = time.Millisecond

var (
	core     = spans.Service{Name: "terraform", Version: "1.15.5"}
	provider = spans.Service{Name: "terraform-provider-aws", Version: "6.46.0"}
)

// A call is an API call of a made-up run, and the wait before it.
type call struct {
	name      string
	length    time.Duration
	throttled bool
	wait      string
}

// A block is a number of resources that each make the same calls in one RPC.
type block struct {
	typ   string
	count int
	calls []call
	own   time.Duration // the RPC's time besides
}

func parameters(count int, calls ...call) block {
	return block{typ: "parameter", count: count, calls: calls}
}

func get(length time.Duration) call { return call{name: "SSM.Get", length: length} }

// A maker makes plans. Each length is scaled by a log-normal jitter, and cut to
// whole milliseconds as in a log.
type maker struct {
	*rand.Rand
	jitter float64
}

func newMaker() maker { return maker{rand.New(rand.NewPCG(1, 2)), 0.05} }

func (m maker) vary(d time.Duration) time.Duration {
	return max(ms, time.Duration(float64(d)*math.Exp(m.jitter*m.NormFloat64())).Round(ms))
}

// open adds a span that starts when its parent so far ends.
func open(parent *spans.Span, kind spans.Kind, name string, service spans.Service) *spans.Span {
	s := &spans.Span{Kind: kind, Name: name, Service: service, Start: parent.End, End: parent.End, Timing: spans.Logged}
	parent.Children = append(parent.Children, s)
	return s
}

func (m maker) leaf(parent *spans.Span, kind spans.Kind, name string, length time.Duration) *spans.Span {
	s := open(parent, kind, name, provider)
	s.End = s.Start.Add(m.vary(length))
	parent.End = s.End
	return s
}

// plan returns a run that reads one resource after another.
func (m maker) plan(blocks ...block) *spans.Trace {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	root := &spans.Span{Kind: spans.Run, Name: "terraform plan", Service: core, Start: start, End: start, Timing: spans.Logged}
	root.Attrs.SetStr(spans.KeyCommand, "plan")
	root.Attrs.SetStr(spans.KeyLogLevel, "TRACE")
	phase := open(root, spans.Phase, spans.PhasePlan, core)
	process := open(phase, spans.Provider, provider.Name, provider)
	for _, b := range blocks {
		for i := range b.count {
			resource := open(process, spans.Resource, fmt.Sprintf("%s.this[%d]", b.typ, i), core)
			rpc := open(resource, spans.RPC, "ReadResource "+b.typ, provider)
			for _, s := range []*spans.Span{resource, rpc} {
				s.Attrs.SetStr(spans.KeyPhase, spans.PhasePlan)
				s.Attrs.SetStr(spans.KeyType, b.typ)
			}
			for _, c := range b.calls {
				if c.wait != "" {
					m.leaf(rpc, spans.Wait, c.wait, time.Second).Attrs.SetStr(spans.KeyWaitReason, c.wait)
				}
				if s := m.leaf(rpc, spans.HTTP, c.name, c.length); c.throttled {
					s.Attrs.SetBool(spans.KeyThrottled, true)
				}
			}
			rpc.End = rpc.End.Add(m.vary(b.own))
			resource.End, process.End = rpc.End, rpc.End
		}
	}
	phase.End, root.End = process.End, process.End
	return &spans.Trace{Root: root}
}

// each edits the spans of one kind.
func each(t *spans.Trace, kind spans.Kind, edit func(*spans.Span)) *spans.Trace {
	for s := range t.Root.All() {
		if s.Kind == kind {
			edit(s)
		}
	}
	return t
}

// untie moves the API calls up to their provider, as in a log with no request ids.
func untie(t *spans.Trace) *spans.Trace {
	var calls []*spans.Span
	each(t, spans.RPC, func(s *spans.Span) { calls, s.Children = append(calls, s.Children...), nil })
	return each(t, spans.Provider, func(s *spans.Span) { s.Children = append(s.Children, calls...) })
}

// applying turns a plan into an apply of one action.
func applying(action string, t *spans.Trace) *spans.Trace {
	each(t, spans.RPC, func(s *spans.Span) { s.Name = "ApplyResourceChange " + s.Attrs.Str(spans.KeyType) })
	return each(t, spans.Resource, func(s *spans.Span) {
		s.Attrs.SetStr(spans.KeyPhase, spans.PhaseApply)
		s.Attrs.SetStr(spans.KeyAction, action)
	})
}

func runsOf(traces ...*spans.Trace) *compare.Runs {
	runs := new(compare.Runs)
	for _, t := range traces {
		runs.Add(t)
	}
	return runs
}

func between(base, next *spans.Trace) *compare.Result {
	return compare.Compare(runsOf(base), runsOf(next), compare.DefaultOptions())
}

func find(t *testing.T, r *compare.Result, name string) compare.Group {
	t.Helper()
	i := slices.IndexFunc(r.Groups, func(g compare.Group) bool { return g.Name == name })
	if i < 0 {
		t.Fatalf("no group %q in %+v", name, r.Groups)
	}
	return r.Groups[i]
}
