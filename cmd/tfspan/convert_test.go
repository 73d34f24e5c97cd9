package main

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tfspan/tfspan/spans"
)

const (
	parentTraceID = "4bf92f3577b34da6a3ce929d0e0e4736"
	parentSpanID  = "00f067aa0ba902b7"
	traceparent   = "00-" + parentTraceID + "-" + parentSpanID + "-00" // not sampled, which must not matter
)

// shortLog is the least that Terraform logs of a command.
func shortLog(command string, start time.Time, length time.Duration) string {
	const layout = "2006-01-02T15:04:05.000Z0700"
	return fmt.Sprintf(`%[1]s [INFO]  Terraform version: 1.15.0
%[1]s [INFO]  CLI args: []string{"terraform", %[3]q, "-var=password=CANARY"}
%[1]s [INFO]  CLI command args: []string{%[3]q, "-var=password=CANARY"}
%[2]s [TRACE] statemgr.Filesystem: unlocking terraform.tfstate using fcntl flock
`, start.Format(layout), start.Add(length).Format(layout), command)
}

var logStart = time.Date(2020, 3, 1, 12, 0, 0, 0, time.UTC)

// keyedTrace is a run with one resource of a millisecond.
func keyedTrace(name string, length time.Duration) *spans.Trace {
	core := spans.Service{Name: "terraform"}
	trace := &spans.Trace{Root: &spans.Span{
		Name: name, Kind: spans.Run, Service: core, Start: logStart, End: logStart.Add(length), Timing: spans.Logged, Line: 1,
		Children: []*spans.Span{{
			Name: `aws_iam_user.staff["ana"]`, Kind: spans.Resource, Service: core,
			Start: logStart, End: logStart.Add(time.Millisecond), Timing: spans.Logged, Match: spans.Certain, Line: 2,
		}},
	}}
	trace.Identify()
	return trace
}

func gzipText(t *testing.T, text string) string {
	t.Helper()
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, text)
	check(t, errors.Join(err, w.Close()))
	return out.String()
}

func rootNames(traces []*spans.Trace) string {
	var names []string
	for _, trace := range traces {
		names = append(names, trace.Root.Name)
	}
	return strings.Join(names, ", ")
}

func TestEveryFormOfInputGivesTheSameBytes(t *testing.T) {
	log := shortLog("init", logStart, time.Second) + shortLog("plan", logStart.Add(time.Minute), time.Second)
	saved := tfspan("convert", tempFile(t, "a.log", log)).want(t, 0).stdout
	if got := rootNames(parseTraces(t, saved)); got != "terraform init, terraform plan" || strings.Contains(saved, "CANARY") {
		t.Fatalf("got %s:\n%s", got, saved)
	}
	for name, content := range map[string]string{
		"log": log, "gzipped log": gzipText(t, log),
		"saved": saved, "gzipped saved": gzipText(t, saved), "saved on Windows": "\ufeff" + strings.ReplaceAll(saved, "\n", "\r\n"),
	} {
		t.Run(name, func(t *testing.T) {
			path := tempFile(t, "input", content)
			if tfspan("convert", path).want(t, 0).stdout != saved || tfspanWithInput(content, "convert", "-").want(t, 0).stdout != saved {
				t.Error("the output differs")
			}
			for choice, want := range map[string]string{"1": "terraform init", "last": "terraform plan"} {
				if got := rootNames(parseTraces(t, tfspan("convert", path, "--run", choice).want(t, 0).stdout)); got != want {
					t.Errorf("--run %s gives %s", choice, got)
				}
			}
			tfspan("convert", path, "--run", "3").want(t, 1, "there is no run 3")
		})
	}
}

func TestEditsRenewTheIDs(t *testing.T) {
	original := keyedTrace("terraform plan", time.Second)
	path := savedFile(t, original)
	for flags, holds := range map[string]func(*spans.Trace) bool{
		"--redact":                     func(t *spans.Trace) bool { return !strings.Contains(t.Dump(), "ana") },
		"--attr team=a=b":              func(t *spans.Trace) bool { return t.Resource.Str("team") == "a=b" },
		"--min-duration 5ms":           func(t *spans.Trace) bool { return t.Len() == 1 && t.Root.Attrs.Int(spans.KeyPrunedSpans) == 1 },
		"--shift-to-now":               func(t *spans.Trace) bool { return t.Root.End.Equal(time.Now()) },
		"--traceparent " + traceparent: func(t *spans.Trace) bool { return t.ID.String() == parentTraceID && t.Parent.String() == parentSpanID },
	} {
		synctest.Test(t, func(t *testing.T) { // its clock stands still
			got := parseTraces(t, tfspan(append(strings.Fields("convert "+flags), path)...).want(t, 0).stdout)[0]
			if !holds(got) || got.ID == original.ID || got.Root.ID == original.Root.ID {
				t.Errorf("%s gives %s:\n%s", flags, got.ID, got.Dump())
			}
		})
	}
	tfspan("convert", path, "--min-duration", "5ms").want(t, 0, "pruned 1 span shorter than 5ms")
}

func TestEnvironmentOnlyFillsGaps(t *testing.T) {
	t.Setenv("TRACEPARENT", traceparent)
	t.Setenv("OTEL_RESOURCE_ATTRIBUTES", "team=a%20b, env=test,service.name=ci,CANARY")
	first := tfspan("convert", savedFile(t, keyedTrace("a", time.Second), keyedTrace("b", time.Second)), "--attr", "env=prod").
		want(t, 0, "entry 4 of OTEL_RESOURCE_ATTRIBUTES", "ignoring the attribute service.name")
	traces := parseTraces(t, first.stdout)
	if got := fmt.Sprint(rootNames(traces), traces[1].ID, traces[1].Resource); got != "a, b"+parentTraceID+" [{env prod} {team a b}]" || strings.Contains(first.stderr, "CANARY") {
		t.Errorf("got %s\n%s", got, first.stderr)
	}

	t.Setenv("TRACEPARENT", strings.Replace(traceparent, "4bf9", "1111", 1))
	if tfspanWithInput(first.stdout, "convert", "-").want(t, 0).stdout != first.stdout {
		t.Error("a later job's environment changed a saved trace")
	}
	t.Setenv("TRACEPARENT", "none")
	tfspanWithInput(first.stdout, "convert", "-").want(t, 0, "ignoring TRACEPARENT")
}

func TestTimezone(t *testing.T) {
	log := "2019/06/01 12:00:00 [INFO] Terraform version: 0.12.1\n2019/06/01 12:00:02 [INFO] CLI command args: []string{\"plan\"}\n"
	for zone, want := range map[string]string{"+07:00": "05:00", "-0330": "15:30", "Europe/Paris": "10:00"} {
		trace := parseTraces(t, tfspanWithInput(log, "convert", "-", "--timezone", zone).want(t, 0).stdout)[0]
		if got := trace.Root.Start.Format("15:04"); got != want {
			t.Errorf("in %s the run starts at %s UTC, want %s", zone, got, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	saved, text := savedFile(t, keyedTrace("a", time.Second)), tempFile(t, "plan.txt", "Plan: 1 to add\n")
	cut := tempFile(t, "cut.jsonl", readFile(t, saved)[:200])
	for _, test := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"convert", text}, 1, "TF_LOG=TRACE"},
		{[]string{"convert", "-"}, 1, "TF_LOG=TRACE"},
		{[]string{"convert", saved, "missing\x1b.log"}, 1, `missing\x1b.log: `},
		{[]string{"convert", t.TempDir()}, 1, "is a directory"},
		{[]string{"convert", cut}, 1, "cut.jsonl: the saved trace is cut off"},
		{[]string{"convert"}, 2, "name a LOG"},
		{[]string{"covert"}, 2, "Did you mean"},
		{[]string{"convert", "-", "-"}, 2, "only once"},
		{[]string{"convert", saved, "--ui", text}, 2, "needs the log"},
		{[]string{"convert", text, text, "--ui", text}, 2, "one LOG"},
		{[]string{"convert", saved, "--run", "0"}, 2, "from 1"},
		{[]string{"convert", saved, "--timezone", "Mars"}, 2, "Europe/Paris"},
		{[]string{"convert", saved, "--attr", "team"}, 2, "K=V"},
		{[]string{"convert", saved, "--traceparent", "00-1-2-01"}, 2, "32 hex digits"},
		{[]string{"export", saved, "--endpoint", "ftp://u:CANARY@h"}, 2, "not of the form"},
		{[]string{"export", saved, "--endpoint", "ftp://h", "--header", "Authorization: CANARY"}, 2, "name=value"},
		{[]string{"run"}, 2, "name a command"},
	} {
		if got := tfspan(test.args...).want(t, test.status, test.want); got.stdout != "" || strings.Contains(got.stderr, "CANARY") {
			t.Errorf("%q printed:\n%s%s", test.args, got.stdout, got.stderr)
		}
	}
}

func TestRepeatedWarningsAreCounted(t *testing.T) {
	var traces []*spans.Trace
	for i := range 200 {
		traces = append(traces, keyedTrace("a", time.Duration(i+1)*time.Second))
	}
	got := tfspan("convert", savedFile(t, traces...), "--min-duration", "5ms").want(t, 0, "left out 197 more warnings")
	if n := strings.Count(got.stderr, "\n"); n != 4 {
		t.Errorf("%d lines on standard error", n)
	}
}

func TestOutputIsWholeOrAbsent(t *testing.T) {
	saved, out := savedFile(t, keyedTrace("a", time.Second)), tempFile(t, "out.jsonl", "before")
	tfspan("convert", saved, tempFile(t, "bad", "no log"), "-o", out).want(t, 1)
	if files, _ := os.ReadDir(filepath.Dir(out)); readFile(t, out) != "before" || len(files) != 1 {
		t.Errorf("a failure left %v, with %q", files, readFile(t, out))
	}
	tfspan("convert", saved, "-o", out).want(t, 0)
	if info, _ := os.Stat(out); readFile(t, out) != readFile(t, saved) || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file has mode %s and holds %q", info.Mode(), readFile(t, out))
	}
	if tfspan("convert", saved, "-o", "-").want(t, 0).stdout != readFile(t, saved) {
		t.Error("-o - is not standard output")
	}
	tfspan("convert", saved, "-o", os.DevNull).want(t, 0)
	tfspan("convert", saved, "-o", filepath.Join(out+".d", "x")).want(t, 1, "out.jsonl.d")
}

func TestVersionAndCompletion(t *testing.T) {
	for args, want := range map[string]string{
		"--version":                      "tfspan version ",
		"completion bash":                "__start_tfspan",
		"__complete export --protocol g": "grpc",
	} {
		if got := tfspan(strings.Fields(args)...).want(t, 0).stdout; !strings.Contains(got, want) {
			t.Errorf("%s printed %q", args, got)
		}
	}
}
