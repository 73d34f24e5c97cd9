package render

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// A RunLeg is one row of a run's path: a step, or several that follow each other.
type RunLeg []analysis.PathStep

// RunLegs fits a run's path into a few rows. Up to limit of the longest steps keep a
// row each, as long as they stand out. Those between them share rows, which
// break where a large phase begins or ends. Slivers are left out.
func RunLegs(r *analysis.Report, limit int) (legs []RunLeg) {
	whole := RunLeg(r.RunPath).Duration()
	byLength := slices.SortedStableFunc(slices.Values(r.RunPath), func(a, b analysis.PathStep) int { return cmp.Compare(b.Duration, a.Duration) })
	least := whole / time.Duration(7*limit)
	if len(byLength) > limit {
		// One among many of about its length tells nothing.
		least = max(least, byLength[limit].Duration*11/10)
	}
	phases := map[string]time.Duration{}
	for _, step := range r.RunPath {
		phases[step.Phase] += step.Duration
	}
	standsOut := func(s analysis.PathStep) bool {
		return s.Duration >= least && (s.Kind != spans.Provider && s.Kind != spans.Phase || s.Duration >= whole/5)
	}
	isLarge := func(s analysis.PathStep) bool { return phases[s.Phase] >= whole/5 }
	for i, step := range r.RunPath {
		if before := r.RunPath[max(0, i-1)]; i == 0 || standsOut(before) || standsOut(step) || before.Phase != step.Phase && (isLarge(before) || isLarge(step)) {
			legs = append(legs, nil)
		}
		legs[len(legs)-1] = append(legs[len(legs)-1], step)
	}
	return slices.DeleteFunc(legs, func(l RunLeg) bool { return l.Duration() < whole/time.Duration(12*limit) })
}

// Duration returns the leg's part in the length of the run.
func (l RunLeg) Duration() (total time.Duration) {
	for _, step := range l {
		total += step.Duration
	}
	return total
}

// Longest returns the step that best stands for the leg.
func (l RunLeg) Longest() analysis.PathStep {
	return slices.MaxFunc(l, func(a, b analysis.PathStep) int { return cmp.Compare(a.Duration, b.Duration) })
}

// Phases names the phase that has nearly all of the leg, or the first and the last.
func (l RunLeg) Phases() string {
	main := l.Longest().Phase
	inMain := slices.DeleteFunc(slices.Clone(l), func(s analysis.PathStep) bool { return s.Phase != main })
	named := slices.DeleteFunc(slices.Clone(l), func(s analysis.PathStep) bool { return s.Phase == "" })
	if inMain.Duration() >= l.Duration()*4/5 || len(named) == 0 {
		return main
	}
	return strings.Join(slices.Compact([]string{named[0].Phase, named[len(named)-1].Phase}), " … ")
}

// Name is that of the step which is nearly all of the leg, or else sums up its
// resources. It is empty for a leg of a phase's own time and other small work.
func (l RunLeg) Name() string {
	resources := slices.DeleteFunc(slices.Clone(l), func(s analysis.PathStep) bool { return s.Kind != spans.Resource })
	switch longest := l.Longest(); {
	case longest.Duration >= l.Duration()*4/5 && longest.Kind != spans.Phase && longest.Kind != spans.Run:
		return longest.Name
	case resources.Duration() < l.Duration()/2:
		return ""
	case len(resources) == 1:
		return resources[0].Name + " and other work"
	}
	return resources.Longest().Name + " and " + words.Count(len(resources)-1, "other")
}

// Cause names what the steps spent their time on.
func (l RunLeg) Cause() string {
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

func (p reportPage) runPath(r *analysis.Report) {
	legs := RunLegs(r, p.top+1)
	if len(legs) == 0 || len(legs) == 1 && legs[0].Name() == "" && !p.isFull() {
		return
	}
	p.Heading("What set the run's length")
	var rows [][]Phrase
	for _, l := range legs {
		phase, what := l.Phases(), Plain(l.Name())
		switch what.Text {
		case "":
			phase, what.Text = "", phase
		case l.Longest().Name:
			what.Style = Code
		}
		rows = append(rows, []Phrase{Plain(words.Duration(l.Duration())), Faint.Of(phase), what, Plain(l.Cause())})
	}
	p.Table(p.titledInMarkdown(Column{"time", true}, Column{Title: "phase"}, Column{Title: "what"}, Column{Title: "spent on"}), rows)
	if f := findingOf(r, "parallelism_no_gain"); f != nil && (p.isFull() || len(r.Causes) == 0 || r.Causes[0].Saving < r.Duration/2) {
		p.Paragraph(Faint.Of(f.Message))
	}
}
