package edit

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/spans"
)

const (
	flagParent = "00-11111111111111111111111111111111-2222222222222222-01"
	envParent  = "00-33333333333333333333333333333333-4444444444444444-01"
)

// sample has ids that no hash gives, so that any renewal shows.
func sample() *spans.Trace {
	start := time.Date(1999, 1, 1, 0, 0, 0, 0, time.UTC)
	return &spans.Trace{ID: spans.TraceID{9}, Root: &spans.Span{
		ID: spans.SpanID{9}, Kind: spans.Run, Start: start, End: start.Add(time.Second),
		Children: []*spans.Span{{Kind: spans.Resource, Start: start, End: start.Add(5 * time.Millisecond)}},
	}}
}

// apply edits a trace where only env is set, and returns what was printed.
func apply(t *testing.T, trace *spans.Trace, options Options, env ...string) string {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "" {
			t.Setenv(name, "")
		}
	}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	var printed strings.Builder
	con := console.New(&printed, 0)
	editor, err := New(options, con)
	if err != nil {
		t.Fatal(err)
	}
	editor.Apply(trace, con.Notef)
	return printed.String()
}

func wantRenewed(t *testing.T, trace *spans.Trace) {
	t.Helper()
	traceID, rootID := trace.ID, trace.Root.ID
	trace.Identify()
	if trace.ID != traceID || trace.Root.ID != rootID {
		t.Error("the ids are not those of the edited trace")
	}
}

func TestEachEditRenewsTheIDs(t *testing.T) {
	for name, test := range map[string]struct {
		options Options
		holds   func(*spans.Trace) bool
	}{
		"attribute": {Options{Attrs: []string{" team =a=b"}}, func(t *spans.Trace) bool { return t.Resource.Str("team") == "a=b" }},
		"parent":    {Options{Traceparent: flagParent}, func(t *spans.Trace) bool { return t.ID[0] == 0x11 && t.Parent[0] == 0x22 }},
		"prune":     {Options{MinDuration: 6 * time.Millisecond}, func(t *spans.Trace) bool { return t.Len() == 1 }},
		"shift":     {Options{ShiftToNow: true}, func(t *spans.Trace) bool { return t.Root.End.Equal(time.Now()) }},
	} {
		synctest.Test(t, func(t *testing.T) {
			trace := sample()
			apply(t, trace, test.options)
			if !test.holds(trace) {
				t.Errorf("%s gives:\n%s", name, trace.Dump())
			}
			wantRenewed(t, trace)
		})
	}
	trace := sample()
	MarkInterrupted(trace)
	if !trace.Root.Attrs.Bool(spans.KeyInterrupted) {
		t.Error("the run is not marked")
	}
	wantRenewed(t, trace)
}

func TestAnEditThatChangesNothingKeepsTheIDs(t *testing.T) {
	trace := sample()
	trace.Parent = spans.SpanID{1}
	trace.Resource.SetStr("team", "a")
	trace.Resource.SetStr("env", "prod")
	options := Options{Attrs: []string{"team=a"}, MinDuration: time.Millisecond}
	apply(t, trace, options, "TRACEPARENT="+envParent, "OTEL_RESOURCE_ATTRIBUTES=env=test")
	if trace.ID != sample().ID || trace.Root.ID != sample().Root.ID {
		t.Errorf("got the ids %s and %s", trace.ID, trace.Root.ID)
	}
}

func TestOptionsOutrankVariablesAndVariablesThePipeline(t *testing.T) {
	trace := sample()
	options := Options{Attrs: []string{"vcs.change.id=flag"}, Traceparent: flagParent, DescribePipeline: true}
	apply(t, trace, options, "TRACEPARENT="+envParent, "OTEL_RESOURCE_ATTRIBUTES=vcs.change.id=env,vcs.ref.head.name=env",
		"GITLAB_CI=true", "CI_MERGE_REQUEST_IID=ci", "CI_COMMIT_REF_NAME=ci", "CI_COMMIT_SHA=ci")
	const want = "[{vcs.change.id flag} {vcs.ref.head.name env} {vcs.ref.head.revision ci}]"
	if got := fmt.Sprint(trace.Resource); got != want || trace.Parent[0] != 0x22 {
		t.Errorf("got %s under %s", got, trace.Parent)
	}
}

func TestRevisionIsTheCommitThatWasPushed(t *testing.T) {
	event := func(content string) string {
		path := filepath.Join(t.TempDir(), "event.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return "GITHUB_EVENT_PATH=" + path
	}
	github := func(event string) []string {
		return []string{"GITHUB_ACTIONS=true", "GITHUB_SHA=built", "GITHUB_REF_NAME=ref", event}
	}
	for _, test := range []struct {
		env  []string
		want string
	}{
		{github(event(`{"pull_request":{"base":{"sha":"base"},"head":{"ref":"fix","sha":"pushed"}}}`)), "fix pushed"},
		{github(event(`{"after":"other","pull_request":null}`)), "ref built"},
		{github(event(`{"pull_request":`)), "ref built"},
		{github("GITHUB_EVENT_PATH="), "ref built"},
		{[]string{"GITLAB_CI=true", "CI_COMMIT_REF_NAME=fix", "CI_COMMIT_SHA=built", "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=pushed"}, "fix pushed"},
	} {
		trace := sample()
		apply(t, trace, Options{DescribePipeline: true}, test.env...)
		if got := trace.Resource.Str("vcs.ref.head.name") + " " + trace.Resource.Str("vcs.ref.head.revision"); got != test.want {
			t.Errorf("%q gives %q, want %q", test.env, got, test.want)
		}
	}
}

func TestResourceAttributesOfTheEnvironment(t *testing.T) {
	for _, test := range []struct{ value, serviceName, want, note string }{
		{" b = x%20y ,a=1+1,a=2=2,, ", "", "[{a 2=2} {b x y}]", ""},
		{"a=%ff,b=", "", "[{a \uFFFD}]", ""},
		{"a=1", "CANARY", "[{a 1}]", "ignoring OTEL_SERVICE_NAME"},
		{"a=1,CANARY", "", "[{a 1}]", "entry 2 "},
		{"=CANARY,a=1", "", "[{a 1}]", "entry 1 "},
		{"a=1,b=CANARY%", "", "[{a 1}]", "entry 2 "},
		{"a=CANARY%,a=1", "", "[{a 1}]", "entry 1 "},
		{"service.name=CANARY", "", "[]", "ignoring the attribute service.name"},
	} {
		trace := sample()
		printed := apply(t, trace, Options{}, "OTEL_RESOURCE_ATTRIBUTES="+test.value, "OTEL_SERVICE_NAME="+test.serviceName)
		if got := fmt.Sprint(trace.Resource); got != test.want {
			t.Errorf("%q gives %s, want %s", test.value, got, test.want)
		}
		if !strings.Contains(printed, test.note) || test.note == "" && printed != "" || strings.Contains(printed, "CANARY") {
			t.Errorf("%q printed %q, want %q", test.value, printed, test.note)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for flag, options := range map[string]Options{
		"--attr": {Attrs: []string{" =a"}}, "--traceparent": {Traceparent: "00-1-2-01"}, "--min-duration": {MinDuration: -1},
	} {
		if _, err := New(options, console.New(io.Discard, 0)); err == nil || !strings.HasPrefix(err.Error(), flag) {
			t.Errorf("a bad %s gives %v", flag, err)
		}
	}
}
