// Package render writes results for people, on a terminal or as Markdown.
// Whatever text it is given stays text: it may come from a log.
package render

import "errors"

// A Format is the value of a --format flag.
type Format string

// The formats. A [Page] writes the first two.
const (
	Text     Format = "text"
	Markdown Format = "markdown"
	JSON     Format = "json"
)

// FormatUsage is the help for a --format flag.
const FormatUsage = "write as `FORMAT`: text, markdown or json"

func (f *Format) Type() string   { return "format" }
func (f *Format) String() string { return string(*f) }

func (f *Format) Set(value string) error {
	switch Format(value) {
	case Text, Markdown, JSON:
		*f = Format(value)
		return nil
	}
	return errors.New("give text, markdown or json")
}
