package compare_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

// inUnit makes a run one that Terragrunt started in a unit.
func inUnit(name string, t *spans.Trace) *spans.Trace {
	t.Root.Attrs.SetStr(spans.KeyUnit, name)
	t.Root.Attrs.SetStr(spans.KeyLauncher, "terragrunt")
	return t
}

func (m maker) chore(unit, command string, length time.Duration) *spans.Trace {
	t := m.plan(block{typ: "chore", count: 1, own: length})
	t.Root.Children = nil
	t.Root.Attrs.SetStr(spans.KeyCommand, command)
	return inUnit(unit, t)
}

// inTurn joins runs, each starting when the one before ends.
func inTurn(runs ...*spans.Trace) *spans.Trace {
	for i, run := range runs[1:] {
		run.Shift(runs[i].Root.End.Sub(run.Root.Start))
	}
	return spans.Join("all", runs...)
}

// units returns n plans of the same addresses, but for those that others replace.
func (m maker) units(n int, usual block, others map[int]block) (runs []*spans.Trace) {
	for i := range n {
		b, ok := others[i]
		if !ok {
			b = usual
		}
		runs = append(runs, inUnit(fmt.Sprint("u", i), m.plan(b)))
	}
	return runs
}

func changedUnits(r *compare.Result) map[string]compare.Verdict {
	found := map[string]compare.Verdict{}
	for _, u := range r.Units {
		if u.Verdict != compare.Same {
			found[u.Name] = u.Verdict
		}
	}
	return found
}

func wantSlowdowns(t *testing.T, r *compare.Result, want ...string) {
	t.Helper()
	var got []string
	for _, s := range r.Slowdowns {
		got = append(got, strings.TrimSpace(fmt.Sprint(s.Unit, " ", s.Kind, " ", s.Name)))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the slowdowns are %q, want %q", got, want)
	}
	var sum time.Duration
	for _, e := range r.Effects {
		sum += e.Time
	}
	if change := r.New.Wall - r.Base.Wall; (sum - change).Abs() > ms {
		t.Errorf("the effects sum to %s of %s", sum, change)
	}
}

func table(length time.Duration) block { return block{typ: "table", count: 1, own: length} }

func TestAUnitThatGotSlowerStandsOut(t *testing.T) {
	m := newMaker()
	base := inTurn(m.units(8, table(3*time.Second), nil)...)
	r := between(base, inTurn(m.units(8, table(3*time.Second), map[int]block{2: table(9 * time.Second), 5: table(500 * ms)})...))
	if got, want := changedUnits(r), (map[string]compare.Verdict{"u2": compare.Slower, "u5": compare.Faster}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	wantSlowdowns(t, r, "u2 run u2")
	if r.Effects[0].Unit != "u2" || r.Units[0].Through != "ReadResource table" || r.Inconclusive != nil {
		t.Errorf("the first effect is %+v and the first unit %+v; inconclusive: %q", r.Effects[0], r.Units[0].Group, r.Inconclusive)
	}
	if r.Base.Units != 8 || r.Base.Resources != 8 || r.Base.Runs != 1 {
		t.Errorf("one address in eight units makes %+v", r.Base)
	}
}

func TestWhatMakesAUnitNoRegression(t *testing.T) {
	m := newMaker()
	usual := parameters(1, get(3*time.Second))
	polling := parameters(1, append(slices.Repeat([]call{{name: "SSM.Get", length: ms, wait: spans.WaitPoll}}, 9), get(3*time.Second))...)
	first := func(b block) []*spans.Trace { return m.units(8, usual, map[int]block{0: b}) }
	failed, creating := first(parameters(1, get(20*time.Second))), first(parameters(1, get(20*time.Second)))
	failed[0].Root.Failed = true
	applying("create", creating[0])
	for name, c := range map[string]struct {
		next []*spans.Trace
		want compare.Verdict
	}{
		"it polled":       {first(polling), compare.TooFew},
		"it grew":         {first(parameters(4, get(3*time.Second))), compare.NotComparable},
		"it failed":       {failed, compare.NotComparable},
		"it had work":     {creating, compare.NotComparable},
		"all moved alike": {m.units(8, parameters(1, get(6*time.Second)), nil), compare.TooFew},
	} {
		if got := changedUnits(between(inTurn(m.units(8, usual, nil)...), inTurn(c.next...)))["u0"]; got != c.want {
			t.Errorf("%s: the unit is %s, want %s", name, got, c.want)
		}
	}
}

func TestFewUnitsNeedRepeats(t *testing.T) {
	m := newMaker()
	var base, next compare.Runs
	for _, want := range []compare.Verdict{compare.TooFew, compare.TooFew, compare.Slower} {
		base.Add(inTurn(m.units(2, table(3*time.Second), nil)...))
		next.Add(inTurn(m.units(2, table(3*time.Second), map[int]block{1: table(6 * time.Second)})...))
		if r := compare.Compare(&base, &next, compare.DefaultOptions()); changedUnits(r)["u1"] != want {
			t.Errorf("with %d runs a side: %v, want u1 %s", r.Base.Runs, changedUnits(r), want)
		}
	}
}

func TestCallsAreTestedInEachUnitAndOverAll(t *testing.T) {
	m := newMaker()
	many, few := parameters(12, get(100*ms)), parameters(2, get(100*ms))
	r := between(inTurn(m.units(8, many, nil)...), inTurn(m.units(8, many, map[int]block{3: parameters(12, get(600*ms))})...))
	wantSlowdowns(t, r, "u3 http SSM.Get")
	if base, next := r.Lengths(r.Slowdowns[0].Group); len(base) != 12 || next[0] < 400*ms {
		t.Errorf("the unit's lengths are %v and %v", base, next)
	}
	wantSlowdowns(t, between(inTurn(m.units(8, few, nil)...), inTurn(m.units(8, parameters(2, get(600*ms)), nil)...)), "http SSM.Get")
	wantSlowdowns(t, between(inTurn(m.units(8, many, nil)...), inTurn(m.units(8, parameters(12, get(600*ms)), nil)...)), "http SSM.Get")
}

func TestUnitsOnOneSide(t *testing.T) {
	m := newMaker()
	usual := parameters(2, get(100*ms))
	base := inTurn(m.units(6, usual, nil)...)
	r := between(base, inTurn(append(m.units(5, usual, nil), inUnit("far", m.plan(parameters(40, get(900*ms)))))...))
	if got, want := changedUnits(r), (map[string]compare.Verdict{"u5": compare.Removed, "far": compare.Added}); !maps.Equal(got, want) || r.Inconclusive != nil {
		t.Errorf("got %v, want %v; inconclusive: %q", got, want, r.Inconclusive)
	}
	wantSlowdowns(t, r) // the new unit's calls are not the others'

	for name, next := range map[string]*spans.Trace{"half the units": inTurn(m.units(3, usual, nil)...), "no group": m.plan(usual)} {
		if r := between(base, next); r.WallComparable || len(r.Inconclusive) != 1 {
			t.Errorf("%s: inconclusive for %q", name, r.Inconclusive)
		}
	}
}

func TestAUnitIsTheSameInAnyKindOfFile(t *testing.T) {
	m := newMaker()
	joined := func(names ...string) *spans.Trace {
		var runs []*spans.Trace
		for _, name := range names {
			runs = append(runs, m.plan(table(time.Second)))
			runs[len(runs)-1].Root.Attrs.SetStr(spans.KeyUnit, name)
		}
		return inTurn(runs...)
	}
	got := changedUnits(between(joined("net.log.gz", "db.log", "db.txt"), joined("net.jsonl", "db.log", "db.txt")))
	if want := (map[string]compare.Verdict{"net.jsonl": compare.TooFew, "db.log": compare.TooFew, "db.txt": compare.TooFew}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestChoresAreNoUnitsWork(t *testing.T) {
	m := newMaker()
	m.jitter = 0
	plans := func() []*spans.Trace { return m.units(4, table(time.Second), nil) }
	r := between(
		inTurn(append(plans(), m.chore("u0", "output", time.Second))...),
		inTurn(slices.Concat([]*spans.Trace{m.chore("u0", "init", 20*time.Second), m.chore("outside", "output", time.Second), m.chore("u1", "output", time.Second)}, plans())...))
	wantSlowdowns(t, r)
	if len(r.Units) != 4 || len(changedUnits(r)) > 0 || r.Inconclusive != nil || !slices.Equal(r.New.Commands, []string{"plan"}) {
		t.Errorf("%d units, of which %v changed; commands %q; inconclusive: %q", len(r.Units), changedUnits(r), r.New.Commands, r.Inconclusive)
	}
	if len(r.Chores) != 2 || r.Chores[0].TimeAdded != 20*time.Second || r.Chores[1].Base.Count != 1 || r.Chores[1].New.Count != 2 || r.Effects[0].Name != "init" {
		t.Errorf("the chores are %+v and the effects %+v", r.Chores, r.Effects)
	}
}

func TestQuietConsolesStillTimeTheirUnits(t *testing.T) {
	m := newMaker()
	estate := func(level, launcher string, first time.Duration) *spans.Trace {
		runs := m.units(8, table(3*time.Second), map[int]block{0: table(first)})
		for _, run := range runs {
			run.Root.Attrs = slices.DeleteFunc(run.Root.Attrs, func(a spans.Attr) bool { return a.Key == spans.KeyLauncher })
			run.Root.Attrs.SetStr(spans.KeyLauncher, launcher)
			run.Root.Attrs.SetStr(spans.KeyLogLevel, level)
		}
		if first > 3*time.Second {
			runs[0].Root.Attrs.SetStr(spans.KeyLogLevel, "TRACE") // by a stray line
		}
		return inTurn(runs...)
	}
	for _, c := range []struct {
		baseLevel, launcher string
		want                compare.Verdict
	}{{"INFO", "terragrunt", compare.Slower}, {"TRACE", "terragrunt", compare.NotComparable}, {"INFO", "", compare.NotComparable}} {
		r := between(estate(c.baseLevel, c.launcher, 3*time.Second), estate("INFO", c.launcher, 9*time.Second))
		if got := changedUnits(r)["u0"]; got != c.want || r.WallComparable != (got == compare.Slower) || r.Inconclusive == nil {
			t.Errorf("%+v: the unit is %s, and the whole is inconclusive for %q", c, got, r.Inconclusive)
		}
	}
}

func TestFalseAlarmsAmongUnits(t *testing.T) {
	const trials = 100
	m := newMaker()
	m.jitter = 0
	for _, n := range []int{4, 8, 20} {
		estate := func(slowed float64) *compare.Runs {
			var runs []*spans.Trace
			for i := range n {
				factor := math.Exp(0.15 * m.NormFloat64())
				if i == 0 {
					factor *= slowed
				}
				run := m.plan(table(time.Duration(factor * float64(10*time.Second))))
				runs = append(runs, inUnit(fmt.Sprint("u", i), run))
			}
			return runsOf(inTurn(runs...))
		}
		alarms, caught := 0, 0
		for range trials {
			base := estate(1)
			if len(compare.Compare(base, estate(1), compare.DefaultOptions()).Slowdowns) > 0 {
				alarms++
			}
			if changedUnits(compare.Compare(base, estate(3), compare.DefaultOptions()))["u0"] == compare.Slower {
				caught++
			}
		}
		t.Logf("%d units: %d false alarms in %d, and a threefold unit caught %d times", n, alarms, trials, caught)
		if alarms > trials/10 || n == 20 && caught < trials*2/3 {
			t.Errorf("%d units: too many false alarms or misses", n)
		}
	}
}

func BenchmarkCompareUnits(b *testing.B) {
	m := newMaker()
	base, next := inTurn(m.units(400, parameters(50, get(100*ms)), nil)...), inTurn(m.units(400, parameters(50, get(300*ms)), nil)...)
	b.ReportAllocs()
	for b.Loop() {
		between(base, next)
	}
}
