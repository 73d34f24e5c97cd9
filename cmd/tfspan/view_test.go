package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/spans"
)

func TestViewWritesOnePageWithNoSecret(t *testing.T) {
	page := tfspan("view", sampleApply, "-o", "-").want(t, 0).stdout
	wantPhrases(t, page, "terraform apply took 37.8s", "default-src 'none'", "</html>")
	for _, unwanted := range []string{"CANARY", " src=", "ZgotmplZ"} { // the last is html/template's refusal of a value
		if strings.Contains(page, unwanted) {
			t.Errorf("the page holds %q", unwanted)
		}
	}
	if r := tfspanWithInput("hello\n", "view", "-", "-o", "-").want(t, 1, "not a Terraform"); r.stdout != "" {
		t.Errorf("wrote %q for no log", r.stdout)
	}
}

func TestViewGivesEachWarningOnce(t *testing.T) {
	const log, warning = "../../testdata/runs/cut-off.log", "the log ends before this run does"
	saved := tempFile(t, "saved.jsonl", tfspan("convert", log).want(t, 0).stdout)
	for _, file := range []string{log, saved} {
		if n := strings.Count(tfspan("view", file, "-o", "-").want(t, 0).stdout, warning); n != 1 {
			t.Errorf("the page of %s has the warning %d times", file, n)
		}
	}
}

func TestViewOpensABrowser(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only xdg-open can be stood in for")
	}
	temp, bin := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("PATH", bin)
	tfspanWithInput("hello\n", "view", "-").want(t, 1)
	tfspan("view", sampleApply).want(t, 0, "open the file yourself")
	pages, _ := filepath.Glob(filepath.Join(temp, "*"))
	if len(pages) != 1 {
		t.Fatalf("left %v, want one page", pages)
	}
	wantPhrases(t, readFile(t, pages[0]), "</html>")

	if err := os.WriteFile(filepath.Join(bin, "xdg-open"), []byte("#!/bin/sh\necho \"opened $1\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	tfspan("view", sampleApply).want(t, 0, "opened file://"+temp)
}

func foldsSearchesAndZooms(b tab) {
	b.open(sampleApply)

	// Folding, by key and by pointer.
	b.press("E")
	b.click(`$$('.row[data-kind=phase] .twisty').at(-1)`)
	b.want(rowNames+`.at(-1)`, "terraform-provider-aws")
	b.click(`$$('.row[data-kind=phase] .twisty').at(-1)`)
	b.want(rowNames, "terraform apply,start up,load schemas,validate,plan,apply")
	b.press(keyRight + keyDown)
	b.want(selectedRow, "build graph")

	// Searching keeps the matches with their ancestors, and selecting shows the facts.
	b.press("/createrole throttlingexception" + keyEnter)
	b.want(rowNames+`.filter((name) => name === 'IAM.CreateRole').length`, "4")
	b.want(`$$('.tag.throttled').length`, "4")
	b.want(selectedRow, "IAM.CreateRole")
	wantPhrases(b.T, b.eval(`$('#details').textContent`), "log line1380", "http.response.status_code400")
	b.press(keyEscape + keyEscape)
	b.want(`$('#search').value + $('#details h2').textContent`, "No span is selected")

	// Zooming, by key and by dragging.
	b.press("CCCz")
	b.want(selectedRow, "aws_dynamodb_table.orders")
	b.want(firstTick, "20s")
	b.press("0")
	b.want(firstTick, "0s")
	b.drag(`$('#ticks')`, 100)
	b.want(firstTick, "20s")
	b.want(`$$('#ticks span').length > 2 && $$('#ticks span').every((tick) => !(parseFloat(tick.textContent) > 27))`, "true")

	// A dependency in the details leads to its span.
	b.press("0c")
	b.click(`$('#details dd button')`)
	b.want(selectedRow, "aws_dynamodb_table.orders")

	// The summary leads to its evidence.
	b.click(`$$('.entry').find((entry) => entry.textContent.includes('4 throttled'))`)
	b.want(selectedRow, "IAM.CreateRole")
	b.wantText("#details", "http.response.status_code 400", "tfspan.throttled true")
}

func writesTimesOneWay(b tab) {
	b.open(savedV1)
	var cases, wants []string
	for line := range strings.Lines(readFile(b.T, "../../internal/words/testdata/durations.txt")) {
		micros, want, _ := strings.Cut(strings.TrimSpace(line), " ")
		cases, wants = append(cases, micros), append(wants, want)
	}
	b.want("["+strings.Join(cases, ",")+"].map(formatDuration)", strings.Join(wants, ","))
	b.want("[126e6, 120e6, 3720e6].filter((time) => formatInstant(time) !== formatDuration(time))", "")
	b.want("[0, 12.25e6, 126.5e6, 3723e6].map(formatInstant)", "0s,12.25s,2m06.5s,1h02m03s")
}

func keepsLogTextAsText(b tab) {
	trace := hostileTrace()
	trace.Root.Warn(spans.Warning{Line: 1, Message: hostileKey})
	b.open(savedFile(b, trace))
	b.press("e" + keyHome + keyDown + keyDown)
	const shown = "</script><img src=x onerror=\"window.ran=1\"><!--|`@all\\x1b[2J\\u202e"
	for _, place := range []string{"h1", ".opening", ".warnings", ".entry", "#details h2", "#details .error", "#details dl"} {
		wantPhrases(b.T, b.eval(`$('`+place+`').textContent`), shown)
	}
	wantPhrases(b.T, b.eval(rowNames), shown)
	b.want(`[$$('img').length, window.ran]`, "0,")
}

func offersRunsAndDrawsOnlyWhatShows(b tab) {
	b.open(savedFile(b, walkTrace(1, "small"), walkTrace(2000, "large")))
	b.want(`$('#status').textContent`, "20,002 spans")
	b.press("e" + keyEnd)
	b.want(`$$('.row').length < 100`, "true")
	wantPhrases(b.T, b.eval(`$('#details').textContent`), "request-1999-7")
	b.want(selectedRow, "GET /large")

	b.eval(`$('#runs').focus()`)
	b.press(keyUp)
	b.want(`$('#status').textContent`, "12 spans")
	b.want(`$$('.run:not([hidden]) h1').map((h) => h.textContent)`, "terraform apply took 8.00s")
}

func saysWhatTiesACallToItsResource(b tab) {
	trace := walkTrace(3, "k")
	resources := trace.Root.Children[0].Children
	calls := resources[0].Children[0].Children
	calls[0].Attrs.SetStr(spans.KeyEvidence, spans.EvidenceRequestID)
	calls[1].Attrs.SetStr(spans.KeyEvidence, spans.EvidenceFit)
	calls[1].Attrs.SetBool(spans.KeyParentGuessed, true)
	calls[2].Attrs.SetStr(spans.KeyEvidence, spans.EvidenceIdentity)
	calls[2].Attrs.SetBool(spans.KeyResponseGuessed, true)
	for _, guess := range []*spans.Span{calls[1], calls[2], calls[3], resources[1].Children[0]} {
		guess.Match = spans.Guess
	}

	// The last resource gives way to a provider, which holds its request.
	resources[2].Kind, resources[2].Match = spans.Provider, ""
	resources[2].Children[0].Attrs.SetStr(spans.KeyType, "t")

	b.open(savedFile(b, trace))
	const first = `resourcemodule.m["k"].t.r[0]`
	for call, want := range map[string]string{
		"request-0-0": first + ",made forApplyResourceChange t (certain: its lines carry that request’s id)",
		"request-0-1": first + " (a guess: the log does not prove it),made forApplyResourceChange t (a guess: its times, kind of object or name fit best there)",
		"request-0-2": first + ",made forApplyResourceChange t (certain: it concerns the same object),responsea guess: its status and its end may be another call’s",
		"request-0-3": first + " (a guess: the log does not prove it),matcha guess: the log does not prove its place or its response",
		"request-1-0": `resourcemodule.m["k"].t.r[1] (a guess: the log does not prove that the request was for it)`,
		"request-2-0": "resourcenone that the log shows",
	} {
		b.eval(`location.hash = 'q=` + call + `'`)
		b.want(`$('#search').value`, call)
		b.press("n")
		b.want(`$$('#details dl div').map((field) => field.textContent).filter((text) => /^resource|guess|certain|match/.test(text))`, want)
	}
}
