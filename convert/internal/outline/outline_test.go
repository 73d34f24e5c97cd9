package outline

import (
	"slices"
	"testing"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/token"
	"github.com/tfspan/tfspan/spans"
)

func at(line int32) event.Pos { return event.Pos{Time: int64(line) * 1e9, Line: line} }

func node(name string) *event.Node {
	return &event.Node{Address: "aws_vpc." + name, Config: "aws_vpc." + name, Kind: event.ResourceNode, Type: "aws_vpc"}
}

var aws = event.Binary{Name: "terraform-provider-aws"}

// apply returns a DEBUG apply of 100 lines whose walk has some events.
func apply(t *testing.T, events ...event.Event) *facts.Run {
	t.Helper()
	run := facts.NewRun(nil)
	for _, e := range slices.Concat([]event.Event{
		&event.RunStart{Pos: at(1)}, &event.Command{Pos: at(2), Name: "apply"}, &event.Milestone{Pos: at(3), Kind: event.OperationStarted},
		&event.Milestone{Pos: at(4), Kind: event.WalkStarted, Phase: spans.PhaseApply},
	}, events, []event.Event{&event.RunEnd{Pos: at(100), First: at(1), Level: event.Debug, Last: true}}) {
		if err := run.Add(e); err != nil {
			t.Fatal(err)
		}
	}
	return run
}

func TestPhasesCoverTheInvocation(t *testing.T) {
	run := New(apply(t), nil, &Invocation{Start: 5e8, End: 200e9})
	if first, last := run.Phases[0], run.Last(); first.Start.Time != 5e8 || first.End != last.Start || last.Start != at(4) || last.End.Time != 200e9 {
		t.Errorf("got %+v and %+v", first, last)
	}
}

func TestEnding(t *testing.T) {
	started, exited := &event.Plugin{Pos: at(5), Stage: event.Started, Binary: aws, PID: 7}, &event.Plugin{Pos: at(9), Stage: event.Exited, Binary: aws, PID: 7}
	for name, c := range map[string]struct {
		events               []event.Event
		unfinished, leftOpen bool
		failures             int
	}{
		"all closed":                   {events: []event.Event{started, exited}},
		"a provider runs on":           {[]event.Event{started}, true, true, 0},
		"a crash":                      {[]event.Event{started, &event.Failure{Pos: event.Pos{Line: 6}, Crash: true}}, false, true, 1},
		"another program's error":      {events: []event.Event{started, exited, &event.Failure{Pos: event.Pos{Line: 10}, Printed: true}}},
		"an error that was not logged": {[]event.Event{started, &event.Failure{Pos: event.Pos{Line: 10}, Printed: true}}, true, true, 1},
	} {
		if got := New(apply(t, c.events...), nil, nil).Ending; got.Unfinished != c.unfinished || got.LeftOpen != c.leftOpen || len(got.Failures) != c.failures {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestDependentsStartLimitsAResource(t *testing.T) {
	a, b := node("a"), node("b")
	resources := New(apply(t,
		&event.ResourceStep{Pos: at(10), Node: a, Kind: event.Applying},
		&event.References{Pos: at(20), Node: b, On: []*event.Node{a}}), nil, nil).Last().Resources
	if len(resources) != 2 || resources[0].Limit != at(20) || resources[1].Declared != at(20) || resources[1].Limit.Known() {
		t.Errorf("got %+v", resources)
	}
}

func TestOutputGivesEachHalfOfAReplacementItsOwnID(t *testing.T) {
	a, before, after := node("a"), token.NewID("vpc-before"), token.NewID("vpc-after")
	observed := apply(t,
		&event.ResourceStep{Pos: at(10), Node: a, Kind: event.Applying, Detail: "delete"},
		&event.ResourceStep{Pos: at(20), Node: a, Kind: event.Applying, Detail: "create"})
	resources := New(observed, []event.Event{
		&event.UILine{Node: a, Action: "delete", ID: before},
		&event.UILine{Node: a, Action: "create", End: true, ID: after, Elapsed: time.Minute},
	}, nil).Last().Resources
	deleted, created := resources[0].Printed, resources[1].Printed
	if !slices.Equal(deleted.ID.Words, before.Words) || !slices.Equal(created.ID.Words, after.Words) || deleted.Elapsed >= 0 || created.Elapsed != time.Minute {
		t.Errorf("got %+v and %+v", deleted, created)
	}
}

func TestOnlyTheLastQuickSaveOfTheStateIsKept(t *testing.T) {
	var events []event.Event
	for line := int32(10); line < 16; line += 2 {
		tick := event.Pos{Time: at(line).Time + 1e6, Line: line + 1}
		events = append(events, &event.Work{Pos: at(line), Step: spans.StepSaveState, Name: "save", Brief: true, Routine: true}, &event.Milestone{Pos: tick, Kind: event.Tick})
	}
	if work := New(apply(t, events...), nil, nil).Work; len(work) != 1 || work[0].Start != at(14) {
		t.Errorf("got %+v", work)
	}
}
