package viewer

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// packed is a trace as tree.js reads it: see the PackedSpan type there. Most
// text repeats, so spans refer to it by index.
type packed struct {
	Texts []string `json:"texts"`
	Spans [][]any  `json:"spans"`
}

// The flags of a packed span.
const (
	flagFailed = 1 << iota
	flagThrottled
	flagGuess
	flagInferred
	flagUnfinished
	flagCritical
)

func pack(trace *spans.Trace, report *analysis.Report) *packed {
	p := &packed{}
	textIndex := map[string]int{}
	text := func(s string) int {
		i, known := textIndex[s]
		if !known {
			i = len(p.Texts)
			textIndex[s], p.Texts = i, append(p.Texts, render.Printable(s))
		}
		return i
	}
	critical := map[spans.SpanID]bool{}
	if report.Walk != nil {
		for _, step := range report.Walk.CriticalPath {
			critical[step.Span] = true
		}
	}
	place := map[*spans.Span]int{nil: -1}
	for s := range trace.Root.All() {
		place[s] = len(place) - 1
	}
	for s, parent := range trace.Root.All() {
		attrs, links := []int{}, []int{}
		for _, attr := range s.Attrs {
			attrs = append(attrs, text(attr.Key), text(fmt.Sprint(attr.Value)))
		}
		for _, link := range s.Links {
			links = append(links, place[link])
		}
		p.Spans = append(p.Spans, []any{
			s.ID.String(), place[parent], text(s.Name), text(string(s.Kind)), text(toneOf(s)),
			s.Start.Sub(trace.Root.Start).Microseconds(), max(1, s.Duration().Microseconds()),
			flagsOf(s, critical[s.ID]), s.Line, text(strings.TrimSpace(s.Service.Name + " " + s.Service.Version)), text(s.Error),
			attrs, links,
		})
	}
	return p
}

// toneOf names a span's colour in page.css.
func toneOf(s *spans.Span) string {
	if s.Kind == spans.Provider {
		return "process"
	}
	return cmp.Or(string(analysis.CategoryOf(s)), string(s.Kind))
}

func flagsOf(s *spans.Span, critical bool) (flags int) {
	set := func(flag int, on bool) {
		if on {
			flags |= flag
		}
	}
	set(flagFailed, s.Failed)
	set(flagThrottled, s.Attrs.Bool(spans.KeyThrottled))
	set(flagGuess, s.Match == spans.Guess)
	set(flagInferred, s.Timing == spans.Inferred)
	set(flagUnfinished, s.Timing == spans.Unfinished)
	set(flagCritical, critical)
	return flags
}
