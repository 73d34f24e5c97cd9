package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/spans"
)

const recordedEstates = "../../testdata/estate/"

// reportedPaths returns the critical path of each group in a log.
func reportedPaths(t *testing.T, log string) (paths []string) {
	type group struct {
		Path []struct{ Unit string } `json:"critical_path"`
	}
	var report struct {
		Group   group
		Earlier []group `json:"earlier_groups"`
	}
	check(t, json.Unmarshal([]byte(tfspan("report", log, "--format", "json").want(t, 0).stdout), &report))
	for _, g := range append(report.Earlier, report.Group) {
		paths = append(paths, fmt.Sprint(g.Path))
	}
	return paths
}

func TestCriticalPathsOfRecordedEstates(t *testing.T) {
	const up = "[{prod/network} {prod/database} {prod/app}"
	for log, want := range map[string]string{
		"eight-units":    "[{network} {database} {migrate} {app}]",
		"json":           up + "]",
		"key-value":      up + "]",
		"one-unit":       "[{.}]",
		"three-commands": up + " {prod/smoke}] " + up + "] [{prod/smoke} {prod/app} {prod/database} {prod/network}]",
	} {
		if got := strings.Join(reportedPaths(t, recordedEstates+log+".log.gz"), " "); got != want {
			t.Errorf("%s: got %s, want %s", log, got, want)
		}
	}
}

func TestReportOfAnEstateInWords(t *testing.T) {
	words := func(log string) string {
		return strings.Join(strings.Fields(tfspan("report", recordedEstates+log).want(t, 0).stdout), " ")
	}
	wantPhrases(t, words("eight-units.log.gz"), "took 14.2s terraform_data.work in database cost 4.69s of 14.2s", "would still wait for audit",
		"Slowest units 8.09s audit", "was Terragrunt's own time", "is inferred from time", "init ran 14 times")
	wantPhrases(t, words("pretty.log.gz"), "The order is that of the units' dependencies.")
	wantPhrases(t, words("shared-file.log.gz"), "its own TF_LOG_PATH")
}

func TestALargeEstateHasAShortReportOfPlainText(t *testing.T) {
	var traces []*spans.Trace
	for i := range 60 {
		trace := walkTrace(2, "k")
		trace.Root.Attrs.SetStr(spans.KeyUnit, fmt.Sprintf("<b>\x1b[2J\u202e%d", i))
		if i > 0 {
			trace.Shift(traces[i-1].Root.End.Sub(trace.Root.Start))
		}
		traces = append(traces, trace)
	}
	saved := savedFile(t, spans.Join("estate", traces...))
	for _, format := range []string{"text", "markdown", "json"} {
		got := tfspan("report", saved, "--format", format).want(t, 0).stdout
		if strings.ContainsAny(got, "\x1b\u202e") || format != "text" && strings.Contains(got, "<b>") || format != "json" && strings.Count(got, "\n") > 50 {
			t.Errorf("as %s:\n%.3000s", format, got)
		}
	}
}
