// Package safejson writes JSON that is safe to show in a terminal. Encoders
// escape only the controls below U+0020, but a terminal also obeys U+009B, which
// starts a command, and U+202E, which reverses the text after it.
package safejson

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// NewEncoder is [json.NewEncoder] with [Escape] applied to its output.
func NewEncoder(w io.Writer) *json.Encoder { return json.NewEncoder(escaper{w}) }

// An escaper needs whole characters. An encoder writes a whole value at a time.
type escaper struct{ io.Writer }

func (e escaper) Write(encoded []byte) (int, error) {
	if _, err := e.Writer.Write(Escape(encoded)); err != nil {
		return 0, err
	}
	return len(encoded), nil
}

// Escape rewrites encoded JSON, with \u escapes for DEL, the C1 controls, the
// line and paragraph separators, invisible format characters such as the
// bidirectional ones, and bytes that are not UTF-8. These can stand only inside
// strings, so the JSON decodes as before. If there are none it returns encoded
// itself, which it never changes.
func Escape(encoded []byte) []byte {
	var escaped []byte
	copied := 0
	for i := skipASCII(encoded, 0); i < len(encoded); i = skipASCII(encoded, i) {
		r, size := utf8.DecodeRune(encoded[i:])
		if isInvalid := r == utf8.RuneError && size == 1; isInvalid || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) {
			escaped = append(escaped, encoded[copied:i]...)
			for _, unit := range utf16.AppendRune(nil, r) {
				escaped = fmt.Appendf(escaped, `\u%04x`, unit)
			}
			copied = i + size
		}
		i += size
	}
	if escaped == nil {
		return encoded
	}
	return append(escaped, encoded[copied:]...)
}

// skipASCII returns the index of the first byte from i on that is DEL or above.
func skipASCII(text []byte, i int) int {
	const del, ones, highBits = 0x7f, 0x0101010101010101, 0x8080808080808080
	for rest := text[i:]; len(rest) >= 16; rest, i = rest[16:], i+16 {
		a, b := binary.LittleEndian.Uint64(rest), binary.LittleEndian.Uint64(rest[8:])
		if (a|b|(a+ones)|(b+ones))&highBits != 0 { // adding one gives DEL a high bit
			break
		}
	}
	for i < len(text) && text[i] < del {
		i++
	}
	return i
}
