package plots

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

// maxOthers is how many groups of no note get a plot in each section, without --all.
const maxOthers = 48

// WriteComparison writes the answer, and each group's lengths before and after.
func WriteComparison(w io.Writer, c render.Comparison) error {
	changed := section{Digest: render.Digest{Title: "What changed"}}
	operations := section{Digest: render.Digest{Title: "Other API operations"}}
	others := section{Digest: render.Digest{Title: "Other work"}}
	for _, s := range c.Slowdowns {
		if s.Unit != "" && s.Kind != spans.Run {
			inUnit := distribution(c, s.Group)
			inUnit.Name += " in " + s.Unit
			changed.Plots = append(changed.Plots, inUnit)
		}
	}
	hidden := 0
	for _, g := range slices.SortedStableFunc(slices.Values(c.Groups), func(a, b compare.Group) int { return cmp.Compare(b.TimeAdded.Abs(), a.TimeAdded.Abs()) }) {
		s := &others
		switch {
		case slices.Contains([]compare.Verdict{compare.Slower, compare.Faster, compare.MoreCalls, compare.Added, compare.Removed}, g.Verdict):
			s = &changed
		case g.Kind == spans.HTTP:
			s = &operations
		}
		isSlight := s == &others && max(g.Base.P95, g.New.P95) < c.Options.MinAbsolute
		if !c.All && (isSlight || s != &changed && len(s.Plots) == maxOthers) {
			hidden++
			continue
		}
		s.Plots = append(s.Plots, distribution(c, g))
	}
	p := page{Digest: c.Answer(), Warnings: c.Warnings, Sections: []section{{Digest: c.Verdict()}}}
	for _, t := range c.UnitTables() {
		p.Sections = append(p.Sections, section{Digest: t.Digest, Head: t.Head(), Rows: t.Rows})
	}
	plotted := slices.DeleteFunc([]section{changed, operations, others}, func(s section) bool { return s.Plots == nil })
	if len(plotted) > 0 {
		plotted[0].Note = fmt.Sprintf("A dot is one span, on a logarithmic scale; over %d are thinned evenly. The bar is the median, and a dashed one is where drift alone would put it.", maxDots)
	}
	runs := section{Digest: render.Digest{Title: "Runs"}, Head: []string{"", "base", "new", ""}, Rows: c.Setups()}
	if hidden > 0 {
		runs.Note = fmt.Sprintf("Not plotted: %s. --all plots them.", words.Count(hidden, "lesser group"))
	}
	p.Sections = slices.Concat(p.Sections, plotted, []section{runs})
	return p.write(w)
}

func distribution(c render.Comparison, g compare.Group) plot {
	const left, right, rowHeight, bottom = 48, width - 22, 36, 76
	base, next := c.Lengths(g)
	both := slices.Concat(base, next)
	ticks := logTicks(slices.Min(both), slices.Max(both))
	x := func(d time.Duration) float64 { return left + (right-left)*logShare(d, ticks) }

	p := plot{Name: c.GroupName(g), Verdict: render.VerdictOf(g), Caption: c.Caption(g), Height: bottom + 20}
	for i, tick := range ticks {
		p.Lines = append(p.Lines, segment("grid", x(tick), 2, x(tick), bottom))
		if i%(1+len(ticks)/9) == 0 {
			p.Labels = append(p.Labels, label{point{x(tick), bottom + 15}, "middle", tickName(tick)})
		}
	}
	for row, side := range []struct {
		name    string
		lengths []time.Duration
		median  time.Duration
	}{{"base", base, g.Base.Median}, {"new", next, g.New.Median}} {
		y := 21 + rowHeight*float64(row)
		p.Labels = append(p.Labels, label{point{left - 12, y + 4}, "end", side.name})
		for i, d := range thinned(side.lengths) {
			_, scatter := math.Modf(0.5 + float64(i)*math.Phi) // neighbours land far apart
			p.Dots = append(p.Dots, dot{point{x(d), y + 20*(scatter-0.5)}, side.name, words.Duration(d)})
		}
		if side.lengths != nil {
			p.Marks = append(p.Marks, segment("median", x(side.median), y-15, x(side.median), y+15))
		}
		if row == 1 && base != nil && next != nil && (compare.Drift{Factor: g.Drift}).Matters() {
			drifted := x(time.Duration(g.Drift * float64(g.Base.Median)))
			p.Marks = append(p.Marks, segment("drift", drifted, y-15, drifted, y+15))
		}
	}
	return p
}
