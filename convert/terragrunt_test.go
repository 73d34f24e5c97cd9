package convert_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

// The recordings are of an init and of an apply that fails, whose whole log
// Terragrunt then quotes in its error.
func TestRecordedTerragrunt(t *testing.T) {
	for _, name := range fixtures(t, "terragrunt") {
		whole := fixture(t, name)
		unquoted, _, _ := strings.Cut(whole, "error occurred:")
		for _, log := range []string{whole, unquoted + "\n", forms["github-actions"](whole), forms["github-cli"](unquoted)} {
			runs := convertAll(t, log, convert.Options{})
			if len(runs) != 2 || runs[0].Trace.Root.Name != "tofu init" {
				t.Fatalf("%s:\n%.3000s", name, dump(runs))
			}
			tr := treeOf(runs[1])
			root, sleep := tr.all[0], tr.find(spans.RPC, "ApplyResourceChange time_sleep")
			if root.Error != "local-exec provisioner error" || root.Attrs.Int(spans.KeyParallelism) != 3 || root.Start.Format("2006-01-02 15:04") != "2026-12-26 08:53" ||
				len(sleep) != 1 || sleep[0].Duration().Round(50*time.Millisecond) != time.Second || tr.parents[sleep[0]].Name != "time_sleep.settle" {
				t.Fatalf("%s:\n%s", name, dump(runs[1:]))
			}
			if line := linesOf(log)[sleep[0].Line-1]; !strings.Contains(line, "Received request") {
				t.Errorf("%s: the RPC starts on the line %.200s", name, line)
			}
			if lossy := strings.Contains(name, "key-value"); len(runs[1].Warnings) > 0 && !lossy || lossy && !warns(runs[0], "whole seconds") {
				t.Errorf("%s: got %v", name, runs[1].Warnings)
			}
		}
	}
}

// asTerragruntJSON cuts a log anywhere, as reads from a pipe do.
func asTerragruntJSON(log, unit string, random *rand.Rand) []string {
	var lines []string
	for text := []rune(log); len(text) > 0; {
		n := min(len(text), 1+random.IntN(4000))
		message, _ := json.Marshal(string(text[:n]))
		lines = append(lines, fmt.Sprintf(`{"time":"2025-03-04T10:00:00Z", "level":"stderr", "working-dir":%q, "tf-path":"tofu", "msg":%s}`+"\n", unit, message))
		text = text[n:]
	}
	return lines
}

func TestTerragruntJSONGivesTheSameSpans(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 0))
	for _, name := range fixtures(t, "dialects", "runs", "recorded") {
		log := fixture(t, name)
		want := withoutLines(dump(convertAll(t, log, convert.Options{})))
		if got := withoutLines(dump(convertAll(t, strings.Join(asTerragruntJSON(log, "/live/app", random), ""), convert.Options{}))); got != want {
			t.Errorf("%s gave:\n%.3000s", name, got)
		}
	}
}

var header = regexp.MustCompile(`^\S+T(\d\d:\d\d:\d\d\.\d{3})\S* \[([A-Z]+)\] +(.+\S)$`)

var asTerragruntConsole = eachLine(func(_ int, line string) string {
	if m := header.FindStringSubmatch(line); m != nil {
		return fmt.Sprintf("%s %-6s [app] terraform: TF_LOG: %s", m[1], m[2], m[3])
	}
	if strings.Contains(line, ": Creat") || strings.Contains(line, ": Still ") || strings.Contains(line, " complete!") {
		return "00:00:00.000 STDOUT [app] terraform: " + line
	}
	return "00:00:00.000 STDERR [app] terraform: " + line
})

func TestTerragruntConsoleGivesTheSameSpans(t *testing.T) {
	for _, name := range fixtures(t, "dialects", "recorded") {
		log := fixture(t, name)
		got := convertOne(t, asTerragruntConsole(log), "")
		if warns(got, "has no dates") || name == oldLog { // which has no zone then
			got.Trace.Shift(convertOne(t, log, "").Trace.Root.Start.Sub(got.Trace.Root.Start))
		}
		sameSpans(t, name, convertOne(t, log, ""), got)
	}
}

// In a busy run Terragrunt's reads fill its buffer, and end anywhere.
func TestLinesThatTheConsoleBrokeAreJoined(t *testing.T) {
	for _, name := range []string{traceLog, debugLog, "apply.log.gz", jsonLog, "dialects/github.log.gz"} {
		log := fixture(t, name)
		var broken strings.Builder
		for chunk := range slices.Chunk([]rune(log), 32<<10) {
			broken.WriteString(asTerragruntConsole(string(chunk)))
		}
		got := convertOne(t, broken.String(), "")
		sameSpans(t, name, convertOne(t, log, ""), got)
		if !warns(got, "in two") {
			t.Errorf("%s: got %v", name, got.Warnings)
		}
	}
}

func TestTerragruntConsoleOverMidnightAndDays(t *testing.T) {
	lines := linesOf(fixture(t, debugLog))
	start := timeAt(t, lines[0]).Truncate(time.Second)
	toMidnight := start.Truncate(24 * time.Hour).Add(24*time.Hour - time.Second).Sub(start)
	logs := []string{moved(lines, toMidnight), moved(lines, toMidnight+71*time.Hour)}
	for i, run := range convertAll(t, asTerragruntConsole(strings.Join(logs, "")), convert.Options{}) {
		sameSpans(t, fmt.Sprint("run ", i+1), convertOne(t, logs[i], ""), run)
	}
}

func TestTerragruntConsoleWithNoDate(t *testing.T) {
	log := fixture(t, "runs/core-only.log")
	want, got := convertOne(t, log, "").Trace.Root, convertOne(t, asTerragruntConsole(log), "")
	if root := got.Trace.Root; root.Duration() != want.Duration() || root.Start.Format(time.DateTime) != "2000-01-01 "+want.Start.Format(time.TimeOnly) || !warns(got, "has no dates") {
		t.Errorf("got:\n%s", dump([]*convert.Run{got}))
	}
}

func TestThrottlingInsideTerragruntJSON(t *testing.T) {
	tr := treeOf(sharedRuns(t, "cases/terragrunt-json-format.log")...)
	tr.expect(t, spans.Run, "terraform apply", 1)
	calls := tr.find(spans.HTTP, "SNS.CreateTopic")
	if len(calls) != 2 || calls[0].Attrs.Int(spans.KeyHTTPStatus) != 400 || !calls[0].Attrs.Bool(spans.KeyThrottled) || calls[1].Line != 17 {
		t.Errorf("got %+v", calls)
	}
}
