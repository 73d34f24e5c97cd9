package render

import (
	"bufio"
	"io"
	"os"
	"strings"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
)

// A Style is the look of a [Phrase]. Styles combine with |.
type Style int

// The styles. Markdown has only Code and Bold.
const (
	Code Style = 1 << iota // an address or another name from the log
	Bold
	Faint
	Red
	Green
	Yellow
	Cyan
)

// colourCodes holds the SGR parameter of each style from Bold on.
var colourCodes = []string{"1", "2", "31", "32", "33", "36"}

// A Phrase is text in one style. The page escapes it.
type Phrase struct {
	Text  string
	Style Style
}

// Of returns text in the style s.
func (s Style) Of(text string) Phrase { return Phrase{text, s} }

// Plain returns text with no style.
func Plain(text string) Phrase { return Phrase{Text: text} }

// maxWidth keeps prose readable in a wide terminal and in a file.
const maxWidth = 100

// A Page writes blocks of text or Markdown. The first error in writing is kept
// for [Page.Flush].
type Page struct {
	out      *bufio.Writer
	markdown bool
	colour   bool
	width    int // of the terminal, or 0
	last     block
	said     map[string]bool // the notes of earlier reports
}

type block int

const (
	noBlock block = iota
	headingBlock
	itemBlock
	bodyBlock
)

// NewPage returns a page of [Text] or [Markdown]. Text has colour when w is a
// terminal and NO_COLOR is unset or empty.
func NewPage(w io.Writer, format Format) *Page {
	p := &Page{out: bufio.NewWriter(w), markdown: format == Markdown, said: map[string]bool{}}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		p.width, _, _ = term.GetSize(int(file.Fd()))
	}
	return p
}

// Flush writes what is buffered.
func (p *Page) Flush() error { return p.out.Flush() }

// Title starts a result.
func (p *Page) Title(text string) { p.heading("## ", text) }

// Heading starts a section of a result.
func (p *Page) Heading(text string) { p.heading("### ", text) }

func (p *Page) heading(marker, text string) {
	if p.last != noBlock {
		p.line("")
	}
	p.last = headingBlock
	if p.markdown {
		p.line(marker + markdownText(text))
	} else {
		p.wrap("", "", []Phrase{Bold.Of(text)})
	}
}

// Paragraph writes prose, indented under its heading.
func (p *Page) Paragraph(phrases ...Phrase) {
	p.begin(bodyBlock)
	if p.markdown {
		p.line(p.join(phrases))
	} else {
		p.wrap(indent, indent, phrases)
	}
}

// Item writes one entry of a list.
func (p *Page) Item(phrases ...Phrase) {
	p.begin(itemBlock)
	if p.markdown {
		p.line("- " + p.join(phrases))
	} else {
		p.wrap(indent+"- ", indent+"  ", phrases)
	}
}

// Gap writes an empty line of text. Markdown's blocks are always set apart.
func (p *Page) Gap() {
	if !p.markdown {
		p.line("")
	}
}

const indent = "  "

func (p *Page) begin(next block) {
	if p.markdown && p.last != noBlock && (p.last != itemBlock || next != itemBlock) {
		p.line("")
	}
	p.last = next
}

func (p *Page) line(text string) { _, _ = p.out.WriteString(strings.TrimRight(text, " ") + "\n") }

// wrap breaks lines at spaces, but never inside code.
func (p *Page) wrap(first, rest string, phrases []Phrase) {
	limit := maxWidth
	if p.width > 0 {
		limit = min(limit, p.width)
	}
	line, used, canBreak := first, len(first), false
	for _, phrase := range phrases {
		words := []string{phrase.Text}
		if phrase.Style&Code == 0 {
			words = strings.SplitAfter(phrase.Text, " ")
		}
		for _, word := range words {
			if word == "" {
				continue
			}
			bare := strings.TrimRight(word, " ")
			if canBreak && used+widthOf(bare) > limit {
				p.line(line)
				line, used = rest, len(rest)
			}
			line += p.show(phrase.Style.Of(bare)) + word[len(bare):]
			used += widthOf(word)
			canBreak = bare != word
		}
	}
	p.line(line)
}

func widthOf(text string) int { return uniseg.StringWidth(Printable(text)) }

func (p *Page) join(phrases []Phrase) string {
	var out strings.Builder
	for _, phrase := range phrases {
		out.WriteString(p.show(phrase))
	}
	return out.String()
}

// show escapes and styles a phrase.
func (p *Page) show(phrase Phrase) string {
	if p.markdown {
		return showMarkdown(phrase)
	}
	var codes []string
	for i, code := range colourCodes {
		if p.colour && phrase.Text != "" && phrase.Style&(Bold<<i) != 0 {
			codes = append(codes, code)
		}
	}
	if codes == nil {
		return Printable(phrase.Text)
	}
	return "\x1b[" + strings.Join(codes, ";") + "m" + Printable(phrase.Text) + "\x1b[0m"
}

func showMarkdown(phrase Phrase) string {
	text := markdownText(phrase.Text)
	if phrase.Style&Code != 0 {
		text = markdownCode(phrase.Text)
	}
	if bare := strings.TrimSpace(text); phrase.Style&Bold != 0 && bare != "" {
		return strings.Replace(text, bare, "**"+bare+"**", 1)
	}
	return text
}
