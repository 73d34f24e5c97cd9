// Package plots writes a comparison or a trend as one HTML page, which has no
// script and fetches nothing. Its sentences are those of package render.
package plots

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/palette"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
)

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"css":     func() template.CSS { return template.CSS(palette.CSS + pageCSS) },
		"text":    render.Printable,
		"classes": classesOf,
		"at":      func(x float64) string { return fmt.Sprintf("%.1f", x) },
	}).Parse(pageHTML))
})

type page struct {
	Digest   render.Digest
	Warnings []string
	Sections []section
}

// A section has any of a list, plots and a table, in that order.
type section struct {
	render.Digest
	Plots []plot
	Head  []string
	Rows  [][]render.Phrase
}

// width is that of every plot, in the units of its drawing.
const width = 480

// A plot is a drawing in SVG's coordinates, painted in the order of its fields.
type plot struct {
	Name    string
	Verdict render.Phrase
	Caption string
	Height  float64
	Lines   []line
	Dots    []dot
	Marks   []line
	Labels  []label
}

type point struct{ X, Y float64 }

type line struct {
	Class  string
	Points []point
}

func segment(class string, x1, y1, x2, y2 float64) line {
	return line{class, []point{{x1, y1}, {x2, y2}}}
}

type dot struct {
	point
	Class, Tip string
}

type label struct {
	point
	Class, Text string
}

// maxDots is the most that are drawn of one set. More are thinned evenly.
const maxDots = 200

func thinned[T any](all []T) []T {
	if len(all) <= maxDots {
		return all
	}
	kept := make([]T, maxDots)
	for i := range kept {
		kept[i] = all[i*(len(all)-1)/(maxDots-1)]
	}
	return kept
}

func (p page) write(w io.Writer) error { return templates().Execute(w, p) }

var styleClasses = []struct {
	render.Style
	class string
}{{render.Code, "code"}, {render.Bold, "bold"}, {render.Red, "bad"}, {render.Green, "good"}, {render.Yellow, "warn"}}

func classesOf(style render.Style) string {
	var classes []string
	for _, s := range styleClasses {
		if style&s.Style != 0 {
			classes = append(classes, s.class)
		}
	}
	return strings.Join(classes, " ")
}
