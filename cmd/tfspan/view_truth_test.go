package main

import (
	"fmt"
	"time"

	"github.com/tfspan/tfspan/spans"
)

const (
	matchedRows = `$$('.row:not(.context) .name').map((name) => name.title)`
	rowCount    = `$$('.row').length`
)

// tagsOf gives the tags of a row.
func tagsOf(name string) string {
	return `[...` + row(name) + `.querySelectorAll('.tag')].map((tag) => tag.textContent)`
}

// failedTrace has a cause, and a failure in another resource.
func failedTrace() *spans.Trace {
	trace := slowPlanTrace()
	plan := trace.Root.Children[0]
	for _, s := range []*spans.Span{trace.Root, plan, plan.Children[1]} {
		s.Failed, s.Error = true, "access denied"
	}
	trace.Identify()
	return trace
}

func filtersKeepOnlyWhatTheyCount(b tab) {
	trace := failedTrace()
	apply := trace.Root.Children[1]
	trace.Root.Timing, apply.Timing, apply.Children[0].Timing = spans.Unfinished, spans.Unfinished, spans.Unfinished
	b.open(savedFile(b, trace))
	for filter, want := range map[string]string{
		"Errors":     `terraform apply,plan,module.m["plan"].t.r[1]`,
		"Unfinished": `terraform apply,apply,module.m["apply"].t.r[0]`,
	} {
		b.choose("#only", filter)
		b.want(statusText, "3 of 123 spans")
		b.want(rowNames, want)

		// Only the innermost match unfolds, to its request and 8 calls.
		b.press("e")
		b.want(rowCount, "12")
		b.want(matchedRows, want)
	}
}

func searchFindsWordsOnTheScreen(b tab) {
	trace := failedTrace()
	calls := trace.Root.Children[0].Children[0].Children[0].Children
	calls[0].Match, calls[1].Timing, calls[2].Timing, calls[3].Failed = spans.Guess, spans.Inferred, spans.Unfinished, true
	calls[3].Attrs.SetBool(spans.KeyThrottled, true)
	b.open(savedFile(b, trace))
	for query, want := range map[string]int{
		"guess": 1, "Guesses": 1, "inferred": 1, "unfinished": 1, "throttled": 1, "failed": 3, "fail t.r": 1, "phase": 2, "1m12s": 2, "API latency": 96,
	} {
		b.press("/" + query)
		b.want(`$('#search').value + ': ' + `+statusText, fmt.Sprintf("%s: %d of 123 spans", query, want))
		b.press(keyEscape)
	}

	b.choose("#only", "Errors")
	b.press("/zebra")
	b.wantText("#stage", "No span under “Errors” matches “zebra”.")
	b.click(`$('#show-all')`)
	b.want(statusText+` + $('#empty').hidden`, "123 spanstrue")

	// Enter goes on from match to match.
	b.press("/failed")
	for _, want := range []string{"terraform apply", "plan", `module.m["plan"].t.r[1]`, "terraform apply"} {
		b.press(keyEnter)
		b.want(selectedRow, want)
	}
	b.want(rowCount, "3")
}

func saysWhereAListStops(b tab) {
	trace := walkTrace(70, "k")
	phase := trace.Root.Children[0]
	trace.Root.Timing, phase.Timing = spans.Unfinished, spans.Unfinished
	for _, resource := range phase.Children {
		resource.Timing = spans.Unfinished
	}
	phase.Children[68].Links, phase.Children[69].Links = phase.Children[:31], phase.Children[:32]
	b.open(savedFile(b, trace))

	b.wantText("#summaries", "Still running when the log ends", "and 60 more")
	b.click(`$('summary')`)
	b.click(entry("t.r[69]"))
	b.wantText("#details", "a trace keeps the 32 dependencies that ended last")
	b.click(entry("t.r[68]"))
	b.want(`$$('#details dt').map((dt) => dt.textContent).slice(-32).filter((name) => name === 'depends on').length + ' ' + $('#details').innerText.includes('perhaps')`, "31 false")
}

func keepsDoubtsInSight(b tab) {
	trace := walkTrace(4, "k")
	resources := trace.Root.Children[0].Children
	for _, call := range resources[1].Children[0].Children {
		call.Match = spans.Guess
	}
	resources[2].Children[0].Children[0].Match = spans.Guess
	resources[3].Children[0].Match, resources[3].Timing = spans.Guess, spans.Inferred
	b.open(savedFile(b, trace))
	b.press("Ejj" + keyRight)
	for i, want := range []string{"", "all guesses", "1 guess", "all guesses"} {
		b.want(tagsOf(resources[i].Name), want)
	}
	b.want(entry("t.r[3]")+`.querySelector('b').textContent`, "≈ 8.00s")
	b.want(entry("t.r[2]")+`.querySelector('b').textContent`, "8.00s")

	b.open(sampleApply)
	b.wantText("#summaries", "≈ length inferred", "aws_dynamodb_table.orders apply ≈ 13.0s", "≈ Rests on inferred times.")
}

func tellsAnInterruptFromAFailure(b tab) {
	b.open("../../testdata/runs/interrupt.log")
	for _, name := range []string{"terraform apply", "apply", "aws_sqs_queue.jobs"} {
		b.want(tagsOf(name), "interrupted")
	}
	b.want(`$$('.row.failed').length`, "0")
}

func showsWhatPluginStartsCount(b tab) {
	b.open(sampleApply)
	b.wantText("#summaries", "A provider counts as starting until its first logged work")
	b.wantText("#details", "starting 5.04s, from its launch to its first logged work")

	// Tried at each tenth of a second, the shading covers the time that the summary gives,
	// which the spans "plugin start" are far from doing.
	b.press("E")
	var shaded, counted float64
	_, err := fmt.Sscanf(b.eval(`[
		Array.from({length: 378}, (_, i) => $('#ticks').getBoundingClientRect().x + $('#ticks').offsetWidth * (i + 0.5) / 378).filter((x) => $$('.row').some((row) =>
			document.elementsFromPoint(x, row.getBoundingClientRect().y + 11).some((e) => e.dataset.tone === 'starting'))).length / 10,
		parseFloat($('.parts [data-tone=plugins]').closest('tr').cells[1].textContent)]`), "%f,%f", &shaded, &counted)
	b.must(err)
	if off := time.Duration((shaded - counted) * float64(time.Second)); off.Abs() > 1500*time.Millisecond {
		b.Errorf("%.1fs is shaded and %.1fs is counted", shaded, counted)
	}
}
