package spans

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
)

// Redact removes the user's text from the trace: it hashes instance keys and
// the names of units, drops failure summaries and URLs, and names REST calls by
// method alone. The hash has no salt, so two runs can still be compared, and a
// guess at what it hides can be confirmed. Redacting twice changes nothing more.
func (t *Trace) Redact() { t.RedactWith(nil) }

// RedactWith is [Trace.Redact] with hashes that only the holder of key can
// make. It gives the same trace whether or not Redact came first, and leaves
// the hashes that any key has made. With an empty key it is Redact.
func (t *Trace) RedactWith(key []byte) {
	defer t.renewIDsAfter()()
	r := redactor{key}
	for s := range t.Root.All() {
		s.Error = ""
		s.Attrs = slices.DeleteFunc(s.Attrs, func(a Attr) bool { return a.Key == KeyURL })
		if s.Kind == HTTP {
			s.Name, _, _ = strings.Cut(s.Name, " ")
			continue
		}
		s.Name = r.addresses(s.Name)
		for i, attr := range s.Attrs {
			if text, ok := attr.Value.(string); ok {
				s.Attrs[i].Value = r.attr(attr.Key, text)
			}
		}
	}
}

var (
	// module.app["blue"].aws_iam_role.task["a \"quoted\" key"]
	instanceKey = regexp.MustCompile(`\["(?:[^"\\]|\\.)*(?:"\]|"?$)`)
	// GET /v1/topics/{name}, and all that follows it in a list of subjects
	restPath = regexp.MustCompile(`(\b[A-Z]+) /.*`)
	// #5f2b51ca2fdc
	plainHash = regexp.MustCompile(`^#[0-9a-f]{12}$`)
	// #5f2b51ca2fdc07e1
	keyedHash = regexp.MustCompile(`^#[0-9a-f]{16}$`)
)

// A redactor gives one name the same hash wherever it stands.
type redactor struct{ key []byte }

func (r redactor) attr(key, value string) string {
	switch key {
	case KeyAddress, KeyModule, KeyProviderAlias, KeyWarnings:
		return r.addresses(value)
	case KeyCauseSubject:
		return restPath.ReplaceAllString(r.addresses(value), "$1")
	case KeyUnit:
		return r.hash(value, value)
	case KeyDependsOn:
		units := strings.Split(value, "\n")
		for i, unit := range units {
			units[i] = r.hash(unit, unit)
		}
		return strings.Join(units, "\n")
	}
	return value
}

// addresses hashes the instance keys in a text.
func (r redactor) addresses(text string) string {
	return instanceKey.ReplaceAllStringFunc(text, func(quoted string) string {
		return `["` + r.hash(strings.TrimSuffix(quoted[len(`["`):], `"]`), quoted) + `"]`
	})
}

// hash returns the hash of a name, which may be one already. What is hashed is
// the name as written, with any brackets. A keyed hash is made from the plain
// one, so that a trace that was saved with plain hashes can still be given a key.
func (r redactor) hash(name, written string) string {
	if keyedHash.MatchString(name) {
		return name
	}
	if !plainHash.MatchString(name) {
		sum := sha256.Sum256([]byte(written))
		name = "#" + hex.EncodeToString(sum[:6])
	}
	if len(r.key) == 0 {
		return name
	}
	mac := hmac.New(sha256.New, r.key)
	mac.Write([]byte("redact " + name))
	return "#" + hex.EncodeToString(mac.Sum(nil)[:8])
}
