package secret

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/convert/internal/vocab"
)

// /auth/token/lookup/…, /api/webhooks/1234/…, /users/reset-password/…
var credentialParent = regexp.MustCompile(`(?i)^([a-z_-]*(token|password)s?|secret|api[-_]?keys?|key|signature|sessions?|hooks|webhooks?)$`)

// LockSuffix marks the object that the S3 backend locks with.
const LockSuffix = ".tflock"

// Path returns the path of a URL, fit for a span. It keeps a segment that reads
// as a name or an id, and below one such as "token" only the fixed words of an API.
func (s *Scrubber) Path(path string) string {
	segments := strings.Split(s.withoutHidden(path), "/")
	belowCredential := false
	for i, segment := range segments {
		switch {
		case segment == "" || len(segment) < minKeyBytes && shape.IsNumber(segment):
		case vocab.HasAll(segment):
			belowCredential = belowCredential || credentialParent.MatchString(segment)
		case belowCredential && !isCustomMethod(segment) || !isName(segment):
			segments[i] = Redacted
			if strings.HasSuffix(segment, LockSuffix) {
				segments[i] += LockSuffix
			}
		}
	}
	return short(strings.Join(segments, "/"))
}

// isCustomMethod reports whether a segment is one of Google's such as "1:access".
func isCustomMethod(segment string) bool {
	object, method, _ := strings.Cut(segment, ":")
	return (len(object) < 4 && shape.IsNumber(object) || vocab.Has(object)) && !credentialName.MatchString(object) && vocab.HasAll(method)
}

const (
	// minKeyBytes is the length from which a run of letters and digits can be told from a name.
	minKeyBytes = 12
	// maxIDBytes is the length of the longest hexadecimal part of an id: vpc-0a1b2c3d4e5f6a7b8.
	maxIDBytes = 17
	hexDigits  = "0123456789abcdef"
)

var (
	// shop-east, ci@shop.example.com, acme/shop, app:setIamPolicy, $ref
	nameShape = regexp.MustCompile(`^[\pL\pN_.~$*()', /-]*(?:@[\w.-]+)?(?::[\w.:/-]*)?$`)
	uuids     = regexp.MustCompile(`[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}`)
)

// isName reports whether a segment is shaped like a name and does not look random.
func isName(segment string) bool {
	name, err := url.PathUnescape(segment)
	if err != nil || !nameShape.MatchString(name) {
		return false
	}
	if label, _, ok := strings.Cut(name, ":"); ok && credentialParent.MatchString(label) && vocab.Has(label) {
		return false
	}
	if namespace, ok := strings.CutPrefix(name, "Microsoft."); ok && shape.IsWord(namespace) {
		return true
	}
	if len(name) < minKeyBytes || shape.IsNumber(name) && len(name) <= 21 { // as long as Google's ids
		return true
	}
	parts := strings.FieldsFunc(uuids.ReplaceAllString(name, ""), func(r rune) bool { return r > 0x7f || !shape.IsAlnum(byte(r)) })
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
