package trend_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/trend"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

func follow(t *testing.T, traces []*spans.Trace, by string) *trend.Result {
	t.Helper()
	r, err := trend.Follow(seriesOf(traces)[0], by, compare.DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// summary lists the changes of API operations, and the drifts.
func summary(r *trend.Result) string {
	var found []string
	for _, c := range slices.Concat(r.Changes, r.Unconfirmed) {
		if c.Kind == spans.HTTP {
			found = append(found, fmt.Sprint(strings.TrimPrefix(c.Name, "API."), " ", c.Verdict, " ", c.At))
		}
	}
	slices.Sort(found)
	for _, d := range r.Drifts {
		found = append(found, fmt.Sprintf("drift %.0f %d", d.Factor, d.At))
	}
	return strings.Join(found, ", ")
}

func TestShapesOfChange(t *testing.T) {
	only := func(when func(run int) bool, seconds float64, calls int) plan {
		return func(run, operation int) (float64, int) {
			if operation == 0 && when(run) {
				return seconds, calls
			}
			return steady(run, operation)
		}
	}
	for _, c := range []struct {
		name string
		plan plan
		want string
	}{
		{"faster", stepAt(20, 1, 0.5), "Op0 faster 20"},
		{"under the minimum", stepAt(20, 1, 1.15), ""},
		{"broken and mended", only(func(run int) bool { return run >= 20 && run < 24 }, 0.6, 10), "Op0 faster 24, Op0 slower 20"},
		{"one bad run", only(func(run int) bool { return run == 20 }, 3, 10), ""},
		{"the last run", stepAt(39, 1, 3), "Op0 too_few 39"},
		{"the last two runs", stepAt(38, 1, 3), "Op0 slower 38"},
		{"most is not everything", stepAt(20, 3, 2), "Op0 slower 20, Op1 slower 20, Op2 slower 20"},
		{"everything", stepAt(20, 5, 2), "drift 2 20"},
		{"everything but one", stepAt(20, 4, 2), "drift 2 20"},
		{"too much for drift", stepAt(20, 5, 5), "Op0 slower 20, Op1 slower 20, Op2 slower 20, Op3 slower 20, Op4 slower 20"},
		{"new", only(func(run int) bool { return run < 20 }, 0, 0), "Op0 added 20"},
		{"gone", only(func(run int) bool { return run >= 20 }, 0, 0), "Op0 removed 20"},
		{"now and then", only(func(run int) bool { return run%7 != 5 }, 0, 0), ""},
	} {
		w := newWorld()
		w.runs, w.operations, w.jitter, w.drift = 40, 5, 0.1, 0.1
		if got := summary(follow(t, w.traces(c.plan), trend.ByTime)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestSizeOfAChange(t *testing.T) {
	r := follow(t, newWorld().traces(stepAt(30, 1, 1.5)), trend.ByVersion)
	if len(r.Changes) != 1 {
		t.Fatalf("found %+v", r.Changes)
	}
	c := r.Changes[0]
	if ratio := float64(c.After) / float64(c.Before); math.Abs(ratio-1.5) > 0.1 || math.Abs(c.Before.Seconds()-0.3) > 0.04 || c.Added != 10*(c.After-c.Before) {
		t.Errorf("got %+v, want 300ms to 450ms, ten times a run", c)
	}
}

func TestMoreCallsPerResource(t *testing.T) {
	w := newWorld()
	w.runs, w.operations, w.drift = 4, 1, 0
	traces := w.traces(func(run, _ int) (float64, int) { return 0.3, 3 + run/2*2 })
	for _, trace := range traces {
		process := trace.Root.Children[0].Children[0]
		rpc := *process
		rpc.Kind, rpc.Name = spans.RPC, "ReadResource role"
		process.Children = []*spans.Span{&rpc}
	}
	r := follow(t, traces, trend.ByVersion)
	if i := slices.IndexFunc(r.Changes, func(c trend.Change) bool { return c.Verdict == compare.MoreCalls }); i < 0 || r.Changes[i].At != 2 ||
		math.Round(r.Changes[i].BaseCalls) != 3 || math.Round(r.Changes[i].NewCalls) != 5 {
		t.Errorf("got %+v, want 3 calls to 5 at the third run", r.Changes)
	}
}

func TestOrders(t *testing.T) {
	w := newWorld()
	w.runs = 4
	traces := w.traces(steady)
	for i, version := range []string{"6.10.0", "6.9.0", "6.10.0-beta1", "6.9.0"} {
		traces[i].Root.Children[0].Children[0].Service.Version = version
		traces[i].Resource.SetStr("commit", []string{"f00", "0dd", "f00", ""}[i])
		traces[i].Resource.SetInt("build", int64(11-i))
	}
	for by, want := range map[string]string{
		trend.ByVersion: "aws 6.9.0 ×2; aws 6.10.0-beta1 ×1; aws 6.10.0 ×1; ",
		trend.ByTime:    "2026-01-01T00:00:00Z ×1; 2026-01-02T00:00:00Z ×1; 2026-01-03T00:00:00Z ×1; 2026-01-04T00:00:00Z ×1; ",
		"commit":        "f00 ×2; 0dd ×1; left out 1 run with no attribute commit",
		"build":         "8 ×1; 9 ×1; 10 ×1; 11 ×1; ",
	} {
		r, got := follow(t, traces, by), ""
		for _, p := range r.Points {
			got += fmt.Sprintf("%s ×%d; ", p.Label, p.Runs)
		}
		got += strings.Join(r.Warnings, "")
		if got != want {
			t.Errorf("by %s: got %q, want %q", by, got, want)
		}
	}
	traces[3].Root.Service.Version = "1.9.0"
	if got := follow(t, traces, trend.ByVersion).Points[0].Label; got != "aws 6.9.0, terraform 1.9.0" {
		t.Errorf("with two cores the first label is %q", got)
	}
	if _, err := trend.Follow(seriesOf(traces)[0], "absent", compare.Options{}); !errors.Is(err, trend.ErrNoAttribute) {
		t.Errorf("got %v", err)
	}
}

func TestOtherWorkIsAnotherSeries(t *testing.T) {
	w := newWorld()
	w.runs = 6
	traces := w.traces(steady)
	for i, addresses := range []string{`a.a[0] a.b a.c`, `a.a["x]"] a.b a.d`, `a.b a.d a.e a.f`, `a.a b.b b.c`, `a.a a.b a.c`, `a.a a.b a.c`} {
		root := traces[i].Root
		for address := range strings.FieldsSeq(addresses) {
			root.Children = append(root.Children, &spans.Span{Kind: spans.Resource, Name: address, Start: root.Start, End: root.End})
		}
	}
	traces[4].Root.Attrs.SetStr(spans.KeyCommand, "apply")
	traces[5].Root.Attrs.SetStr(spans.KeyLogLevel, "DEBUG")
	var got []string
	for _, s := range seriesOf(traces) {
		got = append(got, fmt.Sprint(len(s.Runs), " ", s.Command, s.LogLevel, " ", s.Example))
	}
	if want := []string{"3 plan a.d", "1 plan b.b", "1 apply a.c", "1 planDEBUG a.c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
