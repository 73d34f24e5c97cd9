// Package token turns the words of URLs, bodies and ids into hashes, so that
// they can be matched without their text being kept.
package token

import (
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/shape"
)

// A Set is the words in a URL and a body.
type Set struct {
	Hashes []uint64 // sorted
	// Partial is set when there were more words than are kept.
	Partial bool
}

// Has reports whether the set holds a word.
func (s Set) Has(hash uint64) bool {
	_, found := slices.BinarySearch(s.Hashes, hash)
	return found
}

// An ID is the id that Terraform printed for a resource, split like a request.
// An ARN or a path is several words, which may be encoded or apart in a request.
type ID struct {
	Words []uint64 // none if there is no id
	Path  Path     // its last segments, if its middle was left out
	// Weak is set for an id that a request may hold by chance, such as "1".
	Weak bool
}

// In reports whether a request has every word of the id.
func (id ID) In(tokens Set) bool {
	return len(id.Words) > 0 && !slices.ContainsFunc(id.Words, func(word uint64) bool { return !tokens.Has(word) })
}

const (
	maxIDWords  = 256
	minStrongID = 6 // bytes
)

// WeakMark comes before the pseudonym of a weak id, which is longer than the id.
const WeakMark = "~"

// NewID splits an id as Terraform printed it.
func NewID(text string) ID {
	text, marked := strings.CutPrefix(strings.TrimRight(text, "])"), WeakMark)
	path := NewPath(text)
	// A long id is printed with its middle left out, which breaks two words.
	if head, tail, cut := strings.Cut(text, "..."); cut {
		inWord := func(r rune) bool { return r > 0x7f || isWordByte[byte(r)] }
		text = strings.TrimRightFunc(head, inWord) + " " + strings.TrimLeftFunc(tail, inWord)
		path = NewPath(tail[strings.IndexAny(tail+"/", "/:"):])
	}
	return ID{Words: setOf(appendWords(nil, text, maxIDWords)), Path: path, Weak: marked || len(text) < minStrongID}
}

// NewSet returns up to limit of the words in texts, and a hash of their sequence.
func NewSet(limit int, texts ...string) (Set, uint64) {
	words := make([]uint64, 0, 256)
	for _, text := range texts {
		words = appendWords(words, text, 4*limit) // many are repeats
	}
	sequence := uint64(hashSeed)
	for _, word := range words {
		sequence = (sequence ^ word) * hashPrime
	}
	partial := len(words) == 4*limit
	// Drop words from the end, since those in the URL are worth the most.
	set := setOf(words)
	if len(set) > limit {
		set, partial = setOf(words[:limit]), true
	}
	return Set{Hashes: set, Partial: partial}, sequence
}

func setOf(words []uint64) []uint64 {
	set := slices.Clone(words)
	slices.Sort(set)
	set = slices.Compact(set)
	if 2*len(set) < len(words) {
		return slices.Clone(set) // it is kept until the run ends
	}
	return set
}

// The constants of FNV-1a.
const (
	hashSeed  = 14695981039346656037
	hashPrime = 1099511628211
)

// Hash returns a hash of some whole texts.
func Hash(texts ...string) uint64 {
	h := uint64(hashSeed)
	for _, text := range texts {
		for i := range len(text) {
			h = (h ^ uint64(text[i])) * hashPrime
		}
		h *= hashPrime
	}
	return h
}

var isWordByte = func() (table [256]bool) {
	for c := range table {
		table[c] = shape.IsNameByte(byte(c)) || c == '.'
	}
	return table
}()

// appendWords appends a hash of each word in text until words holds limit. It
// ignores ASCII case, as Azure does, and reads through URL and JSON escapes.
func appendWords(words []uint64, text string, limit int) []uint64 {
	h := uint64(hashSeed)
	for i := 0; i < len(text) && len(words) < limit; i++ {
		c := text[i]
		if c == '%' || c == '\\' {
			var length int
			c, length = unescapeByte(text[i:])
			i += length - 1
		}
		if isWordByte[c] {
			h = (h ^ uint64(lower(c))) * hashPrime
		} else if h != hashSeed {
			words, h = append(words, h), hashSeed
		}
	}
	if h != hashSeed && len(words) < limit {
		words = append(words, h)
	}
	return words
}

// Unescape returns text as a [Set] and a [Path] read it, but for case.
func Unescape(text string) string {
	if !strings.ContainsAny(text, `%\`) {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && i+1 < len(text) && (text[i+1] == '/' || text[i+1] == '"') {
			continue
		}
		if c == '%' || c == '\\' {
			var length int
			c, length = unescapeByte(text[i:])
			i += length - 1
		}
		out = append(out, c)
	}
	return string(out)
}

// unescapeByte decodes the %2F, %252F, \u003c, \x05 or \n at the start of s.
func unescapeByte(s string) (c byte, length int) {
	for _, prefix := range [...]string{"%25", "%", `\u00`, `\x`} {
		if n := len(prefix); len(s) >= n+2 && s[:n] == prefix && hexDigit(s[n]) < 16 && hexDigit(s[n+1]) < 16 {
			return hexDigit(s[n])<<4 | hexDigit(s[n+1]), n + 2
		}
	}
	if len(s) >= 2 && s[0] == '\\' && strings.IndexByte("abfnrtv", s[1]) >= 0 {
		return ' ', 2
	}
	return ' ', 1
}

// hexDigit returns the value of c, or 16 or more.
func hexDigit(c byte) byte {
	if shape.IsDigit(c) {
		return c - '0'
	}
	c |= 0x20
	if 'a' <= c && c <= 'f' {
		return c - 'a' + 10
	}
	return 16
}
