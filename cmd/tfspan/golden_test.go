package main

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// The last digits of a p-value depend on the processor.
var longFraction = regexp.MustCompile(`(\.[0-9]{8})[0-9]+`)

func TestGoldenOutputs(t *testing.T) {
	t.Chdir("../../testdata") // compare prints the names of its logs
	slower := fiveTimesSlower(t, "apply.log.gz")
	for name, line := range map[string]string{
		"report-apply":   "report apply.log.gz --ui apply.out",
		"report-cut-off": "report runs/cut-off.log",
		"report-failed":  "report runs/provider-panic.log",
		"compare-slower": "compare apply.log.gz -",
		"compare-levels": "compare recorded/lifecycle-terraform-trace.log.gz recorded/lifecycle-opentofu-debug.log.gz",
	} {
		for format, extension := range map[string]string{"text": ".txt", "markdown": ".md", "json": ".json"} {
			t.Run(name+extension, func(t *testing.T) {
				got := tfspanWithInput(slower, append(strings.Fields(line), "--format", format)...).want(t, 0).stdout
				got = longFraction.ReplaceAllString(got, "$1")
				golden := filepath.Join("reports", name+extension)
				if *update {
					check(t, os.WriteFile(golden, []byte(got), 0o666))
				}
				if diff := cmp.Diff(readFile(t, golden), got); diff != "" {
					t.Errorf("-%s +got; go test ./cmd/tfspan -run Golden -update accepts it:\n%s", golden, diff)
				}
			})
		}
	}
}

// fiveTimesSlower returns the saved trace of a log, stretched in time.
func fiveTimesSlower(t *testing.T, log string) string {
	trace := parseTraces(t, tfspan("convert", log).want(t, 0).stdout)[0]
	origin := trace.Root.Start
	for s := range trace.Root.All() {
		s.Start, s.End = origin.Add(5*s.Start.Sub(origin)), origin.Add(5*s.End.Sub(origin))
	}
	trace.Identify()
	return readFile(t, savedFile(t, trace))
}
