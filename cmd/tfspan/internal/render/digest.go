package render

import (
	"io"
	"strings"

	"github.com/tfspan/tfspan/internal/safejson"
)

// A result is a comparison or a trend.
type result interface {
	asJSON() any
	writePage(*Page)
}

func writeResult(w io.Writer, format Format, r result) error {
	if format == JSON {
		encoder := safejson.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(r.asJSON())
	}
	p := NewPage(w, format)
	r.writePage(p)
	return p.Flush()
}

// A Digest is a short list of sentences under a title.
type Digest struct {
	Title string
	Items [][]Phrase
	Note  string // on how to read the items, or ""
}

func (a Digest) write(p *Page, heading func(string)) {
	heading(a.Title)
	for _, item := range a.Items {
		p.Item(item...)
	}
	if a.Note != "" {
		p.Paragraph(Faint.Of(a.Note))
	}
}

// A Listing is a table under a title, with a note.
type Listing struct {
	Digest
	Columns []Column
	Rows    [][]Phrase
}

// Head returns the titles of the columns.
func (l Listing) Head() []string { return each(l.Columns, func(c Column) string { return c.Title }) }

func (l Listing) write(p *Page) {
	p.Heading(l.Title)
	p.Table(l.Columns, l.Rows)
	if l.Note != "" {
		p.Paragraph(Faint.Of(l.Note))
	}
}

// writeWarnings writes nothing as text, which leaves them to standard error.
func writeWarnings(p *Page, warnings []string) {
	if p.markdown && len(warnings) > 0 {
		p.Heading("Warnings")
		for _, warning := range warnings {
			p.Item(Plain(strings.ToUpper(warning[:1]) + warning[1:] + "."))
		}
	}
}
