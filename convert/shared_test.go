package convert_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

func sharedRuns(t *testing.T, name string) []*convert.Run {
	t.Helper()
	return convertAll(t, readFile(t, shared(t, name)[0]), convert.Options{})
}

func (tr tree) expect(t *testing.T, kind spans.Kind, prefix string, want int) {
	t.Helper()
	if got := len(tr.find(kind, prefix)); got != want {
		t.Errorf("got %d %s spans named %q, want %d", got, kind, prefix+"…", want)
	}
}

func TestPastedPlan(t *testing.T) {
	runs := sharedRuns(t, "seeds/tf1.7-*")
	tr := treeOf(runs...)
	if len(runs) != 1 || tr.all[0].Duration() != 6371*time.Millisecond {
		t.Fatalf("got:\n%s", dump(runs))
	}
	tr.expect(t, spans.Provider, "", 6)
	tr.expect(t, spans.PluginStart, "", 6)
	tr.expect(t, spans.RPC, "", 9)
	tr.expect(t, spans.RPC, "ConfigureProvider", 2)
	tr.expect(t, spans.RPC, "ReadResource", 4)
	tr.expect(t, spans.RPC, "PlanResourceChange", 3)
	tr.expect(t, spans.HTTP, "", 13)
	calls := tr.find(spans.HTTP, "")
	if slices.ContainsFunc(calls, func(s *spans.Span) bool { return tr.parents[s].Kind != spans.RPC }) {
		t.Error("a call is not under its RPC")
	}
	slowest := slices.MaxFunc(calls, func(a, b *spans.Span) int { return int(a.Duration() - b.Duration()) })
	if slowest.Name != "CloudControl.GetResource" || slowest.Duration() != 479*time.Millisecond {
		t.Errorf("the slowest call is %s, %v", slowest.Name, slowest.Duration())
	}
}

func TestPastedOldApplies(t *testing.T) {
	runs := sharedRuns(t, "seeds/tf0.5-*")
	if len(runs) != 2 {
		t.Fatalf("got %d runs", len(runs))
	}
	for i, run := range runs {
		tr := treeOf(run)
		tr.expect(t, spans.Provider, "", 2)
		tr.expect(t, spans.Phase, spans.PhaseApply, 1)
		if root := run.Trace.Root; root.Failed != (i == 1) || root.Duration().Round(time.Second) != time.Second || tr.find(spans.Resource, "aws_iam_user.default") == nil {
			t.Errorf("got:\n%s", run.Trace.Dump())
		}
	}
}

func TestPastedCutLog(t *testing.T) {
	runs := sharedRuns(t, "seeds/tf0.15-*")
	treeOf(runs...).expect(t, spans.Provider, "", 3)
	if len(runs) != 1 || runs[0].Trace.Root.Timing != spans.Unfinished {
		t.Errorf("got:\n%s", dump(runs))
	}
}

// uncounted has the calls that expected.tsv leaves out: dumps of a second AWS SDK,
// and Terraform's own requests to a registry.
var uncounted = map[string]int{"tf1.12-aws4-plan.log.gz": 2, "tf1.6-azurerm4-init-plan-trace.log.gz": 8, "tofu1.10-aws-init-plan.log.gz": 1}

func TestPublicLogs(t *testing.T) {
	for _, row := range strings.Split(strings.TrimSpace(readFile(t, shared(t, "public/expected.tsv")[0])), "\n")[1:] {
		var name string
		var wantRuns, processes, calls int
		if _, err := fmt.Sscan(row, &name, &wantRuns, &processes, &calls); err != nil {
			t.Fatal(err)
		}
		t.Run(name, func(t *testing.T) {
			runs := sharedRuns(t, "public/"+name)
			tr := treeOf(runs...)
			tr.expect(t, spans.Provider, "", processes)
			tr.expect(t, spans.HTTP, "", calls+uncounted[name])
			if len(runs) != wantRuns {
				t.Errorf("got %d runs, want %d", len(runs), wantRuns)
			}
		})
	}
}

func TestCases(t *testing.T) {
	for _, row := range strings.Split(strings.TrimSpace(readFile(t, shared(t, "cases/expected.tsv")[0])), "\n")[1:] {
		want := strings.Split(row, "\t")
		t.Run(want[0], func(t *testing.T) {
			runs := sharedRuns(t, "cases/"+want[0])
			calls := treeOf(runs...).find(spans.HTTP, "")
			throttled := slices.DeleteFunc(slices.Clone(calls), func(s *spans.Span) bool { return !s.Attrs.Bool(spans.KeyThrottled) })
			for i, got := range []any{len(runs), len(calls), len(throttled), analysis.OutcomeOf(runs[0].Trace)} {
				if column := want[i+1]; column != "-" && column != fmt.Sprint(got) {
					t.Errorf("column %d: got %v, want %s", i+2, got, column)
				}
			}
		})
	}
}
