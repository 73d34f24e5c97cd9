package spans_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
)

func unitRun(unit string, fromMS, toMS int64) *spans.Trace {
	t := &spans.Trace{Root: span(spans.Run, "tofu apply", fromMS, toMS, span(spans.Resource, "a.b", fromMS, fromMS+1))}
	t.Root.Attrs.SetStr(spans.KeyUnit, unit)
	t.Identify()
	return t
}

func unitsOf(t *spans.Trace) (units []string) {
	for _, run := range t.Runs() {
		units = append(units, run.Root.Attrs.Str(spans.KeyUnit))
	}
	return units
}

func TestJoinOrdersRunsAndFlattensGroups(t *testing.T) {
	inner := spans.Join("inner", unitRun("app", 300, 900), unitRun("network", 100, 200))
	inner.Cover(time.UnixMilli(50), time.UnixMilli(800))
	if root := inner.Root; root.Timing != spans.Logged || root.Duration() != 850*time.Millisecond {
		t.Errorf("the covered group is %s and takes %s", root.Timing, root.Duration())
	}
	group := spans.Join("all", inner, unitRun("", 150, 1000))
	if err := group.Validate(); err != nil {
		t.Fatal(err)
	}
	if got, want := unitsOf(group), []string{"network", "all", "app"}; !slices.Equal(got, want) {
		t.Errorf("units %q, want %q", got, want)
	}
	if root := group.Root; root.Timing != spans.Inferred || root.Duration() != 950*time.Millisecond || root.Failed {
		t.Errorf("the group is wrong:\n%s", group.Dump())
	}
	for _, run := range group.Runs() {
		if err := run.Validate(); err != nil || run.ID != group.ID || run.Parent != group.Root.ID {
			t.Errorf("run %s is not under its group: %v", run.Root.ID, err)
		}
	}
}

func TestAGroupEndsAsItsWorstRun(t *testing.T) {
	failed, cut := unitRun("a", 0, 10), unitRun("b", 0, 20)
	failed.Root.Failed, cut.Root.Timing = true, spans.Unfinished
	if root := spans.Join("all", failed, cut, unitRun("c", 0, 30)).Root; !root.Failed || root.Timing != spans.Unfinished {
		t.Errorf("failed is %t and the timing %s", root.Failed, root.Timing)
	}
}

func TestJoinLosesNoResourceAttribute(t *testing.T) {
	a, b := unitRun("a", 0, 10), unitRun("b", 5, 20)
	a.Resource = spans.Attrs{{Key: "team", Value: "platform"}, {Key: "job", Value: "1"}}
	b.Resource = spans.Attrs{{Key: "job", Value: "2"}, {Key: "team", Value: "platform"}}
	group := spans.Join("all", a, b)
	if want := (spans.Attrs{{Key: "team", Value: "platform"}}); !slices.Equal(group.Resource, want) {
		t.Errorf("the group has %v, want %v", group.Resource, want)
	}
	if a.Root.Attrs.Str("job") != "1" || b.Root.Attrs.Str("job") != "2" || a.Root.Attrs.Get("team") != nil {
		t.Errorf("the runs have %v and %v", a.Root.Attrs, b.Root.Attrs)
	}
}

func TestJoinKeepsOnlyAParentThatAllShare(t *testing.T) {
	under := func(parent byte) *spans.Trace {
		run := unitRun("a", 0, 10)
		run.ID, run.Parent = spans.TraceID{1}, spans.SpanID{parent}
		return run
	}
	if group := spans.Join("all", under(2), under(2)); group.ID != (spans.TraceID{1}) || group.Parent != (spans.SpanID{2}) {
		t.Errorf("the group is in %s under %s", group.ID, group.Parent)
	}
	if group := spans.Join("all", under(2), under(3)); group.ID == (spans.TraceID{1}) || group.Parent != (spans.SpanID{}) {
		t.Errorf("the group is in %s under %s", group.ID, group.Parent)
	}
}

func TestPruneKeepsTheRunsOfAGroup(t *testing.T) {
	group := spans.Join("all", unitRun("a", 0, 10), unitRun("b", 0, 20))
	if pruned := group.Prune(time.Second); pruned != 2 || group.Len() != 3 || group.Root.Attrs.Int(spans.KeyPrunedSpans) != 2 {
		t.Errorf("pruned %d:\n%s", pruned, group.Dump())
	}
	for _, run := range group.Runs() {
		if got := run.Root.Attrs.Int(spans.KeyPrunedSpans); got != 1 {
			t.Errorf("a run counts %d pruned spans, want 1", got)
		}
	}
}

func TestAGroupHoldsRunsAlone(t *testing.T) {
	for _, kind := range []spans.Kind{spans.Step, spans.Group} {
		group := spans.Join("all", unitRun("a", 0, 10))
		group.Root.Children[0].Kind = kind
		if err := group.Validate(); err == nil || !strings.Contains(err.Error(), "is not a run") {
			t.Errorf("with a %s: %v", kind, err)
		}
	}
}
