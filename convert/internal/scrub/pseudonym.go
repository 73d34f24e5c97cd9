package scrub

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"regexp"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/shape"
)

// pseudonyms gives each text another, which only the key ties to it.
//
// Matching compares whole names, their words and their parts, in any case. So a
// name is replaced part by part, and a part has one pseudonym wherever it stands.
// That has the part's shape, by which a URL's path is read.
type pseudonyms struct {
	mac   hash.Hash
	parts cache
	// revealed has the parts that stand for themselves.
	revealed map[string]bool
}

// A Naming says what becomes of names.
type Naming struct {
	key      []byte
	keep     bool
	revealed map[string]bool
}

// NewNaming returns one that gives the same pseudonyms for the same key. An empty
// key stands for a random one. keepNames keeps addresses as they are.
//
// What uses a Naming must not run at the same time as anything else that does.
func NewNaming(key []byte, keepNames bool) Naming {
	if len(key) == 0 {
		key = []byte(rand.Text())
	}
	return Naming{key, keepNames, map[string]bool{}}
}

func newPseudonyms(n Naming) *pseudonyms {
	return &pseudonyms{mac: hmac.New(sha256.New, n.key), revealed: n.revealed}
}

// A cache saves work, and forgets all when it is full.
type cache map[string]string

const maxCached = 1 << 16

func (c *cache) get(text string, compute func(string) string) string {
	if result, ok := (*c)[text]; ok {
		return result
	}
	if *c == nil || len(*c) == maxCached {
		*c = cache{}
	}
	text = strings.Clone(text)
	result := compute(text)
	(*c)[text] = result
	return result
}

func (p *pseudonyms) sum(text string) []byte {
	p.mac.Reset()
	p.mac.Write([]byte(text))
	return p.mac.Sum(nil)
}

// word returns one of about nine billion words that can be said aloud.
func (p *pseudonyms) word(text string) string {
	const consonants, vowels, finals = "bcdfglmnprstv", "aeiou", "cdglmnrt"
	n, word := binary.BigEndian.Uint64(p.sum(text)), make([]byte, 0, 11)
	pick := func(letters string) {
		word, n = append(word, letters[n%uint64(len(letters))]), n/uint64(len(letters))
	}
	for range 5 {
		pick(consonants)
		pick(vowels)
	}
	pick(finals)
	return string(word)
}

// Hash returns a pseudonym for a hash, which could otherwise be confirmed by guessing.
func (p *pseudonyms) Hash(h uint64) string {
	return fmt.Sprintf("%x", p.sum(string(binary.BigEndian.AppendUint64([]byte{0}, h)))[:6])
}

// part replaces a run of letters and digits, a UUID or an IPv4 address.
func (p *pseudonyms) part(text string) string {
	if len(text) <= 2 && shape.IsNumber(text) {
		return text // an index or a version
	}
	return p.parts.get(strings.ToLower(text), func(text string) string {
		sum := p.sum(text)
		switch {
		case p.revealed[text]:
			return text
		case shape.IsUUID(text):
			return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
		case strings.Contains(text, "."): // in the block that is reserved and never routed
			return fmt.Sprintf("%d.%d.%d.%d", 240+sum[0]%15, sum[1], sum[2], sum[3])
		case shape.IsNumber(text):
			return fmt.Sprint(1e11 + binary.BigEndian.Uint64(sum)%9e11)
		case strings.ContainsAny(text, "0123456789"):
			return p.word(text) + fmt.Sprint(sum[8]%10)
		case strings.HasSuffix(text, "s"): // it may be a collection
			return p.word(text)[:10] + "s"
		}
		return p.word(text)
	})
}

// reveal takes a key that is kept as it is. A call is matched to an instance by
// the parts of its key, so those are kept in other names too, unless they were met
// earlier and have a pseudonym.
func (p *pseudonyms) reveal(key string) {
	for key != "" {
		n := partLength(key)
		if n > 0 {
			p.revealed[strings.Clone(strings.ToLower(key[:n]))] = true
		}
		key = key[max(1, n):]
	}
}

var ipv4 = regexp.MustCompile(`^\d{1,3}(\.\d{1,3}){3}\b`)

// partLength returns the length of the part at the start of text, or 0.
func partLength(text string) int {
	const uuidBytes = 36
	n := 0
	for n < len(text) && (shape.IsAlnum(text[n]) || text[n] >= 0x80) {
		n++
	}
	switch {
	case n == 8 && len(text) >= uuidBytes && shape.IsUUID(text[:uuidBytes]):
		return uuidBytes
	case n > 0 && n <= 3 && shape.IsDigit(text[0]):
		return max(n, len(ipv4.FindString(text)))
	}
	return n
}

// separators may stay between the parts of a name. Any other byte becomes "+",
// which ends a word as it did.
const separators = "-_./:@"

// text replaces every part of a name.
func (p *pseudonyms) text(name string) string {
	var out strings.Builder
	for name != "" {
		n := partLength(name)
		switch {
		case n > 0:
			out.WriteString(p.part(name[:n]))
		case strings.IndexByte(separators, name[0]) >= 0:
			out.WriteByte(name[0])
		default:
			out.WriteByte('+')
		}
		name = name[max(1, n):]
	}
	return out.String()
}

// key replaces an instance's key. Unlike with text, keys that differ only in
// case or in punctuation stay apart, since they are different instances.
func (p *pseudonyms) key(written, plain string) string {
	key := p.text(plain)
	switch {
	case strings.Contains(key, "+"):
		return key + "+" + p.word(written)
	case strings.ToLower(plain) == plain:
		return key
	}
	letters, sum := []byte(key), p.sum(written)
	for i, c := range letters {
		if 'a' <= c && c <= 'z' && (i == 0 || sum[i%len(sum)]&1 == 0) {
			letters[i] -= 'a' - 'A'
		}
	}
	return string(letters)
}
