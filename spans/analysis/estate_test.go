package analysis

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// chore returns a run of Terragrunt's that walks no graph.
func chore(unit, command string, start, end float64) *spans.Span {
	s := with(span(spans.Run, "tofu "+command, start, end), spans.KeyCommand, command)
	return with(with(with(s, spans.KeyUnit, unit), spans.KeyLauncher, "terragrunt"), spans.KeyLogLevel, "TRACE")
}

// applied returns a unit's init, of a tenth of a second, and its apply of one polled resource.
func applied(unit string, start, end float64, dependsOn ...string) []*spans.Span {
	s := chore(unit, "apply", start+0.1, end)
	s.Children = []*spans.Span{phase(spans.PhaseApply, start+0.1, end, polled("t.work", start+0.1, end))}
	runs := []*spans.Span{chore(unit, "init", start, start+0.1), s}
	for _, run := range runs {
		run.Attrs.SetStr(spans.KeyDependsOn, strings.Join(dependsOn, "\n"))
		run.Attrs.SetBool(spans.KeyOrderKnown, true)
	}
	return runs
}

func outputsRead(unit string, start, end float64) []*spans.Span {
	return []*spans.Span{chore(unit, "init", start, (start+end)/2), chore(unit, "output", (start+end)/2, end)}
}

func without(runs []*spans.Span, keys ...string) []*spans.Span {
	for _, run := range runs {
		run.Attrs = slices.DeleteFunc(run.Attrs, func(a spans.Attr) bool { return slices.Contains(keys, a.Key) })
	}
	return runs
}

func inferredOrder(runs []*spans.Span) []*spans.Span {
	return without(runs, spans.KeyDependsOn, spans.KeyOrderKnown)
}

func groupOf(runs []*spans.Span) *spans.Trace {
	var traces []*spans.Trace
	for _, run := range runs {
		traces = append(traces, &spans.Trace{Root: run})
	}
	return spans.Join("estate", traces...)
}

// sampleEstate has a slowest unit that is off the path, and outputs that are read late.
func sampleEstate() []*spans.Span {
	return slices.Concat(
		applied("iam", 0, 1), applied("network", 0, 2),
		outputsRead("iam", 1.1, 1.3), applied("audit", 1.4, 9.4, "iam"),
		outputsRead("network", 2.1, 2.3), applied("database", 2.4, 8.4, "network"), applied("cache", 2.4, 4.4, "network"),
		outputsRead("database", 8.5, 8.7), applied("migrate", 8.8, 11.8, "database"),
		outputsRead("migrate", 11.9, 12), outputsRead("cache", 11.9, 12.1), applied("app", 12.2, 14.2, "migrate", "cache", "iam"))
}

func pathText(r *Report) string {
	var steps []string
	for _, s := range r.Estate.CriticalPath {
		steps = append(steps, fmt.Sprintf("%s %s %s", s.WaitedFor, s.Unit, s.Duration))
	}
	return strings.Join(steps, ", ")
}

func TestCriticalPathAcrossUnits(t *testing.T) {
	for name, test := range map[string]struct {
		runs []*spans.Span
		want string
	}{
		"known":    {sampleEstate(), "nothing network 2s, dependency database 6s, dependency migrate 3s, dependency app 2s"},
		"inferred": {inferredOrder(sampleEstate()), "nothing network 2s, earlier database 6s, earlier migrate 3s, earlier app 2s"},
		"a dependency outranks a later end": {
			slices.Concat(applied("a", 0, 5), applied("b", 0, 6), applied("c", 8, 12, "a")), "nothing a 5s, dependency c 4s",
		},
		"ready before the outputs were read": {
			inferredOrder(slices.Concat(applied("a", 0, 5), applied("b", 0, 7), outputsRead("a", 5, 7.5), applied("c", 8, 12))), "nothing a 5s, earlier c 4s",
		},
		"outputs that were read settle a close call": {
			inferredOrder(slices.Concat(applied("a", 0, 5), applied("b", 0, 5.2), outputsRead("a", 5.3, 5.5), applied("c", 5.6, 9.6))), "nothing a 5s, earlier c 4s",
		},
		"but no other": {
			inferredOrder(slices.Concat(applied("a", 0, 2), applied("b", 0, 5.2), outputsRead("a", 5.3, 5.5), applied("c", 5.6, 9.6))), "nothing b 5.2s, earlier c 4s",
		},
		"a destroy goes the other way": {
			slices.Concat(applied("app", 0, 3, "network"), applied("other", 0, 3.2), applied("network", 3.5, 9)), "nothing app 3s, dependency network 5.5s",
		},
		"a limit on units": {
			slices.Concat(applied("a", 0, 4), applied("b", 0, 5), applied("c", 4.1, 8), applied("d", 5.1, 12)), "nothing b 5s, slot d 6.9s",
		},
		"a script's runs of one unit": {
			without([]*spans.Span{chore("a", "init", 0, 1), chore("a", "plan", 2, 3), chore("b", "init", 3, 4), chore("a", "output", 5, 6)}, spans.KeyLauncher),
			"nothing a 3s, earlier b 1s, earlier a 1s",
		},
		"an init whose output is not logged": {append(applied("a", 1, 3), chore("elsewhere", "init", 0, 0.5)), "nothing a 2s"},
		"a destroy whose outputs are not logged": {
			slices.Concat([]*spans.Span{chore("network", "init", 0, 0.1)}, applied("app", 0.2, 3, "network"), applied("network", 3.5, 9)),
			"nothing app 2.8s, dependency network 5.5s",
		},
		"and that needs no init of its own": {
			slices.Concat([]*spans.Span{chore("network", "init", 0, 0.1)}, applied("app", 0.2, 3, "network"), applied("network", 3.5, 9)[1:]),
			"nothing app 2.8s, dependency network 5.4s",
		},
		"only outputs were asked for": {outputsRead("a", 0, 2), "nothing a 2s"},
	} {
		if got := pathText(Analyze(groupOf(test.runs))); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestUnitsLeaveOutWhatWasRunForOthers(t *testing.T) {
	e := Analyze(groupOf(append(sampleEstate(), outputsRead("external", 0, 0.2)...))).Estate
	var got []string
	for _, u := range e.Units {
		got = append(got, fmt.Sprint(u.Name, " ", u.Duration, u.Commands, u.OnPath))
	}
	want := []string{
		"audit 8s [init apply] false", "database 6s [init apply] true", "migrate 3s [init apply] true", "app 2s [init apply] true",
		"cache 2s [init apply] false", "network 2s [init apply] true", "iam 1s [init apply] false",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if e.Between != seconds(0.6) || e.Outputs != seconds(0.6) {
		t.Errorf("between runs: %s, reading outputs: %s", e.Between, e.Outputs)
	}
	if r := e.Repeats[1]; r.Name != "init" || r.Count != 13 || r.Total != seconds(1.25) || r.OnPath != seconds(0.7) {
		t.Errorf("got %+v", r)
	}
}

func TestCausesAreRankedByWhatTheWholeWouldSave(t *testing.T) {
	for name, test := range map[string]struct {
		runs []*spans.Span
		want []string
	}{
		"the slowest unit is no cause": {sampleEstate(), []string{
			"t.work in database cost 4.80s of 14.2s", "t.work in migrate cost 2.90s of 14.2s", "t.work in app cost 1.90s of 14.2s", "t.work in network cost 1.90s of 14.2s",
		}},
		"units that hide each other": {
			slices.Concat(applied("a", 0, 10), applied("b", 0, 10), applied("c", 0, 10), applied("d", 0, 10)), []string{"t.work in 4 units cost 9.90s of 10.0s"},
		},
		"outputs": {
			slices.Concat(applied("a", 0, 0.5), outputsRead("a", 0.5, 6.5), applied("b", 6.5, 7, "a")), []string{"Reading dependencies' outputs cost 6.00s of 7.00s"},
		},
		"outputs that overlap": {
			slices.Concat(outputsRead("a", 0, 4), outputsRead("b", 3, 6.5), applied("c", 6.5, 7)), []string{"Reading dependencies' outputs cost 6.50s of 7.00s"},
		},
		"Terragrunt": {slices.Concat(applied("a", 0, 0.5), applied("b", 6.5, 7, "a")), []string{"Terragrunt's own time between runs cost 6.00s of 7.00s"}},
		"logs a day apart": {
			without(inferredOrder(slices.Concat(applied("a", 0, 0.5), applied("b", 86400, 86410))), spans.KeyLauncher), []string{"t.work in b cost 9.90s of 24h00m"},
		},
		"starts of Terragrunt a day apart": {slices.Concat(applied("a", 0, 0.5), applied("b", 86400, 86410)), []string{"t.work in b cost 9.90s of 24h00m"}},
		"another program's run":            {slices.Concat(without(applied("a", 0, 0.5), spans.KeyLauncher), applied("b", 60, 60.5)), nil},
		"one unit at a time": {
			slices.Concat(applied("a", 0, 1.05), applied("b", 1.05, 2.1), applied("c", 2.1, 3.15), applied("d", 3.15, 4.2)),
			[]string{"Running at most 1 unit at once cost 3.15s of 4.20s"},
		},
	} {
		var got []string
		for _, c := range Analyze(groupOf(test.runs)).Causes {
			head, _, _ := strings.Cut(c.Message, ":")
			got = append(got, head)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAGroupTellsOfRunsThatLoggedLess(t *testing.T) {
	for level, want := range map[string]bool{"INFO": true, "DEBUG": false} {
		runs := slices.Concat(applied("long", 0, 9), applied("short", 0, 1))
		runs[len(runs)-1].Attrs.SetStr(spans.KeyLogLevel, level)
		if got := strings.Join(Analyze(groupOf(runs)).Caveats, " "); strings.Contains(got, "1 run, the first in short, is below DEBUG") != want {
			t.Errorf("%s: got %q", level, got)
		}
	}
}

func TestMarkOfAGroup(t *testing.T) {
	group := groupOf(sampleEstate())
	ids := group.Root.ID
	Mark(group)
	group.Identify()
	if attrs := group.Root.Attrs; attrs.Str(spans.KeyCauseCode) != codePolling || attrs.Int(spans.KeyCauseSavingMS) != 4800 || group.Root.ID != ids {
		t.Errorf("the group has %v", attrs)
	}
	var onPath []string
	for _, run := range group.Root.Children {
		if run.Attrs.Bool(spans.KeyOnPath) && run.Name != "tofu init" {
			onPath = append(onPath, run.Attrs.Str(spans.KeyUnit)+" "+run.Attrs.Str(spans.KeyCommand))
		}
		if run.Name == "tofu apply" && run.Attrs.Str(spans.KeyUnit) == "audit" && run.Attrs.Int(spans.KeyCauseSavingMS) != 7900 {
			t.Errorf("audit has %v", run.Attrs)
		}
	}
	if want := "network apply, network output, database apply, database output, migrate apply, cache output, app apply"; strings.Join(onPath, ", ") != want {
		t.Errorf("on the path: %q", onPath)
	}
}

func TestAGroupTellsHowItsRunsEnded(t *testing.T) {
	runs := slices.Concat(applied("a", 0, 2), applied("b", 0, 3), applied("c", 0, 9), applied("d", 5, 9.1))
	runs[1].Failed, runs[3].Failed = true, true
	unfinished(runs[5])
	unfinished(runs[7])
	r := Analyze(groupOf(runs))
	if r.Outcome != Failed || r.Findings[0].Message != "tofu apply in a: The run failed. The same goes for 1 more run." || r.Findings[1].Code != "cut_off" {
		t.Errorf("%s with %+v", r.Outcome, r.Findings)
	}
	if got := pathText(r); got != "nothing c 9s" {
		t.Errorf("the path is %s", got)
	}
}

func randomEstate(random *rand.Rand, units int) (runs []*spans.Span) {
	for i := range units {
		start, name := random.Float64()*float64(units), fmt.Sprint("u", i)
		own := applied(name, start, start+0.3+random.Float64()*8, fmt.Sprint("u", random.IntN(units)))
		if random.IntN(2) == 0 {
			inferredOrder(own)
		}
		read := random.Float64() * float64(units)
		runs = slices.Concat(runs, own, outputsRead(name, read, read+0.2))
	}
	return runs
}

func TestAGroupsTimesAddUp(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		group := groupOf(randomEstate(random, 1+random.IntN(12)))
		r := Analyze(group)
		var breakdown, path, units, loads time.Duration
		for _, part := range r.Breakdown {
			breakdown += part.Time
		}
		for _, step := range PathOf(group) {
			path += step.Duration
		}
		for _, step := range r.Estate.CriticalPath {
			units += step.Delay + step.Duration
		}
		for _, load := range Loads(group, 50) {
			loads += load.Duration
		}
		if breakdown != r.Duration || path != r.Duration || loads != r.Duration || units > r.Duration {
			t.Fatalf("seed %d: %s, but breakdown %s, path %s, loads %s, units %s", seed, r.Duration, breakdown, path, loads, units)
		}
		for _, c := range r.Causes {
			if c.Saving > r.Duration {
				t.Fatalf("seed %d: %s", seed, c.Message)
			}
		}
	}
}
