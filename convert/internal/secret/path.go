package secret

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/convert/internal/vocab"
)

// LockSuffix marks the object that the S3 backend locks with.
const LockSuffix = ".tflock"

// Path returns the path of a URL, fit for a span. It keeps a segment that reads
// as a name or an id, and below one such as "token" only the fixed words of an API.
func (s *Scrubber) Path(path string) string {
	segments := strings.Split(s.withoutHidden(path), "/")
	var belowCredential, afterVerb, afterPlural bool
	for i, segment := range segments {
		name, _ := url.PathUnescape(segment) // empty if it is malformed
		isFixed, isLabel := vocab.HasAll(name), labelsCredential(name)
		var keep bool
		switch {
		case segment == "", shape.IsNumber(name) && (len(name) <= maxIndexDigits || afterPlural && len(name) < minKeyBytes):
			keep = true
		case !belowCredential:
			keep = isFixed || isName(name)
		case afterVerb && i == len(segments)-1: // the value, whatever it is made of
			keep = isCustomMethod(name)
		default:
			keep = isFixed || isCustomMethod(name)
		}
		if !keep {
			segments[i] = Redacted
			if strings.HasSuffix(segment, LockSuffix) {
				segments[i] += LockSuffix
			}
		}
		afterPlural = isFixed && strings.HasSuffix(name, "s")
		afterVerb = belowCredential && isFixed && !isLabel && !afterPlural
		belowCredential = belowCredential || isLabel
	}
	return short(strings.Join(segments, "/"))
}

// credentialLabel is narrower than credentialName, since "secrets" and "keys" are
// followed by names, and a name such as "app-key" by the rest of a path.
//
//	/auth/token/lookup/…   /api/webhooks/1234/…   /users/reset-password/…   /accesstoken/…
var credentialLabel = regexp.MustCompile(`(?i)^([a-z_-]*(token|pass(word|wd|phrase))s?|pwd|credentials?|` +
	`(client[-_]?)?secret|(api|access|secret)[-_]?keys?|key|signature|sessions?|hooks|webhooks?)$`)

// labelsCredential reports whether a segment says that a credential follows. One
// of several words must be all fixed ones, or it is the name of something.
func labelsCredential(name string) bool {
	return credentialLabel.MatchString(name) && (vocab.HasAll(name) || !strings.ContainsAny(name, "_-"))
}

// isCustomMethod reports whether a segment is one of Google's such as "1:access".
func isCustomMethod(segment string) bool {
	object, method, _ := strings.Cut(segment, ":")
	return (len(object) <= maxIndexDigits && shape.IsNumber(object) || vocab.Has(object)) && !credentialName.MatchString(object) && vocab.HasAll(method)
}

// isMethod reports whether text is several fixed words, as "setIamPolicy" is.
func isMethod(text string) bool {
	known, all := vocab.Count(text)
	return all > 1 && known == all && shape.IsWord(text) && strings.ToLower(text[:1]) == text[:1]
}

const (
	maxIndexDigits = 4
	// These are the lengths from which random text can be told from a name, if it
	// has digits and both cases, and otherwise.
	minMixedKeyBytes, minKeyBytes = 8, 12
	// maxIDBytes is the length of the longest hexadecimal part of an id: vpc-0a1b2c3d4e5f6a7b8.
	maxIDBytes = 17
	hexDigits  = "0123456789abcdef"
)

// shop-east, ci@shop.example.com, acme/shop, app:setIamPolicy, $ref
var nameShape = regexp.MustCompile(`^[\pL\pN_.~$*()', /-]*(?:@[\w.-]+)?(?::[\w.:/-]*)?$`)

// isName reports whether an unescaped segment is shaped like a name and does not look random.
func isName(name string) bool {
	if name == "" || !nameShape.MatchString(name) {
		return false
	}
	// db_password:…, but not db-password:addVersion
	if end := strings.IndexAny(name, ":,"); end > 0 && labelsCredential(name[:end]) && !isMethod(name[end+1:]) {
		return false
	}
	if namespace, ok := strings.CutPrefix(name, "Microsoft."); ok && shape.IsWord(namespace) {
		return true
	}
	isMixed := strings.ToLower(name) != name && strings.ToUpper(name) != name && strings.ContainsAny(name, "0123456789")
	if len(name) < minMixedKeyBytes || len(name) < minKeyBytes && !isMixed || shape.IsNumber(name) && len(name) <= 21 { // as long as Google's ids
		return true
	}
	parts := strings.FieldsFunc(shape.UUID.ReplaceAllString(name, ""), func(r rune) bool { return r > 0x7f || !shape.IsAlnum(byte(r)) })
	// One id may follow a word, as in "vpc-0a1b2c3d". A key can have "-" and "_"
	// anywhere, so the other parts are judged together.
	var odd, length int
	for i, part := range parts {
		if i > 0 && len(part) <= maxIDBytes && strings.Trim(part, hexDigits) == "" {
			continue
		}
		odd, length = odd+oddness(part), length+len(part)
	}
	return odd <= maxOddness || 10*odd <= length
}

// maxOddness leaves room for initials, or a short random suffix.
const maxOddness = 3

// oddness counts what is unusual in a name: letters that seldom meet, words of
// a letter or two, and digits among the letters.
func oddness(part string) int {
	odd := 0
	for word := range vocab.Words(part) {
		if len(word) > 2 && vocab.Has(word) {
			continue
		}
		odd += vocab.OddPairs(word)
		if len(word) < len(part) {
			odd++ // a capital starts it, or the next
		}
		for i := 1; i < len(word); i++ {
			if shape.IsDigit(word[i-1]) && !shape.IsDigit(word[i]) {
				odd += 2
			}
		}
	}
	if len(part) > maxIDBytes && strings.Trim(part, hexDigits) == "" {
		return len(part)
	}
	return odd
}
