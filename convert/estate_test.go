package convert_test

import (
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

// In the recordings of five units, audit sleeps for 3 s, and prod/network,
// prod/database and prod/app for 1, 2 and 1 s in a row. Then prod/app fails, so
// prod/smoke never runs.
var sleeps = map[string]time.Duration{"audit": 3 * time.Second, "prod/network": time.Second, "prod/database": 2 * time.Second, "prod/app": time.Second}

// runsOf returns a group's runs of one command, by unit.
func runsOf(t *testing.T, group *convert.Run, command string) map[string]*spans.Span {
	t.Helper()
	runs := map[string]*spans.Span{}
	for _, run := range group.Trace.Root.Children {
		unit := run.Attrs.Str(spans.KeyUnit)
		if run.Attrs.Str(spans.KeyCommand) != command {
			continue
		}
		if runs[unit] != nil || run.Attrs.Str(spans.KeyLauncher) != "terragrunt" {
			t.Fatalf("%s of %s is there twice or has no launcher:\n%s", command, unit, group.Trace.Dump())
		}
		runs[unit] = run
	}
	return runs
}

func wantFiveUnits(t *testing.T, group *convert.Run, slack time.Duration) {
	t.Helper()
	applies := runsOf(t, group, "apply")
	if root := group.Trace.Root; root.Kind != spans.Group || root.Name != "terragrunt apply" || !root.Failed || len(applies) != len(sleeps) {
		t.Fatalf("got:\n%s", dump([]*convert.Run{group}))
	}
	for unit, run := range applies {
		if (run.Duration()-sleeps[unit]).Abs() > slack || run.Failed != (unit == "prod/app") || run.Start.Format("2006-01-02 15:04")[:15] != "2026-12-26 11:0" {
			t.Errorf("%s took %s from %s, and failed: %t", unit, run.Duration(), run.Start, run.Failed)
		}
	}
}

func TestAConsoleInEachFormatIsOneGroup(t *testing.T) {
	for format, slack := range map[string]time.Duration{"pretty": 300 * time.Millisecond, "json": 300 * time.Millisecond, "key-value": time.Second} {
		t.Run(format, func(t *testing.T) {
			log := fixture(t, "estate/"+format+".log.gz")
			group := convertOne(t, log, "")
			wantFiveUnits(t, group, slack)
			if !warns(group, "no run for 1 of the 5 units") || (group.Trace.Root.Timing == spans.Logged) != (format == "pretty") {
				t.Errorf("got a group that is %s, with %v", group.Trace.Root.Timing, group.Warnings)
			}
			if warns(group, "left out (2 runs)") != (format == "json") {
				t.Errorf("only JSON drops the times of a dependency's init, but got %v", group.Warnings)
			}
			lines := linesOf(log)
			for unit, run := range runsOf(t, group, "apply") {
				if line := lines[run.Line-1]; !strings.Contains(line, "OpenTofu version") || !strings.Contains(line, unit) {
					t.Errorf("%s starts on the line %.200s", unit, line)
				}
				printsOrder := format != "json"
				if want := map[string]string{"prod/database": "prod/network", "prod/app": "prod/database"}[unit]; run.Attrs.Bool(spans.KeyOrderKnown) != printsOrder ||
					printsOrder && run.Attrs.Str(spans.KeyDependsOn) != want {
					t.Errorf("%s has the attributes %v", unit, run.Attrs)
				}
			}
			want := withoutLines(dump([]*convert.Run{group}))
			for name, saved := range map[string]string{
				"no colour": colours.ReplaceAllString(log, ""), "CRLF": strings.ReplaceAll(log, "\n", "\r\n"), "gzip": gzipped(log),
				"GitHub": forms["github-actions"](log), "GitHub's CLI": forms["github-cli"](log), "CR": strings.ReplaceAll(log, "\n", "\r"),
			} {
				if got := withoutLines(dump(convertAll(t, saved, convert.Options{}))); got != want {
					t.Errorf("%s gave:\n%.3000s", name, got)
				}
			}
		})
	}
}

var colours = regexp.MustCompile("\x1b\\[[0-9;]*m")

func TestAGroupLastsFromTerragruntsFirstLineToItsLast(t *testing.T) {
	group := convertOne(t, fixture(t, "estate/eight-units.log.gz"), "")
	root := group.Trace.Root
	if got := root.Start.Format(time.RFC3339Nano); got != "2026-12-26T05:21:28.678Z" || root.Duration().Round(100*time.Millisecond) != 14200*time.Millisecond {
		t.Errorf("it took %s from %s", root.Duration(), got)
	}
	// Of six runs that read outputs, three overlap.
	if applies, outputs := runsOf(t, group, "apply"), runsOf(t, group, "output"); len(applies) != 8 || len(outputs) != 3 || outputs["database"] == nil || !warns(group, "left out") {
		t.Errorf("got:\n%s", dump([]*convert.Run{group}))
	}
}

func TestEachCommandOnAConsoleIsAGroup(t *testing.T) {
	log := fixture(t, "estate/three-commands.log.gz")
	groups := convertAll(t, log, convert.Options{})
	if len(groups) != 3 {
		t.Fatalf("got %d groups", len(groups))
	}
	for i, command := range []string{"plan", "apply", "destroy"} {
		// A destroy's tree is printed upside down.
		if run := runsOf(t, groups[i], command)["prod/app"]; groups[i].Trace.Root.Name != "terragrunt "+command || run.Attrs.Str(spans.KeyDependsOn) != "prod/database" {
			t.Errorf("%s has %v", groups[i].Trace.Root.Name, run.Attrs)
		}
	}
	if got := convertAll(t, log, convert.Options{Run: convert.LastRun}); len(got) != 1 || got[0].Number != 3 || got[0].Trace.ID != groups[2].Trace.ID {
		t.Errorf("the last is:\n%s", dump(got))
	}
}

func TestOneUnitWithItsDependency(t *testing.T) {
	group := convertOne(t, fixture(t, "estate/one-unit.log.gz"), "")
	if runsOf(t, group, "apply")["."] == nil || runsOf(t, group, "init")["../network"] == nil {
		t.Errorf("got:\n%s", group.Trace.Dump())
	}
}

func TestACutConsoleIsNeverFinished(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 0))
	for _, format := range []string{"pretty", "json", "key-value"} {
		log := fixture(t, "estate/"+format+".log.gz")
		from, to := strings.Index(log, "Creating..."), strings.LastIndex(log, "Creating...")
		for range 8 {
			cut := from + random.IntN(to-from)
			if group := convertAll(t, log[:cut], convert.Options{})[0]; group.Trace.Root.Timing != spans.Unfinished {
				t.Errorf("%s cut at %d gave:\n%s", format, cut, dump([]*convert.Run{group}))
			}
		}
		group := convertOne(t, log[:from+strings.IndexByte(log[from:], '\n')+1], "")
		for unit, run := range runsOf(t, group, "apply") {
			if run.Timing != spans.Unfinished {
				t.Errorf("%s: the apply of %s is %s before any has ended", format, unit, run.Timing)
			}
		}
	}
}

func TestARunLastsUntilTheCutAndNoLongerThanItDid(t *testing.T) {
	for _, name := range []string{"eight-units", "json", "pretty", "three-commands"} {
		lines := strings.SplitAfter(fixture(t, "estate/"+name+".log.gz"), "\n")
		ends := map[int]time.Time{} // by line
		for _, group := range convertAll(t, strings.Join(lines, ""), convert.Options{}) {
			for _, run := range group.Trace.Root.Children {
				ends[run.Line] = run.End
			}
		}
		for cut := len(lines) / 4; cut < len(lines); cut += len(lines) / 20 {
			groups := convertAll(t, strings.Join(lines[:cut], ""), convert.Options{})
			group := groups[len(groups)-1].Trace.Root
			for _, run := range group.Children {
				if end, ok := ends[run.Line]; ok && run.End.Sub(end) > time.Second {
					t.Errorf("%s cut at line %d: the run of line %d ends %s late", name, cut, run.Line, run.End.Sub(end))
				}
			}
		}
	}
	lines := strings.SplitAfter(fixture(t, "estate/eight-units.log.gz"), "\n")
	audit := runsOf(t, convertOne(t, strings.Join(lines[:450], ""), ""), "apply")["audit"]
	for s := range audit.All() {
		if s.Timing == spans.Unfinished && s.Duration() < 7*time.Second || audit.Timing != spans.Unfinished {
			t.Errorf("%s is %s after %s, although audit was silent for 7 s", s.Name, s.Timing, s.Duration())
		}
	}
}

func TestAConsoleWithNoDateRunsOverMidnight(t *testing.T) {
	const run = "%s INFO   [%s] tofu: TF_LOG: OpenTofu version: 1.11.5\n%[1]s INFO   [%[2]s] tofu: TF_LOG: CLI command args: []string{\"init\"}\n"
	group := convertOne(t, "23:59:58.000 INFO   - Unit a\n- Unit b\n"+fmt.Sprintf(run, "23:59:59.000", "a")+fmt.Sprintf(run, "00:00:01.000", "b"), "")
	if got := group.Trace.Root.Duration().Round(time.Millisecond); got != 3*time.Second || !warns(group, "has no dates") {
		t.Errorf("got:\n%s", dump([]*convert.Run{group}))
	}
}

// Whatever else is going on, a unit has the spans that its log has alone.
func TestInterleavedUnitsKeepTheirSpans(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 1))
	logs := map[string]string{"a": fixture(t, debugLog), "b/c": fixture(t, traceLog), "d": fixture(t, jsonLog)}
	for format, wrap := range map[string]func(log, unit string) []string{
		"json": func(log, unit string) []string { return asTerragruntJSON(log, "/home/me/live/"+unit, random) },
		"pretty": func(log, unit string) []string {
			return slices.Collect(strings.Lines(strings.ReplaceAll(asTerragruntConsole(log), " [app] terraform: ", " ["+unit+"] terraform: ")))
		},
		"prefixed": func(log, unit string) (lines []string) {
			for line := range strings.Lines(log) {
				lines = append(lines, "[/home/me/live/"+unit+"] "+line)
			}
			return lines
		},
	} {
		var (
			console strings.Builder
			left    = [][]string{wrap(logs["a"], "a"), wrap(logs["b/c"], "b/c"), wrap(logs["d"], "d")}
		)
		for len(left) > 0 {
			i := random.IntN(len(left))
			console.WriteString(left[i][0])
			left[i] = left[i][1:]
			left = slices.DeleteFunc(left, func(lines []string) bool { return len(lines) == 0 })
		}
		runs := convertOne(t, console.String(), "").Trace.Runs()
		if len(runs) != len(logs) {
			t.Fatalf("%s: got %d runs", format, len(runs))
		}
		for _, run := range runs {
			unit := run.Root.Attrs.Str(spans.KeyUnit)
			if got, want := outlineOf(run), outlineOf(convertOne(t, logs[unit], "").Trace); got != want {
				t.Errorf("%s: %s has:\n%.2000s", format, unit, got)
			}
		}
	}
}

func outlineOf(trace *spans.Trace) string {
	var text strings.Builder
	for s := range trace.Root.All() {
		fmt.Fprintln(&text, s.Kind, s.Name, s.Start, s.End, s.Timing, s.Match, len(s.Children))
	}
	return text.String()
}

// parted returns a console's standard error and its standard output.
func parted(console string) (log, output string) {
	for line := range strings.Lines(colours.ReplaceAllString(console, "")) {
		if strings.Contains(line, " STDOUT ") {
			output += line
		} else {
			log += line
		}
	}
	return log, output
}

func TestAConsolesOutputGivenApart(t *testing.T) {
	log, output := parted(fixture(t, "estate/pretty.log.gz"))
	wantFiveUnits(t, convertOne(t, log, output), 300*time.Millisecond)
	if alone := convertOne(t, log, ""); !warns(alone, "2>&1") {
		t.Errorf("got %v", alone.Warnings)
	}
	if plain := convertOne(t, log, "Apply complete!\n"); !warns(plain, "names no unit") {
		t.Errorf("got %v", plain.Warnings)
	}
}

func TestWrappedOutputServesAsPlainOutputDoes(t *testing.T) {
	log, printed := fixture(t, "apply.log.gz"), fixture(t, "apply.out")
	want := convertOne(t, log, printed).Trace
	if want.ID == convertOne(t, log, "").Trace.ID {
		t.Fatal("the output changes nothing")
	}
	wrap := func(unit string, at time.Time, text string) (wrapped string) {
		for line := range strings.Lines(text) {
			wrapped += fmt.Sprintf("%s STDOUT [%s] tofu: %s", at.Add(-5*time.Hour).Format("15:04:05.000"), unit, line) // in another zone
		}
		return wrapped
	}
	end := want.Root.End
	own, other, twin := wrap("app", end, printed), wrap("other", end.Add(time.Minute), "Error: no\n"), wrap("twin", end, "Error: no\n")
	for name, c := range map[string]struct{ path, output string }{
		"one unit": {"", own}, "by time": {"", other + own}, "by path": {"live/app/.terragrunt-cache/a/b/tf.log", twin + own},
	} {
		if got := convertAll(t, log, convert.Options{Name: c.path, UI: strings.NewReader(c.output)})[0]; got.Trace.ID != want.ID {
			t.Errorf("%s: got another trace, with %v", name, got.Warnings)
		}
	}
	if err := failure(strings.NewReader(log), convert.Options{UI: strings.NewReader(twin + own)}); err == nil || !strings.Contains(err.Error(), "several units") {
		t.Errorf("got %v", err)
	}
}

// A unit that is silent for long is ended early to save memory, but only if its run is over.
func TestSilentUnitsKeepTheirRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 2))
	log := fixture(t, traceLog)
	over, waiting := asTerragruntJSON(log, "over", random), asTerragruntJSON(log, "waiting", random)
	half := len(waiting) / 2
	chatter := slices.Repeat([]string{strings.Repeat("x", 1<<16) + "\n"}, 200)
	own := []string{`{"time":"2025-03-04T10:00:00Z", "level":"info", "msg":"Waiting"}` + "\n"}
	lines := slices.Concat(over, waiting[:half], own, chatter, waiting[half:], over)
	runs := convertOne(t, strings.Join(lines, ""), "").Trace.Runs()
	var starts []int
	for _, run := range runs {
		starts = append(starts, run.Root.Line)
		if got := outlineOf(run); got != outlineOf(convertOne(t, log, "").Trace) {
			t.Errorf("the run on line %d has:\n%.2000s", run.Root.Line, got)
		}
	}
	if want := []int{1, len(over) + 1, len(lines) - len(over) + 1}; !slices.Equal(starts, want) {
		t.Errorf("the runs start on lines %v, want %v", starts, want)
	}
}

func TestADamagedConsoleGivesValidTraces(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 3))
	for _, name := range fixtures(t, "estate") {
		whole := linesOf(fixture(t, name))
		for range 4 {
			lines := slices.Clone(whole)
			for range 20 {
				i, j := random.IntN(len(lines)), random.IntN(len(lines))
				lines[i], lines[j] = lines[j], lines[i][:random.IntN(len(lines[i])+1)]
			}
			for run, err := range convert.Runs(strings.NewReader(strings.Join(lines, "\n")), convert.Options{}) {
				if err == nil {
					err = run.Trace.Validate()
				}
				// Damage to the list of units can hide that it is a console.
				if err != nil && !strings.Contains(err.Error(), "several units") {
					t.Errorf("%s: %v", name, err)
				}
			}
		}
	}
}
