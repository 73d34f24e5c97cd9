package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAFileNamedForAnotherFormatGetsAWarning(t *testing.T) {
	for _, test := range []struct{ file, format, want string }{
		{"r.json", "text", "r.json gets text, not json: --format"},
		{"R.MD", "json", "R.MD gets json, not markdown"},
		{"r.json", "json", ""},
		{"r.txt", "text", ""},
		{"summary", "markdown", ""},
	} {
		path := filepath.Join(t.TempDir(), test.file)
		got := tfspan("report", sampleApply, "-o", path, "--format", test.format).want(t, 0, test.want)
		if test.want == "" && strings.Contains(got.stderr, "--format") || readFile(t, path) == "" {
			t.Errorf("%v: %s", test, got.stderr)
		}
	}
}
