package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// A UnitLeg is one row of a group's critical path: a unit, or several that follow each other.
type UnitLeg []analysis.UnitStep

// UnitLegs fits a critical path into a few rows. Up to limit of the longest units
// keep a row each, and those between them share rows.
func UnitLegs(e *analysis.Estate, limit int) (legs []UnitLeg) {
	places := make([]int, len(e.CriticalPath))
	for i := range places {
		places[i] = i
	}
	if len(places) > 2*limit {
		slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(e.CriticalPath[b].Duration, e.CriticalPath[a].Duration) })
		places = places[:limit]
	}
	for i, step := range e.CriticalPath {
		if i == 0 || slices.Contains(places, i) || slices.Contains(places, i-1) {
			legs = append(legs, nil)
		}
		legs[len(legs)-1] = append(legs[len(legs)-1], step)
	}
	return legs
}

// Duration returns the time of the leg's units.
func (l UnitLeg) Duration() (total time.Duration) {
	for _, step := range l {
		total += step.Duration
	}
	return total
}

// Name returns "network" or "dns … app (12 units)".
func (l UnitLeg) Name() string {
	if len(l) == 1 {
		return l[0].Unit
	}
	return fmt.Sprintf("%s … %s (%s)", l[0].Unit, l[len(l)-1].Unit, words.Count(len(l), "unit"))
}

// Cause names what the units spent their time on.
func (l UnitLeg) Cause() string {
	return RunLeg(each(l, func(s analysis.UnitStep) analysis.PathStep {
		return analysis.PathStep{Duration: s.Duration, Breakdown: s.Breakdown}
	})).Cause()
}

func isInferred(s analysis.UnitStep) bool {
	return s.WaitedFor == analysis.Earlier || s.WaitedFor == analysis.Slot
}

// Order says what the order of a critical path rests on. It is empty for a path of one unit.
func Order(e *analysis.Estate) string {
	counts := map[analysis.Blocker]int{}
	for _, step := range e.CriticalPath {
		counts[step.WaitedFor]++
	}
	const byTime = "is inferred from time: each is taken to have waited for the one that ended last before it."
	switch known, earlier, queued := counts[analysis.Dependency], counts[analysis.Earlier], counts[analysis.Slot]; {
	case earlier+queued+known == 0:
		return ""
	case earlier+queued == 0:
		return "The order is that of the units' dependencies."
	case earlier == 0:
		return fmt.Sprintf("The order is that of the units' dependencies, but for %s whose wait for a place under Terragrunt's --parallelism is inferred from time.", words.Count(queued, "unit"))
	case known == 0:
		return "The order of the units " + byTime
	default:
		return fmt.Sprintf("The order is that of known dependencies for %s. For %s it %s", words.Count(known, "unit"), words.Number(earlier+queued), byTime)
	}
}

// BetweenRuns says how much of a group's critical path is not its units' own runs. It may be empty.
func BetweenRuns(r *analysis.Report) string {
	portion := func(d time.Duration) string { return words.Duration(d) + " (" + words.Percent(d, r.Duration) + ")" }
	switch e := r.Estate; {
	case e.Between+e.Outputs < time.Millisecond:
		return ""
	case e.Launcher == "":
		return "Of the path, " + portion(e.Between) + " passed between runs, outside Terraform."
	case e.Outputs == 0:
		return "Of the path, " + portion(e.Between) + " was Terragrunt's own time between runs."
	default:
		return "Of the path, " + portion(e.Between) + " was Terragrunt's own time between runs, and " + portion(e.Outputs) + " went to reading dependencies' outputs."
	}
}

// Repetition returns "init ran 300 times, 22m00s in all", with its time on the critical path.
func Repetition(r analysis.Repeat) string {
	verb := map[spans.Kind]string{spans.Provider: "started"}[r.Kind]
	text := fmt.Sprintf("%s %s %s times, %s in all", r.Name, cmp.Or(verb, "ran"), words.Number(r.Count), words.Duration(r.Total))
	if r.OnPath > 0 && r.OnPath < r.Total {
		text += ", " + words.Duration(r.OnPath) + " of it in runs on the critical path"
	}
	return text + "."
}

// pathInBrief returns "Critical path: network → database → app".
func pathInBrief(e *analysis.Estate) string {
	text := "Critical path"
	if slices.ContainsFunc(e.CriticalPath, isInferred) {
		text += ", inferred from time"
	}
	return text + ": " + strings.Join(each(UnitLegs(e, DefaultTop), UnitLeg.Name), " → ")
}

func (p reportPage) estate(r *analysis.Report) {
	p.Heading("Critical path")
	var rows [][]Phrase
	for _, l := range UnitLegs(r.Estate, p.top+2) {
		name := Plain(l.Name())
		if len(l) == 1 {
			name.Style = Code
		}
		rows = append(rows, []Phrase{Plain(words.Duration(l.Duration())), name, Plain(l.Cause())})
	}
	p.Table(p.titledInMarkdown(Column{"time", true}, Column{Title: "unit"}, Column{Title: "spent on"}), rows)
	if between := BetweenRuns(r); between != "" {
		p.Paragraph(Plain(between))
	}
	if order := Order(r.Estate); order != "" {
		p.Paragraph(Faint.Of(order))
	}
	p.units(r.Estate.Units)
	if repeats := r.Estate.Repeats; len(repeats) > 0 {
		p.Heading("What repeats")
		for _, repeat := range repeats[:min(len(repeats), p.top+1)] {
			p.Item(Plain(Repetition(repeat)))
		}
	}
}

func (p reportPage) units(units []analysis.Unit) {
	if len(units) < 2 {
		return
	}
	p.Heading("Slowest units")
	var rows [][]Phrase
	for _, u := range units[:min(len(units), p.top+2)] {
		note := Faint.Of("not on the path")
		if u.OnPath {
			note = Plain("on the path")
		}
		if u.Outcome != analysis.Finished {
			note = Red.Of(note.Text + ", " + strings.ReplaceAll(string(u.Outcome), "_", " "))
		}
		rows = append(rows, []Phrase{Plain(words.Duration(u.Duration)), Code.Of(u.Name), Plain(mainParts(u.Breakdown, u.Duration, 2)), note})
	}
	p.Table(p.titledInMarkdown(Column{"time", true}, Column{Title: "unit"}, Column{Title: "spent on"}, Column{}), rows)
	p.more(len(units) - len(rows))
}
