package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans/analysis"
)

// DefaultTop is the number of rows of each ranking that fits a screen.
const DefaultTop = 3

// categoryLabels holds what each category is called in a table.
var categoryLabels = map[analysis.Category]string{
	analysis.StartUp:      "start-up",
	analysis.Plugins:      "plugin starts and schemas",
	analysis.Core:         "Terraform's own work",
	analysis.State:        "reading and saving state",
	analysis.Install:      "installing",
	analysis.Provider:     "provider work",
	analysis.Provisioner:  "provisioners",
	analysis.API:          "API latency",
	analysis.Backoff:      "backoff",
	analysis.Poll:         "polling",
	analysis.Lock:         "state lock",
	analysis.ProviderLock: "provider's lock",
	analysis.Approval:     "approval",
	analysis.Unexplained:  "not shown by the log",
}

// Label returns what a category is called in a table.
func Label(c analysis.Category) string { return categoryLabels[c] }

// Sharing says how a breakdown treats work that overlaps.
const Sharing = "Where work overlaps, each moment is shared equally among the things in progress."

// Headline returns "terraform apply took 37.8s" or its like for a bad ending.
func Headline(r *analysis.Report) string {
	verb := map[analysis.Outcome]string{
		analysis.Failed:      "failed after",
		analysis.Interrupted: "was interrupted after",
		analysis.CutOff:      "is cut off at",
	}[r.Outcome]
	return r.Name + " " + cmp.Or(verb, "took") + " " + words.Duration(r.Duration)
}

// Facts returns what goes under the headline.
func Facts(r *analysis.Report) []string {
	list := []string{r.Start.Format("2006-01-02 15:04:05 MST")}
	add := func(known bool, fact string) {
		if known {
			list = append(list, fact)
		}
	}
	add(r.Service.Version != "", "v"+r.Service.Version)
	add(len(r.Resources) > 0, words.Count(len(r.Resources), "resource"))
	add(r.Calls > 0, words.Count(r.Calls, "API call"))
	add(r.Parallelism > 0, fmt.Sprintf("-parallelism=%d", r.Parallelism))
	add(r.LogLevel != "", r.LogLevel+" log")
	return list
}

// Brief returns a report in at most four lines of unescaped text: the
// headline with the largest parts, and the first findings.
func Brief(r *analysis.Report) []string {
	lines := []string{Headline(r) + ": " + mainParts(r.Breakdown, r.Duration, 3)}
	for _, f := range r.Findings[:min(3, len(r.Findings))] {
		lines = append(lines, f.Message)
	}
	return lines
}

// mainParts names up to limit parts that are each a fifth of whole.
func mainParts(parts []analysis.Part, whole time.Duration, limit int) string {
	var names []string
	for i, part := range parts[:min(limit, len(parts))] {
		if i == 0 || part.Time >= whole/5 {
			names = append(names, words.Percent(part.Time, whole)+" "+categoryLabels[part.Category])
		}
	}
	return strings.Join(names, ", ")
}

// Report writes a run's report under a title, with top rows in each ranking.
func (p *Page) Report(title string, r *analysis.Report, top int) {
	p.Title(title)
	p.Paragraph(Faint.Of(strings.Join(Facts(r), " · ")))
	p.findings(r, top)
	p.failures(r, top)
	p.running(r, top)
	if len(r.Breakdown) == 1 && r.Duration < time.Second && r.Walk == nil {
		return // a command that did nothing, such as terraform version
	}
	p.breakdown(r)
	if r.Walk != nil {
		p.criticalPath(r.Walk, top)
	}
	p.slowest(r, top)
	p.retries(r, top)
	if r.Walk != nil {
		p.predictions(r)
	}
	if len(r.Caveats) > 0 {
		p.Gap()
		p.Paragraph(Faint.Of(strings.Join(r.Caveats, " ")))
	}
}

func (p *Page) findings(r *analysis.Report, top int) {
	if len(r.Findings) == 0 {
		return
	}
	p.Heading("Findings")
	shown := r.Findings[:min(len(r.Findings), top+2)]
	for _, f := range shown {
		style := Style(0)
		if f.Code == string(r.Outcome) {
			style = Red
		}
		p.Item(style.Of(f.Message+" "), Faint.Of("→ "+f.Advice))
	}
	p.more(len(r.Findings) - len(shown))
}

func (p *Page) more(hidden int) {
	if hidden > 0 {
		p.Paragraph(Faint.Of(fmt.Sprintf("and %s more; --top N shows more", words.Number(hidden))))
	}
}

// failures lists them when the finding, which names the first, is not enough.
func (p *Page) failures(r *analysis.Report, top int) {
	if len(r.Failures) < 2 {
		return
	}
	p.Heading("Failed")
	shown := r.Failures[:min(len(r.Failures), top+2)]
	for _, f := range shown {
		p.Item((Code | Red).Of(f.Address), Plain(strings.TrimSuffix(": "+f.Error, ": ")))
	}
	p.more(len(r.Failures) - len(shown))
}

func (p *Page) running(r *analysis.Report, top int) {
	if len(r.Running) == 0 {
		return
	}
	p.Heading("Still running when the log ends")
	var rows [][]Phrase
	for _, a := range r.Running[:min(len(r.Running), max(top, 10))] {
		rows = append(rows, []Phrase{Plain(words.Duration(a.Elapsed)), Faint.Of(fmt.Sprint(a.Line)), (Code | Yellow).Of(a.Name), Plain(a.Doing)})
	}
	p.Table([]Column{{"for", true}, {"line", true}, {Title: "what"}, {}}, rows)
	p.more(len(r.Running) - len(rows))
}

func (p *Page) breakdown(r *analysis.Report) {
	const barWidth = 30
	p.Heading("Where the time went")
	var rows [][]Phrase
	row := func(label string, spent time.Duration) {
		bar := strings.Repeat("█", int(barWidth*float64(spent)/float64(r.Breakdown[0].Time)+0.5))
		rows = append(rows, []Phrase{Plain(words.Duration(spent)), Plain(words.Percent(spent, r.Duration)), Plain(label), Cyan.Of(bar)})
	}
	small := slices.IndexFunc(r.Breakdown, func(part analysis.Part) bool { return part.Time < r.Duration/100 })
	var rest time.Duration
	for i, part := range r.Breakdown {
		if small >= 0 && small < len(r.Breakdown)-1 && i >= small {
			rest += part.Time
		} else {
			row(categoryLabels[part.Category], part.Time)
		}
	}
	if rest >= time.Millisecond {
		row("all else", rest)
	}
	p.Table(p.titledInMarkdown(Column{"time", true}, Column{"share", true}, Column{Title: "on"}, Column{}), rows)
	p.Paragraph(Faint.Of(Sharing))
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

func (p *Page) slowest(r *analysis.Report, top int) {
	var rows [][]Phrase
	for _, ranking := range Rankings(r, top) {
		title := ranking.Title
		for _, g := range ranking.Groups {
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

func (p *Page) retries(r *analysis.Report, top int) {
	retried := Retried(r)
	if len(retried) == 0 {
		return
	}
	p.Heading("Throttling and retries")
	var rows [][]Phrase
	for _, op := range retried[:min(top, len(retried))] {
		rows = append(rows, []Phrase{
			Plain(words.Number(op.Count)), Plain(words.Number(op.Throttled)), Plain(words.Number(op.Retries)), Plain(words.Duration(op.Backoff)), Code.Of(op.Name),
		})
	}
	p.Table([]Column{{"calls", true}, {"throttled", true}, {"retries", true}, {"total backoff", true}, {Title: "operation"}}, rows)
	p.more(len(retried) - len(rows))
}
