package viewer

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// The flags of a packed span.
const (
	flagFailed = 1 << iota
	flagThrottled
	flagGuess
	flagInferred
	flagUnfinished
	flagCritical
)

// A packer writes a trace as tree.js reads it: see the PackedRun type there.
// Most text repeats, so spans refer to it by index.
type packer struct {
	out       *bufio.Writer
	texts     []string
	textIndex map[string]int
}

// writeData writes JSON that is safe inside a script element: all text goes
// through package json, which escapes <, > and &.
func writeData(out *bufio.Writer, trace *spans.Trace, report *analysis.Report) error {
	p := packer{out: out, textIndex: map[string]int{}}
	critical := map[spans.SpanID]bool{}
	for _, step := range report.RunPath {
		critical[step.Span] = true
	}
	linked := linkTargets(trace)
	type ancestor struct {
		span  *spans.Span
		place int
	}
	above, place, before := []ancestor{{nil, -1}}, 0, `{"spans":[`
	var attrs, links []int
	for s, parent := range trace.Root.All() {
		for above[len(above)-1].span != parent {
			above = above[:len(above)-1]
		}
		attrs, links = attrs[:0], links[:0]
		for _, attr := range s.Attrs {
			if attr.Key != spans.KeyWarnings { // the summary has them
				attrs = append(attrs, p.text(attr.Key), p.text(fmt.Sprint(attr.Value)))
			}
		}
		for _, link := range s.Links {
			links = append(links, linked[link])
		}
		fmt.Fprintf(out, `%s["%s",`, before, s.ID)
		p.numbers(
			above[len(above)-1].place, p.text(s.Name), p.text(string(s.Kind)), p.text(toneOf(s)),
			int(s.Start.Sub(trace.Root.Start).Microseconds()), int(max(1, s.Duration().Microseconds())),
			flagsOf(s, critical[s.ID]), s.Line, p.text(strings.TrimSpace(s.Service.Name+" "+s.Service.Version)), p.text(s.Error),
		)
		fmt.Fprint(out, ",[")
		p.numbers(attrs...)
		fmt.Fprint(out, "],[")
		p.numbers(links...)
		above, place, before = append(above, ancestor{s, place}), place+1, "]],\n"
	}
	fmt.Fprint(out, `]]],"path":[`)
	before = ""
	for _, step := range report.RunPath {
		fmt.Fprintf(out, `%s["%s",%d,%d]`, before, step.Span, step.Start.Microseconds(), (step.Start + step.Duration).Microseconds())
		before = ","
	}
	fmt.Fprint(out, `],"texts":`)
	encoder := json.NewEncoder(out)
	if err := encoder.Encode(p.texts); err != nil {
		return err
	}
	fmt.Fprint(out, `,"load":`)
	err := encoder.Encode(chartOf(trace, report))
	fmt.Fprint(out, "}")
	return err
}

// linkTargets returns the place in the tree of each span that another links to.
func linkTargets(trace *spans.Trace) map[*spans.Span]int {
	places := map[*spans.Span]int{}
	for s := range trace.Root.All() {
		for _, link := range s.Links {
			places[link] = 0
		}
	}
	place := 0
	for s := range trace.Root.All() {
		if _, isTarget := places[s]; isTarget {
			places[s] = place
		}
		place++
	}
	return places
}

func (p *packer) text(s string) int {
	i, known := p.textIndex[s]
	if !known {
		i = len(p.texts)
		p.textIndex[s], p.texts = i, append(p.texts, render.Printable(s))
	}
	return i
}

// numbers leaves any error for the writer's Flush.
func (p *packer) numbers(list ...int) {
	text := p.out.AvailableBuffer()
	for _, n := range list {
		text = append(strconv.AppendInt(text, int64(n), 10), ',')
	}
	_, _ = p.out.Write(bytes.TrimSuffix(text, []byte(",")))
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
