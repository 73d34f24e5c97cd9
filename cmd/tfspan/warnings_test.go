package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/spans"
)

func TestWarningsSurviveSaving(t *testing.T) {
	const warning = "the log ends before this run does"
	log := readFile(t, "../../testdata/runs/cut-off.log")
	saved := tfspan("convert", tempFile(t, "private-name.log", log)).want(t, 0, warning).stdout
	if piped := tfspanWithInput(log, "convert", "-").want(t, 0).stdout; piped != saved {
		t.Error("the log's name changed the saved trace")
	}
	path := tempFile(t, "saved.jsonl", saved)
	for _, args := range [][]string{{"report", path}, {"convert", path}, {"convert", "--redact", path}} {
		r := tfspan(args...).want(t, 0, "saved.jsonl: log line ")
		if strings.Count(r.stderr, warning) != 1 || args[0] == "convert" && strings.Count(r.stdout, warning) != 1 {
			t.Errorf("%v does not give the warning once:\n%s", args, r.stderr)
		}
	}
}

func TestMarkdownAndThePageGiveEachWarningOnce(t *testing.T) {
	const log = "../../testdata/runs/cut-off.log"
	saved := tfspan("convert", log).want(t, 0).stdout
	for _, path := range []string{log, tempFile(t, "saved.jsonl", saved)} {
		for _, args := range [][]string{{"report", "--format", "markdown"}, {"view", "-o", "-"}} {
			if n := strings.Count(tfspan(append(args, path)...).want(t, 0).stdout, "the log ends before this run does"); n != 1 {
				t.Errorf("%v of %s gives the warning %d times", args, path, n)
			}
		}
	}
}

func TestNothingRestsOnTimesBeyondRepair(t *testing.T) {
	const sound = "../../testdata/apply.log.gz"
	trace := parseTraces(t, tfspan("convert", sound).want(t, 0).stdout)[0]
	trace.Root.Attrs.SetBool(spans.KeyTimesUnreliable, true)
	marked := savedFile(t, trace)

	var report struct {
		Runs []struct {
			Causes, Resources, Operations []any
			Walk                          any
			Breakdown                     []struct{ Category string }
			Findings                      []struct{ Code string }
			Calls                         int
		}
	}
	check(t, json.Unmarshal([]byte(tfspan("report", "--format", "json", marked).want(t, 0).stdout), &report))
	if r := report.Runs[0]; len(r.Causes)+len(r.Resources)+len(r.Operations) > 0 || r.Walk != nil || r.Calls == 0 ||
		len(r.Breakdown) != 1 || r.Breakdown[0].Category != "unexplained" || len(r.Findings) != 1 || r.Findings[0].Code != "times_unreliable" {
		t.Errorf("got %+v", r)
	}
	if text := tfspan("report", "--top", "9", marked).want(t, 0).stdout; !strings.Contains(text, "took an unknown time") || strings.Contains(text, "%") {
		t.Errorf("got:\n%s", text)
	}
	if page := tfspan("view", "-o", "-", marked).want(t, 0).stdout; !strings.Contains(page, "nothing is said of where the time went") {
		t.Error("the page does not say so")
	}
	compared := tfspan("compare", "--format", "json", sound, marked).want(t, 0, "nothing is comparable").stdout
	// One verdict is the whole comparison's, and each of the others has a reason.
	parts := strings.Count(compared, `"verdict"`) - 1
	if parts < 1 || !strings.Contains(compared, `"verdict": "inconclusive"`) || strings.Count(compared, `"reason": "a log's times are unreliable"`) != parts {
		t.Errorf("got:\n%.2000s", compared)
	}
}
