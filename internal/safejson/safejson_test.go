package safejson

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func TestEscapeAtEveryOffset(t *testing.T) {
	for text, want := range map[string]string{
		"\x7f":           `\u007f`,
		"\u009b2J":       `\u009b2J`,
		"\u202eab\u2066": `\u202eab\u2066`,
		"\u200b\u2028":   `\u200b\u2028`,
		"\U000e0041":     `\udb40\udc41`,
		"\x9b\xff":       `\ufffd\ufffd`,
		"\\\\\u0085":     `\\\u0085`,
		"é 東京 🙂 \ufffd~": "é 東京 🙂 \ufffd~",
	} {
		for offset := range 40 {
			before, after := `"`+strings.Repeat("a", offset), strings.Repeat("z", 40-offset)+"\"\n"
			encoded := []byte(before + text + after)
			escaped := Escape(encoded)
			if string(escaped) != before+want+after || string(encoded) != before+text+after {
				t.Fatalf("%q at %d: got %q, and left %q", text, offset, escaped, encoded)
			}
			var was, is string
			if json.Unmarshal(encoded, &was) != nil || json.Unmarshal(escaped, &is) != nil || was != is {
				t.Fatalf("%q at %d: decodes as %q instead of %q", text, offset, is, was)
			}
		}
	}
}

func TestEncoderEscapesKeysAndValues(t *testing.T) {
	var out strings.Builder
	encoder := NewEncoder(&out)
	encoder.SetIndent("", "\t")
	if err := encoder.Encode(map[string]string{"a\u202e": "\u009b\x1b"}); err != nil {
		t.Fatal(err)
	}
	if want := "{\n\t" + `"a\u202e": "\u009b\u001b"` + "\n}\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func BenchmarkEscapeASCII(b *testing.B) {
	line := bytes.Repeat([]byte(`{"key":"tfspan.kind","value":{"stringValue":"http"}},`), 2500)
	b.SetBytes(int64(len(line)))
	b.ReportAllocs()
	for b.Loop() {
		Escape(line)
	}
}
