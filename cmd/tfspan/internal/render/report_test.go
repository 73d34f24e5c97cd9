package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

func TestRoundedPartsAddUp(t *testing.T) {
	parts := slices.Repeat([]analysis.Part{{Category: analysis.API, Time: 1400 * time.Microsecond}}, 5)
	if got := fmt.Sprint(each(partsJSON(parts), func(p partJSON) int64 { return p.MS })); got != "[1 2 1 2 1]" {
		t.Errorf("five parts of 7ms are %s", got)
	}
}

func TestColourWrapsOnlyStyledText(t *testing.T) {
	var out strings.Builder
	p := NewPage(&out, Text)
	p.colour = true
	p.Paragraph((Bold | Red).Of("bad"), Code.Of(" \x1b[0m"))
	err := p.Flush()
	if want := "  \x1b[1;31mbad\x1b[0m \\x1b[0m\n"; err != nil || out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func TestARunsPathFitsAFewRows(t *testing.T) {
	step := func(kind spans.Kind, name, phase string, seconds float64) analysis.PathStep {
		return analysis.PathStep{Kind: kind, Name: name, Phase: phase, Duration: time.Duration(seconds * float64(time.Second))}
	}
	path := []analysis.PathStep{step(spans.Phase, "start up", "start up", 2), step(spans.Provider, "p", "plan", 3)}
	for i := range 30 {
		path = append(path, step(spans.Resource, fmt.Sprintf("t.r[%d]", i), "apply", 1))
	}
	path[12].Duration = time.Minute
	got := each(RunLegs(&analysis.Report{RunPath: path}, 4), func(l RunLeg) string { return l.Phases() + ": " + l.Name() + " " + words.Duration(l.Duration()) })
	want := []string{"start up … plan:  5.00s", "apply: t.r[0] and 9 others 10.0s", "apply: t.r[10] 1m00s", "apply: t.r[11] and 18 others 19.0s"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatComesFirst(t *testing.T) {
	cause := []analysis.Cause{{Code: "polling", Subject: "a", Saving: 5 * time.Second, Message: "cause", Advice: "advice", Span: spans.SpanID{1}}}
	finding := func(code string, stake time.Duration) []analysis.Finding {
		return []analysis.Finding{{Code: code, Message: code, AtStake: stake}}
	}
	for want, r := range map[string]analysis.Report{
		"cause|→ advice":            {Causes: cause, Findings: finding("polling", time.Minute)},
		"failed|cause":              {Causes: cause, Findings: finding("failed", 0)},
		"cause|→ advice|cut_off":    {Causes: cause, Findings: finding("cut_off", time.Second)},
		"cut_off|cause":             {Causes: cause, Findings: finding("cut_off", time.Minute)},
		"unexplained|cause":         {Causes: cause, Findings: finding("unexplained", time.Minute)},
		"cause|→ advice|throttling": {Causes: cause, Findings: finding("throttling", 0)},
		noCause + " slow_api":       {Findings: finding("slow_api", time.Minute)},
		noCause:                     {Duration: time.Minute},
	} {
		if got := strings.Join(Brief(&r)[1:], "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
