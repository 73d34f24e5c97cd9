package send

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/exporter"
	"github.com/tfspan/tfspan/spans"
)

func wantRemarks(t *testing.T, pattern string, remark func(console.Remarkf)) {
	t.Helper()
	var said strings.Builder
	remark(func(format string, args ...any) { fmt.Fprintf(&said, format+"\n", args...) })
	if !regexp.MustCompile("^" + pattern + "$").MatchString(said.String()) {
		t.Errorf("got %q, want %q", &said, pattern)
	}
}

func TestRemarksOnSize(t *testing.T) {
	atLimits := exporter.Receipt{Spans: 20_000, Bytes: 5_000_000}
	heavy, huge := exporter.Receipt{Spans: 9, Bytes: 6_100_000}, exporter.Receipt{Spans: 20_001, Bytes: 9_000_000}
	warned := exporter.Receipt{Warnings: []string{"deprecated"}}
	for pattern, receipts := range map[string][]exporter.Receipt{
		``: {atLimits},
		`the trace is 6.1 MB, and Tempo .*raised; --min-duration makes it smaller\n`:  {heavy},
		`the trace is 9.0 MB.*\nthe trace has 20001 spans, and Jaeger.*\n`:            {huge},
		`sent 2 units.*\nthe server says: deprecated\n`:                               {warned, warned, atLimits},
		`sent 2 units.*\nthe trace of b is 6.1 MB.*raised; --min-duration.*\n`:        {atLimits, heavy, {}},
		`sent 2 units.*\n2 traces are too large; that of b is 9.0 MB.*\n.*Jaeger.*\n`: {heavy, huge, {}},
	} {
		var all tally
		for i, receipt := range receipts {
			all.add(&spans.Trace{Root: &spans.Span{Attrs: spans.Attrs{{Key: spans.KeyUnit, Value: "abc"[i : i+1]}}}}, receipt)
		}
		wantRemarks(t, pattern, all.remark)
	}
}

func TestAgeIsRemarkedOnce(t *testing.T) {
	for age, pattern := range map[time.Duration]string{
		time.Minute:      ``,
		40 * time.Minute: `it ended over 15 minutes ago, so Tempo.*--shift-to-now\n`,
		15 * time.Hour:   `it is from .* will miss it, and Tempo.*--shift-to-now\n`,
	} {
		s, trace := new(Sender), &spans.Trace{Root: &spans.Span{End: time.Now().Add(-age)}}
		wantRemarks(t, pattern, func(remarkf console.Remarkf) {
			s.remarkOnAge(trace, remarkf)
			s.remarkOnAge(trace, remarkf)
		})
	}
}
