package convert_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/convert/internal/loggen"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// runningAtEnd returns the resources that a report lists as still running.
func runningAtEnd(run *convert.Run) []analysis.Activity {
	return slices.DeleteFunc(analysis.Analyze(run.Trace).Running, func(a analysis.Activity) bool { return a.Kind != spans.Resource })
}

// A wholeLog is the truth against which parts of it are checked.
type wholeLog struct {
	lines     []string
	resources []*spans.Span
	slots     int
}

func newWholeLog(t *testing.T, log string) wholeLog {
	t.Helper()
	run := convertOne(t, log, "")
	root, resources := run.Trace.Root, treeOf(run).find(spans.Resource, "")
	// At DEBUG only an apply names the resources that it begins.
	if root.Attrs.Str(spans.KeyLogLevel) == "DEBUG" {
		resources = slices.DeleteFunc(resources, func(s *spans.Span) bool { return s.Attrs.Str(spans.KeyPhase) != spans.PhaseApply })
	}
	return wholeLog{slices.Collect(strings.Lines(log)), resources, int(root.Attrs.Int(spans.KeyParallelism))}
}

// cutPoint picks a line at which resources are at work.
func (w wholeLog) cutPoint(random *rand.Rand) int {
	return min(len(w.lines), w.resources[random.IntN(len(w.resources))].Line+random.IntN(100))
}

// mismatches compares what is running at the end of the first lines with what
// the whole log has running then. An end within slack of the cut may go either way.
func (w wholeLog) mismatches(t *testing.T, lines int, slack time.Duration) (wrong []string, running int) {
	t.Helper()
	run := convertOne(t, strings.Join(w.lines[:lines], ""), "")
	cut, got := run.Trace.Root.End, runningAtEnd(run)
	if len(got) > w.slots {
		wrong = append(wrong, fmt.Sprintf("%d run in %d slots", len(got), w.slots))
	}
	for _, a := range got {
		if !slices.ContainsFunc(w.resources, func(s *spans.Span) bool {
			return s.Name == a.Name && s.End.Sub(cut) >= -slack && (cut.Sub(s.Start)-a.Elapsed).Abs() <= slack
		}) {
			wrong = append(wrong, fmt.Sprintf("%s has not run for %v", a.Name, a.Elapsed))
		}
	}
	for _, s := range w.resources {
		// In validation even the whole log cannot tell running from waiting for a slot.
		if s.Line <= lines && s.End.Sub(cut) > slack && s.Attrs.Str(spans.KeyPhase) != spans.PhaseValidate &&
			!slices.ContainsFunc(got, func(a analysis.Activity) bool { return a.Name == s.Name }) {
			wrong = append(wrong, s.Name+" is left out")
		}
	}
	return wrong, len(got)
}

func checkCuts(t *testing.T, log string, cuts int, slack time.Duration) {
	t.Helper()
	whole, random, seen := newWholeLog(t, log), rand.New(rand.NewPCG(uint64(len(log)), 0)), 0
	for range cuts {
		lines := whole.cutPoint(random)
		wrong, running := whole.mismatches(t, lines, slack)
		seen += running
		if wrong != nil {
			t.Errorf("cut after line %d: %s", lines, strings.Join(wrong, "; "))
		}
	}
	if seen < cuts/2 {
		t.Errorf("only %d resources were running in %d cuts", seen, cuts)
	}
}

func TestWhatRunsAtACutIsWhatTheWholeLogShows(t *testing.T) {
	for seed := range uint64(6) {
		log, _, _ := generate(t, loggen.Config{Seed: seed, Resources: 30, Parallelism: 1 + int(seed)*2, Quiet: true, JSON: seed == 3})
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { checkCuts(t, log, 20, 5*time.Millisecond) })
	}
	t.Run("recorded", func(t *testing.T) {
		checkCuts(t, fixture(t, "recorded/lifecycle-terraform-trace.log.gz"), 40, 50*time.Millisecond)
	})
}

// At DEBUG a plan does not name what it begins, nor a destroy what has ended.
func TestWhatRunsAtACutOfRecordings(t *testing.T) {
	for _, path := range slices.Concat(shared(t, "*/*-trace-*.log.gz"), shared(t, "*/*-debug-apply.log.gz"), shared(t, "lab/parallel-2-*.log.gz")) {
		slack := 50 * time.Millisecond
		if strings.Contains(path, "tf0.13") {
			slack = time.Second
		}
		t.Run(filepath.Base(path), func(t *testing.T) { checkCuts(t, readFile(t, path), 8, slack) })
	}
}

func TestQueuedResourcesAreCountedAndNotRunning(t *testing.T) {
	lines := slices.Collect(strings.Lines(readFile(t, shared(t, "lab/large-apply.log.gz")[0])))
	run := convertOne(t, strings.Join(lines[:150_000], ""), "")
	if got := runningAtEnd(run); len(got) != 10 || !warns(run, "slot have no span: 484") {
		t.Errorf("%d are running, with the warnings %v", len(got), run.Warnings)
	}
}

// linesBefore cuts a text before the first line that holds a mark.
func linesBefore(t *testing.T, text, mark string) string {
	t.Helper()
	before, _, found := strings.Cut(text, mark)
	if !found {
		t.Fatalf("no line has %q", mark)
	}
	return before[:strings.LastIndexByte(before, '\n')+1]
}

func warns(run *convert.Run, text string) bool {
	return slices.ContainsFunc(run.Warnings, func(w convert.Warning) bool { return strings.Contains(w.Message, text) })
}

// madeUp writes a log from lines of "SECONDS LEVEL text". Other lines are kept as they are.
func madeUp(lines ...string) string {
	var log strings.Builder
	for _, line := range lines {
		first, rest, _ := strings.Cut(line, " ")
		if seconds, err := strconv.ParseFloat(first, 64); err == nil {
			at := time.Date(2025, 3, 4, 10, 0, 0, 0, time.UTC).Add(time.Duration(seconds * float64(time.Second))).Round(time.Millisecond)
			level, text, _ := strings.Cut(rest, " ")
			line = at.Format("2006-01-02T15:04:05.000Z") + " [" + level + "] " + text
		}
		log.WriteString(line + "\n")
	}
	return log.String()
}

func waiting(seconds int, node, on string) string {
	return fmt.Sprintf("%d TRACE dag/walk: vertex %q is waiting for %q", seconds, node, on)
}

func TestExcerptOfWaitingLines(t *testing.T) {
	const db, app, provider = `aws_db_instance.main["a"]`, "aws_instance.app", `provider["registry.terraform.io/hashicorp/aws"]`
	rounds := func(from, to int, pairs ...string) (lines []string) {
		for at := from; at <= to; at += 5 {
			for pair := range slices.Chunk(pairs, 2) {
				lines = append(lines, waiting(at, pair[0], pair[1]))
			}
		}
		return lines
	}
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"the end of a chain":            {rounds(0, 20, "root", provider+" (close)", provider+" (close)", app, app, db), db + " 20s"},
		"an instance and not its block": {rounds(0, 10, "root", db, app+" (expand)", "aws_db_instance.main (expand)"), db + " 10s"},
		"a block alone":                 {rounds(0, 10, "root", "aws_db_instance.main (expand)"), "aws_db_instance.main 10s"},
		"one after another":             {append(rounds(0, 10, "root", app, app, db), rounds(15, 40, "root", app)...), app + " 30s"},
		"a deletion":                    {rounds(0, 5, "root", app+" (destroy)"), app + " 5s"},
		"a provider":                    {rounds(0, 10, "root", app, app, provider), "wait for " + provider + " 10s"},
		"below the first lines of its log": {append([]string{"0 INFO Terraform version: 1.9.5", `0 INFO CLI command args: []string{"apply"}`},
			rounds(100, 110, "root", db)...), db + " 10s"},
		"before 0.12": {[]string{
			`2017/09/05 13:52:37 [DEBUG] dag/walk: vertex "root", waiting for: "aws_instance.app"`,
			`2017/09/05 13:52:42 [DEBUG] dag/walk: vertex "root", waiting for: "aws_instance.app"`,
		}, app + " 5s"},
	} {
		run := convertOne(t, madeUp(c.lines...), "")
		report := analysis.Analyze(run.Trace)
		var got []string
		for _, a := range report.Running {
			got = append(got, fmt.Sprint(a.Name, " ", a.Elapsed.Round(time.Second)))
		}
		if strings.Join(got, ", ") != c.want || report.Outcome != analysis.CutOff || !warns(run, "is inferred from the lines") {
			t.Errorf("%s: got %v, want %s:\n%s", name, got, c.want, dump([]*convert.Run{run}))
		}
	}
}

// A tail names what the whole log shows running. Now and then it cannot tell
// that one was only waiting for a slot.
func TestTailsOfRecordings(t *testing.T) {
	named, wrong := 0, 0
	for _, name := range []string{"lab/tf1.15-aws6-trace-apply", "lab/parallel-2-apply", "rest/azure-trace-apply", "causes/one-slot"} {
		whole := newWholeLog(t, readFile(t, shared(t, name+".log.gz")[0]))
		var waits []int
		for i, line := range whole.lines {
			if strings.Contains(line, " is waiting for ") {
				waits = append(waits, i+1)
			}
		}
		random := rand.New(rand.NewPCG(uint64(len(waits)), 1))
		for range 25 {
			end := waits[random.IntN(len(waits))]
			start := max(0, end-20-random.IntN(3000))
			run := convertOne(t, strings.Join(whole.lines[start:end], ""), "")
			if run.Trace.Root.Timing != spans.Unfinished {
				t.Errorf("%s, lines %d to %d: the run is finished", name, start+1, end)
			}
			for _, a := range runningAtEnd(run) {
				named++
				if cut := run.Trace.Root.End; !slices.ContainsFunc(whole.resources, func(s *spans.Span) bool {
					return s.Name == a.Name && s.Start.Sub(cut) < time.Second && cut.Sub(s.End) < time.Second
				}) {
					wrong++
				}
			}
		}
	}
	t.Logf("%d resources were named, %d of them wrongly", named, wrong)
	if named < 100 || wrong > named/100 {
		t.Error("want at least 100, and at most one in a hundred wrongly")
	}
}
