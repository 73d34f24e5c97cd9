package render

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// A Leg is one row of a critical path: a step, or several that follow each other.
type Leg []analysis.Step

// Legs fits a path into eight rows, or top if that is more. The longest steps
// keep a row each, as long as they stand out, and those between them share
// rows: by type if that fits, or else from one dependency to the next.
func Legs(path []analysis.Step, top int) []Leg {
	limit := max(top, 8)
	path = slices.Clone(path)
	for i := 1; i < len(path); i++ {
		if a, b := &path[i-1], &path[i]; a.Address == b.Address && a.Action != "" && b.Action != "" { // a replacement
			a.Address, b.Address = a.Address+" ("+a.Action+")", b.Address+" ("+b.Action+")"
		}
	}
	alone := map[spans.SpanID]bool{}
	whole := Leg(path).Duration()
	for i, step := range slices.SortedStableFunc(slices.Values(path), func(a, b analysis.Step) int { return cmp.Compare(b.Duration, a.Duration) }) {
		alone[step.Span] = len(path) <= limit || i < (limit-1)/2 && step.Duration >= max(whole/20, 3*whole/time.Duration(2*len(path)))
	}
	standsOut := func(a, b analysis.Step) bool { return alone[a.Span] || alone[b.Span] }
	for _, apart := range []func(a, b analysis.Step) bool{
		func(a, b analysis.Step) bool { return standsOut(a, b) || a.Type != b.Type },
		func(a, b analysis.Step) bool { return standsOut(a, b) || b.WaitedFor == analysis.Dependency },
	} {
		if legs := splitPath(path, apart); len(legs) <= limit {
			return legs
		}
	}
	return splitPath(path, standsOut)
}

func splitPath(path []analysis.Step, apart func(a, b analysis.Step) bool) (legs []Leg) {
	for i, step := range path {
		if i == 0 || apart(path[i-1], step) {
			legs = append(legs, nil)
		}
		legs[len(legs)-1] = append(legs[len(legs)-1], step)
	}
	return legs
}

// Duration leaves out the time between the steps.
func (l Leg) Duration() (total time.Duration) {
	for _, step := range l {
		total += step.Duration
	}
	return total
}

// Name is an address, or for several steps the type of most or the longest one.
func (l Leg) Name() string {
	if len(l) == 1 {
		return l[0].Address
	}
	counts, commonest := map[string]int{}, ""
	for _, step := range l {
		counts[step.Type]++
		if counts[step.Type] > counts[commonest] {
			commonest = step.Type
		}
	}
	name, named := words.Number(counts[commonest])+" × "+cmp.Or(commonest, "resource"), counts[commonest]
	if named <= len(l)/2 {
		name, named = slices.MaxFunc(l, func(a, b analysis.Step) int { return cmp.Compare(a.Duration, b.Duration) }).Address, 1
	}
	if others := len(l) - named; others > 0 {
		name += " and " + words.Count(others, "other")
	}
	return name
}

// WaitedFor names what held the steps back, or is empty.
func (l Leg) WaitedFor() string {
	is := func(blocker analysis.Blocker) bool {
		return slices.ContainsFunc(l, func(s analysis.Step) bool { return s.WaitedFor == blocker })
	}
	switch slot, dependency := is(analysis.Slot), is(analysis.Dependency); {
	case slot && dependency:
		return "slots, dependencies"
	case slot:
		return "a slot"
	case dependency:
		return "a dependency"
	case is(analysis.ProviderStart):
		return "its provider"
	}
	return ""
}

// Cause names what the steps spent their time on.
func (l Leg) Cause() string {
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
	return mainParts(parts, l.Duration(), 2)
}

// OffPath returns a sentence on the time of a walk that its critical path's
// resources do not account for, or "" when that is little.
func OffPath(walk *analysis.Walk) string {
	first := walk.CriticalPath[0]
	switch rest := walk.Duration - Leg(walk.CriticalPath).Duration(); {
	case rest < walk.Duration/20 || rest < 10*time.Millisecond:
		return ""
	case first.WaitedFor == analysis.ProviderStart && first.Delay > rest/2:
		return "It began " + words.Duration(first.Delay) + " into the walk, when its provider was ready."
	default:
		return "Another " + words.Duration(rest) + " passed before and between these steps."
	}
}

// Assumption is what every prediction rests on.
const Assumption = "A replay of the measured times, assuming that they do not change with load."

func (p *Page) predictions(r *analysis.Report) {
	p.Heading(fmt.Sprintf("The %s walk at other -parallelism values", r.Walk.Phase))
	if len(r.Walk.Predictions) == 0 {
		p.Paragraph(Plain("No prediction: " + r.Walk.NoPrediction + "."))
		return
	}
	columns, row := []Column{{Title: "-parallelism"}}, []Phrase{Faint.Of("predicted")}
	for _, prediction := range r.Walk.Predictions {
		column, cell := Column{words.Number(prediction.Parallelism), true}, Plain(words.Duration(prediction.Duration))
		if prediction.Parallelism == r.Parallelism {
			column.Title, cell.Style = column.Title+" (now)", Bold
		}
		columns, row = append(columns, column), append(row, cell)
	}
	p.Table(columns, [][]Phrase{row})
	p.Paragraph(Faint.Of(Assumption))
}
