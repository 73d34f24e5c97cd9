package compare_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/aclements/go-moremath/stats"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

// noisyPlan has 20 operations and their RPCs, with 4 to 23 calls each. The calls
// are long and wild enough that the minimum effect alone stops few alarms.
func noisyPlan(m maker, scale func(operation int) float64) *spans.Trace {
	m.jitter = 0.5
	return plainPlan(m, scale)
}

// plainPlan is [noisyPlan] with the maker's own jitter.
func plainPlan(m maker, scale func(operation int) float64) *spans.Trace {
	var blocks []block
	for i := range 20 {
		length := time.Duration(scale(i) * float64(time.Second))
		blocks = append(blocks, block{typ: fmt.Sprint("type", i), count: 4 + i, calls: []call{{name: fmt.Sprint("API.Op", i), length: length}}})
	}
	return m.plan(blocks...)
}

func unscaled(int) float64 { return 1 }

func TestFalseAlarms(t *testing.T) {
	const trials = 200
	for _, c := range []struct {
		name  string
		runs  int
		drift float64 // the jitter that all the calls of a run share
	}{
		{"one run a side", 1, 0},
		{"one run a side on machines of different speeds", 1, 0.3},
		{"two runs a side on machines of different speeds", 2, 0.3},
		{"three runs a side on machines of different speeds", 3, 0.3},
		{"four runs a side on machines of different speeds", 4, 0.3},
	} {
		m := newMaker()
		m.jitter = c.drift
		side := func() *compare.Runs {
			runs := new(compare.Runs)
			for range c.runs {
				speed := m.vary(time.Second).Seconds()
				runs.Add(noisyPlan(m, func(int) float64 { return speed }))
			}
			return runs
		}
		alarms, base := 0, side()
		for range trials {
			next := side()
			if len(compare.Compare(base, next, compare.DefaultOptions()).Regressions()) > 0 {
				alarms++
			}
			base = next
		}
		t.Logf("%s: %d false alarms in %d", c.name, alarms, trials)
		if alarms >= trials*5/100 {
			t.Errorf("%s: %d false alarms in %d, want under 5%%", c.name, alarms, trials)
		}
	}
}

func TestADoublingIsCaughtThroughDrift(t *testing.T) {
	const runs = 16 // a side, each compared with all of the other's
	// Ten calls as wild as the last two often overlap their doubles, so those floors are lower.
	for _, c := range []struct {
		jitter float64
		floor  int // per cent
	}{{0.1, 90}, {0.2, 90}, {0.3, 75}, {0.5, 20}} {
		m, found := newMaker(), 0
		m.jitter = c.jitter
		side := func(change float64) (all []*compare.Runs) {
			for i := range runs {
				speed := math.Exp(stats.NormalDist{Sigma: 0.3}.InvCDF((float64(i) + 0.5) / runs))
				all = append(all, runsOf(plainPlan(m, func(operation int) float64 {
					if operation == 6 { // which has ten calls
						return speed * change
					}
					return speed
				})))
			}
			return all
		}
		doubled := side(2)
		for _, base := range side(1) {
			for _, next := range doubled {
				if find(t, compare.Compare(base, next, compare.DefaultOptions()), "API.Op6").Verdict == compare.Slower {
					found++
				}
			}
		}
		t.Logf("calls that vary by %g: found %d of %d", c.jitter, found, runs*runs)
		if 100*found < c.floor*runs*runs {
			t.Errorf("calls that vary by %g: found %d of %d, want %d%%", c.jitter, found, runs*runs, c.floor)
		}
	}
}

func TestARealChangeStandsOut(t *testing.T) {
	const trials = 100
	m, found := newMaker(), 0
	for range trials {
		tripled := noisyPlan(m, func(operation int) float64 {
			if operation == 16 {
				return 3
			}
			return 1
		})
		if find(t, between(noisyPlan(m, unscaled), tripled), "API.Op16").Verdict == compare.Slower {
			found++
		}
	}
	t.Logf("found %d of %d", found, trials)
	if found < 95 {
		t.Errorf("found %d of %d", found, trials)
	}
}

func TestTiesDoNotMakeAChangeSignificant(t *testing.T) {
	m := newMaker()
	m.jitter = 0
	quick, slow := get(100*ms), get(900*ms)
	few := m.plan(parameters(1, quick, slow, get(950*ms)))
	many := m.plan(parameters(1, quick, quick, quick, quick, quick, quick, quick, quick, quick, quick, get(500*ms), get(990*ms)))
	for _, r := range []*compare.Result{between(many, few), between(few, many)} {
		if g := find(t, r, "SSM.Get"); g.P < 0.05 || g.P == 1 {
			t.Errorf("p is %g, want it tested and not significant", g.P)
		}
	}
}

func TestOneSlowRunIsNotARegression(t *testing.T) {
	m := newMaker()
	plan := func(d time.Duration) *spans.Trace { return m.plan(parameters(30, get(d))) }
	base := runsOf(plan(200*ms), plan(250*ms))
	for verdict, next := range map[compare.Verdict]*compare.Runs{
		compare.Same:   runsOf(plan(230*ms), plan(900*ms)),
		compare.Slower: runsOf(plan(600*ms), plan(900*ms)),
	} {
		if g := find(t, compare.Compare(base, next, compare.DefaultOptions()), "SSM.Get"); g.Verdict != verdict {
			t.Errorf("got %+v, want %s", g, verdict)
		}
	}
}

func TestComputingNeedsRepeatsOrALargeChange(t *testing.T) {
	m := newMaker()
	side := func(runs int, d time.Duration) *compare.Runs {
		side := new(compare.Runs)
		for range runs {
			side.Add(each(m.plan(block{typ: "x", count: 8, own: d}), spans.RPC, func(s *spans.Span) { s.Name = "ValidateProviderConfig" }))
		}
		return side
	}
	for _, c := range []struct {
		runs int
		next time.Duration
		want compare.Verdict
	}{{1, 4 * time.Second, compare.TooFew}, {1, 8 * time.Second, compare.Slower}, {3, 4 * time.Second, compare.Slower}} {
		r := compare.Compare(side(c.runs, 2*time.Second), side(c.runs, c.next), compare.DefaultOptions())
		if g := find(t, r, "ValidateProviderConfig"); g.Verdict != c.want {
			t.Errorf("%d runs, 2s to %s: got %s, want %s", c.runs, c.next, g.Verdict, c.want)
		}
	}
}

func TestOnePauseIsOneSample(t *testing.T) {
	m := newMaker()
	plan := func(d time.Duration) *spans.Trace { return m.plan(block{typ: "parameter", count: 10, own: d}) }
	atOnce := func(t *spans.Trace) *spans.Trace {
		return each(t, spans.RPC, func(s *spans.Span) { s.Start, s.End = t.Root.Start, t.Root.Start.Add(s.Duration()) })
	}
	for _, c := range []struct {
		next *spans.Trace
		want compare.Verdict
	}{{atOnce(plan(300 * ms)), compare.TooFew}, {plan(300 * ms), compare.Slower}, {atOnce(plan(5000 * ms)), compare.Slower}} {
		if g := find(t, between(plan(5*ms), c.next), readParameter); g.Verdict != c.want {
			t.Errorf("got %+v, want %s", g, c.want)
		}
	}
}

func TestWarnsWhenEverythingIsSlower(t *testing.T) {
	m := newMaker()
	r := between(noisyPlan(m, unscaled), noisyPlan(m, func(int) float64 { return 10 }))
	if len(r.Regressions()) == 0 || len(r.Warnings) != 1 {
		t.Errorf("%d regressions and warnings %q", len(r.Regressions()), r.Warnings)
	}
}
