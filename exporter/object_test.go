package exporter

import (
	"bufio"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestObjectsEndWhereTheirBracesDo(t *testing.T) {
	objects := []string{`{"a":"}\"{","b":["\\",{"]":1}]}`, "\r\n{\n\t\"a\": []\n}", "{}"}
	for rest, want := range map[string]string{
		"\n": io.EOF.Error(), `{"a":"}`: io.ErrUnexpectedEOF.Error(), "x": "not a JSON object",
		"{\"a\n{}": "line break", `{"a":` + strings.Repeat("[", maxNesting): "nested more than",
	} {
		text := bufio.NewReader(iotest.OneByteReader(strings.NewReader(strings.Join(objects, "") + rest)))
		for _, object := range objects {
			if got, err := appendObject(nil, text); string(got) != object || err != nil {
				t.Errorf("got %q and %v, want %q", got, err, object)
			}
		}
		_, err := appendObject(nil, text)
		wantError(t, err, want)
	}
}
