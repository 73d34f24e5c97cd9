package analysis

import (
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// Options vary a [Report]. The zero value gives that of [Analyze].
type Options struct {
	// Only is the address of a resource or a module, with or without instance keys.
	// It limits the causes, totals, failures and work in progress to what lies under
	// it, and the findings to how the run ended. Paths and the breakdown stay whole.
	Only string
	// ChildModules makes a module's total include the modules inside it.
	ChildModules bool
}

// A Selection is the resources under [Options.Only].
type Selection struct {
	Address string
	// Duration is how long any of them was in progress, and OnPath is their part
	// in the length of the run.
	Duration, OnPath time.Duration
	// Breakdown adds up their times, so it can come to more than Duration.
	Breakdown []Part
}

// selects reports whether a span, which may be nil, is a resource to report on.
func (o Options) selects(s *spans.Span) bool {
	return s != nil && s.Kind == spans.Resource && (o.Only == "" || isUnder(s.Name, o.Only))
}

// limit finishes the report of a run or a group. Its causes and totals are limited already.
func (o Options) limit(r *Report, root *spans.Span) *Report {
	if o.Only == "" {
		return r
	}
	var (
		selected = map[spans.SpanID]bool{}
		busy     []interval
		spent    tally
	)
	for s := range root.All() {
		if o.selects(s) {
			selected[s.ID], busy = true, append(busy, intervalSince(root.Start, s))
			spent.addScaled(tallyOf(breakdownOf(s, logDetail{})), s.Duration())
		}
	}
	r.Running = slices.DeleteFunc(r.Running, func(a Activity) bool { return !selected[a.Span] })
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
		return !slices.Contains([]string{"failed", "interrupted", "cut_off", "times_unreliable"}, f.Code)
	})
	r.Selection = &Selection{Address: o.Only, Duration: overlap(union(busy), interval{0, r.Duration}), Breakdown: spent.parts()}
	onPath := map[spans.SpanID]time.Duration{} // of a group's runs
	if r.Estate != nil {
		for _, run := range r.Estate.Runs {
			onPath[run.Span] = run.Selection.OnPath
		}
	}
	for _, step := range r.RunPath {
		r.Selection.OnPath += min(onPath[step.Span], step.Duration)
		if selected[step.Span] {
			r.Selection.OnPath += step.Duration
		}
	}
	return r
}
