package exporter

import (
	"bufio"
	"errors"
	"io"
	"strings"
)

// maxNesting bounds the decoder's recursion. A saved span's values lie 10 deep.
const maxNesting = 100

// appendObject appends the next JSON object of a text, or returns io.EOF if only
// space is left. It only finds the object's end, since what decodes it checks the
// rest: a [encoding/json.Decoder] would take longer than the decoding does.
func appendObject(object []byte, text *bufio.Reader) ([]byte, error) {
	var (
		depth               int
		inString, isEscaped bool
	)
	for {
		if _, err := text.Peek(1); errors.Is(err, io.EOF) && depth > 0 {
			return object, io.ErrUnexpectedEOF
		} else if err != nil {
			return object, err
		}
		chunk, _ := text.Peek(text.Buffered())
		for i, c := range chunk {
			switch {
			case isEscaped:
				isEscaped = false
			case inString && c < ' ':
				return object, errors.New("a string has a line break or a control character")
			case inString:
				inString, isEscaped = c != '"', c == '\\'
			case depth == 0 && c != '{':
				if !strings.ContainsRune(" \t\r\n", rune(c)) {
					return object, errors.New("it is not a JSON object")
				}
			case c == '"':
				inString = true
			case c == '{' || c == '[':
				depth++
				if depth > maxNesting {
					return object, pastLimit("JSON values are nested more than %d deep", maxNesting)
				}
			case c == '}' || c == ']':
				depth--
				if depth == 0 {
					_, _ = text.Discard(i + 1) // they are buffered
					return append(object, chunk[:i+1]...), nil
				}
			}
		}
		object = append(object, chunk...)
		_, _ = text.Discard(len(chunk))
	}
}
