// Package secret keeps of a log's free text only what is known to be safe.
package secret

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Redacted stands where something was left out.
const Redacted = "REDACTED"

const (
	maxTextBytes = 512
	// maxReadBytes is how much of a text is looked at. It leaves a margin, so
	// that a word is judged whole before the end is cut.
	maxReadBytes = 16 * maxTextBytes
	// A shorter value on the command line, such as "true" or "prod", would blank
	// out words that have nothing to do with it.
	minHiddenBytes = 5
	maxHidden      = 256
)

// A Scrubber clears one run's text. The zero value is ready, and a copy is
// independent of the original.
type Scrubber struct {
	hidden []string // the run's -var and -backend-config values, longest first
}

// {user="app", passwords=["open sesame"], pin=48291377}
var innerValue = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"|[=:,[] *(\d+)\b`)

// Hide makes the scrubber replace a value wherever it stands, and likewise each
// string and number inside it.
func (s *Scrubber) Hide(value string) {
	s.hide(value)
	for _, m := range innerValue.FindAllStringSubmatch(value, maxHidden) {
		s.hide(m[1] + m[2])
	}
}

func (s *Scrubber) hide(value string) {
	if len(value) >= minHiddenBytes && len(s.hidden) < maxHidden {
		s.hidden = append(slices.Clip(s.hidden), strings.Clone(value), url.PathEscape(value))
		slices.SortStableFunc(s.hidden, func(a, b string) int { return len(b) - len(a) })
	}
}

func (s *Scrubber) withoutHidden(text string) string {
	for _, value := range s.hidden {
		text = strings.ReplaceAll(text, value, Redacted)
	}
	return text[:min(len(text), maxReadBytes)]
}

// password, client_secret, masterKey
var credentialName = regexp.MustCompile(`(?i)(pass(word|wd|phrase)|pwd|secret|token|credential|signature|key)$`)

// short returns a copy of the start of text.
func short(text string) string {
	return strings.ToValidUTF8(strings.Clone(text[:min(len(text), maxTextBytes)]), "")
}
