package spans

import (
	"fmt"
	"strconv"
	"strings"
)

// A Warning tells of something that a run's trace lacks or had to assume, and
// what would help. It neither quotes the log nor names its file.
type Warning struct {
	Line    int    // of the log, from 1
	Message string // one line, which starts in lower case and has no full stop
}

// Warnings returns what [KeyWarnings] holds on a run's span.
func (s *Span) Warnings() []Warning {
	var warnings []Warning
	for entry := range strings.Lines(s.Attrs.Str(KeyWarnings)) {
		number, message, _ := strings.Cut(strings.TrimSuffix(entry, "\n"), ": ")
		if line, err := strconv.Atoi(number); err == nil && message != "" {
			warnings = append(warnings, Warning{line, message})
		}
	}
	return warnings
}

// Warn adds a warning to a run's span, unless it has one with that message.
func (s *Span) Warn(w Warning) {
	var entries []string
	for _, old := range s.Warnings() {
		if old.Message == w.Message {
			return
		}
		entries = append(entries, old.entry())
	}
	s.Attrs.SetStr(KeyWarnings, strings.Join(append(entries, w.entry()), "\n"))
}

func (w Warning) entry() string { return fmt.Sprintf("%d: %s", w.Line, w.Message) }
