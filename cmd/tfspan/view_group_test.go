package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/viewer"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

// unitRuns returns an init of 1 s and an apply of 8 s for each ten resources.
func unitRuns(unit string, start time.Duration, resources int, orderKnown bool, after string) []*spans.Trace {
	prepare, apply := walkTrace(0, unit), walkTrace(resources, unit)
	prepare.Root.Name, prepare.Root.End, prepare.Root.Children = "terraform init", prepare.Root.Start.Add(time.Second), nil
	runs := []*spans.Trace{prepare, apply}
	for i, run := range runs {
		run.Shift(start + time.Duration(i)*time.Second)
		run.Root.Attrs.SetStr(spans.KeyCommand, []string{"init", "apply"}[i])
		run.Root.Attrs.SetStr(spans.KeyUnit, unit)
		if orderKnown {
			run.Root.Attrs.SetBool(spans.KeyOrderKnown, true)
			run.Root.Attrs.SetStr(spans.KeyDependsOn, after)
		}
	}
	return runs
}

// estateTrace is 45 s long. Its path is network, database and app, and not audit, the slowest.
func estateTrace(orderKnown bool) *spans.Trace {
	runs := unitRuns("network", 0, 2, orderKnown, "")
	runs = append(runs, unitRuns("audit", time.Second/2, 21, orderKnown, "")...)
	runs = append(runs, unitRuns("database", 10*time.Second, 11, orderKnown, "network")...)
	runs = append(runs, unitRuns("app", 36*time.Second, 1, orderKnown, "database")...)
	return spans.Join("estate", runs...)
}

// listed gives the entries under a heading of the summary, each as its name and time.
func listed(title string) string {
	return fmt.Sprintf(`$$('.entry').filter((entry) => $$('.run h2').findLast((h) => h.compareDocumentPosition(entry) & 4).textContent === %q)
		.map((entry) => entry.firstChild.firstChild.textContent + ' ' + entry.querySelector('b').textContent)`, title)
}

func showsUnitsAsLanes(b tab) {
	const lanes = "estate,network,audit,database,app"
	b.open(savedFile(b, estateTrace(true)))
	b.want(rowNames, lanes)
	b.want(statusText, "363 spans")
	b.want(`$$('.row.critical[data-kind=unit] .name').map((name) => name.title)`, "network,database,app")
	b.want(row("database")+`.querySelector('.time').textContent`, "17.0s")
	b.want(listed("Critical path"), "network 9.00s,database 17.0s,app 9.00s")
	b.want(listed("Slowest units"), "audit 25.0s,database 17.0s,app 9.00s,network 9.00s")
	b.wantText("#summaries", "The order is that of the units' dependencies.", "10.0s (22%)", "init ran 4 times, 4.00s in all")

	// A folded lane shows what it did and when.
	b.want(`[5, 20, 30].map((second) => document.elementsFromPoint($('#ticks').getBoundingClientRect().x + $('#ticks').offsetWidth * second / 45,
		`+row("database")+`.getBoundingClientRect().y + 11).find((e) => e.matches('.sketch'))?.dataset.tone)`, ",api,")

	// The summary opens a lane, on its longest run, and a lane leads to those that it depends on.
	b.click(entry("app on the path"))
	b.want(rowNames, lanes+`,terraform init,terraform apply,apply,module.m["app"].t.r[0]`)
	b.click(`$('#details dd button')`)
	b.want(selectedRow, "database")

	// A lane off the path opens too.
	b.press("E0")
	b.click(row("audit") + `.querySelector('.twisty')`)
	b.want(rowNames, "estate,network,audit,terraform init,terraform apply,database,app")

	// A unit's name narrows a search, and the details name the unit.
	b.press("/audit request-0-3" + keyEnter)
	b.want(statusText, "1 of 363 spans")
	b.wantText("#details", "unit audit", `resource module.m["audit"].t.r[0]`)
}

func saysWhenUnitsAreOrderedByTime(b tab) {
	dir := b.TempDir()
	for i, log := range []string{sampleApply, "../../testdata/runs/interrupt.log"} {
		b.must(os.WriteFile(filepath.Join(dir, []string{"a.log", "b.log"}[i]), []byte(readFile(b.T, log)), 0o600))
	}
	b.open("--join", "deploy", dir)
	b.want(rowNames, "deploy,b.log,a.log")
	b.want(tagsOf("b.log"), "interrupted")
	b.wantText("#summaries", "The order of the units is inferred from time")
	b.click(row("a.log"))
	b.wantText("#details", "terraform-provider-aws cost 17.2s of 37.8s")
}

func TestViewTakesSeveralLogsOnlyToJoinThem(t *testing.T) {
	tfspan("view", sampleApply, savedV1, "-o", "-").want(t, 2, "--join")
	wantPhrases(t, tfspan("view", "--join", "deploy", sampleApply, savedV1, "-o", "-").want(t, 0).stdout, "2 units", "Slowest units")
}

// BenchmarkViewOpensAnEstate times a browser from being sent to the page of 400
// units of 50 resources until it has drawn the lanes.
func BenchmarkViewOpensAnEstate(b *testing.B) {
	var runs []*spans.Trace
	for i := range 400 { // 20 chains of 20
		start := time.Duration(i/20)*42*time.Second + time.Duration(i%20)*time.Millisecond
		runs = append(runs, unitRuns(fmt.Sprint("live/unit-", i), start, 50, true, fmt.Sprint("live/unit-", i-20))...)
	}
	group := &convert.Run{Number: 1, Trace: spans.Join("estate", runs...)}
	var page bytes.Buffer
	if err := viewer.Write(&page, func(yield func(*convert.Run, error) bool) { yield(group, nil) }); err != nil {
		b.Fatal(err)
	}
	address := "file://" + tempFile(b, "estate.html", page.String())
	for _, kind := range browsers {
		b.Run(kind.name, func(b *testing.B) {
			browser := startBrowser(b, kind.name, fromEnv(b, kind.variable))
			must := func(err error) {
				if err != nil {
					b.Fatal(err)
				}
			}
			must(browser.Resize(1400, 1000))
			for b.Loop() {
				b.StopTimer() // leaving the page before is no part of opening this one
				must(browser.Open("about:blank"))
				b.StartTimer()
				must(browser.Open(address))
				drawn, err := browser.Eval(`new Promise((done) => requestAnimationFrame(() => setTimeout(done))).then(() => String(document.querySelectorAll('.row[data-kind=unit]').length > 20))`)
				must(err)
				if drawn != "true" {
					b.Fatal("no lanes were drawn")
				}
			}
			b.ReportMetric(float64(group.Trace.Len()), "spans")
			b.ReportMetric(float64(page.Len())/1e6, "page-MB")
		})
	}
}
