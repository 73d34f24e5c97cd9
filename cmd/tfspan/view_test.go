package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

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

// A tab is a log's page, open in headless Chromium.
type tab struct {
	*testing.T
	ctx context.Context
}

// openTab fails the test if anything reaches the console before it ends.
func openTab(t *testing.T, log string) tab {
	chromium := fromEnv(t, "TFSPAN_TEST_CHROMIUM")
	page := filepath.Join(t.TempDir(), "page.html")
	tfspan("view", log, "-o", page).want(t, 0)
	return openFile(t, chromium, page)
}

func openFile(t *testing.T, chromium, page string) tab {
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.Flag("disable-component-update", true), chromedp.Flag("hide-scrollbars", false))...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)

	b, console := tab{t, ctx}, chromedp.Console(ctx)
	b.do(chromedp.EmulateViewport(1400, 1000), chromedp.Navigate("file://"+page))
	t.Cleanup(func() {
		b.want(`console.log('the end') ?? ''`, "")
		for message, err := range console {
			if err == nil && message.Text == "the end" {
				return
			}
			t.Errorf("console: %v %v", message, err)
		}
	})
	return b
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

func (b tab) press(keys string) { b.do(chromedp.KeyEvent(keys)) }

// eval returns an expression's value as text. $ and $$ are as in the console.
func (b tab) eval(expression string) string {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](
		`(($, $$) => String(`+expression+`))((q) => document.querySelector(q), (q) => [...document.querySelectorAll(q)])`))
	if err != nil {
		b.Fatal(err)
	}
	return value
}

func (b tab) want(expression, want string) {
	b.Helper()
	if got := b.eval(expression); got != want {
		b.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// centreOf returns where the element that an expression gives is in the window.
func (b tab) centreOf(expression string) (x, y float64) {
	b.Helper()
	at := b.eval(`[` + expression + `.getBoundingClientRect()].flatMap((r) => [r.x + r.width / 2, r.y + r.height / 2])`)
	if _, err := fmt.Sscanf(at, "%f,%f", &x, &y); err != nil {
		b.Fatal(err)
	}
	return x, y
}

func (b tab) click(expression string) {
	b.eval(expression + `.scrollIntoView({block: 'nearest'})`)
	b.do(chromedp.MouseClickXY(b.centreOf(expression)))
}

const (
	rowNames    = `$$('.row .name').map((name) => name.textContent)`
	selectedRow = `$('.row[aria-selected=true] .name').textContent`
	firstTick   = `$('#ticks span').textContent`
)

func TestViewInChromium(t *testing.T) {
	b := openTab(t, sampleApply)

	// Folding, by key and by pointer.
	b.press("E")
	b.click(`$$('.row[data-kind=phase] .twisty').at(-1)`)
	b.want(rowNames+`.at(-1)`, "terraform-provider-aws")
	b.click(`$$('.row[data-kind=phase] .twisty').at(-1)`)
	b.want(rowNames, "terraform apply,start up,load schemas,validate,plan,apply")
	b.press(kb.ArrowRight + kb.ArrowDown)
	b.want(selectedRow, "build graph")

	// Searching keeps the matches with their ancestors, and selecting shows the facts.
	b.press("/" + kb.Backspace) // chromedp types a key even when the page takes it
	b.press("createrole throttlingexception" + kb.Enter)
	b.want(rowNames+`.filter((name) => name === 'IAM.CreateRole').length`, "4")
	b.want(`$$('.tag.throttled').length`, "4")
	b.want(selectedRow, "IAM.CreateRole")
	wantPhrases(t, b.eval(`$('#details').textContent`), "log line1380", "http.response.status_code400")
	b.press(kb.Escape + kb.Escape)
	b.want(`$('#search').value + $('#details').hidden`, "true")

	// Zooming, by key and by dragging.
	b.press("CCCz")
	b.want(selectedRow, "aws_dynamodb_table.orders")
	b.want(firstTick, "20s")
	b.press("0")
	b.want(firstTick, "0s")
	x, y := b.centreOf(`$('#ticks')`)
	b.do(chromedp.MouseEvent("mousePressed", x, y, chromedp.ButtonLeft), chromedp.MouseEvent("mouseReleased", x+100, y, chromedp.ButtonLeft))
	b.want(firstTick, "19s")

	// A dependency in the details leads to its span.
	b.press("0c")
	b.click(`$('#details dd button')`)
	b.want(selectedRow, "aws_dynamodb_table.orders")

	// The summary leads to its evidence.
	b.click(`$$('.entry').find((entry) => entry.textContent.includes('4 throttled'))`)
	b.want(selectedRow, "IAM.CreateRole")
}

func TestViewWritesDurationsAsTheReportDoes(t *testing.T) {
	b := openTab(t, savedV1)
	for line := range strings.Lines(readFile(t, "../../internal/words/testdata/durations.txt")) {
		micros, want, _ := strings.Cut(strings.TrimSpace(line), " ")
		b.want("formatDuration("+micros+")", want)
	}
}

func TestViewKeepsLogTextAsText(t *testing.T) {
	trace := hostileTrace()
	trace.Root.Warn(spans.Warning{Line: 1, Message: hostileKey})
	b := openTab(t, savedFile(t, trace))
	b.press("e" + kb.Home + kb.ArrowDown + kb.ArrowDown)
	const shown = "</script><img src=x onerror=\"window.ran=1\"><!--|`@all\\x1b[2J\\u202e"
	for _, place := range []string{"h1", ".opening", ".warnings", ".entry", "#rows", "#details h2", "#details .error", "#details dl"} {
		wantPhrases(t, b.eval(`$('`+place+`').textContent`), shown)
	}
	b.want(`[$$('img').length, window.ran]`, "0,")
}

func TestViewOffersRunsAndDrawsOnlyWhatShows(t *testing.T) {
	b := openTab(t, savedFile(t, walkTrace(1, "small"), walkTrace(10000, "large")))
	b.want(`$('#status').textContent`, "100,002 spans")
	b.press("e" + kb.End)
	b.want(`$$('.row').length < 100`, "true")
	wantPhrases(t, b.eval(`$('#details').textContent`), "request-9999-7")
	b.want(selectedRow, "GET /large")

	b.eval(`$('#runs').focus()`)
	b.press(kb.ArrowUp)
	b.want(`$('#status').textContent`, "12 spans")
	b.want(`$$('.run:not([hidden]) h1').map((h) => h.textContent)`, "terraform apply took 8.00s")
}

func TestViewSaysWhatTiesACallToItsResource(t *testing.T) {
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

	b := openTab(t, savedFile(t, trace))
	for call, want := range map[string]string{
		"request-0-0": "made forApplyResourceChange t (certain: its lines carry that request’s id)",
		"request-0-1": "made forApplyResourceChange t (a guess: its times, kind of object or name fit best there)",
		"request-0-2": "made forApplyResourceChange t (certain: it concerns the same object),responsea guess: its status and its end may be another call’s",
		"request-0-3": "matcha guess: the log does not prove its place or its response",
		"request-1-0": `resourcemodule.m["k"].t.r[1] (a guess: the log does not prove that the request was for it)`,
		"request-2-0": "resourcenone that the log shows",
	} {
		b.press("/" + kb.Backspace + call + kb.Enter)
		b.want(`$$('#details dl div').map((field) => field.textContent).filter((text) => /^resource|guess|certain|match/.test(text))`, want)
		b.press(kb.Escape)
	}
}
