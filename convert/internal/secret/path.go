package secret

import (
	"regexp"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/shape"
)

// /auth/token/lookup/…, /api/webhooks/1234/…
var secretParent = regexp.MustCompile(`(?i)^(tokens?|secret|password|api[-_]?keys?|key|signature|sessions?|hooks|webhooks?)$`)

// What Vault does to a token, which stands where one could: /auth/token/lookup-self
var tokenAction = regexp.MustCompile(`^(lookup|renew|revoke|create)-(self|accessor|orphan)$`)

// Path returns the path of a URL, fit for a span.
func (s *Scrubber) Path(path string) string {
	segments := strings.Split(path[:min(len(path), 16*maxTextBytes)], "/")
	for i, segment := range segments {
		switch {
		case i > 0 && secretParent.MatchString(segments[i-1]) && !shape.IsWord(segment) && !shape.IsNumber(segment) && segment != "" &&
			!tokenAction.MatchString(segment):
			segments[i] = Redacted
		case len(segment) >= minHiddenBytes && (len(s.hidden) > 0 || !shape.IsWord(segment) && !shape.IsUUID(segment)):
			segments[i] = s.scrub(segment)
		}
	}
	path = strings.Join(segments, "/")
	for _, value := range s.hidden {
		path = strings.ReplaceAll(path, value, Redacted)
	}
	return strings.ToValidUTF8(strings.Clone(path[:min(len(path), maxTextBytes)]), "")
}
