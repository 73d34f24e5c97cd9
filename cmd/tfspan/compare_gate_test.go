package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// wholeRun saves a finished apply, after an edit.
func wholeRun(t *testing.T, edit func(*spans.Trace)) string {
	t.Helper()
	trace := slowed(t, "S3.GetObject", 200*time.Millisecond)
	for s := range trace.Root.All() {
		s.Failed, s.Error = false, ""
	}
	edit(trace)
	trace.Identify()
	return savedFile(t, trace)
}

// halve makes a run twice as fast.
func halve(trace *spans.Trace) {
	origin := trace.Root.Start
	for s := range trace.Root.All() {
		s.Start, s.End = origin.Add(s.Start.Sub(origin)/2), origin.Add(s.End.Sub(origin)/2+time.Microsecond)
	}
}

func TestCompareFailsWhenInconclusive(t *testing.T) {
	whole := wholeRun(t, func(*spans.Trace) {})
	wantPhrases(t, tfspan("compare", whole, wholeRun(t, halve), "--fail-on-inconclusive").want(t, 0).stdout, "(-50%)", "Verdict: no regression")

	for reason, spoil := range map[string]func(*spans.Span){
		"run did not finish":          func(s *spans.Span) { s.Timing = spans.Unfinished },
		"did not finish":              func(s *spans.Span) { s.Attrs.SetBool(spans.KeyInterrupted, true) },
		"is logged without its start": func(s *spans.Span) { s.Service.Version = "" },
		"run failed":                  func(s *spans.Span) { s.Failed = true },
		"run was logged below DEBUG":  func(s *spans.Span) { s.Attrs.SetStr(spans.KeyLogLevel, "INFO") },
		"run has unreliable times":    func(s *spans.Span) { s.Attrs.SetBool(spans.KeyTimesUnreliable, true) },
		"the commands differ":         func(s *spans.Span) { s.Attrs.SetStr(spans.KeyCommand, "plan") },
	} {
		t.Run(reason, func(t *testing.T) {
			spoilt := wholeRun(t, func(trace *spans.Trace) { halve(trace); spoil(trace.Root) })
			tfspan("compare", whole, spoilt, "--fail-on-regression").want(t, 0, reason, "--fail-on-inconclusive makes that a failure")
			tfspan("compare", spoilt, whole, "--fail-on-inconclusive").want(t, 1, reason)
			for _, format := range []string{"text", "markdown", "html"} {
				got := tfspan("compare", whole, spoilt, "--fail-on-regression", "--fail-on-inconclusive", "--format", format).want(t, 1, reason).stdout
				wantPhrases(t, got, "Verdict: inconclusive", "Wall time cannot be compared: ", reason)
				if strings.Contains(got, "-50%") || strings.Contains(got, "Time saved") {
					t.Errorf("%s claims a speed-up:\n%s", format, got)
				}
			}
			var got struct {
				Verdict        string
				Inconclusive   []string
				WallComparable bool `json:"wall_comparable"`
			}
			check(t, json.Unmarshal([]byte(tfspan("compare", whole, spoilt, "--format=json").want(t, 0).stdout), &got))
			if got.Verdict != "inconclusive" || len(got.Inconclusive) != 1 || got.WallComparable {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestCompareThatTestsNothingIsInconclusive(t *testing.T) {
	pruned := wholeRun(t, func(trace *spans.Trace) { trace.Prune(time.Second) })
	wantPhrases(t, tfspan("compare", pruned, pruned, "--fail-on-inconclusive").want(t, 1, "the new run was pruned").stdout, "Wall time 24.6s → 24.6s")
	const small = "../../testdata/runs/init.log"
	tfspan("compare", small, small, "--fail-on-inconclusive").want(t, 1, "nothing could be tested")
}

func TestCompareWritesItsFileAndPutsARegressionFirst(t *testing.T) {
	base, next := savedFile(t, slowed(t, "S3.GetObject", 200*time.Millisecond)), savedFile(t, slowed(t, "S3.GetObject", 500*time.Millisecond))
	comment := filepath.Join(t.TempDir(), "comment.md")
	r := tfspan("compare", base, next, "--fail-on-regression", "--fail-on-inconclusive", "--format=markdown", "-o", comment).want(t, 3, "found 1 regression")
	if got := readFile(t, comment); r.stdout != "" || !strings.HasPrefix(got, "## Verdict: 1 regression\n") {
		t.Errorf("printed %q and wrote:\n%s", r.stdout, got)
	}
	tfspan("compare", base, next, "-o", comment).want(t, 0, "gets text, not markdown")
	tfspan("compare", base, next, "-o", base).want(t, 1, "will not overwrite the input")
}

func TestCompareCountsARecordedSlowdownOnce(t *testing.T) {
	log := func(name string) string { return sharedFile(t, "logs/lab/compare-"+name+"-plan.log.gz") }
	tfspan("compare", log("a"), log("b"), "--fail-on-regression", "--fail-on-inconclusive").want(t, 0)
	got := tfspan("compare", log("a"), log("slow"), "--fail-on-regression", "--format=markdown").want(t, 3, "found 1 regression").stdout
	wantPhrases(t, got, "**Regression:** `SSM.GetParameter`")
	if strings.Contains(got, "ReadResource aws_ssm_parameter") {
		t.Errorf("the call is counted again as its RPC:\n%s", got)
	}
}
