package compare_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

// scaledPlan has an operation of twelve calls for each factor, that many seconds long.
func scaledPlan(m maker, factors ...float64) *spans.Trace {
	var blocks []block
	for i, factor := range factors {
		length := time.Duration(factor * float64(time.Second))
		blocks = append(blocks, block{typ: fmt.Sprint("type", i), count: 12, calls: []call{{name: fmt.Sprint("API.Op", i), length: length}}})
	}
	return m.plan(blocks...)
}

// verdicts returns the first letters of the operations' verdicts, with = for the same.
func verdicts(t *testing.T, r *compare.Result, operations int) (letters string) {
	for i := range operations {
		letters += strings.Replace(string(find(t, r, fmt.Sprint("API.Op", i)).Verdict), "same", "=", 1)[:1]
	}
	return letters
}

func TestGroupsAreJudgedAgainstDrift(t *testing.T) {
	for _, c := range []struct {
		name              string
		next              []float64
		drift             float64
		verdicts, warning string
	}{
		{"everything alike", []float64{1.5, 1.5, 1.5, 1.5, 1.5}, 1.5, "=====", "cannot be told from a slow machine"},
		{"one beyond the rest", []float64{1.5, 1.5, 1.5, 1.5, 3}, 1.5, "====s", "counted as drift"},
		{"a quick day hides a change", []float64{0.6, 0.6, 0.6, 0.6, 1.2}, 0.6, "====s", ""},
		{"one stands still on a quick day", []float64{0.6, 0.6, 0.6, 0.6, 1}, 0.6, "=====", ""},
		{"one stands still on a slow day", []float64{2, 2, 2, 2, 1}, 2, "=====", "counted as drift"},
		{"most is not everything", []float64{2, 2, 2, 1, 1}, 1, "sss==", ""},
		{"too much for drift", []float64{5, 5, 5, 5, 5}, 5, "sssss", "too much to count as drift"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := newMaker()
			r := between(scaledPlan(m, 1, 1, 1, 1, 1), scaledPlan(m, c.next...))
			if len(r.Drifts) != 1 || math.Abs(r.Drifts[0].Factor/c.drift-1) > 0.05 {
				t.Errorf("drifts are %+v, want %g", r.Drifts, c.drift)
			}
			if got := verdicts(t, r, 5); got != c.verdicts {
				t.Errorf("verdicts are %s, want %s", got, c.verdicts)
			}
			if got := strings.Join(r.Warnings, "\n"); !strings.Contains(got, c.warning) || (got == "") != (c.warning == "") {
				t.Errorf("warnings are %q, want %q", got, c.warning)
			}
		})
	}
}

func TestGroupsThatGoBothWaysShowNoDrift(t *testing.T) {
	m := newMaker()
	if r := between(scaledPlan(m, 1, 1, 1, 1), scaledPlan(m, 1.5, 1.5, 0.4, 0.4)); r.Drifts != nil || verdicts(t, r, 4) != "ssff" {
		t.Errorf("drifts are %+v and verdicts %s", r.Drifts, verdicts(t, r, 4))
	}
}

func TestRepeatsTellAProviderWideSlowdownFromDrift(t *testing.T) {
	m := newMaker()
	side := func(speeds ...float64) *compare.Runs {
		runs := new(compare.Runs)
		for _, s := range speeds {
			runs.Add(scaledPlan(m, s, s, s, s))
		}
		return runs
	}
	for want, next := range map[string]*compare.Runs{"ssss": side(1.8, 2, 2.2), "====": side(1, 2, 2.2)} {
		if got := verdicts(t, compare.Compare(side(0.9, 1, 1.1), next, compare.DefaultOptions()), 4); got != want {
			t.Errorf("verdicts are %s, want %s", got, want)
		}
	}
}

func TestAnotherProviderShowsThatItIsNotDrift(t *testing.T) {
	m := newMaker()
	plan := func(s float64) *spans.Trace {
		return each(scaledPlan(m, 1, 1, s, s, s, s, s, s), spans.HTTP, func(s *spans.Span) {
			if s.Name < "API.Op2" {
				s.Service.Name = "terraform-provider-google"
			}
		})
	}
	if got := verdicts(t, between(plan(1), plan(2)), 8); got != "==ssssss" {
		t.Errorf("verdicts are %s", got)
	}
}
