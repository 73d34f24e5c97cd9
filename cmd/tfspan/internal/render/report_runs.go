package render

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/internal/safejson"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans/analysis"
)

// Reports holds the choices of how to write the reports of a LOG.
type Reports struct {
	analysis.Options
	Unit   string // if set, its runs are reported in place of their group
	Format Format
	Top    int // rows in each ranking
	// Show returns the command that prints a cause's evidence, or "". It may be nil.
	// JSON leaves it out, so as to be the same for a log under any name and for its saved trace.
	Show func(*convert.Run, analysis.Cause) string
}

// A showCommand is [Reports.Show] for one run.
type showCommand func(analysis.Cause) string

func (o Reports) showFor(run *convert.Run) showCommand {
	return func(c analysis.Cause) string {
		if o.Show == nil {
			return ""
		}
		return o.Show(run, c)
	}
}

// WriteReports is [Reports.Write] with no further choices.
func WriteReports(w io.Writer, format Format, top int, runs iter.Seq2[*convert.Run, error]) error {
	return Reports{Format: format, Top: top}.Write(w, runs)
}

// Write writes the report of each run or group, holding one trace at a time. As
// text, several open with an index, and those before an error are still written.
func (o Reports) Write(w io.Writer, runs iter.Seq2[*convert.Run, error]) error {
	if o.Format == JSON {
		return o.writeJSON(w, runs)
	}
	type entry struct {
		number   int
		headline string
		row      []Phrase
		body     []byte
	}
	var (
		entries []entry
		failure error
		page    = NewPage(w, o.Format)
	)
	for r, err := range o.analyze(runs) {
		if err != nil {
			failure = err
			break
		}
		body := page.draft(func(p *Page) { reportPage{p, o.Top, r.show}.report(r.Report) })
		entries = append(entries, entry{r.number, Headline(r.Report), indexRow(r), body})
	}
	if len(entries) > 1 {
		page.Title(words.Count(len(entries), "run"))
		page.Table([]Column{{"run", true}, {Title: "start"}, {Title: "what"}, {Title: "largest cause"}}, each(entries, func(e entry) []Phrase { return e.row }))
	}
	for _, e := range entries {
		if len(entries) > 1 || e.number > 1 || failure != nil {
			e.headline = fmt.Sprintf("Run %d: %s", e.number, e.headline)
		}
		page.Title(e.headline)
		_, _ = page.out.Write(e.body)
	}
	return cmp.Or(page.Flush(), failure)
}

// draft returns what write would put under a title.
func (p *Page) draft(write func(*Page)) []byte {
	var text bytes.Buffer
	copied := *p
	copied.out, copied.last = bufio.NewWriter(&text), headingBlock
	write(&copied)
	_ = copied.Flush() // into memory
	return text.Bytes()
}

func indexRow(r reported) []Phrase {
	what, cause := Plain(Headline(r.Report)), ""
	if r.Outcome != analysis.Finished {
		what.Style = Red
	}
	if len(r.Causes) > 0 {
		cause = fmt.Sprintf("%s, %s: %s", r.Causes[0].Code, words.Duration(r.Causes[0].Saving), r.Causes[0].Subject)
	}
	return []Phrase{Plain(fmt.Sprint(r.number)), Faint.Of(r.Start.Format(startLayout)), what, Plain(cause)}
}

// writeJSON writes {"runs": [...]} and, if there is a group, "group" after it.
func (o Reports) writeJSON(w io.Writer, runs iter.Seq2[*convert.Run, error]) error {
	write := func(before, indent string, value any) error {
		text, err := json.MarshalIndent(value, indent, "  ")
		if err == nil {
			_, err = fmt.Fprintf(w, "%s%s", before, safejson.Escape(text))
		}
		return err
	}
	var (
		before = "{\n  \"runs\": [\n    "
		number int
		groups []estateJSON
	)
	for whole, err := range o.analyze(runs) {
		if err != nil {
			return err
		}
		reports := []*analysis.Report{whole.Report}
		number = max(number, whole.number-1)
		if whole.Estate != nil {
			reports, groups = whole.Estate.Runs, append(groups, newEstateJSON(number+1, whole.Report))
		}
		for _, r := range reports {
			number++
			if err := write(before, "    ", newRunJSON(number, r)); err != nil {
				return err
			}
			before = ",\n    "
		}
	}
	_, err := io.WriteString(w, "\n  ]")
	if len(groups) > 0 {
		err = cmp.Or(err, write(",\n  \"group\": ", "  ", groups[len(groups)-1]))
	}
	if len(groups) > 1 {
		err = cmp.Or(err, write(",\n  \"earlier_groups\": ", "  ", groups[:len(groups)-1]))
	}
	_, endErr := io.WriteString(w, "\n}\n")
	return cmp.Or(err, endErr)
}
