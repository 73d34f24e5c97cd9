package token

import (
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/shape"
)

// A Path is the segments of a URL's path, an ARN or an id, in order. A segment
// that is one word has that word's hash.
type Path []uint64

const maxSegments = 32

// NewPath splits text at slashes and colons. Like a [Set], it ignores ASCII case
// and reads through escapes.
func NewPath(text string) Path {
	return split(text, func(c byte) bool { return c == '/' || c == ':' })
}

// Parts splits a name into the runs of letters and digits in it.
func Parts(name string) Path {
	return split(name, func(c byte) bool { return c < 0x80 && !shape.IsAlnum(c) })
}

func split(text string, isSeparator func(byte) bool) Path {
	segments := make([]uint64, 0, maxSegments)
	h := uint64(hashSeed)
	for i := 0; i < len(text) && len(segments) < maxSegments; i++ {
		c := text[i]
		if c == '%' || c == '\\' && !strings.HasPrefix(text[i:], `\/`) {
			var length int
			c, length = unescapeByte(text[i:])
			i += length - 1
		}
		switch {
		case c == '\\':
		case !isSeparator(c):
			h = (h ^ uint64(lower(c))) * hashPrime
		case h != hashSeed:
			segments, h = append(segments, h), hashSeed
		}
	}
	if h != hashSeed {
		segments = append(segments, h)
	}
	if len(segments) == 0 {
		return nil
	}
	return slices.Clone(segments)
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c | 0x20
	}
	return c
}

// Last returns the last segment, or 0.
func (p Path) Last() uint64 {
	if len(p) == 0 {
		return 0
	}
	return p[len(p)-1]
}

// Hash returns a hash of the whole path.
func (p Path) Hash() uint64 {
	h := uint64(hashSeed)
	for _, segment := range p {
		h = (h ^ segment) * hashPrime
	}
	return h
}

// SameEnd reports whether one path is the other, or the end of it, as a name is
// of its URL.
func (p Path) SameEnd(other Path) bool {
	n := min(len(p), len(other))
	return n > 0 && slices.Equal(p[len(p)-n:], other[len(other)-n:])
}

// IsUnder reports whether the path goes on from where parent ends.
func (p Path) IsUnder(parent Path) bool {
	for end := len(p) - 1; end > 0; end-- {
		if p[:end].SameEnd(parent) {
			return true
		}
	}
	return false
}

// Holds reports whether part is a run of the path's segments.
func (p Path) Holds(part Path) bool {
	for i := 0; i+len(part) <= len(p) && len(part) > 0; i++ {
		if slices.Equal(p[i:i+len(part)], part) {
			return true
		}
	}
	return false
}
