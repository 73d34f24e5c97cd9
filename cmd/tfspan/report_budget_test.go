package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/spans"
)

const sampleRuns = "../../testdata/runs/"

// edited saves the sample apply after a change.
func edited(t *testing.T, edit func(*spans.Trace)) string {
	trace := parseTraces(t, tfspan("convert", sampleApply).want(t, 0).stdout)[0]
	edit(trace)
	return savedFile(t, trace)
}

func TestReportBudget(t *testing.T) {
	info := tempFile(t, "info.log", regexp.MustCompile(`(?m)^\S+ \[(TRACE|DEBUG)\].*\n`).ReplaceAllString(readFile(t, sampleRuns+"approval-and-lock.log"), ""))
	untimed := edited(t, func(trace *spans.Trace) { trace.Root.Attrs.SetBool(spans.KeyTimesUnreliable, true) })
	pruned := edited(t, func(trace *spans.Trace) { trace.Root.Attrs.SetInt(spans.KeyPrunedSpans, 3) })
	for _, test := range []struct {
		log, flags string
		status     int
		says       string
	}{
		{sampleApply, "--max-duration 38s --fail-on no_response,hung", 0, "within budget"},
		{sampleApply, "--max-duration 37s", 3, "terraform apply took 37.8s, which is 843ms over"},
		{sampleApply, "--fail-on polling", 3, "has polling: aws_dynamodb_table.orders cost"},
		{sampleApply, "--fail-on no_response --fail-on throttling", 3, "The API throttled 4 calls"},
		{sampleApply, "--fail-on slow_provisioner", 1, "it takes TF_LOG=TRACE"},
		{sampleApply, "--fail-on slow_provisioner,throttling", 3, "has throttling"},
		{sampleRuns + "cut-off.log", "--max-duration 1h", 1, "the log ends before the run does"},
		{sampleRuns + "cut-off.log", "--fail-on slow_install", 1, "the log ends before the run does"},
		{sampleRuns + "cut-off.log", "--max-duration 1ms", 3, "over --max-duration"},
		{sampleRuns + "cut-off.log", "--fail-on cut_off", 3, "has cut_off"},
		{sampleRuns + "interrupt.log", "--max-duration 1h", 1, "interrupted"},
		{sampleRuns + "interleaved.log", "--max-duration 1h", 1, "cannot tell"},
		{sampleRuns + "providers-only.log", "--max-duration 1h", 1, "cannot tell"},
		{sampleRuns + "core-only.log", "--fail-on throttling", 1, "none of the providers' requests"},
		{sampleRuns + "core-only.log", "--fail-on slow_core --max-duration 1h", 0, "within budget"},
		{sampleRuns + "provider-panic.log", "--fail-on failed", 3, "has failed"},
		{info, "--fail-on throttling", 1, "level is INFO"},
		{untimed, "--max-duration 1s", 1, "cannot be relied on"},
		{untimed, "--fail-on slow_install", 1, "cannot be relied on"},
		{pruned, "--fail-on retries", 1, "pruned"},
		{sampleApply, "--fail-on throtling", 2, "throttling"},
		{sampleApply, "--fail-on=", 2, "there is no code"},
		{sampleApply, "--max-duration 0", 2, "above zero"},
	} {
		t.Run(test.flags, func(t *testing.T) {
			got := tfspan(append([]string{"report", test.log}, strings.Fields(test.flags)...)...).want(t, test.status, test.says)
			if (got.stdout == "") != (test.status == statusUsage) {
				t.Errorf("the report is %q", got.stdout)
			}
		})
	}
}

func TestBudgetOfAGroup(t *testing.T) {
	group := func(logs ...string) string {
		var traces []*spans.Trace
		for _, log := range logs {
			traces = append(traces, parseTraces(t, tfspan("convert", log).want(t, 0).stdout)...)
		}
		for i, trace := range traces {
			trace.Root.Attrs.SetStr(spans.KeyUnit, string(rune('a'+i)))
			if i > 0 {
				trace.Shift(traces[i-1].Root.End.Sub(trace.Root.Start))
			}
		}
		return savedFile(t, spans.Join("estate", traces...))
	}
	twice := group(sampleApply, sampleApply)
	tfspan("report", twice, "--max-duration", "1m").want(t, 3, "estate took 1m16s")
	tfspan("report", twice, "--max-duration", "2m", "--fail-on", "no_response").want(t, 0)
	tfspan("report", twice, "--fail-on", "throttling").want(t, 3, "terraform apply in b has throttling")
	tfspan("report", group(sampleApply, sampleRuns+"cut-off.log"), "--max-duration", "1h").want(t, 1, "in b: the log ends before")
}

func TestFailOnTakesTheCodesOfTheManual(t *testing.T) {
	var documented []string
	for _, page := range []string{"causes.md", "report.md"} {
		for _, table := range regexp.MustCompile(`(?m)^\| Code \|.*\n(\|.*\n)+`).FindAllString(readFile(t, "../../docs/"+page), -1) {
			for _, cell := range regexp.MustCompile(`(?m)^\|[^|]*`).FindAllString(table, -1) {
				documented = append(documented, regexp.MustCompile(`\b[a-z_]+\b`).FindAllString(cell, -1)...)
			}
		}
	}
	slices.Sort(documented)
	tfspan("report", sampleApply, "--fail-on", "?").want(t, statusUsage, "the codes are "+strings.Join(slices.Compact(documented), ", ")+"\n")
}
