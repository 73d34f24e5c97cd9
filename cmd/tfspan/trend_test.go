package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// hostileName would act in a terminal, in Markdown and in a page.
const hostileName = "GET /<img src=x>|\x1b[2J"

// history returns a folder of twelve runs, two to a version, in which an
// operation goes from 200ms to 500ms at 6.10.0.
func history(t *testing.T) string {
	dir := t.TempDir()
	for run := range 12 {
		trace := slowed(t, hostileName, time.Duration(200+run/6*300)*time.Millisecond)
		for s := range trace.Root.All() {
			s.Start, s.End = s.Start.AddDate(0, 0, run), s.End.AddDate(0, 0, run)
			if s.Service.Name == "terraform-provider-aws" {
				s.Service.Version = fmt.Sprintf("6.%d.0", 7+run/2)
			}
		}
		trace.Identify()
		check(t, os.Rename(savedFile(t, trace), filepath.Join(dir, fmt.Sprint(run, ".jsonl"))))
	}
	return dir
}

func TestTrendFindsTheVersionAmongOtherFiles(t *testing.T) {
	dir := history(t)
	saved := readFile(t, filepath.Join(dir, "0.jsonl"))
	other := parseTraces(t, saved)[0]
	other.Root.Name = "terraform destroy"
	other.Root.Attrs.SetStr(spans.KeyCommand, "destroy")
	for name, content := range map[string]string{
		"notes.txt": "hello\n", "deep/cut.jsonl": saved[:len(saved)/2], "deep/copy.jsonl": saved, ".git/HEAD": "hello\n",
		"destroy.jsonl": readFile(t, savedFile(t, other)),
	} {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	r := tfspan("trend", dir, "absent.log", "--format=json").want(t, 0,
		"notes.txt", "cut.jsonl: the saved trace is cut off", "absent.log", "could not read 3 files", "1 duplicate", "--series 2 follows: 1 run of destroy")
	var got struct {
		Points []struct {
			Label string
			Runs  int
			Wall  float64 `json:"wall_ms"`
		}
		Changes []struct {
			Provider, Kind, Name, At, Verdict string
			Before                            float64 `json:"before_ms"`
			After                             float64 `json:"after_ms"`
		}
	}
	check(t, json.Unmarshal([]byte(r.stdout), &got))
	if len(got.Points) != 6 || got.Points[0].Label != "aws 6.7.0" || got.Points[0].Runs != 2 || int(got.Points[0].Wall/1000) != 24 || len(got.Changes) != 1 {
		t.Fatalf("got %+v", got)
	}
	if c := got.Changes[0]; c.Provider != "terraform-provider-aws" || c.Kind != "http" || c.Name != hostileName ||
		c.At != "aws 6.10.0" || c.Verdict != "slower" || int(c.Before/10) != 20 || int(c.After/10) != 50 {
		t.Errorf("got %+v", c)
	}
	wantPhrases(t, tfspan("trend", dir, "--series=2").want(t, 0, "--series 1 follows").stdout, "No change found in 1 run of destroy")
}

func TestTrendFormats(t *testing.T) {
	dir := history(t)
	for format, phrases := range map[string][]string{
		"text":     {"1 change in 12 runs of apply, from aws 6.7.0 to aws 6.12.0", `At aws 6.10.0, GET /<img src=x>|\x1b[2J got slower: 204ms → 504ms (+147%)`, "▃▃▃███"},
		"markdown": {"At **aws 6.10.0**, <code>GET /&lt;img src=x&gt;\\|", "| `▃▃▃███` |"},
		"html":     {"GET /&lt;img src=x&gt;|", "default-src 'none'"},
	} {
		got := tfspan("trend", dir, "--format", format).want(t, 0).stdout
		wantPhrases(t, got, phrases...)
		if strings.Contains(got, "\x1b") || strings.Contains(got, "ZgotmplZ") || strings.Contains(got, "NaN") {
			t.Errorf("%s holds an escape code or a bad value:\n%s", format, got)
		}
	}
}

func TestTrendUsage(t *testing.T) {
	for _, c := range []struct {
		args   []string
		status int
		phrase string
	}{
		{nil, 2, "name a LOG"},
		{[]string{savedV1, "--format=pdf"}, 2, "json or html"},
		{[]string{savedV1, "--series=0"}, 2, "counts from 1"},
		{[]string{savedV1, "--by="}, 2, "--by takes"},
		{[]string{savedV1, "--ui", savedV1}, 2, "tfspan convert"},
		{[]string{savedV1, "--min-absolute=-1s"}, 2, "negative"},
		{[]string{savedV1, "--series=2"}, 1, "no series 2"},
		{[]string{savedV1, "--by=colour"}, 1, "--by colour: no run has"},
		{[]string{t.TempDir()}, 1, "found no run"},
		{[]string{"absent.log"}, 1, "absent.log"},
	} {
		if r := tfspan(append([]string{"trend"}, c.args...)...).want(t, c.status, c.phrase); r.stdout != "" {
			t.Errorf("%q wrote %q", c.args, r.stdout)
		}
	}
}

func TestPlotsInABrowser(t *testing.T) {
	chromium, dir := fromEnv(t, "TFSPAN_TEST_CHROMIUM"), history(t)
	open := func(args ...string) tab {
		b := openFile(t, chromium, tempFile(t, "page.html", tfspan(append(args, "--format=html")...).want(t, 0).stdout))
		b.want(`$$('img, script').length`, "0")
		b.want(`$$('svg').every((s) => [...s.children].every((e) => e.getBBox().x >= 0 && e.getBBox().x + e.getBBox().width <= s.viewBox.baseVal.width))`, "true")
		return b
	}
	b := open("compare", filepath.Join(dir, "0.jsonl"), filepath.Join(dir, "11.jsonl"))
	b.want(`$('figcaption').textContent`, `GET /<img src=x>|\x1b[2J slowermedian 205ms → 505ms`)
	b.want(`[...$('svg').querySelectorAll('circle')].map((c) => +(c.cx.baseVal.value > 240)).join('')`, "00000000001111111111")

	b = open("trend", dir)
	b.want(`$$('.change').length`, "1")
	b.want(`[...$('.change').parentNode.querySelectorAll('circle')].map((c) => +(c.cx.baseVal.value > $('.change').points[0].x)).join('')`, "000000111111")
}

func TestTrendLeavesOutUnreliableTimes(t *testing.T) {
	dir := history(t)
	var spoilt []string
	for run := 6; run < 12; run++ {
		path := filepath.Join(dir, fmt.Sprint(run, ".jsonl"))
		trace := parseTraces(t, readFile(t, path))[0]
		trace.Root.Attrs.SetBool(spans.KeyTimesUnreliable, true)
		check(t, os.Rename(savedFile(t, trace), path))
		spoilt = append(spoilt, path)
	}
	wantPhrases(t, tfspan("trend", dir).want(t, 0, "left out 6 runs whose times are unreliable").stdout, "No change found in 6 runs")
	tfspan(append([]string{"trend"}, spoilt...)...).want(t, 1, "unreliable")
}
