package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// slowPlanTrace is a plan of 80 s and an apply of 8 s. The last of the plan's
// resources is queued for 8 s and then takes 72 s over one call.
func slowPlanTrace() *spans.Trace {
	trace, second := walkTrace(11, "plan"), walkTrace(1, "apply")
	second.Shift(80 * time.Second)
	plan, apply := trace.Root.Children[0], second.Root.Children[0]
	plan.Name, plan.End = spans.PhasePlan, apply.Start
	for _, resource := range plan.Children {
		resource.Attrs.SetStr(spans.KeyPhase, spans.PhasePlan)
	}
	slow := plan.Children[10]
	slow.Attrs.SetInt(spans.KeyQueuedMS, 8000)
	slow.End, slow.Children[0].End, slow.Children[0].Children[7].End = plan.End, plan.End, plan.End
	trace.Root.Children, trace.Root.End = append(trace.Root.Children, apply), apply.End
	trace.Identify()
	return trace
}

func opensOnTheFirstCause(b tab) {
	for _, log := range []string{sampleApply, savedFile(b, slowPlanTrace())} {
		type step struct {
			Span string `json:"span_id"`
		}
		var report struct {
			Runs []struct {
				Causes []struct {
					step
					Message, Advice string
					Evidence        []string
				}
				Path []step `json:"run_path"`
			}
		}
		if err := json.Unmarshal([]byte(tfspan("report", log, "--format", "json").want(b.T, 0).stdout), &report); err != nil {
			b.Fatal(err)
		}
		run := report.Runs[0]
		cause := run.Causes[0]

		b.open(log)
		wantPhrases(b.T, b.eval(`$('.facts').nextElementSibling.firstElementChild.textContent`), append(cause.Evidence, cause.Message, cause.Advice)...)
		b.want(`$('.row[aria-selected=true]').id`, "span-"+cause.Span)
		at := b.centreOf(`$('.row[aria-selected=true]')`)
		b.want(fmt.Sprintf(`document.elementFromPoint(%f, %f).closest('.row').ariaSelected`, at.X, at.Y), "true")

		// The key for the path goes through every span of it, and only those are marked.
		var path []string
		for _, s := range run.Path {
			if !slices.Contains(path, "span-"+s.Span) {
				path = append(path, "span-"+s.Span)
			}
		}
		b.press(keyEscape)
		for _, id := range path {
			b.press("c")
			b.want(`$('.row.critical[aria-selected=true]').id`, id)
		}
		b.choose("#only", "Run’s path")
		wantPhrases(b.T, b.eval(`$('#status').textContent`), fmt.Sprint(len(path), " of "))
	}
}

func drawsThePathAndTheQueue(b tab) {
	b.open(savedFile(b, slowPlanTrace()))
	b.want(selectedRow, `module.m["plan"].t.r[10]`)
	// seconds gives where the elements that match a query begin and end on the axis.
	seconds := func(query string) string {
		return `$$('` + query + `').map((e) => e.getBoundingClientRect()).map((r) => [r.left, r.right].map((x) => Math.round(timeAt(x) / 1e6)).join('-'))`
	}
	b.want(seconds(".row[aria-selected=true] .queued"), "0-8")
	b.want(seconds(".row[aria-selected=true] .on-path"), "8-80")
	b.want(rowNames+`.filter((name) => name === 'GET /plan').length`, "8")
	wantPhrases(b.T, b.eval(`$('#details').textContent`), "on the run’s pathfor 1m12s")

	// A folded phase shows the path that goes through it.
	b.press("E")
	b.want(seconds(".on-path"), "0-80,80-88")

	// In a narrow window the cause leads to its span.
	b.resize(400, 800)
	b.press("s")
	b.click(`$('.cause button')`)
	b.want(selectedRow, `module.m["plan"].t.r[10]`)
	b.want(`getComputedStyle($('#spans')).visibility`, "visible")
}

func opensOnAFailure(b tab) {
	trace := walkTrace(3, "k")
	for s := range trace.Root.All() { // too short for any cause
		s.Start, s.End = logStart.Add(s.Start.Sub(logStart)/10), logStart.Add(s.End.Sub(logStart)/10)
	}
	failed := trace.Root.Children[0].Children[1]
	trace.Root.Failed, failed.Failed, failed.Error = true, true, "access denied"
	trace.Identify()

	b.open(savedFile(b, trace))
	b.want(`$$('.cause').length`, "0")
	wantPhrases(b.T, b.eval(`$('.opening').textContent`), "access denied")
	b.want(selectedRow, failed.Name)

	// A failure goes before a cause.
	b.open(savedFile(b, failedTrace()))
	b.want(`$$('.opening .cause').length`, "1")
	b.want(selectedRow, `module.m["plan"].t.r[1]`)
}
