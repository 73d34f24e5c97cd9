package tree

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tfspan/tfspan/convert/internal/attribute"
	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// at is the line that was logged at a millisecond, and has that number.
func at(ms int32) event.Pos { return event.Pos{Time: int64(ms) * 1e6, Line: ms} }

func call(from, to int32, sent httplog.Sent, received httplog.Received) *attribute.Call {
	return &attribute.Call{
		Request: &event.Request{Name: "call", Sent: sent}, Response: &event.Response{Received: received},
		Start: at(from), End: at(to), Timing: spans.Logged,
	}
}

var (
	write, read = httplog.Sent{Fingerprint: 1}, httplog.Sent{Fingerprint: 2, Reads: true}
	ok          = httplog.Received{Status: 200}
	throttled   = httplog.Received{Status: 429, ErrorType: "429", Throttled: true}
	notFound    = httplog.Received{Status: 404, ErrorType: "404", NotFound: true}
)

func TestWaits(t *testing.T) {
	for name, c := range map[string]struct {
		calls  []*attribute.Call
		shared bool
		want   []string
	}{
		"a throttled call is sent again": {[]*attribute.Call{call(1, 10, write, throttled), call(500, 510, write, ok)}, false, []string{"backoff 10-500"}},
		"asking again is polling":        {[]*attribute.Call{call(1, 10, read, notFound), call(500, 510, read, ok)}, false, []string{"poll 10-500"}},
		"a read straight after a write":  {[]*attribute.Call{call(1, 10, write, ok), call(12, 20, read, ok)}, false, nil},
		"two resources ask the same":     {[]*attribute.Call{call(1, 10, read, ok), call(500, 510, read, ok)}, true, nil},
	} {
		var got []string
		for _, a := range findAttempts(nil, c.calls, c.shared) {
			if w := a.before; w.reason != "" {
				got = append(got, fmt.Sprintf("%s %d-%d", w.reason, w.start.Line, w.end.Line))
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func changing(name string, start int32, calls ...*attribute.Call) *attribute.Resource {
	visit := &facts.Visit{
		Node:  &event.Node{Address: name, Config: name, Kind: event.ResourceNode},
		Steps: []facts.Step{{Pos: at(start), Kind: event.Applying}},
	}
	return &attribute.Resource{Resource: &outline.Resource{Visit: visit, Printed: outline.Printed{Elapsed: -1}}, Host: attribute.Host{Match: spans.Certain}, Calls: calls}
}

// applying is a run of one phase, from 1 ms to 1000 ms.
func applying(observed *facts.Phase, resources ...*attribute.Resource) *attribute.Run {
	p := &outline.Phase{Phase: observed, Name: spans.PhaseApply, Start: at(1), End: at(1000)}
	for _, r := range resources {
		p.Resources = append(p.Resources, r.Resource)
	}
	run := &facts.Run{Banner: &event.RunStart{}, End: &event.RunEnd{Pos: at(1000), First: at(1), Level: event.Debug}}
	return &attribute.Run{Run: &outline.Run{Facts: run, Phases: []*outline.Phase{p}}, Phases: []*attribute.Phase{{Phase: p, Resources: resources}}}
}

func resourceSpans(t *testing.T, run *attribute.Run) []*spans.Span {
	t.Helper()
	trace := Build(run)
	if err := trace.Validate(); err != nil {
		t.Fatal(err)
	}
	if again := Build(run); again.ID != trace.ID {
		t.Errorf("building again gave:\n%s", again.Dump())
	}
	return trace.Root.Children[0].Children
}

func TestChangeEndsAtTheFirstWriteOfTheStateAfterItsLastCall(t *testing.T) {
	got := resourceSpans(t, applying(&facts.Phase{ChangesDone: []event.Pos{at(200), at(700)}},
		changing("slow", 10, call(20, 600, write, ok)), changing("quick", 11, call(21, 100, write, ok))))
	if got[0].End.UnixMilli() != 700 || got[1].End.UnixMilli() != 200 || got[0].Timing != spans.Inferred {
		t.Errorf("got %+v and %+v", got[0], got[1])
	}
}

func TestResourceLinksToWhatItWaitedFor(t *testing.T) {
	a, b, local := changing("a", 10), changing("b", 300), &event.Node{Config: "local.x", Kind: event.ValueNode}
	got := resourceSpans(t, applying(&facts.Phase{
		ChangesDone: []event.Pos{at(200), at(700)},
		References:  []*event.References{{Node: b.Node, On: []*event.Node{local}}, {Node: local, On: []*event.Node{a.Node}}},
	}, a, b))
	if got[0].Links != nil || !slices.Equal(got[1].Links, got[:1]) {
		t.Errorf("got %+v and %+v", got[0], got[1])
	}
}

func TestInterleavedRunsLeaveNothingCertain(t *testing.T) {
	run := applying(&facts.Phase{}, changing("a", 10, call(20, 30, write, ok)))
	run.Facts.MixedAt = 5
	warnings := Build(run).Root.Warnings()
	if s := resourceSpans(t, run)[0]; s.Match != spans.Guess || s.Children[0].Match != spans.Guess || warnings[0].Line != 5 {
		t.Errorf("got %+v with %v", s, warnings)
	}
}
