package viewer

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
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
func writeData(out *bufio.Writer, trace *spans.Trace, shown *spans.Span, report *analysis.Report) error {
	p := packer{out: out, textIndex: map[string]int{}}
	path := pathOf(report)
	fmt.Fprint(out, `{"spans":[`)
	if err := p.spans(shown, marksOf(report, path)); err != nil {
		return err
	}
	rest := struct {
		Path   [][3]any                     `json:"path"`
		Texts  []string                     `json:"texts"`
		Labels map[analysis.Category]string `json:"labels"`
		Load   chart                        `json:"load"`
	}{[][3]any{}, p.texts, map[analysis.Category]string{analysis.Plugins: render.Label(analysis.Plugins)}, chartOf(trace, report)}
	for _, step := range path {
		rest.Path = append(rest.Path, [3]any{step.Span.String(), step.Start.Microseconds(), (step.Start + step.Duration).Microseconds()})
	}
	for _, part := range report.Breakdown {
		rest.Labels[part.Category] = render.Label(part.Category)
	}
	fields, err := json.Marshal(rest)
	fmt.Fprintf(out, "],%s", bytes.TrimPrefix(fields, []byte("{")))
	return err
}

// spans writes a tree, parents first.
func (p *packer) spans(root *spans.Span, m marks) error {
	type ancestor struct {
		span  *spans.Span
		place int
	}
	linked := linkTargets(root)
	above, place, before := []ancestor{{nil, -1}}, 0, ""
	var attrs, links []int
	for s, parent := range root.All() {
		for above[len(above)-1].span != parent {
			above = above[:len(above)-1]
		}
		attrs, links = p.appendAttrs(attrs[:0], s), links[:0]
		for _, link := range s.Links {
			links = append(links, linked[link])
		}
		fmt.Fprintf(p.out, `%s["%s",`, before, s.ID)
		p.numbers(
			above[len(above)-1].place, p.text(s.Name), p.text(string(s.Kind)), p.text(toneOf(s)),
			int(s.Start.Sub(root.Start).Microseconds()), int(max(1, s.Duration().Microseconds())),
			m.flagsOf(s), s.Line, p.text(strings.TrimSpace(s.Service.Name+" "+s.Service.Version)), p.text(s.Error),
		)
		fmt.Fprint(p.out, ",[")
		p.numbers(attrs...)
		fmt.Fprint(p.out, "],[")
		p.numbers(links...)
		fmt.Fprint(p.out, "]")
		if r := m.remarksOn(s, parent); r != (remarks{}) {
			fmt.Fprint(p.out, ",")
			if err := json.NewEncoder(p.out).Encode(r); err != nil {
				return err
			}
		}
		fmt.Fprint(p.out, "]")
		above, place, before = append(above, ancestor{s, place}), place+1, ",\n"
	}
	return nil
}

func (p *packer) appendAttrs(list []int, s *spans.Span) []int {
	for _, attr := range s.Attrs {
		switch value := fmt.Sprint(attr.Value); attr.Key {
		case spans.KeyWarnings: // the summary has them
		case spans.KeyDependsOn:
			list = append(list, p.text(attr.Key), p.text(strings.ReplaceAll(value, "\n", ", ")))
		default:
			list = append(list, p.text(attr.Key), p.text(value))
		}
	}
	return list
}

// linkTargets returns the place in the tree of each span that another links to.
func linkTargets(root *spans.Span) map[*spans.Span]int {
	places := map[*spans.Span]int{}
	for s := range root.All() {
		for _, link := range s.Links {
			places[link] = 0
		}
	}
	place := 0
	for s := range root.All() {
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
