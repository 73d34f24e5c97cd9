package compare_test

import (
	"slices"
	"testing"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

// slowdowns lists each as its name and those of its echoes.
func slowdowns(r *compare.Result) (names []string) {
	for _, s := range r.Slowdowns {
		name := s.Name
		for _, echo := range s.Echoes {
			name += " < " + echo.Name
		}
		names = append(names, name)
	}
	return names
}

func TestASlowdownCountsOnce(t *testing.T) {
	m := newMaker()
	list := call{name: "SSM.List", length: 100 * ms}
	usual := parameters(12, get(100*ms), list)
	for name, c := range map[string]struct {
		next block
		want []string
	}{
		"a slower call": {parameters(12, get(400*ms), list), []string{"SSM.Get < " + readParameter}},
		"more calls":    {parameters(12, get(100*ms), get(100*ms), get(100*ms), list), []string{"SSM.Get < " + readParameter}},
		"three calls, none with half": {
			parameters(12, get(400*ms), call{name: "SSM.List", length: 350 * ms}, call{name: "SSM.New", length: 200 * ms}),
			[]string{"SSM.Get < " + readParameter, "SSM.List"},
		},
		"the RPC's own time too": {block{"parameter", 12, []call{get(400 * ms), list}, 900 * ms}, []string{readParameter, "SSM.Get"}},
	} {
		if got := slowdowns(between(m.plan(usual), m.plan(c.next))); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}

	var base, next compare.Runs
	for range 6 {
		base.Add(m.plan(usual))
		next.Add(m.plan(parameters(12, get(400*ms), list)))
	}
	want := []string{"SSM.Get < " + readParameter + " < plan"}
	if got := slowdowns(compare.Compare(&base, &next, compare.DefaultOptions())); !slices.Equal(got, want) {
		t.Errorf("with repeats: got %q, want %q", got, want)
	}
}

func TestWhatAFailedRunLacksIsNotGone(t *testing.T) {
	m := newMaker()
	failed := each(m.plan(parameters(12, get(100*ms))), spans.Run, func(s *spans.Span) { s.Failed = true })
	r := between(m.plan(parameters(12, get(100*ms), call{name: "SSM.List", length: 100 * ms})), failed)
	if g := find(t, r, "SSM.List"); g.Verdict != compare.NotComparable || r.WallComparable || !slices.Equal(r.Inconclusive, []string{"the new run failed"}) {
		t.Errorf("it is %s, and the result is inconclusive for %q", g.Verdict, r.Inconclusive)
	}
}
