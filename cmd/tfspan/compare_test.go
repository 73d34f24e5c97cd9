package main

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tfspan/tfspan/spans"
)

// savedV1 is part of a denied apply, as the first format version saved it. Never
// regenerate it: it stands for the baselines that users keep.
const savedV1 = "../../testdata/saved-v1.jsonl"

// A compared is the part of compare's JSON that is a contract.
type compared struct {
	Groups []struct {
		Provider, Kind, Name, Verdict string
		Base, New                     struct {
			Count  int
			Median float64 `json:"median_ms"`
			Total  float64 `json:"total_ms"`
		}
	}
}

func runCompare(t *testing.T, status int, args ...string) compared {
	t.Helper()
	r := tfspan(append([]string{"compare", "--format=json", "--fail-on-regression"}, args...)...).want(t, status)
	var c compared
	if err := json.Unmarshal([]byte(r.stdout), &c); err != nil {
		t.Fatal(err)
	}
	return c
}

// judged returns the sorted names of the groups that have one of the verdicts.
func (c compared) judged(verdicts ...string) []string {
	var names []string
	for _, g := range c.Groups {
		if slices.Contains(verdicts, g.Verdict) {
			names = append(names, g.Name)
		}
	}
	slices.Sort(names)
	return names
}

// slowed returns the saved run with ten more API calls of a name and length.
func slowed(t *testing.T, name string, length time.Duration) *spans.Trace {
	t.Helper()
	trace := parseTraces(t, readFile(t, savedV1))[0]
	var table *spans.Span
	for s := range trace.Root.All() {
		if s.Name == "ApplyResourceChange aws_dynamodb_table" {
			table = s
		}
	}
	for i := range 10 {
		call := *table.Children[0]
		call.Name, call.End = name, call.Start.Add(length+time.Duration(i)*time.Millisecond)
		table.Children = append(table.Children, &call)
	}
	trace.Sort()
	trace.Identify()
	return trace
}

func TestSavedV1StillOpensAndCompares(t *testing.T) {
	trace := parseTraces(t, readFile(t, savedV1))[0]
	if err := trace.Validate(); err != nil {
		t.Fatal(err)
	}
	got := map[string]int{}
	for s := range trace.Root.All() {
		got[string(s.Kind)]++
		got["links"] += len(s.Links)
		if s.Failed {
			got["failed"]++
		}
		if strings.HasSuffix(s.Error, "AccessDenied: not authorized") {
			got["summaries"]++
		}
	}
	want := map[string]int{
		"run": 1, "phase": 5, "step": 6, "provider": 7, "plugin_start": 7, "resource": 5, "rpc": 15, "http": 24, "wait": 3,
		"links": 3, "failed": 5, "summaries": 4,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	again := tfspan("convert", savedV1).want(t, 0).stdout
	if diff := cmp.Diff(trace.Dump(), parseTraces(t, again)[0].Dump()); diff != "" {
		t.Errorf("saving it again changed it:\n%s", diff)
	}
	c := runCompare(t, 0, savedV1, tempFile(t, "again.jsonl", again))
	if others := c.judged("slower", "faster", "more_calls", "added", "removed", "not_comparable"); others != nil {
		t.Errorf("against itself, these changed: %q", others)
	}
	calls := map[string]int{}
	for _, g := range c.Groups {
		if g.Provider == "terraform-provider-aws" && g.Base == g.New {
			calls[g.Name] = g.Base.Count
		}
	}
	if calls["IAM.CreateRole"] != 3 || calls["DynamoDB.DescribeTable"] != 4 || calls["ValidateProviderConfig"] != 6 {
		t.Errorf("counts are %v", calls)
	}
}

func TestCompareGate(t *testing.T) {
	base, next := savedFile(t, slowed(t, "S3.GetObject", 200*time.Millisecond)), savedFile(t, slowed(t, "S3.GetObject", 500*time.Millisecond))
	if got := runCompare(t, 3, base, next).judged("slower"); !slices.Equal(got, []string{"S3.GetObject"}) {
		t.Errorf("slower: %q", got)
	}
	if got := runCompare(t, 0, next, base).judged("faster"); !slices.Equal(got, []string{"S3.GetObject"}) {
		t.Errorf("faster: %q", got)
	}
	runCompare(t, 3, "--base", base, "--new", next, "--min-relative=120%", "--min-absolute=250ms")
	runCompare(t, 0, base, next, "--min-relative=200")
	runCompare(t, 0, base, next, "--min-absolute=1s")
	tfspan("compare", base, next).want(t, 0)
}

func TestCompareFormats(t *testing.T) {
	const name = "GET /a|b/\x1b[2J"
	base, next := savedFile(t, slowed(t, name, 200*time.Millisecond)), savedFile(t, slowed(t, name, 500*time.Millisecond))
	for format, phrases := range map[string][]string{
		"text": {
			"Wall time cannot be compared", "provider aws  6.46.0", `+3.00s  GET /a|b/\x1b[2J  slower`,
			"count 10 → 10   median 205ms → 505ms   p95 209ms → 509ms   total 2.05s → 5.05s", "repeat the runs",
		},
		"markdown": {"| +3.00s | <code>GET /a\\|b/", "| **slower** |", "- A base run failed"},
	} {
		r := tfspan("compare", base, next, "--format", format).want(t, 0, "a base run failed")
		for _, phrase := range phrases {
			if !strings.Contains(r.stdout, phrase) || strings.Contains(r.stdout, "\x1b") {
				t.Errorf("%s lacks %q or holds an escape code:\n%s", format, phrase, r.stdout)
			}
		}
		all := tfspan("compare", base, next, "--format", format, "--all").want(t, 0)
		if strings.Contains(r.stdout, "IAM.GetRole") || !strings.Contains(all.stdout, "IAM.GetRole") {
			t.Errorf("%s: an unchanged group must be listed under --all alone", format)
		}
	}
}

func TestCompareChoosesRuns(t *testing.T) {
	both := savedFile(t, slowed(t, "S3.GetObject", 200*time.Millisecond), slowed(t, "S3.GetObject", 500*time.Millisecond))
	tfspan("compare", both, both, "--fail-on-regression").want(t, 0, "holds 2 runs: comparing the last")
	runCompare(t, 3, both, both, "--base-run=1")
	runCompare(t, 3, both, both, "--run=1", "--new-run=last")
	tfspan("compare", both, both, "--run=3").want(t, 1, "no run 3")

	r := tfspan("compare", "--format=json", "--base", both, "--base", both, "--new", both).want(t, 0, "counts once")
	if strings.Contains(r.stdout, `"runs": 2`) {
		t.Error("a copy counted as a repeat")
	}
}

func TestCompareUsage(t *testing.T) {
	for _, c := range []struct {
		args   []string
		status int
		phrase string
	}{
		{[]string{savedV1}, 2, "name two LOGs"},
		{[]string{"--base", savedV1}, 2, "name two LOGs"},
		{[]string{"--base", savedV1, savedV1, "--new", savedV1, savedV1}, 2, "its own --base"},
		{[]string{"-", "-"}, 2, "only once"},
		{[]string{savedV1, savedV1, "--ui", savedV1}, 2, "tfspan convert"},
		{[]string{savedV1, savedV1, "--min-relative=0.25"}, 2, "0.25% or 25%"},
		{[]string{savedV1, savedV1, "--min-relative=NaN"}, 2, "percentage"},
		{[]string{savedV1, savedV1, "--min-absolute=-1s"}, 2, "negative"},
		{[]string{savedV1, t.TempDir()}, 1, "convert --join"},
		{[]string{savedV1, "absent.log"}, 1, "absent.log"},
	} {
		if r := tfspan(append([]string{"compare"}, c.args...)...).want(t, c.status, c.phrase); r.stdout != "" {
			t.Errorf("%q wrote %q", c.args, r.stdout)
		}
	}
}

func TestCompareRecordings(t *testing.T) {
	log := func(name string) string { return sharedFile(t, "logs/lab/compare-"+name+"-plan.log.gz") }
	runCompare(t, 0, log("a"), log("b"))
	runCompare(t, 0, log("b"), log("a"))
	for _, args := range [][]string{{log("a"), log("slow")}, {"--base", log("a"), "--base", log("b"), "--new", log("slow")}} {
		want := []string{"ReadResource aws_ssm_parameter", "SSM.GetParameter"}
		if got := runCompare(t, 3, args...).judged("slower", "more_calls"); !slices.Equal(got, want) {
			t.Errorf("blames %q, want %q", got, want)
		}
	}
}

func TestCompareProviderVersions(t *testing.T) {
	path := func(name, ending string) string { return sharedFile(t, "logs/lab/"+name+"-trace-plan"+ending) }
	truth := func(name string) map[string]int {
		var file struct{ Calls []struct{ Action string } }
		if err := json.Unmarshal([]byte(readFile(t, path(name, ".truth.json"))), &file); err != nil {
			t.Fatal(err)
		}
		counts := map[string]int{}
		for _, call := range file.Calls {
			counts[call.Action]++
		}
		return counts
	}
	for _, names := range [][2]string{{"tf1.5-aws4", "tf1.15-aws5"}, {"tf1.15-aws5", "tf1.15-aws6"}} {
		c := runCompare(t, 0, path(names[0], ".log.gz"), path(names[1], ".log.gz"))
		counts := [2]map[string]int{{}, {}}
		for _, g := range c.Groups {
			if _, action, _ := strings.Cut(g.Name, "."); g.Kind == "http" {
				counts[0][action] += g.Base.Count
				counts[1][action] += g.New.Count
			}
			if g.Name == "STS.GetCallerIdentity" && min(g.Base.Count, g.New.Count) == 0 {
				t.Errorf("%v: %s is not one group", names, g.Name)
			}
		}
		for i, name := range names {
			maps.DeleteFunc(counts[i], func(_ string, n int) bool { return n == 0 })
			if diff := cmp.Diff(truth(name), counts[i]); diff != "" {
				t.Errorf("%s:\n%s", name, diff)
			}
		}
		if last := c.Groups[len(c.Groups)-1]; last.Name != "ValidateProviderConfig" || last.Verdict != "too_few" {
			t.Errorf("%v: the largest saving is %+v", names, last)
		}
	}
}
