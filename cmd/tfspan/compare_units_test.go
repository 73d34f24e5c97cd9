package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
)

const hostileUnit = "db|<img src=x>\x1b[2J"

// estateOf joins units that take so many seconds, one after another, each with
// Terragrunt's init before it.
func estateOf(day int, seconds map[string]int) *spans.Trace {
	var runs []*spans.Trace
	at := time.Date(2026, 1, 1+day, 0, 0, 0, 0, time.UTC)
	for _, unit := range slices.Sorted(maps.Keys(seconds)) {
		for i, command := range []string{"init", "apply"} {
			run, end := oneResource("a.b"), at.Add(time.Duration(1+i*(seconds[unit]-1))*time.Second)
			for s := range run.Root.All() {
				s.Start, s.End, s.Failed, s.Service.Version = at, end, false, "1.15.5"
			}
			run.Root.Attrs.SetStr(spans.KeyCommand, command)
			run.Root.Attrs.SetStr(spans.KeyLogLevel, "TRACE")
			run.Root.Attrs.SetStr(spans.KeyUnit, unit)
			run.Root.Attrs.SetStr(spans.KeyLauncher, "terragrunt")
			runs, at = append(runs, run), end
		}
	}
	return spans.Join("all", runs...)
}

func TestCompareGroupsInEachFormat(t *testing.T) {
	base := savedFile(t, estateOf(0, map[string]int{"app": 2, hostileUnit: 6, "dns": 1, "iam": 1, "old": 3}))
	next := savedFile(t, estateOf(1, map[string]int{"app": 2, hostileUnit: 16, "dns": 1, "iam": 1, "queue": 4}))
	for format, phrases := range map[string][]string{
		"text":     {`Regression: unit db|<img src=x>\x1b[2J is slower: 6.00s → 16.0s`},
		"markdown": {"## Verdict: 1 regression", "| +4.00s | `queue` | none | 4.00s | new |", "| -3.00s | `old` | 3.00s | none | gone |", "| `init` | 5 → 5 |"},
		"html":     {"db|&lt;img src=x&gt;", "<h2>Units on one side only</h2>"},
	} {
		got := tfspan("compare", base, next, "--fail-on-regression", "--fail-on-inconclusive", "--format", format).want(t, 3, "found 1 regression").stdout
		wantPhrases(t, got, append(phrases, "Wall time 18.0s → 29.0s, but not of the same units: 1 new and 1 gone")...)
		if strings.Contains(got, "\x1b") || format != "text" && strings.Contains(got, "<img") {
			t.Errorf("%s lets a unit's name act:\n%s", format, got)
		}
	}
	var got struct {
		Units []struct {
			Name, Verdict string
			Base          float64 `json:"base_ms"`
			New           float64 `json:"new_ms"`
		}
	}
	check(t, json.Unmarshal([]byte(tfspan("compare", base, next, "--format=json").want(t, 0).stdout), &got))
	want := "[{" + hostileUnit + " slower 6000 16000} {queue added 0 4000} {app same 2000 2000} {dns same 1000 1000} {iam same 1000 1000} {old removed 3000 0}]"
	if fmt.Sprint(got.Units) != want {
		t.Errorf("the units are %v, want %s", got.Units, want)
	}
	tfspan("compare", base, base, "--fail-on-regression", "--fail-on-inconclusive").want(t, 0)
	tfspan("compare", base, savedV1, "--fail-on-inconclusive", "--format=html").want(t, 1, "a group of runs is set against a single run")
}

func TestTrendFollowsEachUnit(t *testing.T) {
	dir := t.TempDir()
	for day := range 12 {
		saved := savedFile(t, estateOf(day, map[string]int{"app": 2, "db": 6 + day/6*10, "dns": 1}))
		check(t, os.Rename(saved, filepath.Join(dir, fmt.Sprint(day, ".jsonl"))))
	}
	other := savedFile(t, estateOf(20, map[string]int{"east": 2, "west": 6}))
	got := tfspan("trend", dir, other, "--by=time").want(t, 0, "--series 2 follows: 1 run of apply").stdout
	wantPhrases(t, got, "1 change in 12 runs of apply", "At 2026-01-07T00:00:00Z, unit db got slower: 6.00s → 16.0s", "22.0s  wall time")
}

func TestCompareAndTrendReadAConsole(t *testing.T) {
	console := sharedFile(t, "logs/estate/console.log.gz")
	later := parseTraces(t, tfspan("convert", console).want(t, 0).stdout)[0]
	later.Shift(time.Hour)
	for _, run := range later.Runs() {
		if s := run.Root; s.Attrs.Str(spans.KeyUnit) == "app" && s.Attrs.Str(spans.KeyCommand) == "apply" {
			s.End = s.End.Add(6 * time.Second)
			s.Children[len(s.Children)-1].End, later.Root.End = s.End, s.End
		}
	}
	saved := savedFile(t, later)
	got := tfspan("compare", console, saved, "--fail-on-regression").want(t, 3, "found 1 regression").stdout
	wantPhrases(t, got, "Wall time 14.2s → 20.", "Regression: unit app is slower: 2.0", "Tested the length of 8 of 8 units")
	tfspan("compare", console, console, "--fail-on-regression", "--fail-on-inconclusive").want(t, 1, "logged below DEBUG")
	wantPhrases(t, tfspan("trend", console, saved, "--by=time").want(t, 0).stdout, "in 2 runs of apply", "unit audit")
}
