package convert_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/convert/internal/loggen"
)

func benchmarkRuns(b *testing.B, log, output string) {
	b.Helper()
	b.SetBytes(int64(len(log)))
	b.ReportAllocs()
	for b.Loop() {
		opts := convert.Options{}
		if output != "" {
			opts.UI = strings.NewReader(output)
		}
		if err := failure(strings.NewReader(log), opts); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkRecorded(b *testing.B) {
	for _, name := range []string{"large-apply", "tf1.15-aws6-trace-apply", "tf1.15-aws6-json-apply", "tf0.13-aws3-trace-apply"} {
		b.Run(name, func(b *testing.B) { benchmarkRuns(b, readFile(b, shared(b, "lab/"+name+".log.gz")[0]), "") })
	}
}

// BenchmarkMatching shows that the cost of matching grows about linearly with
// the instances of one type, however little the log says of them.
func BenchmarkMatching(b *testing.B) {
	for _, c := range []struct {
		name       string
		config     loggen.Config
		withOutput bool
	}{
		{"trace", loggen.Config{}, false},
		{"debug", loggen.Config{Debug: true}, false},
		{"debug-no-ends", loggen.Config{Debug: true, Framework: true}, false},
		{"debug-ids", loggen.Config{Debug: true, Framework: true}, true},
		{"debug-shared-id", loggen.Config{Debug: true, Framework: true, ID: func(int) string { return "us-east-1" }}, true},
	} {
		for _, n := range []int{1000, 10_000} {
			b.Run(fmt.Sprintf("%s/%d", c.name, n), func(b *testing.B) {
				c.config.Resources, c.config.Types, c.config.Quiet = n, 1, true
				log, output, _ := generate(b, c.config)
				if !c.withOutput {
					output = ""
				}
				benchmarkRuns(b, log, output)
			})
		}
	}
}
