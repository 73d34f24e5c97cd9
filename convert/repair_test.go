package convert_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

const (
	traceLog = "recorded/lifecycle-terraform-trace.log.gz"
	debugLog = "recorded/lifecycle-opentofu-debug.log.gz"
	jsonLog  = "dialects/kubernetes-json.log.gz"
	oldLog   = "dialects/aws-sdk-go.log"
)

func linesOf(log string) []string { return slices.Collect(strings.Lines(log)) }

// spansOf is a dump with neither line numbers nor warnings.
func spansOf(run *convert.Run) string { return withoutLines(run.Trace.Dump()) }

func sameSpans(t *testing.T, what string, want, got *convert.Run) {
	t.Helper()
	if diff := cmp.Diff(spansOf(want), spansOf(got)); diff != "" {
		t.Fatalf("%s (-want +got):\n%.3000s", what, diff)
	}
}

var (
	preciseTime = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`)
	coarseTime  = regexp.MustCompile(`\d{4}/\d\d/\d\d \d\d:\d\d:\d\d`)
)

func moveTimes(text string, pattern *regexp.Regexp, layout string, by time.Duration) string {
	return pattern.ReplaceAllStringFunc(text, func(stamp string) string {
		at, _ := time.Parse(layout, stamp)
		return at.Add(by).Format(layout)
	})
}

// moved returns lines as a clock that is ahead by whole seconds would have written them.
func moved(lines []string, by time.Duration) string {
	text := moveTimes(strings.Join(lines, ""), preciseTime, "2006-01-02T15:04:05", by)
	return moveTimes(text, coarseTime, "2006/01/02 15:04:05", by)
}

// recordAfter returns the first line from n on that starts a record.
func recordAfter(lines []string, n int) int {
	return n + slices.IndexFunc(lines[n:], recordStart.MatchString)
}

func TestRunAppendedToACutLine(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 0))
	for _, names := range [][2]string{{debugLog, debugLog}, {jsonLog, jsonLog}, {oldLog, oldLog}, {jsonLog, oldLog}, {"dialects/azurerm-fragments.log.gz", jsonLog}} {
		first, second := fixture(t, names[0]), moved(linesOf(fixture(t, names[1])), 10*time.Minute)
		want := convertOne(t, second, "")
		for range 20 {
			cut := 400 + random.IntN(len(first)-400)
			what := fmt.Sprintf("%s cut at %d, then %s", names[0], cut, names[1])
			runs := convertAll(t, first[:cut]+second, convert.Options{})
			if len(runs) != 2 || warns(runs[0], "interleaved") || warns(runs[1], "interleaved") {
				t.Fatalf("%s:\n%.3000s", what, dump(runs))
			}
			sameSpans(t, what, want, runs[1])
			if first[cut-1] != '\n' {
				sameSpans(t, what, convertOne(t, first[:cut], ""), runs[0])
			}
		}
	}
}

func TestRunAfterUnfinishedOutput(t *testing.T) {
	first := fixture(t, "dialects/azuread.log")
	second := moved(linesOf(first), 10*time.Minute)
	leadIn := second[:len("2025-03-04T10:10:00.000Z")] + " [TRACE] OpenTelemetry: OTEL_TRACES_EXPORTER not set, OTel tracing is not enabled\n"
	for _, second := range []string{second, leadIn + second} {
		want := withoutLines(dump(convertAll(t, first+second, convert.Options{})))
		for _, form := range []string{"crlf", "github-actions", "github-cli", "gitlab"} {
			if diff := cmp.Diff(want, withoutLines(dump(convertAll(t, forms[form](first+"Waiting for approval 2..."+second), convert.Options{})))); diff != "" {
				t.Errorf("%s (-want +got):\n%s", form, diff)
			}
		}
	}
}

func TestTerraformInsideAProvisionerIsNoRun(t *testing.T) {
	lines := linesOf(fixture(t, "dialects/azuread.log"))
	at := recordAfter(lines, len(lines)/2)
	for _, prefix := range []string{"terraform_data.inner (local-exec): ", lines[at][:24] + " [DEBUG] provider.terraform-provider-shell: "} {
		for _, inner := range [][]string{{prefix + lines[0]}, {prefix + lines[0], prefix + lines[1]}} {
			convertOne(t, strings.Join(slices.Concat(lines[:at], inner, lines[at:]), ""), "")
		}
	}
}

func TestRepeatedLinesAreLeftOut(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 0))
	for _, name := range []string{traceLog, debugLog} {
		log := fixture(t, name)
		lines, want := linesOf(log), convertOne(t, log, "")
		for round := range 12 {
			length := len(lines)/10 + random.IntN(len(lines)/5)
			from := 20 + random.IntN(len(lines)-length-20)
			at := from + length
			if round%3 == 0 && at < len(lines)-5 { // not next to the original
				at = recordAfter(lines, at+random.IntN(len(lines)-5-at))
			}
			got := convertOne(t, strings.Join(slices.Concat(lines[:at], lines[from:from+length], lines[at:]), ""), "")
			sameSpans(t, fmt.Sprintf("%s with %d lines from %d again at %d", name, length, from, at), want, got)
			if !warns(got, "repeats itself") || warns(got, "backwards") {
				t.Errorf("got %v", got.Warnings)
			}
		}
	}
}

func TestDoubledLinesAreLeftOut(t *testing.T) {
	for _, name := range []string{traceLog, debugLog, jsonLog, oldLog} {
		log := fixture(t, name)
		got := convertOne(t, eachLine(func(_ int, line string) string { return line + "\n" + line })(log), "")
		sameSpans(t, name, convertOne(t, log, ""), got)
		if !warns(got, "repeats itself") {
			t.Errorf("%s: got %v", name, got.Warnings)
		}
	}
}

func TestScatteredCopiesMakeNoCalls(t *testing.T) {
	log := fixture(t, traceLog)
	want := len(treeOf(convertOne(t, log, "")).find(spans.HTTP, ""))
	treeOf(convertOne(t, eachLine(func(n int, line string) string {
		return strings.Repeat(line+"\n", n%3/2) + line
	})(log), "")).expect(t, spans.HTTP, "", want)
}

func TestCoresOwnPairsAreNoRepeat(t *testing.T) {
	log := fixture(t, "dialects/azuread.log")
	for n := range 50 {
		log += strings.Repeat(fmt.Sprintf("2025-03-04T10:00:01.000Z [INFO]  ReferenceTransformer: reference not found: \"var.v%d\"\n", n), 2)
	}
	if run := convertOne(t, log, ""); warns(run, "repeats itself") {
		t.Errorf("got %v", run.Warnings)
	}
}

// timeAt returns the time in a line's header.
func timeAt(t *testing.T, line string) time.Time {
	t.Helper()
	at, err := time.Parse("2006-01-02T15:04:05.000Z0700", strings.Fields(line)[0])
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func TestClockThatIsSetBack(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 1))
	log := fixture(t, debugLog)
	lines, want := linesOf(log), convertOne(t, log, "")
	for _, step := range []time.Duration{time.Minute, 7 * time.Minute, time.Hour, 400 * 24 * time.Hour} {
		for range 5 {
			at := recordAfter(lines, 50+random.IntN(len(lines)-60))
			before := at - 1
			for !recordStart.MatchString(lines[before]) {
				before--
			}
			got := convertOne(t, strings.Join(lines[:at], "")+moved(lines[at:], -step), "")
			// Only the time between the two lines cannot be known.
			root, lost := got.Trace.Root, timeAt(t, lines[at]).Sub(timeAt(t, lines[before]))
			if (want.Trace.Root.Duration()-lost-root.Duration()).Abs() > 2*time.Millisecond || !root.Start.Equal(want.Trace.Root.Start) ||
				len(treeOf(got).find(spans.HTTP, "")) != len(treeOf(want).find(spans.HTTP, "")) ||
				root.Timing != spans.Inferred || root.Attrs.Bool(spans.KeyTimesUnreliable) || !warns(got, "time goes backwards by") || got.Warnings[0].Line != at+1 {
				t.Errorf("set back by %v at line %d, it is %s and took %v, with %v", step, at+1, root.Timing, root.Duration(), got.Warnings)
			}
		}
	}
}

func TestStrayLinesMoveNothingElse(t *testing.T) {
	log := fixture(t, debugLog)
	lines := linesOf(log)
	at := recordAfter(lines, len(lines)/2)
	stray := "2019-01-01T00:00:00.000Z [INFO]  agent: started\n"
	got := convertOne(t, strings.Join(lines[:at], "")+stray+stray+strings.Join(lines[at:], ""), "")
	sameSpans(t, "two stray lines", convertOne(t, log, ""), got)
	if !warns(got, "backwards here for 2 records") {
		t.Errorf("got %v", got.Warnings)
	}
}

func TestTimeBeyondRepairIsMarked(t *testing.T) {
	lines := linesOf(fixture(t, debugLog))
	a, b := recordAfter(lines, len(lines)/3), recordAfter(lines, 2*len(lines)/3)
	join := func(lines []string) string { return strings.Join(lines, "") }
	for name, log := range map[string]string{
		"behind for a while": join(lines[:a]) + moved(lines[a:b], -time.Hour) + join(lines[b:]),
		"ahead for a while":  join(lines[:a]) + moved(lines[a:b], time.Hour) + join(lines[b:]),
		"pieces swapped":     join(lines[:a]) + moved(lines[b:], time.Minute) + join(lines[a:b]),
		"newest first":       reversed(linesOf(fixture(t, "apply.log.gz"))[20:]),
	} {
		run := convertAll(t, log, convert.Options{})[0]
		analysis.Mark(run.Trace)
		if attrs := run.Trace.Root.Attrs; !attrs.Bool(spans.KeyTimesUnreliable) || attrs.Get(spans.KeyCauseCode) != nil || !warns(run, "no duration in this run can be relied on") {
			t.Errorf("%s: got %v", name, run.Warnings)
		}
	}
}

func reversed(lines []string) string {
	slices.Reverse(lines)
	return strings.Join(lines, "")
}

// changeZone returns an old log of the zone +0200 in which the zone changes at a line.
func changeZone(lines []string, at int, by time.Duration) string {
	zone := time.Time{}.In(time.FixedZone("", int((2*time.Hour + by).Seconds()))).Format("-0700")
	return strings.Join(lines[:at], "") + strings.ReplaceAll(moved(lines[at:], by), "+0200", zone)
}

func TestDaylightSavingInAnOldLog(t *testing.T) {
	log := fixture(t, oldLog)
	lines, want := linesOf(log), convertOne(t, log, "")
	for at := 1; at < len(lines); at++ {
		for _, by := range []time.Duration{-time.Hour, time.Hour} {
			if !recordStart.MatchString(lines[at]) {
				continue
			}
			got := convertOne(t, changeZone(lines, at, by), "")
			// Only a plugin's lines on both sides tell an hour forward from a wait.
			isPrecise := func(line string) bool { return strings.HasPrefix(line, "2") && line[4] == '-' }
			if by < 0 || slices.ContainsFunc(lines[:at], isPrecise) && slices.ContainsFunc(lines[at:], isPrecise) {
				if warns(got, "taken to be the end of daylight saving") {
					for i, s := range treeOf(got).all {
						s.Timing = treeOf(want).all[i].Timing // those that were open are inferred
					}
				}
				sameSpans(t, fmt.Sprintf("%v at line %d", by, at+1), want, got)
			} else if !got.Trace.Root.Attrs.Bool(spans.KeyTimesUnreliable) || !warns(got, "daylight saving") {
				t.Errorf("%v at line %d: got %v", by, at+1, got.Warnings)
			}
		}
	}
}

func TestTheUsersZoneSettlesAnHourForward(t *testing.T) {
	paris, err := time.LoadLocation("Europe/Paris")
	if err != nil {
		t.Skip(err)
	}
	const log = "2018/03/DAY 01:59:58 [INFO] Terraform version: 0.11.7\n2018/03/DAY 03:00:01 [DEBUG] Starting graph walk: walkApply\n"
	for day, want := range map[string]time.Duration{"25": 3 * time.Second, "24": time.Hour + 3*time.Second} {
		root := convertAll(t, strings.ReplaceAll(log, "DAY", day), convert.Options{Timezone: paris})[0].Trace.Root
		if root.Duration().Truncate(time.Second) != want || root.Attrs.Bool(spans.KeyTimesUnreliable) {
			t.Errorf("on the %sth got %v, want %v", day, root.Duration(), want)
		}
	}
}

func TestAnHoursWaitInAnOldLogIsKept(t *testing.T) {
	log := fixture(t, oldLog)
	lines := linesOf(log)
	at := slices.IndexFunc(lines[len(lines)/2:], func(line string) bool { return strings.HasPrefix(line, "2") && line[4] == '/' }) + len(lines)/2
	got := convertOne(t, strings.Join(lines[:at], "")+moved(lines[at:], time.Hour), "").Trace.Root
	if want := convertOne(t, log, "").Trace.Root.Duration() + time.Hour; got.Duration() != want || got.Attrs.Bool(spans.KeyTimesUnreliable) {
		t.Errorf("it took %v, want %v, with %v", got.Duration(), want, got.Warnings())
	}
}

func TestSoundLogsNeedNoRepair(t *testing.T) {
	for _, path := range slices.Concat(shared(t, "public/*.log.gz"), shared(t, "lab/*apply.log.gz"), shared(t, "seeds/tf*"), shared(t, "estate/shared*")) {
		for _, run := range convertAll(t, readFile(t, path), convert.Options{}) {
			if warns(run, "repeats itself") || warns(run, "backwards") || warns(run, "daylight") {
				t.Errorf("%s: %v", path, run.Warnings)
			}
		}
	}
}

// A snapshot can fall where any stage of the reader holds lines back.
func TestSnapshotsOfLogsThatNeedRepair(t *testing.T) {
	log := fixture(t, debugLog)
	lines, old := linesOf(log), linesOf(fixture(t, oldLog))
	at := recordAfter(lines, len(lines)/2)
	random := rand.New(rand.NewPCG(14, 2))
	for name, log := range map[string]string{
		"appended":        log[:len(log)/2] + moved(lines, time.Hour),
		"repeated":        strings.Join(slices.Concat(lines[:at], lines[at/3:]), ""),
		"doubled":         eachLine(func(_ int, line string) string { return line + "\n" + line })(log),
		"set back":        strings.Join(lines[:at], "") + moved(lines[at:], -time.Minute),
		"daylight saving": changeZone(old, 4, -time.Hour),
		"console":         asTerragruntConsole(log),
		"JSON":            strings.Join(asTerragruntJSON(log, "/live/app", random), ""),
		"quoted":          fixture(t, "terragrunt/pretty.log.gz"),
	} {
		got, snapshots := streamWithSnapshots(t, random, log, "", true)
		if diff := cmp.Diff(dump(convertAll(t, log, convert.Options{})), dump(got)); diff != "" || snapshots == 0 {
			t.Errorf("%s, with %d snapshots (-want +got):\n%.3000s", name, snapshots, diff)
		}
	}
}

func TestTailWithCoresLinesIsNotOfProvidersOnly(t *testing.T) {
	run := convertOne(t, madeUp(
		"1 INFO provider: plugin process exited: plugin=terraform-provider-aws_v6.46.0 id=7",
		"2 INFO backend/local: plan operation completed",
	), "")
	if warns(run, "provider lines only") || !warns(run, "lacks the start") {
		t.Errorf("got %v", run.Warnings)
	}
}
