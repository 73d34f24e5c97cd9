package convert_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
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
	if treeOf(runs...).expect(t, spans.Provider, "", 3); len(runs) != 1 || runs[0].Trace.Root.Timing != spans.Unfinished {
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

// A trueCall is the server's record of a call.
type trueCall struct {
	ID              string `json:"request_id"`
	Action, Address string
	Status          int64
	Start, End      float64
}

// checkCalls requires a span for every call, with its name and status. With
// request ids it must also hold the server's interval and be under an RPC.
func (tr tree) checkCalls(t *testing.T, calls []trueCall, requestIDs bool) {
	t.Helper()
	tr.expect(t, spans.HTTP, "", len(calls))
	byID := map[string]*spans.Span{}
	for _, s := range tr.find(spans.HTTP, "") {
		byID[s.Attrs.Str(spans.KeyAWSRequestID)] = s
	}
	const slack = 0.003 // the log's times are cut to milliseconds
	for _, call := range calls {
		switch s := byID[call.ID]; {
		case s == nil || !strings.HasSuffix(s.Name, "."+call.Action) || s.Attrs.Int(spans.KeyHTTPStatus) != call.Status:
			t.Errorf("%+v has the span %+v", call, s)
		case !requestIDs:
		case float64(s.Start.UnixMicro())/1e6 > call.Start+slack || float64(s.End.UnixMicro())/1e6 < call.End-slack:
			t.Errorf("%+v is outside its span %+v", call, s)
		case tr.above(s, spans.RPC) == nil || tr.above(s, spans.Provider) == nil:
			t.Errorf("%+v has no RPC or no provider", call)
		}
	}
}

// checkOncePerProcess requires that no process has two of an RPC that core sends once.
func (tr tree) checkOncePerProcess(t *testing.T) {
	t.Helper()
	for _, method := range []string{"ConfigureProvider", "ValidateProviderConfig"} {
		seen := map[*spans.Span]bool{}
		for _, rpc := range tr.find(spans.RPC, method) {
			if seen[tr.parents[rpc]] {
				t.Errorf("the %s at line %d is its process's second", method, rpc.Line)
			}
			seen[tr.parents[rpc]] = true
		}
	}
}

// With -v this prints the figures in docs/log-levels.md.
func TestRecordings(t *testing.T) {
	alone, withOutput := map[string]*score{}, map[string]*score{}
	for _, path := range shared(t, "lab/*.log.gz") {
		var recording struct {
			Level, Command string
			Calls          []trueCall
		}
		if err := json.Unmarshal([]byte(readFile(t, stem(path)+".truth.json")), &recording); err != nil {
			t.Fatal(err)
		}
		truth := map[string]string{}
		for _, call := range recording.Calls {
			truth[call.ID] = call.Address
		}
		name, group := filepath.Base(stem(path)), "TRACE and JSON"
		switch {
		case strings.HasPrefix(name, "tf0.13"):
			group = "0.13"
		case recording.Level == "DEBUG":
			group = "DEBUG " + recording.Command
		}
		if alone[group] == nil {
			alone[group], withOutput[group] = &score{}, &score{}
		}
		t.Run(name, func(t *testing.T) {
			log := readFile(t, path)
			for output, total := range map[string]*score{"": alone[group], readFile(t, stem(path)+".out"): withOutput[group]} {
				tr := treeOf(convertOne(t, log, output))
				tr.checkCalls(t, recording.Calls, group != "0.13")
				tr.checkOncePerProcess(t)
				total.add(tr.score(truth))
			}
		})
	}
	for group, least := range map[string]struct{ alone, certain, withOutput float64 }{
		"TRACE and JSON": {95, 90, 99}, "DEBUG apply": {85, 85, 99}, "DEBUG plan": {85, 80, 99}, "DEBUG destroy": {65, 60, 99}, "0.13": {0, 0, 60},
	} {
		a, w := *alone[group], *withOutput[group]
		t.Logf("%s: alone %+v, with the output %+v", group, a, w)
		if a.percent(a.right) < least.alone || a.percent(a.certainRight) < least.certain || w.percent(w.right) < least.withOutput || a.certainWrong+w.certainWrong > 0 {
			t.Errorf("%s: want at least %+v percent, and none certain and wrong", group, least)
		}
	}
}
