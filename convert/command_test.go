package convert_test

import (
	"regexp"
	"testing"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

var mergedArgs = regexp.MustCompile(`(?m)^.*CLI command args: .*\n`)

// OpenTofu's development branch logs only what was typed.
func TestRunWithoutMergedArguments(t *testing.T) {
	for _, name := range fixtures(t, "recorded") {
		log := fixture(t, name)
		want, got := convertOne(t, log, ""), convertOne(t, mergedArgs.ReplaceAllString(log, "\n"), "")
		if dump([]*convert.Run{got}) != dump([]*convert.Run{want}) || got.Trace.Root.Attrs.Int(spans.KeyParallelism) == 0 {
			t.Errorf("%s gave:\n%.2000s", name, got.Trace.Dump())
		}
	}
}
