package analysis

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
)

func TestBreakdown(t *testing.T) {
	for name, c := range map[string]struct {
		run  *spans.Span
		want string
	}{
		"overlap is shared equally": {
			apply(10, 10, resource("a", 0, 8, wait(spans.WaitPoll, 0, 8)), resource("b", 0, 2, call("X", 0, 2))),
			"[{poll 7s} {core 2s} {api 1s}]",
		},
		"a provider is starting until its first work, and idle after it": {
			apply(10, 10, provider(0, 10, span(spans.PluginStart, "s", 0, 1), rpc("ValidateProviderConfig", 1, 3), rpc("ConfigureProvider", 4, 5))),
			"[{core 5s} {plugins 4s} {provider 1s}]",
		},
		"a starting provider gives way to work": {
			apply(10, 4, provider(0, 4, resource("a", 3, 4, call("X", 3, 4))), resource("b", 0, 2, call("X", 0, 2))),
			"[{api 3s} {plugins 1s}]",
		},
		"a graph build that waits for a schema": {
			apply(10, 4, step(spans.StepBuildGraph, 0, 4), provider(0, 3, rpc("GetProviderSchema", 0, 3))),
			"[{plugins 3s} {core 1s}]",
		},
		"a call with no resource stands for a silent one": {
			apply(10, 4, provider(0, 4, resource("a", 0, 4), call("X", 0, 3))),
			"[{api 3s} {provider 1s}]",
		},
		"a call with no request stands for a silent one": {
			apply(10, 4, provider(0, 4, resource("a", 0, 4, rpc("ApplyResourceChange t", 0, 4)), call("X", 0, 3))),
			"[{api 3s} {provider 1s}]",
		},
		"a resource's time outside its logged requests is core's": {
			apply(10, 4, resource("a", 0, 4, rpc("ApplyResourceChange t", 1, 4))),
			"[{provider 3s} {core 1s}]",
		},
		"a provisioner counts only under a resource": {
			apply(10, 4, step(spans.StepProvisioner, 0, 4), resource("a", 0, 1, step(spans.StepProvisioner, 0, 1))),
			"[{core 3s} {provisioner 1s}]",
		},
		"silence at DEBUG is not blamed on core": {with(apply(10, 4), spans.KeyLogLevel, "DEBUG"), "[{unexplained 4s}]"},
		"start-up, lock and approval": {
			run(6, span(spans.Phase, spans.PhaseStartUp, 0, 3, wait(spans.WaitLock, 1, 3)), wait(spans.WaitApproval, 3, 6)),
			"[{approval 3s} {lock 2s} {startup 1s}]",
		},
	} {
		if got := fmt.Sprint(analyze(c.run).Breakdown); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func pathOf(r *Report) string {
	var steps []string
	for _, s := range r.Walk.CriticalPath {
		steps = append(steps, fmt.Sprintf("%s:%s", s.WaitedFor, s.Address))
	}
	return strings.Join(steps, " ")
}

func TestPathAndPredictions(t *testing.T) {
	a, b, cluster := resource("a", 0, 1), resource("b", 0, 3), resource("cluster", 0, 4)
	for name, c := range map[string]struct {
		run       *spans.Span
		path      string
		predicted []float64 // at 1, 2 and 50
	}{
		"the last dependency": {
			apply(10, 5, a, b, after(resource("c", 3, 5), a, b)),
			"nothing:b dependency:c", []float64{6, 5, 5},
		},
		"a wait for a slot": {
			apply(2, 5, resource("a", 0, 1), resource("b", 0, 3), resource("c", 1, 5)),
			"nothing:a slot:c", []float64{8, 5, 4},
		},
		"a logged wait for a slot held in part by what has no span": {
			apply(2, 3, resource("a", 0, 1), with(resource("b", 1, 3), spans.KeyQueuedMS, int64(1000))),
			"nothing:a slot:b", nil,
		},
		"a provider that is ready late is no sooner with more slots": {
			apply(10, 5, resource("a", 0, 2), provider(0, 5, rpc("ConfigureProvider", 2, 3), resource("b", 3, 5))),
			"provider:b", []float64{5, 5, 5},
		},
		"a provider that needs a resource moves with it": {
			apply(1, 9, cluster, resource("other", 4, 6), provider(5, 9, after(resource("pod", 6, 9), cluster))),
			"nothing:cluster slot:other slot:pod", []float64{9, 7, 7},
		},
	} {
		r := analyze(c.run)
		if got := pathOf(r); got != c.path {
			t.Errorf("%s: path %s, want %s", name, got, c.path)
		}
		var got []float64
		if p := r.Walk.Predictions; len(p) > 0 {
			got = []float64{p[0].Duration.Seconds(), p[1].Duration.Seconds(), p[5].Duration.Seconds()}
		}
		if !slices.Equal(got, c.predicted) {
			t.Errorf("%s: predicted %v (%s), want %v", name, got, r.Walk.NoPrediction, c.predicted)
		}
	}
}

func TestTheWalkIsTheLastWithResources(t *testing.T) {
	plan := func(address string, start float64) *spans.Span {
		return span(spans.Phase, spans.PhasePlan, start, start+1, with(resource(address, start, start+1), spans.KeyPhase, spans.PhasePlan))
	}
	r := analyze(run(3, plan("first", 0), plan("second", 1), span(spans.Phase, spans.PhaseApply, 2, 3)))
	if r.Walk.Phase != spans.PhasePlan || pathOf(r) != "nothing:second" {
		t.Errorf("the %s walk has the path %s", r.Walk.Phase, pathOf(r))
	}
}

func TestRefusedPredictions(t *testing.T) {
	plain := func() *spans.Span { return apply(10, 2, resource("a", 0, 2)) }
	old := plain()
	old.Service.Version = "0.13.7"
	debug := func(s *spans.Span) *spans.Span { return with(s, spans.KeyLogLevel, "DEBUG") }
	unseen := resource("a", 0, 60)
	unseen.Timing = spans.Inferred
	for _, c := range []struct {
		run    *spans.Span
		reason string
	}{
		{unfinished(plain()), "did not finish"},
		{with(plain(), spans.KeyInterrupted, true), "did not finish"},
		{with(plain(), spans.KeyPrunedSpans, int64(3)), "pruned"},
		{old, "whole seconds"},
		{with(plain(), spans.KeyLogLevel, "INFO"), "no dependencies"},
		{debug(apply(10, 2, provider(0, 2, resource("a", 0, 2), rpc("ReadResource u", 0, 2)))), "every resource"},
		{debug(apply(10, 60, provider(0, 60, unseen, call("S.Delete", 1, 2)))), "every resource"},
		{debug(apply(10, 9, resource("a", 0, 2))), "every resource"},
		{apply(1, 2, resource("a", 0, 2), resource("b", 0, 2)), "takes 4.00s where the walk took 2.00s"},
	} {
		if walk := analyze(c.run).Walk; walk.Predictions != nil || !strings.Contains(walk.NoPrediction, c.reason) {
			t.Errorf("predicted %v and said %q, want a refusal with %q", walk.Predictions, walk.NoPrediction, c.reason)
		}
	}
}

func TestAnInfoLogBlamesNoResource(t *testing.T) {
	silent := resource("early", 0, 8)
	silent.Timing = spans.Inferred
	r := analyze(with(apply(10, 8, silent, resource("late", 0, 8)), spans.KeyLogLevel, "INFO"))
	i := slices.IndexFunc(r.Findings, func(f Finding) bool { return f.Code == "unexplained" })
	if len(r.Causes) > 0 || i < 0 || r.Findings[i].AtStake != 8*time.Second || !strings.Contains(r.Findings[i].Advice, "TF_LOG=TRACE") {
		t.Errorf("got %+v and %+v", r.Causes, r.Findings)
	}
	if !strings.Contains(strings.Join(r.Caveats, " "), "may be far off") {
		t.Errorf("got the caveats %q", r.Caveats)
	}
}

func TestCaveatsCountOnlyAPICalls(t *testing.T) {
	guessed := call("X", 0, 1)
	guessed.Match = spans.Guess
	r := analyze(apply(10, 3, provider(0, 3,
		resource("a", 0, 2, guessed, call("X", 1, 2)), rpc("ReadResource u", 0, 1), rpc("ReadResource u", 1, 3, call("X", 1, 3)))))
	want := []string{"For 1 of 3 API calls, the resource or the response is a guess.", "1 API call could not be tied to a resource."}
	if !slices.Equal(r.Caveats, want) {
		t.Errorf("got %q", r.Caveats)
	}
}

func TestModuleOf(t *testing.T) {
	for address, want := range map[string]string{
		`t.a["module.x."]`:                        RootModule,
		`module.a[0].data.t.b`:                    "module.a",
		`module.a["x\"].module.y."].module.b.t.c`: "module.a.module.b",
	} {
		if got := append([]string{RootModule}, modulesOf(address)...); got[len(got)-1] != want {
			t.Errorf("modulesOf(%s) = %s, want %s", address, got, want)
		}
	}
}

// randomApply schedules resources as Terraform does: a free slot goes to the
// one that has been ready longest. The seed alone sets the work to be done.
func randomApply(seed uint64, resources int, slots int64) *spans.Span {
	type job struct {
		length, ready float64
		deps, next    []int
		unmet         int
		span          *spans.Span
	}
	random := rand.New(rand.NewPCG(seed, 0))
	jobs := make([]job, resources)
	var ready []int
	for i := range jobs {
		jobs[i].length = float64(100+random.IntN(3000)) / 1000
		for range min(i, random.IntN(3)) {
			dep := random.IntN(i)
			jobs[i].deps, jobs[dep].next = append(jobs[i].deps, dep), append(jobs[dep].next, i)
		}
		jobs[i].unmet = len(jobs[i].deps)
		if jobs[i].unmet == 0 {
			ready = append(ready, i)
		}
	}
	var (
		now     float64
		all     []*spans.Span
		started []int
	)
	for len(ready)+len(started) > 0 {
		for ; len(ready) > 0 && len(started) < int(slots); ready = ready[1:] {
			j := &jobs[ready[0]]
			mid, end := now+j.length/3, now+j.length
			j.span = resource(fmt.Sprintf("module.m%d.t.r[%d]", ready[0]%7, ready[0]), now, end,
				rpc("ApplyResourceChange t", now, end, call("X", now, mid), wait(spans.WaitPoll, mid, end)))
			j.span.Line = len(all)
			with(j.span, spans.KeyQueuedMS, seconds(now-j.ready).Milliseconds())
			for _, dep := range j.deps {
				j.span.Links = append(j.span.Links, jobs[dep].span)
			}
			all, started, j.ready = append(all, j.span), append(started, ready[0]), end
		}
		slices.SortFunc(started, func(a, b int) int { return jobs[a].span.End.Compare(jobs[b].span.End) })
		now = jobs[started[0]].ready
		for _, i := range jobs[started[0]].next {
			jobs[i].unmet--
			if jobs[i].unmet == 0 {
				jobs[i].ready, ready = now, append(ready, i)
			}
		}
		started = started[1:]
	}
	return apply(slots, now, provider(0, now, all...))
}

func TestRandomWalks(t *testing.T) {
	for seed := range uint64(20) {
		slow, fast := analyze(randomApply(seed, 200, 2)), analyze(randomApply(seed, 200, 10))
		for _, r := range []*Report{slow, fast} {
			var parts, path, whole time.Duration
			for _, part := range r.Breakdown {
				parts += part.Time
			}
			for _, step := range r.Walk.CriticalPath {
				path += step.Delay + step.Duration
			}
			for _, step := range r.RunPath {
				whole += step.Duration
			}
			if parts != r.Duration || whole != r.Duration || (path-r.Walk.Duration).Abs() > r.Duration/100 {
				t.Fatalf("seed %d: of %s, the breakdown has %s and the path %s", seed, r.Duration, parts, path)
			}
		}
		for _, pair := range [][2]time.Duration{
			{slow.Walk.Predictions[3].Duration, fast.Walk.Duration},
			{fast.Walk.Predictions[1].Duration, slow.Walk.Duration},
		} {
			if (pair[0] - pair[1]).Abs() > pair[1]*15/100 {
				t.Errorf("seed %d: predicted %s for a walk of %s", seed, pair[0], pair[1])
			}
		}
	}
}

func BenchmarkAnalyze(b *testing.B) {
	for _, resources := range []int{1000, 10000} {
		trace := traceOf(randomApply(1, resources, 10))
		b.Run(fmt.Sprint(resources), func(b *testing.B) {
			for b.Loop() {
				Analyze(trace)
			}
		})
	}
}
