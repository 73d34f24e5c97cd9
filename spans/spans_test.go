package spans_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
)

func span(kind spans.Kind, name string, fromMS, toMS int64, children ...*spans.Span) *spans.Span {
	s := &spans.Span{
		Kind: kind, Name: name, Service: spans.Service{Name: "terraform"}, Timing: spans.Logged,
		Start: time.UnixMilli(fromMS).UTC(), End: time.UnixMilli(toMS).UTC(), Children: children,
	}
	if kind == spans.Resource || kind == spans.RPC || kind == spans.HTTP {
		s.Match = spans.Certain
	}
	return s
}

// parts are the spans of a sample trace.
type parts struct {
	*spans.Trace
	start, apply, quick, slow, call *spans.Span
}

func sample() parts {
	var p parts
	p.call = span(spans.HTTP, "GET /users/{name}", 200, 900)
	p.call.Attrs.SetStr(spans.KeyURL, "https://example.com/users/private")
	p.quick = span(spans.Resource, "a.quick[0]", 10, 20)
	p.slow = span(spans.Resource, `module.m["private"].a.slow["say \"private\"]"]`, 100, 1000, p.call)
	p.slow.Attrs.SetStr(spans.KeyAddress, p.slow.Name)
	p.slow.Links, p.slow.Failed, p.slow.Error = []*spans.Span{p.quick}, true, "private was refused"
	p.start, p.apply = span(spans.Phase, spans.PhaseStartUp, 0, 10), span(spans.Phase, spans.PhaseApply, 10, 1000, p.quick, p.slow)
	p.Trace = &spans.Trace{Root: span(spans.Run, "terraform apply", 0, 1000, p.start, p.apply)}
	p.Identify()
	return p
}

func TestValidate(t *testing.T) {
	if err := sample().Validate(); err != nil {
		t.Fatal(err)
	}
	for want, spoil := range map[string]func(parts){
		"no run span":          func(p parts) { p.Root = p.apply },
		"trace has no id":      func(p parts) { p.ID = spans.TraceID{} },
		"no id of its own":     func(p parts) { p.call.ID = p.quick.ID },
		"unknown kind":         func(p parts) { p.quick.Kind = "task" },
		"unknown timing":       func(p parts) { p.quick.Timing = "" },
		"does not suit":        func(p parts) { p.call.Match = "" },
		"no name":              func(p parts) { p.call.Name = "" },
		"does not end after":   func(p parts) { p.call.End = p.call.Start },
		"inside another run":   func(p parts) { p.start.Kind = spans.Run },
		"outside its parent":   func(p parts) { p.call.Start = p.quick.Start },
		"not UTF-8":            func(p parts) { p.call.Attrs.SetStr(spans.KeyURL, "\xff") },
		"outside the trace":    func(p parts) { p.apply.Children = p.apply.Children[1:] },
		"after a gap":          func(p parts) { p.start.End = time.UnixMilli(5) },
		"after its last phase": func(p parts) { p.Root.End = time.UnixMilli(2000) },
	} {
		p := sample()
		spoil(p)
		if p.Validate() == nil || !strings.Contains(p.Validate().Error(), want) {
			t.Errorf("got %v, want %q", p.Validate(), want)
		}
	}
}

func TestIDsFollowContent(t *testing.T) {
	first := sample()
	if again := sample(); again.ID != first.ID || again.call.ID != first.call.ID {
		t.Error("the same spans got other ids")
	}
	for name, change := range map[string]func(parts){
		"time":      func(p parts) { p.Shift(time.Nanosecond) },
		"match":     func(p parts) { p.call.Match = spans.Guess },
		"attribute": func(p parts) { p.call.Attrs.SetInt(spans.KeyHTTPStatus, 200) },
		"link":      func(p parts) { p.slow.Links = nil },
		"resource":  func(p parts) { p.Resource.SetStr("team", "blue") },
	} {
		p := sample()
		change(p)
		p.Identify()
		if p.ID == first.ID || p.Root.ID == first.Root.ID {
			t.Errorf("another %s left the ids as they were", name)
		}
	}
	p := sample()
	p.ID, p.Parent = spans.TraceID{1}, spans.SpanID{2}
	p.Identify()
	if p.ID != (spans.TraceID{1}) || p.Root.ID == first.Root.ID {
		t.Errorf("under a parent got the trace %v and the run %v", p.ID, p.Root.ID)
	}
}

func TestEditsRenewTheIDs(t *testing.T) {
	first := sample()
	for name, edit := range map[string]func(parts){
		"Shift":  func(p parts) { p.Shift(time.Second) },
		"Prune":  func(p parts) { p.Prune(100 * time.Millisecond) },
		"Redact": parts.Redact,
	} {
		p := sample()
		edit(p)
		traceID, callID := p.ID, p.call.ID
		if traceID == first.ID || callID == first.call.ID {
			t.Errorf("%s left the ids as they were", name)
		}
		p.Identify()
		if p.ID != traceID || p.call.ID != callID {
			t.Errorf("Identify after %s gave other ids", name)
		}
	}
	p := sample()
	p.ID = spans.TraceID{1}
	if n := p.Prune(time.Millisecond); n != 0 || p.ID != (spans.TraceID{1}) {
		t.Errorf("pruning %d spans gave the id %s", n, p.ID)
	}
}

func TestPrune(t *testing.T) {
	p := sample()
	if n := p.Prune(100 * time.Millisecond); n != 1 || p.Len() != 5 || len(p.slow.Links) != 0 || p.Validate() != nil {
		t.Fatalf("removed %d, leaving:\n%s", n, p.Dump())
	}
	// The phases and the failed resource stay, however short.
	if n := p.Prune(time.Hour); n != 1 || p.Len() != 4 || p.Root.Attrs.Int(spans.KeyPrunedSpans) != 2 {
		t.Errorf("removed %d, leaving:\n%s", n, p.Dump())
	}
}

func TestRedact(t *testing.T) {
	p := sample()
	p.Redact()
	once := p.Dump()
	if strings.Contains(once, "private") || p.call.Name != "GET" || p.quick.Name != "a.quick[0]" || !p.slow.Failed || p.slow.Attrs.Str(spans.KeyAddress) != p.slow.Name {
		t.Errorf("got:\n%s", once)
	}
	p.Redact()
	if p.Dump() != once {
		t.Errorf("a second time gave:\n%s", p.Dump())
	}
}

func TestEditsKeepIDsThatTheCallerSet(t *testing.T) {
	start := time.Unix(1e9, 0)
	trace := &spans.Trace{Root: &spans.Span{Kind: spans.Run, Start: start, End: start.Add(time.Second)}}
	trace.Identify()
	derived := trace.ID
	trace.Shift(time.Hour)
	if trace.ID == derived {
		t.Error("a shifted trace has the id that it had")
	}
	trace.ID = spans.TraceID{7}
	trace.Shift(time.Hour)
	if trace.ID != (spans.TraceID{7}) {
		t.Errorf("the caller's id became %s", trace.ID)
	}
}

func TestRedactClearsTheCause(t *testing.T) {
	for subject, want := range map[string]string{
		`t.a["one"] → t.b["two"]`:       `t.a["#79b2a602ceb4"] → t.b["#2cc742c093c7"]`,
		"GET /state/prod (read state)":  "GET",
		"t, PUT /a/prod and GET /b/dev": "t, PUT",
		"S3.ListObjects (read state)":   "S3.ListObjects (read state)",
	} {
		trace := &spans.Trace{Root: &spans.Span{Kind: spans.Run}}
		trace.Root.Attrs.SetStr(spans.KeyCauseSubject, subject)
		trace.Redact()
		if got := trace.Root.Attrs.Str(spans.KeyCauseSubject); got != want {
			t.Errorf("%s became %s, want %s", subject, got, want)
		}
	}
}
