package send

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/exporter"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

const (
	tempoLimit   = 5_000_000 // Tempo's default max_bytes_per_trace
	jaegerLimit  = 20_000    // spans; its page has been reported to fail from there
	searchWindow = time.Hour // how far back Jaeger's search looks by default
	// Tempo searches older times only in the blocks that it has flushed and polled.
	tempoRecent = 15 * time.Minute
)

// A tally gathers what there is to say of the traces that one trace was sent as.
type tally struct {
	traces   int
	warnings []string // the server's

	oversized int // how many are past a backend's limit
	largest   *spans.Trace
	receipt   exporter.Receipt // of the largest
}

func (t *tally) add(sent *spans.Trace, receipt exporter.Receipt) {
	t.traces++
	for _, warning := range receipt.Warnings {
		if !slices.Contains(t.warnings, warning) {
			t.warnings = append(t.warnings, warning)
		}
	}
	if receipt.Bytes <= tempoLimit && receipt.Spans <= jaegerLimit {
		return
	}
	t.oversized++
	if receipt.Bytes > t.receipt.Bytes {
		t.largest, t.receipt = sent, receipt
	}
}

func (t *tally) remark(remarkf console.Remarkf) {
	if t.traces > 1 {
		remarkf("sent %s, each as a trace that the group's trace links to", words.PlainCount(t.traces-1, "unit"))
	}
	for _, warning := range t.warnings {
		remarkf("the server says: %s", warning)
	}
	if t.oversized == 0 {
		return
	}
	subject, advice := "the trace", "--min-duration makes it smaller"
	switch unit := t.largest.Root.Attrs.Str(spans.KeyUnit); {
	case t.traces > 1 && t.oversized > 1:
		subject = fmt.Sprintf("%d traces are too large; that of %s", t.oversized, cmp.Or(unit, "the group"))
	case t.traces > 1:
		subject = "the trace of " + cmp.Or(unit, "the group")
	case hasManyUnits(t.largest):
		advice = "--split-units sends each unit as a trace of its own, and " + advice
	}
	if t.receipt.Bytes > tempoLimit {
		remarkf("%s is %.1f MB, and Tempo silently drops what passes 5 MB unless max_bytes_per_trace is raised; %s", subject, float64(t.receipt.Bytes)/1e6, advice)
	}
	if t.receipt.Spans > jaegerLimit {
		remarkf("%s has %d spans, and Jaeger's page may fail to show more than %d; %s", subject, t.receipt.Spans, jaegerLimit, advice)
	}
}

func hasManyUnits(t *spans.Trace) bool {
	runs := t.Runs()
	return slices.ContainsFunc(runs, func(run *spans.Trace) bool {
		return run.Root.Attrs.Str(spans.KeyUnit) != runs[0].Root.Attrs.Str(spans.KeyUnit)
	})
}

// remarkOnAge speaks of the first trace that a search would miss, and no other.
func (s *Sender) remarkOnAge(t *spans.Trace, remarkf console.Remarkf) {
	if time.Since(t.Root.End) <= tempoRecent || s.saidIsOld {
		return
	}
	s.saidIsOld = true
	if time.Since(t.Root.End) > searchWindow {
		remarkf("it is from %s, so a search for recent traces will miss it, and Tempo may take minutes to list it at all: look it up by id, or send it with --shift-to-now", t.Root.Start.Format("2006-01-02 15:04 MST"))
		return
	}
	remarkf("it ended over 15 minutes ago, so Tempo's search may take minutes to list it: look it up by id, or send it with --shift-to-now")
}
