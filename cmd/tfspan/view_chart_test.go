package main

import (
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
)

const chartReading = `$('#plot').ariaValueText`

// queueTrace is 24 s long. Ten resources run for 8 s while the rest are queued,
// then ten more, and then one alone, which backs off throughout.
func queueTrace() *spans.Trace {
	trace := walkTrace(21, "k")
	trace.Root.Attrs.SetInt(spans.KeyParallelism, 10)
	resources := trace.Root.Children[0].Children
	for _, r := range resources {
		r.Attrs.SetInt(spans.KeyQueuedMS, r.Start.Sub(trace.Root.Start).Milliseconds())
	}
	for _, s := range resources[20].Children[0].Children {
		s.Kind, s.Name, s.Match, s.Attrs = spans.Wait, spans.WaitBackoff, "", spans.Attrs{{Key: spans.KeyWaitReason, Value: spans.WaitBackoff}}
	}
	trace.Identify()
	return trace
}

// toneAt returns the colour drawn in a band at shares of its width and height.
func toneAt(band, x, y string) string {
	return `[$('#` + band + `-areas').getBoundingClientRect()].map((r) => document.elementsFromPoint(r.x + r.width * ` + x +
		`, r.bottom - r.height * ` + y + `).find((e) => e.matches('.area'))?.dataset.tone)`
}

func chartsTheSlots(b tab) {
	b.open(savedFile(b, queueTrace()))
	b.want(chartReading, "run’s mean: slots in use 7 of 10, API latency 6.7, backoff 0.3, queued 4")
	b.want(`$('#queue-peak').textContent`, "peak 11")

	// The shapes: full slots under a queue that falls to one, and then a straggler.
	for _, at := range [][4]string{
		{"slots", "0.3", "0.95", "api"}, {"slots", "0.65", "0.95", "api"},
		{"slots", "0.68", "0.05", "backoff"}, {"slots", "0.68", "0.15", ""},
		{"queue", "0.3", "0.9", "queue"}, {"queue", "0.36", "0.5", ""},
	} {
		b.want(toneAt(at[0], at[1], at[2]), at[3])
	}

	// It lies over the axis, in a narrow window too.
	const offAxis = `['left', 'right'].map((side) => $('#plot').getBoundingClientRect()[side] - $('#ticks').getBoundingClientRect()[side])`
	b.resize(400, 800)
	b.want(offAxis, "0,0")
	b.resize(1400, 1000)
	b.want(offAxis, "0,0")

	// The keys read it out, and lead to what ran.
	b.eval(`$('#plot').focus()`)
	b.press(keyHome + keyPageDown + keyRight)
	b.want(chartReading, "at 2.6s: slots in use 10 of 10, API latency 10, queued 11")
	b.press(keyEnd + keyPageUp + keyEnter)
	b.want(chartReading, "at 21.6s: slots in use 1 of 10, backoff 1, queued 0")
	b.want(selectedRow, `module.m["k"].t.r[20]`)

	// It follows the zoom, and a drag across it zooms.
	b.press("z")
	b.want(toneAt("slots", "0.3", "0.05"), "backoff")
	b.press("0")
	b.drag(`$('#plot')`, 50)
	b.want(firstTick, "12s")
	b.eval(`$('#plot').dispatchEvent(new PointerEvent('pointerleave'))`)
	b.want(chartReading, "mean in view: slots in use 10 of 10, API latency 10, queued 1")

	b.press("0")
	b.click(`$('#plot')`)
	b.want(selectedRow, `module.m["k"].t.r[10]`)
	b.press("t")
	b.want(`$('#chart').hidden`, "true")
}

func chartSaysWhatTheLogDoesNotShow(b tab) {
	b.open(sampleApply)
	wantPhrases(b.T, b.eval(chartReading), "slots in use ≈ ", "queued not logged", "outside resources: plugin starts")

	cut := queueTrace()
	cut.Root.Timing = spans.Unfinished
	b.open(savedFile(b, cut))
	wantPhrases(b.T, b.eval(chartReading), "queued ≥ 4")
	wantPhrases(b.T, b.eval(`$('#chart').innerText`), "omits those still queued")

	bare := walkTrace(1, "k")
	bare.Root.Children[0].Children = nil
	b.open(savedFile(b, bare))
	wantPhrases(b.T, b.eval(chartReading), "slots in use not logged")
	b.want(`$('#notice').hidden`, "true")

	untimed := queueTrace()
	untimed.Root.Attrs.SetBool(spans.KeyTimesUnreliable, true)
	b.open(savedFile(b, untimed))
	b.wantText("#stage", "Times are unreliable")
	b.want(`$('#summaries').innerText.includes('24.0s')`, "false")
}

func TestChartIsBoundedInSize(t *testing.T) {
	trace, calls := walkTrace(10000, "k"), 0
	for s := range trace.Root.All() {
		if s.Kind == spans.HTTP { // so that each end is a change of its own
			calls++
			s.End = s.End.Add(-time.Duration(1+calls%997) * time.Millisecond)
		}
	}
	page := tfspan("view", savedFile(t, trace), "-o", "-").want(t, 0).stdout
	_, chart, _ := strings.Cut(page, `,"load":`)
	chart, _, _ = strings.Cut(chart, "</script>")
	if len(chart) == 0 || len(chart) > 500_000 {
		t.Errorf("the chart of 100,000 spans takes %d bytes", len(chart))
	}
}
