package scrub

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/convert/internal/token"
)

// maxBodyBytes is more of a body than holds the words that matching looks at.
const maxBodyBytes = 16 << 10

// noID matches the keys whose values are never an object's id.
var noID = regexp.MustCompile(`(?i)(password|passphrase|secret|token|credentials?|signature|sig|version|description|data|content|script|^value|^action|^alt|^prettyPrint|^xmlns|etag|time|date|^fields|mask|requestid)$`)

// IDs returns pseudonyms for the values in a body or a query that may be ids,
// of those that matching would have looked at. The text may be JSON, XML or a form.
func (o *objects) IDs(text string, words token.Set) (ids []string) {
	if len(words.Hashes) == 0 {
		return nil
	}
	text = token.Unescape(text[:min(len(text), maxBodyBytes)])
	key := ""
	for i := 0; i < len(text); {
		n := atomLength(text[i:])
		atom, before, after := strings.TrimRight(text[i:i+n], ":/"), text[:i], text[i+n:]
		i += max(1, n)
		switch {
		case atom == "" || atom == "true" || atom == "false" || atom == "null" || len(atom) <= 2 && shape.IsNumber(atom):
		case strings.HasSuffix(before, "<") && atom[0] == '/':
		case strings.HasSuffix(before, "<") || strings.HasPrefix(after, "=") || strings.HasPrefix(after, `":`) || strings.HasPrefix(after, `" :`):
			key = atom
		case !token.NewID(atom).In(words) || o.keys.get(key, noID.FindString) != "":
		default:
			if id := o.ID(atom); !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// atomLength returns the length of the name, path, URL or ARN at the start of text.
func atomLength(text string) int {
	if text[0] == ':' || text[0] == '/' && len(text) > 1 && !shape.IsNameByte(text[1]) {
		return 0
	}
	n := 0
	for n < len(text) && (shape.IsNameByte(text[n]) || strings.IndexByte(separators, text[n]) >= 0) {
		n++
	}
	return n
}
