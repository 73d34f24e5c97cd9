package render

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// A leg is one row of a critical path: a step, or several that follow each other.
type leg []analysis.Step

// legsOf fits a path into about limit rows. The longest steps keep a row each,
// as long as they stand out, and the steps between them share one.
func legsOf(path []analysis.Step, limit int) []leg {
	alone := map[spans.SpanID]bool{}
	whole := leg(path).duration()
	for i, step := range slices.SortedStableFunc(slices.Values(path), func(a, b analysis.Step) int { return cmp.Compare(b.Duration, a.Duration) }) {
		alone[step.Span] = len(path) <= limit || i < limit/2 && step.Duration >= 2*whole/time.Duration(len(path))
	}
	var legs []leg
	for i, step := range path {
		if i == 0 || alone[step.Span] || alone[path[i-1].Span] {
			legs = append(legs, nil)
		}
		legs[len(legs)-1] = append(legs[len(legs)-1], step)
	}
	return legs
}

func (l leg) duration() (total time.Duration) {
	for _, step := range l {
		total += step.Duration
	}
	return total
}

// name is an address, or for several steps their number and commonest type.
func (l leg) name() string {
	if len(l) == 1 {
		return l[0].Address
	}
	counts, commonest := map[string]int{}, ""
	for _, step := range l {
		if counts[step.Type]++; counts[step.Type] > counts[commonest] {
			commonest = step.Type
		}
	}
	name := Number(counts[commonest]) + " × " + cmp.Or(commonest, "resource")
	if others := len(l) - counts[commonest]; others > 0 {
		name += " and " + Count(others, "other")
	}
	return name
}

func (l leg) waitedFor() string {
	is := func(blocker analysis.Blocker) bool {
		return slices.ContainsFunc(l, func(s analysis.Step) bool { return s.WaitedFor == blocker })
	}
	switch slot, dependency := is(analysis.Slot), is(analysis.Dependency); {
	case slot && dependency:
		return "both"
	case slot:
		return "slot"
	case dependency:
		return "dependency"
	}
	return ""
}

// cause names what the steps spent their time on.
func (l leg) cause() string {
	var parts []analysis.Part
	for _, step := range l {
		for _, part := range step.Breakdown {
			if i := slices.IndexFunc(parts, func(p analysis.Part) bool { return p.Category == part.Category }); i >= 0 {
				parts[i].Time += part.Time
			} else {
				parts = append(parts, part)
			}
		}
	}
	slices.SortStableFunc(parts, func(a, b analysis.Part) int { return cmp.Compare(b.Time, a.Time) })
	return mainParts(parts, l.duration(), 2)
}

// pathRows is how many rows a critical path may have when rankings have top.
func pathRows(top int) int { return max(top, 2*DefaultTop+1) }

func (p *Page) criticalPath(walk *analysis.Walk, top int) {
	p.Heading(fmt.Sprintf("Critical path of the %s walk (%s)", walk.Phase, Duration(walk.Duration)))
	var rows [][]Phrase
	for _, l := range legsOf(walk.CriticalPath, pathRows(top)) {
		name := Plain(l.name())
		if len(l) == 1 {
			name.Style = Code
		}
		rows = append(rows, []Phrase{Plain(Duration(l.duration())), Faint.Of(l.waitedFor()), name, Plain(l.cause())})
	}
	columns := []Column{{"time", true}, {Title: "waited for"}, {Title: "resource"}, {Title: "spent on"}}
	if leg(walk.CriticalPath).waitedFor() == "" {
		columns[1].Title = ""
	}
	p.Table(columns, rows)
}

// assumption is what every prediction rests on.
const assumption = "A replay of the measured times, assuming that they do not change with load."

func (p *Page) predictions(r *analysis.Report) {
	p.Heading(fmt.Sprintf("The %s walk at other -parallelism values", r.Walk.Phase))
	if len(r.Walk.Predictions) == 0 {
		p.Paragraph(Plain("No prediction: " + r.Walk.NoPrediction + "."))
		return
	}
	columns, row := []Column{{Title: "-parallelism"}}, []Phrase{Faint.Of("predicted")}
	for _, prediction := range r.Walk.Predictions {
		column, cell := Column{Number(prediction.Parallelism), true}, Plain(Duration(prediction.Duration))
		if prediction.Parallelism == r.Parallelism {
			column.Title, cell.Style = column.Title+" (now)", Bold
		}
		columns, row = append(columns, column), append(row, cell)
	}
	p.Table(columns, [][]Phrase{row})
	p.Paragraph(Faint.Of(assumption))
}
