package render

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans/analysis"
)

// tables writes them all in a full report. Otherwise it writes the predictions
// where slots are a cause, and the largest totals where the causes explain little.
func (p reportPage) tables(r *analysis.Report) {
	if p.isFull() {
		p.breakdown(r.Breakdown, r.Duration)
		p.Paragraph(Faint.Of(Sharing))
		p.slowest(Rankings(r, p.top), 0)
		p.retries(r)
	} else if !isExplained(r) && r.Outcome != analysis.Failed {
		telling := slices.DeleteFunc(Rankings(r, p.top), func(ranking Ranking) bool { return ranking.Title == "modules" })
		for i, ranking := range telling {
			if ranking.Title == "types" { // a type of one resource only repeats it
				telling[i].Groups = slices.DeleteFunc(slices.Clone(ranking.Groups), func(g analysis.Group) bool { return g.Count == 1 })
			}
		}
		p.slowest(telling, max(r.Duration/10, time.Second))
	}
	lacksSlots := slices.ContainsFunc(r.Causes, func(c analysis.Cause) bool { return c.Code == "raise_parallelism" })
	if r.Walk != nil && (p.isFull() || lacksSlots && len(r.Walk.Predictions) > 0) {
		p.predictions(r)
	}
}

func (p *Page) breakdown(parts []analysis.Part, whole time.Duration) {
	const barWidth = 30
	p.Heading("Where the time went")
	var rows [][]Phrase
	row := func(label string, spent time.Duration) {
		bar := strings.Repeat("█", int(barWidth*float64(spent)/float64(parts[0].Time)+0.5))
		rows = append(rows, []Phrase{Plain(words.Duration(spent)), Plain(words.Percent(spent, whole)), Plain(label), Cyan.Of(bar)})
	}
	small := slices.IndexFunc(parts, func(part analysis.Part) bool { return part.Time < whole/100 })
	var rest time.Duration
	for i, part := range parts {
		if small >= 0 && small < len(parts)-1 && i >= small {
			rest += part.Time
		} else {
			row(categoryLabels[part.Category], part.Time)
		}
	}
	if rest >= time.Millisecond {
		row("all else", rest)
	}
	p.Table(p.titledInMarkdown(Column{"time", true}, Column{"share", true}, Column{Title: "on"}, Column{}), rows)
}

// titledInMarkdown is for a table that needs no head: Markdown must have one.
func (p *Page) titledInMarkdown(columns ...Column) []Column {
	for i := range columns {
		if !p.markdown {
			columns[i].Title = ""
		}
	}
	return columns
}

// A Ranking is the slowest groups of one sort.
type Ranking struct {
	Title  string
	Groups []analysis.Group
	unit   string // of a group's count, if that is worth showing
}

// Count returns "12 resources" or its like, or "".
func (r Ranking) Count(g analysis.Group) string {
	if r.unit == "" || g.Count == 0 {
		return ""
	}
	return words.Count(g.Count, r.unit)
}

// Rankings returns the first top groups of each sort that the run has.
func Rankings(r *analysis.Report, top int) (list []Ranking) {
	add := func(title, unit string, groups []analysis.Group) {
		if len(groups) > 0 {
			list = append(list, Ranking{title, groups[:min(top, len(groups))], unit})
		}
	}
	add("resources", "", r.Resources)
	add("modules", "resource", r.Modules)
	add("types", "resource", r.Types)
	add("API calls", "call", each(r.Operations, func(op analysis.Operation) analysis.Group { return op.Group }))
	return list
}

// slowest leaves out the groups that took less than least.
func (p *Page) slowest(rankings []Ranking, least time.Duration) {
	var rows [][]Phrase
	for _, ranking := range rankings {
		title := ranking.Title
		for _, g := range ranking.Groups {
			if g.Total < least {
				break
			}
			rows = append(rows, []Phrase{Faint.Of(title), Plain(words.Duration(g.Total)), Plain(ranking.Count(g)), Code.Of(g.Name)})
			title = ""
		}
	}
	if len(rows) > 0 {
		p.Heading("Slowest, by total time")
		p.Table(p.titledInMarkdown(Column{}, Column{"total", true}, Column{"count", true}, Column{Title: "name"}), rows)
	}
}

// Retried returns the operations that were throttled or retried, costliest first.
func Retried(r *analysis.Report) []analysis.Operation {
	retried := slices.DeleteFunc(slices.Clone(r.Operations), func(op analysis.Operation) bool { return op.Throttled+op.Retries == 0 })
	slices.SortStableFunc(retried, func(a, b analysis.Operation) int { return cmp.Compare(b.Backoff, a.Backoff) })
	return retried
}

func (p reportPage) retries(r *analysis.Report) {
	retried := Retried(r)
	if len(retried) == 0 {
		return
	}
	p.Heading("Throttling and retries")
	var rows [][]Phrase
	for _, op := range retried[:min(p.top, len(retried))] {
		rows = append(rows, []Phrase{
			Plain(words.Number(op.Count)), Plain(words.Number(op.Throttled)), Plain(words.Number(op.Retries)), Plain(words.Duration(op.Backoff)), Code.Of(op.Name),
		})
	}
	p.Table([]Column{{"calls", true}, {"throttled", true}, {"retries", true}, {"total backoff", true}, {Title: "operation"}}, rows)
	p.more(len(retried) - len(rows))
}
