// Package trend follows many runs through versions or time, and finds the
// points at which each group of spans changed.
package trend

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
	"github.com/tfspan/tfspan/spans/compare"
)

// A Group is as in package compare.
type Group struct {
	Provider string
	Kind     spans.Kind
	Name     string
}

// A Run is what is kept of a trace: a few numbers for each group.
type Run struct {
	setup compare.Setup
	start time.Time
	attrs spans.Attrs
	// isDone says that it neither failed nor was cut short, and that its log has its start.
	isDone    bool
	isUntimed bool
	// blocks is what its configuration is seen to hold, sorted, one to a line.
	blocks  unique.Handle[string]
	cells   []cell
	callers []string // the providers whose API calls it shows
}

func (r *Run) isPruned() bool { return r.attrs.Int(spans.KeyPrunedSpans) > 0 }

// A cell is one group in one run.
type cell struct {
	group       unique.Handle[Group]
	medium      compare.Medium
	showsDrift  bool
	count       int32
	typical     time.Duration
	spread      float32
	perResource float32
}

// [0] · ["audit log"]
var instanceKey = regexp.MustCompile(`\[("([^"\\]|\\.)*"|[^\]]*)\]`)

// NewRun takes a [spans.Group] as one run. It neither changes the trace nor holds on to it.
func NewRun(t *spans.Trace) *Run {
	setup, measurements := compare.Measure(t)
	r := &Run{
		setup: setup, start: t.Root.Start, attrs: slices.Concat(t.Resource, t.Root.Attrs),
		isDone: analysis.OutcomeOf(t) == analysis.Finished, cells: make([]cell, 0, len(measurements)),
		isUntimed: t.Root.Attrs.Bool(spans.KeyTimesUnreliable),
	}
	var blocks []string
	for _, part := range t.Runs() {
		r.isDone = r.isDone && analysis.OutcomeOf(part) == analysis.Finished && part.Root.Service.Version != ""
		r.isUntimed = r.isUntimed || part.Root.Attrs.Bool(spans.KeyTimesUnreliable)
		if part != t { // the units of an estate may all use one module
			blocks = append(blocks, part.Root.Attrs.Str(spans.KeyUnit))
		}
	}
	for _, m := range measurements {
		if m.Kind == spans.HTTP && !slices.Contains(r.callers, m.Provider) {
			r.callers = append(r.callers, m.Provider)
		}
		if r.isDone || m.Kind != spans.Phase {
			r.cells = append(r.cells, cell{
				unique.Make(Group{m.Provider, m.Kind, m.Name}), m.Medium, m.ShowsDrift,
				int32(m.Count), m.Typical, float32(m.Spread), float32(m.PerResource),
			})
		}
	}
	for s := range t.Root.All() {
		if s.Kind == spans.Resource {
			blocks = append(blocks, instanceKey.ReplaceAllString(s.Name, ""))
		}
	}
	if blocks == nil {
		for _, provider := range setup.Providers {
			blocks = append(blocks, provider.Name)
		}
	}
	slices.Sort(blocks)
	r.blocks = unique.Make(strings.Join(slices.Compact(blocks), "\n"))
	return r
}
