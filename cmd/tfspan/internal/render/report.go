package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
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
	analysis.Between:      "between runs",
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
	length := words.Duration(r.Duration)
	if r.TimesUnreliable {
		length = "an unknown time"
	}
	return r.Name + " " + cmp.Or(verb, "took") + " " + length
}

const startLayout = "2006-01-02 15:04:05 MST"

// Facts returns what goes under the headline.
func Facts(r *analysis.Report) []string {
	list := []string{r.Start.Format(startLayout)}
	add := func(known bool, fact string) {
		if known {
			list = append(list, fact)
		}
	}
	add(r.Service.Version != "", "v"+r.Service.Version)
	if e := r.Estate; e != nil {
		programs := each(e.Runs, func(run *analysis.Report) spans.Service { return run.Service })
		list = append(list, versionsOf(slices.DeleteFunc(programs, func(s spans.Service) bool { return s.Version == "" }))...)
	}
	list = append(list, versionsOf(r.Providers)...)
	if e := r.Estate; e != nil {
		add(len(e.Units) > 0, words.Count(len(e.Units), "unit"))
		add(true, words.Count(len(e.Runs), "run"))
	}
	add(len(r.Resources) > 0, words.Count(len(r.Resources), "resource"))
	add(r.Calls > 0, words.Count(r.Calls, "API call"))
	add(r.Parallelism > 0, fmt.Sprintf("-parallelism=%d", r.Parallelism))
	add(r.LogLevel != "", r.LogLevel+" log")
	return list
}

// versionsOf returns "aws 5.100.0, 6.1.0" for each program, in order of name.
func versionsOf(programs []spans.Service) (list []string) {
	versions := map[string][]string{}
	for _, p := range programs {
		name := strings.TrimPrefix(p.Name, "terraform-provider-")
		versions[name] = append(versions[name], p.Version)
	}
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		distinct := slices.Compact(slices.Sorted(slices.Values(versions[name])))
		list = append(list, strings.TrimSpace(name+" "+strings.TrimPrefix(strings.Join(distinct, ", "), ", ")))
	}
	return list
}

// inUnit returns "unit: name" in a group's report.
func inUnit(r *analysis.Report, unit, name string) string {
	if r.Estate == nil {
		return name
	}
	return unit + ": " + name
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

// A reportPage is a page on which one report is being written.
type reportPage struct {
	*Page
	top     int // above [DefaultTop] it asks for every table, with that many rows
	command showCommand
}

func (p reportPage) isFull() bool { return p.top > DefaultTop }

// report writes what goes under the headline: the answer, and then what else matters.
func (p reportPage) report(r *analysis.Report) {
	defer p.notes(r)
	if r.Selection != nil && !r.TimesUnreliable {
		p.selection(r)
		return
	}
	p.answer(r)
	p.failures(r)
	p.running(r)
	switch {
	case r.TimesUnreliable:
	case r.Estate != nil:
		p.estate(r)
		if p.isFull() {
			p.tables(r)
		}
	case p.isFull() || r.Duration >= time.Second || r.Walk != nil:
		p.runPath(r)
		p.tables(r)
	}
}

// notes writes the facts, and each warning and caveat that the page lacks so far.
// On a terminal the warnings have gone to standard error.
func (p *Page) notes(r *analysis.Report) {
	p.Gap()
	for _, w := range r.Warnings {
		if p.markdown && !p.said[w.Message] {
			p.Item(Bold.Of("Warning"), Plain(fmt.Sprintf(", log line %d: %s.", w.Line, w.Message)))
		}
		p.said[w.Message] = true
	}
	p.facts(Facts(r))
	if caveats := slices.DeleteFunc(slices.Clone(r.Caveats), func(text string) bool { return p.said[text] }); len(caveats) > 0 {
		p.Paragraph(Faint.Of(strings.Join(caveats, " ")))
	}
	for _, text := range r.Caveats {
		p.said[text] = true
	}
}

// facts breaks its line only between two of them.
func (p *Page) facts(list []string) {
	style := Faint | Code
	if p.markdown {
		style = Faint
	}
	var phrases []Phrase
	for _, fact := range list {
		phrases = append(phrases, style.Of(fact), Faint.Of(" · "))
	}
	p.Paragraph(phrases[:len(phrases)-1]...)
}

func (p *Page) more(hidden int) {
	if hidden > 0 {
		p.Paragraph(Faint.Of(fmt.Sprintf("and %s more; --top N shows more", words.Number(hidden))))
	}
}

// failures lists them when the finding, which names the first, is not enough.
func (p reportPage) failures(r *analysis.Report) {
	if len(r.Failures) < 2 {
		return
	}
	p.Heading("Failed")
	shown := r.Failures[:min(len(r.Failures), p.top+2)]
	for _, f := range shown {
		p.Item((Code | Red).Of(inUnit(r, f.Unit, f.Address)), Plain(strings.TrimSuffix(": "+f.Error, ": ")))
	}
	p.more(len(r.Failures) - len(shown))
}

func (p reportPage) running(r *analysis.Report) {
	// The answer has named the one that has run longest.
	if len(r.Running) < 2 && !p.isFull() || len(r.Running) == 0 {
		return
	}
	p.Heading("Still running when the log ends")
	var rows [][]Phrase
	for _, a := range r.Running[:min(len(r.Running), p.top+2)] {
		rows = append(rows, []Phrase{Plain(words.Duration(a.Elapsed)), Faint.Of(fmt.Sprint(a.Line)), (Code | Yellow).Of(inUnit(r, a.Unit, a.Name)), Plain(a.Doing)})
	}
	p.Table([]Column{{"for", true}, {"line", true}, {Title: "what"}, {}}, rows)
	p.more(len(r.Running) - len(rows))
}
