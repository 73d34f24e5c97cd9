// Package secret clears a log's text of anything shaped like a credential.
package secret

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tfspan/tfspan/convert/internal/shape"
)

// Redacted stands where a secret was.
const Redacted = "REDACTED"

const (
	maxTextBytes = 512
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

// Hide makes the scrubber replace a value wherever it stands.
func (s *Scrubber) Hide(value string) {
	if len(value) >= minHiddenBytes && len(s.hidden) < maxHidden {
		s.hidden = append(slices.Clip(s.hidden), strings.Clone(value), url.PathEscape(value))
		slices.SortStableFunc(s.hidden, func(a, b string) int { return len(b) - len(a) })
	}
}

const secretWord = `(?:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|signature|sig|cookie|session_?id|(?:api|access|account|private|secret|shared_?access|license|auth)[-_ ]?key)`

// credentialShapes are replaced in order, less their first and second groups.
var credentialShapes = []*regexp.Regexp{
	// -----BEGIN RSA PRIVATE KEY-----
	regexp.MustCompile(`()-----BEGIN .*`),
	// https://user:password@host
	regexp.MustCompile(`(://)[^/\s"':]*:\d*[^\d/\s"'][^\s"']*(@)`),
	regexp.MustCompile(`(://)[^/\s"']*(@)`),
	// https://host/path?sig=…
	regexp.MustCompile(`(/[^\s"'?]*\?)[^\s"']+`),
	// Authorization: Bearer …
	regexp.MustCompile(`(?i)(\bauthorization\\?["']?\s*[:=]\s*)\S.*`),
	regexp.MustCompile(`(?i)(\b(?:bearer|basic|ssws)\s+)[\w~+/=.-]*[\d_~+/=-][\w~+/=.-]*`),
	// password=…   "client_secret": "…"   token "…"
	regexp.MustCompile(`(?i)(` + secretWord + `\\?["']?\s*=>?\s*|` + secretWord + `\\?["']\s*:\s*)(?:\\?"[^"]*"?|'[^']*'?|[^\s,;&]+)`),
	regexp.MustCompile(`(?i)(` + secretWord + `(?: is| was|:)?\s+)(?:\\?"[^"]*"?|'[^']*'?)`),
	regexp.MustCompile(`(?i)(` + secretWord + `(?::\s*|\s+|\s+is\s+))[^\s,;(:]*[\d!@#$%^*_-][^\s,;]{3,}`),
	// eyJhbGciOi….eyJzdWIiOi….…
	regexp.MustCompile(`()\beyJ[\w-]{6,}(?:\.[\w-]*)*`),
	// Keys with a well-known prefix: AWS, GitHub, GitLab, Slack, Stripe, Google, Vault, Databricks.
	regexp.MustCompile(`()(?:\b(?:AKIA|ASIA)[A-Z0-9*]{12,}|\b(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k_(?:live|test)_|sk-|AIza|ya29\.|hv[sbr]\.|dapi)[\w.-]{8,})`),
}

// A key that no prefix gives away.
var longWord = regexp.MustCompile(`[A-Za-z0-9+_]{20,}=*|\b[A-Za-z0-9+/]{40}\b`)

// looksRandom tells a key from a long name such as "DescribeDBInstancesV2".
func looksRandom(word string) bool {
	var digits, switches int
	for i := range len(word) {
		if shape.IsDigit(word[i]) {
			digits++
		}
		if i > 0 && (shape.IsDigit(word[i]) != shape.IsDigit(word[i-1]) || word[i] < 'a' != (word[i-1] < 'a')) {
			switches++
		}
	}
	switch {
	case strings.ToLower(word) == word: // ids are in hex too, but shorter
		return len(word) >= 32 && digits > 0 && switches > 4 && strings.Count(word, "/") < 3
	case strings.Count(word, "/") > 2 && digits < 2:
		return false
	case strings.ToUpper(word) == word:
		return !strings.Contains(word, "_")
	}
	const awsSecretBytes = 40
	return digits >= 3 || len(word) == awsSecretBytes && digits > 0 || 5*switches >= 2*len(word) || strings.HasSuffix(word, "=")
}

func (s *Scrubber) scrub(text string) string {
	for _, value := range s.hidden {
		text = strings.ReplaceAll(text, value, Redacted)
	}
	// The end is cut below. A margin keeps a credential whole until it is replaced.
	text = text[:min(len(text), 16*maxTextBytes)]
	for _, credential := range credentialShapes {
		text = credential.ReplaceAllString(text, "${1}"+Redacted+"${2}")
	}
	text = longWord.ReplaceAllStringFunc(text, func(word string) string {
		if looksRandom(word) {
			return Redacted
		}
		return word
	})
	return strings.ToValidUTF8(strings.Clone(text[:min(len(text), maxTextBytes)]), "")
}

// Summary returns the first line of an error, fit for a span.
func (s *Scrubber) Summary(text string) string {
	if text == "" {
		return ""
	}
	text, _, _ = strings.Cut(text, "\n")
	return s.scrub(strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)))
}
