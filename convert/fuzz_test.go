package convert_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/convert"
)

// checkAnyInput allows an error, but no panic and no broken tree.
func checkAnyInput(t *testing.T, log, output string) (runs int) {
	t.Helper()
	for run, err := range convert.Runs(strings.NewReader(log), convert.Options{UI: strings.NewReader(output)}) {
		if err != nil {
			break
		}
		if err := run.Trace.Validate(); err != nil {
			t.Fatalf("%v\n%s\n%s", err, run.Trace.Dump(), log)
		}
		runs++
	}
	return runs
}

func FuzzRuns(f *testing.F) {
	for _, name := range fixtures(f, "dialects", "runs") {
		if !strings.HasSuffix(name, ".gz") {
			f.Add(fixture(f, name), "aws_sqs_queue.jobs: Creation complete after 1s [id=jobs-queue]\n")
		}
	}
	f.Fuzz(func(t *testing.T, log, output string) { checkAnyInput(t, log, output) })
}

// Whole lines that are lost, repeated, moved or taken from another log reach
// states that changed bytes seldom do.
func FuzzShuffledLines(f *testing.F) {
	var logs [][]string
	for _, name := range fixtures(f, "dialects", "runs") {
		logs = append(logs, strings.SplitAfter(fixture(f, name), "\n"))
	}
	for seed := range uint64(20) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random, runs := rand.New(rand.NewPCG(seed, 0)), 0
		for range 50 {
			lines := slices.Clone(logs[random.IntN(len(logs))])
			for range 1 + random.IntN(8) {
				from := lines
				if random.IntN(3) == 0 {
					from = logs[random.IntN(len(logs))]
				}
				i, j := random.IntN(len(lines)), random.IntN(len(from))
				lines = slices.Insert(lines, i, slices.Clone(from[j:min(len(from), j+random.IntN(6))])...)
				if k := random.IntN(len(lines)); random.IntN(2) == 0 && len(lines) > 4 {
					lines = slices.Delete(lines, k, min(len(lines), k+random.IntN(4)))
				}
			}
			runs += checkAnyInput(t, strings.Join(lines, ""), "")
		}
		if runs == 0 {
			t.Error("no log gave a run")
		}
	})
}
