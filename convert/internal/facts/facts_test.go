package facts

import (
	"errors"
	"reflect"
	"testing"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/spans"
)

var (
	role = &event.Node{Address: "aws_iam_role.a", Config: "aws_iam_role.a", Kind: event.ResourceNode, Type: "aws_iam_role"}
	aws  = event.Binary{Name: "terraform-provider-aws"}
)

func at(line int32) event.Pos { return event.Pos{Time: int64(line) * 1e6, Line: line} }

// applying returns a run that has begun an apply walk and then seen some events.
func applying(t *testing.T, events ...event.Event) *Run {
	t.Helper()
	r := NewRun(nil)
	add(t, r, &event.RunStart{Pos: at(1)}, &event.Milestone{Pos: at(2), Kind: event.WalkStarted, Phase: spans.PhaseApply})
	add(t, r, events...)
	return r
}

func add(t *testing.T, r *Run, events ...event.Event) {
	t.Helper()
	for _, e := range events {
		if err := r.Add(e); err != nil {
			t.Fatal(err)
		}
	}
}

func TestThreeLinesAnnounceOnePhase(t *testing.T) {
	r := applying(t,
		&event.Milestone{Pos: at(3), Kind: event.PhaseCalled, Phase: spans.PhasePlan},
		&event.Milestone{Pos: at(4), Kind: event.BuildingGraph, Phase: spans.PhasePlan},
		&event.Milestone{Pos: at(5), Kind: event.WalkStarted, Phase: spans.PhasePlan})
	if p := r.Current(); len(r.Phases) != 3 || p.Announced != spans.PhasePlan || p.Began != at(3) || p.Built != at(4) || p.Walk != at(5) {
		t.Errorf("got %d phases, the last %+v", len(r.Phases), p)
	}
}

func TestReplacementAtDebugIsTwoVisits(t *testing.T) {
	visits := applying(t,
		&event.ResourceStep{Pos: at(3), Node: role, Kind: event.Applying, Detail: "delete"},
		&event.ResourceStep{Pos: at(4), Node: role, Kind: event.Applying, Detail: "create"}).Current().Visits
	if len(visits) != 2 || !visits[0].LoggedDelete || visits[0].NextVisit != at(4) || visits[1].LoggedAction != "create" {
		t.Errorf("got %+v", visits)
	}
}

func TestStepGoesToTheInstanceAndNotToTheResourceOfItsName(t *testing.T) {
	p := applying(t,
		&event.Vertex{Pos: at(3), Node: role, Stage: event.Ready, Holder: true},
		&event.Vertex{Pos: at(4), Node: role, Stage: event.Ready},
		&event.ResourceStep{Pos: at(5), Node: role, Kind: event.Applying},
		&event.Vertex{Pos: at(6), Node: role, Stage: event.Done}).Current()
	if holder, v := p.Visits[0], p.Visits[1]; holder.Applied() || !holder.IsOpen() || !v.Applied() || v.Done != at(6) || !p.HasOpenVertex() {
		t.Errorf("got %+v and %+v", holder, v)
	}
}

func TestRPCEndsWhenItIsServed(t *testing.T) {
	origin := event.Origin{RequestID: "r1"}
	rpcs := applying(t,
		&event.RPC{Pos: at(3), Origin: origin, Stage: event.RPCReceived, Method: ConfigureProvider},
		&event.RPC{Pos: at(4), Origin: origin, Stage: event.RPCServed, Method: ConfigureProvider},
		&event.RPC{Pos: at(9), Origin: origin, Method: ReadResource}).RPCs
	want := RPC{ID: "r1", Method: ConfigureProvider, First: at(3), Last: at(4), Phase: 1, Received: true, Served: true}
	if len(rpcs) != 1 || *rpcs[0] != want {
		t.Errorf("got %+v", rpcs[0])
	}
}

func TestExitOfAnEarlierRunsProcessShowsMixing(t *testing.T) {
	r := NewRun(applying(t, &event.Plugin{Pos: at(3), Stage: event.Started, Binary: aws, PID: 7}))
	add(t, r, &event.RunStart{Pos: at(4)}, &event.Plugin{Pos: at(5), Stage: event.Exited, Binary: aws, PID: 7})
	if r.MixedAt != 5 || len(r.Plugins.All) != 0 {
		t.Errorf("got line %d and %d processes", r.MixedAt, len(r.Plugins.All))
	}
}

func TestEventsAddedToACloneLeaveTheRunAsItWas(t *testing.T) {
	open := func() *Run {
		return applying(t,
			&event.Plugin{Pos: at(3), Stage: event.Started, Binary: aws, PID: 7},
			&event.Vertex{Pos: at(4), Node: role, Stage: event.Ready},
			&event.ResourceStep{Pos: at(5), Node: role, Kind: event.Provisioning},
			&event.RPC{Pos: at(6), Origin: event.Origin{RequestID: "r1"}, Stage: event.RPCReceived},
			&event.Response{Pos: at(7), Request: &event.Request{}})
	}
	r := open()
	clone := r.Clone()
	add(t, clone,
		&event.ResponseBody{Pos: at(8), ResponseLine: 7, Received: httplog.Received{Throttled: true}},
		&event.RPC{Pos: at(9), Origin: event.Origin{RequestID: "r1"}, Stage: event.RPCServed},
		&event.ResourceStep{Pos: at(10), Node: role, Kind: event.Returned},
		&event.Vertex{Pos: at(11), Node: role, Stage: event.Done},
		&event.Vertex{Pos: at(12), Node: role, Stage: event.Ready},
		&event.Plugin{Pos: at(13), Stage: event.Exited, Binary: aws, PID: 7})
	if !reflect.DeepEqual(r, open()) {
		t.Error("the run changed")
	}
	if !clone.Responses[0].Throttled || !clone.RPCs[0].Served || clone.Plugins.AnyRunning() {
		t.Error("the clone did not")
	}
}

func TestSizeIsLimited(t *testing.T) {
	r := applying(t)
	r.size = MaxSpans
	if err := r.Add(&event.Request{Pos: at(3)}); !errors.Is(err, ErrTooManySpans) {
		t.Errorf("got %v", err)
	}
}
