package render

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Printable returns text as one line with everything that a terminal would act
// on or hide spelled out: escape codes, line breaks, bidirectional controls.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// An invisible word joiner keeps GitHub and GitLab from reading @name as a
// mention and #12 as a reference, which no escape does.
var markdownEscapes = strings.NewReplacer(
	`\`, "&#92;", "&", "&amp;", "<", "&lt;", ">", "&gt;",
	"`", "\\`", "|", `\|`, "*", `\*`, "[", `\[`, "]", `\]`, "~", `\~`, "$", `\$`,
	"@", "@&#8288;", "#", `\#&#8288;`, "://", `\://`, "www.", `www\.`,
)

// An underscore inside a word, as in aws_iam_role, is not emphasis.
var underscores = regexp.MustCompile(`[A-Za-z0-9]+(?:_+[A-Za-z0-9]+)+|_`)

// markdownText returns Markdown that shows text as it is, in a table or not.
func markdownText(text string) string {
	return underscores.ReplaceAllStringFunc(markdownEscapes.Replace(Printable(text)), func(match string) string {
		if match == "_" {
			return `\_`
		}
		return match
	})
}

// markdownCode is [markdownText] in a fixed-width face. Renderers disagree on
// pipes and backticks between backticks, so those get the HTML element.
func markdownCode(text string) string {
	switch {
	case text == "":
		return ""
	case strings.ContainsAny(text, "`|<"):
		return "<code>" + markdownText(text) + "</code>"
	}
	return "`" + Printable(text) + "`"
}
