package viewer

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

const (
	top    = 5  // the rows of a ranking
	listed = 10 // the rows of a full list that show before it is unfolded
)

// A summary is what the template "summary" shows of a run or a group.
type summary struct {
	*analysis.Report
	Number        int
	Opening, Rest []render.Point
	survey
}

// A list is one heading of the summary.
type list struct {
	Title, Column string
	Entries, More []entry // More is folded away
	Notes         []string
}

// An entry leads to a span.
type entry struct {
	Span                     spans.SpanID
	Name, Aside, Time, Small string
}

func summaryOf(number int, shown *spans.Span, report *analysis.Report) summary {
	opening, rest := render.Answer(report)
	return summary{report, number, opening, rest, surveyOf(shown)}
}

// Opens returns the span on which the page opens: the failure, or else the
// first cause, or else whatever the summary begins with.
func (s summary) Opens() spans.SpanID {
	if len(s.Opening) == 0 {
		return spans.SpanID{}
	}
	first := s.Opening[0]
	switch {
	case first.Code == string(analysis.Failed):
		return cmp.Or(first.Span, s.Span)
	case len(s.Causes) > 0:
		return cmp.Or(s.Causes[0].Span, first.Span)
	}
	return first.Span
}

// IsInferred reports whether a span's start or end is.
func (s summary) IsInferred(id spans.SpanID) bool { return s.inferred[id] }

// A card is a point as the summary shows it.
type card struct {
	render.Point
	IsInferred bool
}

// CardOf marks a cause that rests on an inferred span.
func (s summary) CardOf(point render.Point) card {
	return card{point, point.Subject != "" && s.inferred[point.Span]}
}

// CountsStarts reports whether the breakdown shows time that went to starting providers.
func (s summary) CountsStarts() bool {
	return slices.ContainsFunc(s.Breakdown, func(p analysis.Part) bool { return p.Category == analysis.Plugins && p.Time >= s.Duration/100 })
}

// Ending lists what failed and what was still running.
func (s summary) Ending() []list {
	var failed, running []entry
	for _, f := range s.Failures {
		failed = append(failed, entry{Span: f.Span, Name: f.Address, Aside: f.Unit, Small: f.Error})
	}
	if len(failed) == 1 { // the opening has named it
		failed = nil
	}
	for _, a := range s.Running {
		running = append(running, entry{a.Span, a.Name, a.Unit, words.Duration(a.Elapsed), a.Doing})
	}
	return []list{newList("Failed", "", failed), newList("Still running when the log ends", "", running)}
}

// Path lists what set the length of a run or, for a group, its units and what they repeat.
func (s summary) Path() []list {
	if s.Estate != nil {
		return []list{s.units(), s.repeats()}
	}
	path := list{Title: "What set the run's length"}
	for _, leg := range render.RunLegs(s.Report, top) {
		inferred := s.inferred[leg[0].Span] || s.inferred[leg[len(leg)-1].Span]
		e := entry{leg.Longest().Span, leg.Name(), leg.Phases(), timeText(leg.Duration(), inferred), leg.Cause()}
		if e.Name == "" {
			e.Name, e.Aside = cmp.Or(e.Aside, s.Name), ""
		}
		path.Entries = append(path.Entries, e)
	}
	return []list{path}
}

// CriticalPath lists the units that set a group's length. A run has none.
func (s summary) CriticalPath() []list {
	if s.Estate == nil {
		return nil
	}
	path := list{Title: "Critical path", Notes: []string{render.Order(s.Estate), render.BetweenRuns(s.Report)}}
	for _, leg := range render.UnitLegs(s.Estate, listed) {
		first, last := laneID(leg[0].Unit), laneID(leg[len(leg)-1].Unit)
		path.Entries = append(path.Entries, entry{first, leg.Name(), "", timeText(leg.Duration(), s.inferred[first] || s.inferred[last]), leg.Cause()})
	}
	return []list{path}
}

func (s summary) units() list {
	var entries []entry
	for _, u := range s.Estate.Units {
		var notes []string
		if u.OnPath {
			notes = append(notes, "on the path")
		}
		if u.Outcome != analysis.Finished {
			notes = append(notes, strings.ReplaceAll(string(u.Outcome), "_", " "))
		}
		lane := laneID(u.Name)
		spent := render.RunLeg{{Duration: u.Duration, Breakdown: u.Breakdown}}.Cause()
		entries = append(entries, entry{lane, u.Name, strings.Join(notes, ", "), timeText(u.Duration, s.inferred[lane]), spent})
	}
	return newList("Slowest units", "", entries)
}

func (s summary) repeats() list {
	var entries []entry
	for _, r := range s.Estate.Repeats {
		entries = append(entries, entry{Span: r.Slowest, Name: render.Repetition(r)})
	}
	return newList("What repeats", "", entries)
}

// Totals lists the rankings, and the calls that were sent again.
func (s summary) Totals() (lists []list) {
	for _, ranking := range render.Rankings(s.Report, top) {
		l := list{Title: "Slowest " + ranking.Title, Column: "total"}
		for _, g := range ranking.Groups {
			l.Entries = append(l.Entries, entry{Span: g.Slowest, Name: g.Name, Aside: ranking.Count(g), Time: timeText(g.Total, s.inferredTotals[g.Name] || s.inferred[g.Slowest])})
		}
		lists = append(lists, l)
	}
	var retried []entry
	for _, op := range render.Retried(s.Report) {
		counts := words.Count(op.Count, "call") + ", " + words.Number(op.Throttled) + " throttled, " + words.Number(op.Retries) + " sent again"
		call := cmp.Or(s.throttled[op.Name], s.failed[op.Name], op.Slowest)
		retried = append(retried, entry{Span: call, Name: op.Name, Time: words.Duration(op.Backoff), Small: counts})
	}
	return append(lists, newList("Throttling and retries", "backoff", retried))
}

func newList(title, column string, entries []entry) list {
	shown := min(len(entries), listed)
	return list{Title: title, Column: column, Entries: entries[:shown], More: entries[shown:]}
}

func timeText(d time.Duration, inferred bool) string {
	if inferred {
		return "≈ " + words.Duration(d)
	}
	return words.Duration(d)
}
