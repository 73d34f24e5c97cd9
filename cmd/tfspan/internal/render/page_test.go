package render

import (
	"strings"
	"testing"
)

func TestTextStaysText(t *testing.T) {
	for _, c := range []struct{ given, terminal, prose, code string }{
		{"aws_iam_role.a", "aws_iam_role.a", "aws_iam_role.a", "`aws_iam_role.a`"},
		{"\x1b[2J\n\u202e\u009b", `\x1b[2J\n\u202e\u009b`, `&#92;x1b\[2J&#92;n&#92;u202e&#92;u009b`, "`\\x1b[2J\\n\\u202e\\u009b`"},
		{`a\|b`, `a\|b`, `a&#92;\|b`, `<code>a&#92;\|b</code>`},
		{"`<img>`", "`<img>`", "\\`&lt;img&gt;\\`", "<code>\\`&lt;img&gt;\\`</code>"},
		{"@all _x_ **y**", "@all _x_ **y**", `@&#8288;all \_x\_ \*\*y\*\*`, "`@all _x_ **y**`"},
	} {
		if got := Printable(c.given); got != c.terminal {
			t.Errorf("Printable(%q) = %s, want %s", c.given, got, c.terminal)
		}
		if got := markdownText(c.given); got != c.prose {
			t.Errorf("markdownText(%q) = %s, want %s", c.given, got, c.prose)
		}
		if got := markdownCode(c.given); got != c.code {
			t.Errorf("markdownCode(%q) = %s, want %s", c.given, got, c.code)
		}
	}
}

func TestPage(t *testing.T) {
	for format, want := range map[Format]string{
		Text: `Title
  - one two three
    a["b c"], four
  - five

Heading
  name  time
  日本    1s
  x|y    10s
`,
		Markdown: "## Title\n\n- **one two** three `a[\"b c\"]`, four\n- five\n\n### Heading\n\n" +
			"| name | time |\n|---|--:|\n| 日本 | 1s |\n| x\\|y | 10s |\n",
	} {
		var out strings.Builder
		p := NewPage(&out, format)
		p.width = 20
		p.Title("Title")
		p.Item(Bold.Of("one two "), Plain("three "), Code.Of(`a["b c"]`), Plain(", four"))
		p.Item(Red.Of("five"))
		p.Heading("Heading")
		p.Table([]Column{{Title: "name"}, {Title: "time", Right: true}},
			[][]Phrase{{Plain("日本"), Plain("1s")}, {Plain("x|y"), Plain("10s")}})
		if err := p.Flush(); err != nil || out.String() != want {
			t.Errorf("%s: error %v, wrote:\n%s\nwant:\n%s", format, err, &out, want)
		}
	}
}
