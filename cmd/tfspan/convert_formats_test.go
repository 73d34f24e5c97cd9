package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tfspan/tfspan/spans"
)

// tableOf returns each row of what convert writes as CSV, by the names of its columns.
func tableOf(t *testing.T, args ...string) (rows []map[string]string) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(tfspan(append([]string{"convert", "--format=csv"}, args...)...).want(t, 0).stdout)).ReadAll()
	check(t, err)
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

type traceEvent struct {
	Ph, Name, Cat string
	Pid, Tid      int
	Ts, Dur       int64
	Args          map[string]any
}

// timelineOf returns the spans of what convert writes for Perfetto, by "process/lane".
// It fails unless each lies directly in its parent or in nothing, as a viewer stacks them.
func timelineOf(t *testing.T, args ...string) map[string][]traceEvent {
	t.Helper()
	var file struct{ TraceEvents []traceEvent }
	check(t, json.Unmarshal([]byte(tfspan(append([]string{"convert", "--format=perfetto"}, args...)...).want(t, 0).stdout), &file))
	processes, threads := map[int]string{}, map[int]string{}
	lanes, stacks := map[string][]traceEvent{}, map[int][]traceEvent{}
	slices.SortStableFunc(file.TraceEvents, func(a, b traceEvent) int { return int(a.Ts - b.Ts) })
	for _, e := range file.TraceEvents {
		switch {
		case e.Ph == "X":
			stack := slices.DeleteFunc(stacks[e.Tid], func(open traceEvent) bool { return open.Ts+open.Dur <= e.Ts })
			if n := len(stack) - 1; n >= 0 && (stack[n].Args["span_id"] != e.Args["parent_id"] || stack[n].Ts+stack[n].Dur < e.Ts+e.Dur) {
				t.Fatalf("in %s, %+v is not properly inside %+v", threads[e.Tid], e, stack[n])
			}
			stacks[e.Tid], lanes[threads[e.Tid]] = append(stack, e), append(lanes[threads[e.Tid]], e)
		case e.Name == "process_name":
			processes[e.Pid] = fmt.Sprint(e.Args["name"])
		case e.Name == "thread_name" && threads[e.Tid] != "":
			t.Fatalf("two threads have the id %d", e.Tid)
		case e.Name == "thread_name":
			threads[e.Tid] = fmt.Sprint(processes[e.Pid], "/", e.Args["name"])
		}
	}
	return lanes
}

func TestEveryFormatHasEverySpanAndItsDoubt(t *testing.T) {
	logs, err := filepath.Glob("../../testdata/runs/*.log")
	check(t, err)
	logs = append(logs, "../../testdata/apply.log.gz", savedV1)
	for _, flags := range [][]string{nil, {"--join=all"}} {
		saved := tempFile(t, "saved.jsonl", tfspan(slices.Concat([]string{"convert"}, flags, logs)...).want(t, 0).stdout)
		want, inTable, inTimeline := map[string]string{}, map[string]string{}, map[string]string{}
		for _, trace := range parseTraces(t, readFile(t, saved)) {
			for s := range trace.Root.All() {
				want[s.ID.String()] = fmt.Sprintf("%s %s %s %s %s", s.Kind, s.Name, s.Duration(), s.Timing, s.Match)
			}
		}
		rows, events := tableOf(t, saved), slices.Concat(slices.Collect(maps.Values(timelineOf(t, saved)))...)
		for _, row := range rows {
			length, err := time.ParseDuration(row["duration_ms"] + "ms")
			check(t, err)
			inTable[row["span_id"]] = fmt.Sprintf("%s %s %s %s %s", row["kind"], row["name"], length, row["timing"], row["match"])
		}
		for _, e := range events {
			match, _ := e.Args[spans.KeyMatch].(string)
			inTimeline[fmt.Sprint(e.Args["span_id"])] = fmt.Sprintf("%s %s %s %s %s", e.Cat, e.Name, time.Duration(e.Dur)*time.Microsecond, e.Args[spans.KeyTiming], match)
		}
		if diff := cmp.Diff(want, inTable) + cmp.Diff(want, inTimeline); diff != "" || len(rows) != len(want) || len(events) != len(want) {
			t.Errorf("%q: %d spans, %d rows and %d events:\n%s", flags, len(want), len(rows), len(events), diff)
		}
	}
}

// oneResource returns a run of one resource with one RPC, which makes calls of the given names at once.
func oneResource(address string, calls ...string) *spans.Trace {
	start := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	span := func(kind spans.Kind, name string, match spans.Match, children ...*spans.Span) *spans.Span {
		return &spans.Span{
			Kind: kind, Name: name, Service: spans.Service{Name: "terraform"}, Start: start, End: start.Add(1500 * time.Microsecond),
			Timing: spans.Logged, Match: match, Line: 7, Children: children,
		}
	}
	rpc := span(spans.RPC, "ReadResource", spans.Guess)
	for _, name := range calls {
		rpc.Children = append(rpc.Children, span(spans.HTTP, name, spans.Certain))
	}
	trace := &spans.Trace{Root: span(spans.Run, "terraform plan", "", span(spans.Resource, address, spans.Certain, rpc))}
	trace.Root.Attrs.SetInt(spans.KeyFormatVersion, spans.FormatVersion)
	trace.Root.Failed = true
	trace.Identify()
	return trace
}

func TestCSVGivesACallItsResource(t *testing.T) {
	for address, module := range map[string]string{
		`a.b["module.x."]`:                       "",
		`module.app.data.a.b[0]`:                 "module.app",
		`module.app["x\"].y"].module.db[0].a.b`:  `module.app["x\"].y"].module.db[0]`,
		`module.module.module_thing.module["a"]`: "module.module",
	} {
		run := oneResource(address, "GET /a,b")
		run.Root.Attrs.SetStr(spans.KeyUnit, "network")
		run.Root.Attrs.SetBool(spans.KeyTimesUnreliable, true)
		rows := tableOf(t, savedFile(t, spans.Join("all", run)))
		want := map[string]string{
			"kind": "http", "name": "GET /a,b", "address": address, "module": module, "start": "2026-01-02T03:04:05.000000Z", "duration_ms": "1.5",
			"status": "ok", "line": "7", "match": "certain", "address_match": "guess", "times_unreliable": "true", "unit": "network", "run": "terraform plan",
		}
		maps.DeleteFunc(rows[4], func(name, _ string) bool { _, ok := want[name]; return !ok })
		if diff := cmp.Diff(want, rows[4]); diff != "" {
			t.Error(diff)
		}
		if rows[1]["status"] != "error" || rows[1]["address"] != "" || rows[2]["address_match"] != "certain" {
			t.Errorf("the run is %v and the resource %v", rows[1], rows[2])
		}
	}
}

func TestTextStaysTextInEveryFormat(t *testing.T) {
	want := map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "  =1": "'  =1", "＝1": "'＝1",
		"\t=1": `\t=1`, "\r=1": `\r=1`, "a\n=1": `a\n=1`, "a=\x1b[2J\u009b": `a=\x1b[2J\u009b`,
	}
	for name, cell := range want {
		trace := oneResource(name, name)
		trace.Root.Error = name
		saved := savedFile(t, trace)
		if rows := tableOf(t, saved); rows[0]["error"] != cell || rows[3]["name"] != cell || rows[3]["address"] != cell {
			t.Errorf("%q is written as %q, want %q", name, rows[3]["name"], cell)
		}
		if got := timelineOf(t, saved)["terraform plan/slot 1"][2].Name; got != name {
			t.Errorf("%q is read back as %q", name, got)
		}
		if strings.ContainsAny(tfspan("convert", saved, "--format=perfetto").stdout, "\x1b\u009b") {
			t.Errorf("%q would act in a terminal", name)
		}
	}
}

func TestPerfettoLanes(t *testing.T) {
	names := func(lanes map[string][]traceEvent) []string { return slices.Sorted(maps.Keys(lanes)) }
	var runs []*spans.Trace
	for _, unit := range []string{"app", "db", "db"} {
		run := oneResource("a.b", "GET", unit)
		run.Root.Attrs.SetStr(spans.KeyUnit, unit)
		runs = append(runs, run)
	}
	runs[0].Root.Attrs.SetBool(spans.KeyTimesUnreliable, true)
	want := []string{
		"all/run 1", "all: app (times unreliable)/concurrent 1", "all: app (times unreliable)/run 1", "all: app (times unreliable)/slot 1",
		"all: db/concurrent 1", "all: db/concurrent 2", "all: db/run 1", "all: db/run 2", "all: db/slot 1", "all: db/slot 2",
	}
	if diff := cmp.Diff(want, names(timelineOf(t, savedFile(t, spans.Join("all", runs...))))); diff != "" {
		t.Error(diff)
	}
}

func TestPerfettoHasALaneForEachSlot(t *testing.T) {
	// In the first, one resource's end is logged 1 ms after the next has taken its slot.
	for log, want := range map[string]int{"parallel-2-apply": 2, "parallel-10-apply": 10, "tf1.15-aws6-trace-plan": 10} {
		slots := 0
		for name, events := range timelineOf(t, sharedFile(t, "logs/lab/"+log+".log.gz")) {
			isSlot := strings.Contains(name, "/slot ")
			if isSlot != slices.ContainsFunc(events, func(e traceEvent) bool { return e.Cat == "resource" }) {
				t.Errorf("%s: resources belong in the slots alone, but see %s", log, name)
			}
			if isSlot {
				slots++
			}
		}
		if slots != want {
			t.Errorf("%s has %d slots, want %d", log, slots, want)
		}
	}
}

func TestPerfettoHandsASlotOverOnlyWhenWorkIsDone(t *testing.T) {
	for name, test := range map[string]struct {
		parallelism      int64
		rpcEnd, firstEnd time.Duration // after the second resource's start
		slots            int
	}{
		"an end logged late": {1, 0, 3 * time.Millisecond, 1},
		"a slot to spare":    {2, 0, 3 * time.Millisecond, 2},
		"still at work":      {1, time.Millisecond, 3 * time.Millisecond, 2},
		"far too late":       {1, 0, time.Second, 2},
	} {
		run := oneResource("a.first")
		root, first := run.Root, run.Root.Children[0]
		second := &spans.Span{Kind: spans.Resource, Name: "a.second", Service: root.Service, Timing: spans.Logged, Match: spans.Certain, Line: 8}
		second.Start, second.End = first.End, first.End.Add(time.Minute)
		first.End, first.Children[0].End = second.Start.Add(test.firstEnd), second.Start.Add(test.rpcEnd)
		root.End, root.Children = second.End, append(root.Children, second)
		root.Attrs.SetInt(spans.KeyParallelism, test.parallelism)
		run.Identify()
		lanes := timelineOf(t, savedFile(t, run))
		drawn := lanes["terraform plan/slot 1"][0]
		undrawn, _ := drawn.Args["undrawn_us"].(float64)
		if len(lanes)-1 != test.slots || time.Duration(float64(drawn.Dur)+undrawn)*time.Microsecond != first.Duration() {
			t.Errorf("%s: got %v", name, lanes)
		}
	}
}

func TestConvertFormatMistakes(t *testing.T) {
	tfspan("convert", savedV1, "--format=json").want(t, 2, "otlp, csv or perfetto")
	tfspan("convert", savedV1, "-o", filepath.Join(t.TempDir(), "t.csv")).want(t, 0, "gets otlp, not csv")
	if r := tfspan("convert", savedV1, "--format=perfetto", "-o", filepath.Join(t.TempDir(), "t.json")).want(t, 0); r.stderr != "" {
		t.Errorf("a timeline is JSON, but: %s", r.stderr)
	}
	for _, format := range []string{"csv", "perfetto"} {
		if r := tfspan("convert", tempFile(t, "notes.txt", "hello\n"), "--format", format).want(t, 1); r.stdout != "" {
			t.Errorf("%s of no log is %q", format, r.stdout)
		}
	}
}

func TestALogThatWasFilteredOnItsWayIsNotOverwritten(t *testing.T) {
	log := gunzipFile(t, sampleApply)
	lines := strings.SplitAfter(log, "\n")
	for name, piped := range map[string][]string{"tail": lines[20:], "head": lines[:8], "grep": slices.Concat(lines[:2], lines[3:])} {
		path := tempFile(t, "apply.log", log)
		tfspanWithInput(strings.Join(piped, ""), "convert", "-", "-o", path).want(t, 1, "will not overwrite the input")
		if readFile(t, path) != log {
			t.Errorf("the log is lost after %s", name)
		}
	}
	saved := filepath.Join(t.TempDir(), "apply.jsonl")
	for range 2 {
		tfspanWithInput(log, "convert", "-", "-o", saved).want(t, 0)
	}
}
