package textfile

import (
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"
)

func gzipped(text string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text) // a Builder cannot fail
	_ = w.Close()
	return out.String()
}

func TestOpen(t *testing.T) {
	for name, c := range map[string]struct {
		file string
		err  error
	}{
		"plain":           {file: "é\n"},
		"byte order mark": {file: "\ufeffé\n"},
		"gzipped UTF-16":  {file: gzipped("\xff\xfe\xe9\x00\n\x00")},
		"cut gzip":        {strings.TrimSuffix(gzipped("é\n"), "\x00"), io.ErrUnexpectedEOF},
	} {
		text, err := Open(strings.NewReader(c.file))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got, err := io.ReadAll(text); string(got) != "é\n" || !errors.Is(err, c.err) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestExpansionIsLimited(t *testing.T) {
	const unpacked = 2 * expansionGrace
	for packed, want := range map[int64]error{unpacked / 20: nil, unpacked / 201: ErrExpansion} {
		limit := expansionLimit{&counter{n: packed}, counter{strings.NewReader("x"), unpacked}}
		if _, err := limit.Read(make([]byte, 1)); !errors.Is(err, want) {
			t.Errorf("from %d bytes: got %v", packed, err)
		}
	}
}
