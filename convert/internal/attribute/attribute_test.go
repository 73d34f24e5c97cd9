package attribute

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/convert/internal/token"
	"github.com/tfspan/tfspan/spans"
)

// at is the line that was logged at a millisecond, and has that number.
func at(ms int32) event.Pos { return event.Pos{Time: int64(ms) * 1e6, Line: ms} }

var acme = event.Origin{Plugin: "terraform-provider-acme"}

// applying returns the lines of a resource's change, at TRACE. Its address is "acme_" and name.
func applying(name, kind string, from, to int32) []event.Event {
	node := &event.Node{Address: "acme_" + kind + "." + name, Config: "acme_" + kind + "." + name, Kind: event.ResourceNode, Type: "acme_" + kind}
	return []event.Event{
		&event.Vertex{Pos: at(from - 1), Node: node, Stage: event.Ready},
		&event.ResourceStep{Pos: at(from), Node: node, Kind: event.Applying},
		&event.ResourceStep{Pos: at(to), Node: node, Kind: event.Returned},
		&event.Vertex{Pos: at(to + 1), Node: node, Stage: event.Done},
	}
}

func request(ms int32, method, path string) *event.Request {
	return &event.Request{Pos: at(ms), Origin: acme, Sent: httplog.NewRequest(method, "", path, "").Sent, Name: method + " " + path, Kind: httplog.Kind(httplog.Template(path))}
}

func response(ms int32, received httplog.Received) *event.Response {
	return &event.Response{Pos: at(ms), Origin: acme, Received: received, Request: &event.Request{}}
}

func call(from, to int32, method, path string) []event.Event {
	return []event.Event{request(from, method, path), response(to, httplog.Received{Status: 200, Names: []token.Path{token.NewPath(path)}})}
}

// attributed returns the walk of an apply that has one provider and some events.
func attributed(t *testing.T, groups ...[]event.Event) *Phase {
	t.Helper()
	binary := event.Binary{Name: acme.Plugin}
	events := slices.Concat(append(groups, []event.Event{
		&event.RunStart{Pos: at(1)}, &event.Command{Pos: at(2), Name: "apply"}, &event.Milestone{Pos: at(3), Kind: event.OperationStarted},
		&event.Milestone{Pos: at(4), Kind: event.WalkStarted, Phase: spans.PhaseApply},
		&event.Plugin{Pos: at(5), Stage: event.Started, Binary: binary, PID: 7}, &event.Plugin{Pos: at(9000), Stage: event.Exited, Binary: binary, PID: 7},
		&event.RunEnd{Pos: at(9001), First: at(1), Level: event.Trace, Last: true},
	})...)
	slices.SortStableFunc(events, func(a, b event.Event) int { return int(a.At().Line - b.At().Line) })
	run := facts.NewRun(nil)
	for _, e := range events {
		if err := run.Add(e); err != nil {
			t.Fatal(err)
		}
	}
	return Owners(outline.New(run, nil, nil)).Phases[1]
}

// expectCalls lists each call with its owner, its extent and the evidence.
func expectCalls(t *testing.T, p *Phase, want ...string) {
	t.Helper()
	var got []string
	add := func(owner string, c *Call) {
		line := fmt.Sprintf("%s %d-%d %s", owner, c.Start.Time/1e6, c.End.Time/1e6, c.Evidence)
		if c.ParentGuessed {
			line += "?"
		}
		got = append(got, line)
	}
	for _, r := range p.Resources {
		for _, c := range r.Calls {
			add(r.Node.Address, c)
		}
	}
	for _, c := range p.Calls {
		add("nobody", c.Call)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestTheOnlyResourceRunningIsCertain(t *testing.T) {
	p := attributed(t, applying("a", "topic", 100, 300), call(110, 200, "PUT", "/v1/things/x"), call(500, 600, "GET", "/v1/me"))
	expectCalls(t, p, "acme_topic.a 110-200 elimination", "nobody 500-600 ")
}

func TestACollectionSuitsItsType(t *testing.T) {
	// By their times alone each call would be the other's.
	p := attributed(t, applying("a", "topic", 100, 300), applying("b", "queue", 104, 400),
		call(110, 290, "PUT", "/v1/queues/x"), call(112, 295, "PUT", "/v1/topics/y"))
	expectCalls(t, p, "acme_topic.a 112-295 fit?", "acme_queue.b 110-290 fit?")
}

func TestPollsFollowTheCallThatBeganTheOperation(t *testing.T) {
	begin := func(from, to int32, path, operation string) []event.Event {
		return []event.Event{request(from, "PUT", path), response(to, httplog.Received{Status: 202, Starts: token.NewPath(operation).Last()})}
	}
	p := attributed(t, applying("a", "topic", 100, 3000), applying("b", "queue", 104, 3010),
		begin(110, 150, "/v1/topics/x", "op-1"), begin(160, 200, "/v1/queues/y", "op-2"),
		call(1000, 1050, "GET", "/v1/operations/op-2"), call(2000, 2050, "GET", "/v1/operations/op-1"))
	expectCalls(t, p, "acme_topic.a 110-150 fit?", "acme_topic.a 2000-2050 fit?", "acme_queue.b 160-200 fit?", "acme_queue.b 1000-1050 fit?")
	if calls := p.Resources[0].Calls; calls[0].Operation() != StartsOperation || calls[1].Operation() != PollsOperation {
		t.Errorf("the parts are %v and %v", calls[0].Operation(), calls[1].Operation())
	}
}

func TestWithNoEvidenceACallHasNoOwner(t *testing.T) {
	p := attributed(t, applying("a", "topic", 100, 5000), applying("b", "topic", 104, 5004), call(2000, 2100, "GET", "/v1/me"))
	expectCalls(t, p, "nobody 2000-2100 ")
}

func TestAResponseGoesToTheRequestForItsObject(t *testing.T) {
	p := attributed(t, call(100, 900, "GET", "/v1/topics/x"), call(110, 200, "GET", "/v1/topics/y"))
	expectCalls(t, p, "nobody 100-900 ", "nobody 110-200 ")
	if p.Calls[0].ResponseGuessed || p.Calls[1].ResponseGuessed {
		t.Error("a response is a guess")
	}
	blank := httplog.Received{Status: 200}
	p = attributed(t, []event.Event{request(100, "GET", "/v1/topics/x"), request(110, "GET", "/v1/topics/y"), response(200, blank), response(210, blank)})
	if !p.Calls[0].ResponseGuessed || !p.Calls[1].ResponseGuessed {
		t.Error("a response that names nothing is certain")
	}
}

func TestRetriesInsideACallAreItsAttempts(t *testing.T) {
	pause := &event.Pause{Pos: at(200), Origin: acme, For: time.Second, Retries: request(0, "GET", "/v1/topics/y"), Status: 503}
	p := attributed(t, call(100, 1400, "GET", "/v1/topics/x"), call(110, 1300, "GET", "/v1/topics/y"), []event.Event{pause})
	expectCalls(t, p, "nobody 100-1400 ", "nobody 110-200 ", "nobody 1200-1300 ")
}

func TestALockWaitGoesToWhoeverThenCalls(t *testing.T) {
	lock := func(ms int32, got bool) event.Event {
		return &event.Lock{Pos: at(ms), Plugin: acme.Plugin, Key: 1, Got: got}
	}
	p := attributed(t, applying("a", "topic", 100, 1000), applying("b", "queue", 110, 2000),
		[]event.Event{lock(102, false), lock(103, true), lock(112, false), lock(1002, true)},
		call(105, 995, "PUT", "/v1/topics/x"), call(1005, 1995, "PUT", "/v1/queues/y"))
	want := []Wait{{Reason: spans.WaitProviderLock, Start: at(112), End: at(1002), Timing: spans.Logged}}
	if a, b := p.Resources[0].Waits, p.Resources[1].Waits; len(a) != 0 || !slices.Equal(b, want) {
		t.Errorf("got %+v and %+v", a, b)
	}
}

func TestARateLimitHoldsUpEveryResource(t *testing.T) {
	p := attributed(t, applying("a", "topic", 100, 6000), applying("b", "topic", 110, 6100), applying("c", "topic", 120, 900),
		[]event.Event{&event.Pause{Pos: at(500), Origin: acme, Kind: event.RateLimited, For: 5 * time.Second}})
	for i, want := range []int{1, 1, 0} {
		if waits := p.Resources[i].Waits; len(waits) != want || want > 0 && !waits[0].Guessed {
			t.Errorf("%s has %+v", p.Resources[i].Node.Address, waits)
		}
	}
}

func TestAnRPCIsCertainOnlyIfNoOtherResourceCanHaveMadeIt(t *testing.T) {
	rpc := func(id string, from, to int32) []event.Event {
		origin := event.Origin{Plugin: acme.Plugin, RequestID: id}
		return []event.Event{
			&event.RPC{Pos: at(from), Origin: origin, Stage: event.RPCReceived, Method: facts.ApplyChange, Type: "acme_topic"},
			&event.RPC{Pos: at(to), Origin: origin, Stage: event.RPCServed, Method: facts.ApplyChange, Type: "acme_topic"},
		}
	}
	p := attributed(t, applying("a", "topic", 100, 500), applying("b", "topic", 104, 2000), rpc("1", 110, 1998), rpc("2", 111, 498),
		applying("c", "topic", 3000, 3500), applying("d", "topic", 3004, 3520), rpc("3", 3010, 3497), rpc("4", 3020, 3498))
	for i, want := range []string{"acme_topic.b certain", "acme_topic.a certain", "acme_topic.c guess", "acme_topic.d guess"} {
		if c := p.RPCs[i]; c.Resource == nil || c.Resource.Node.Address+" "+string(c.Match) != want {
			t.Errorf("RPC %s is %+v, want %s", c.ID, c, want)
		}
	}
}
