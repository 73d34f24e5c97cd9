package analysis

import (
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// Mark writes the answer into a trace, so that a backend can be searched for it:
// the first of [Report.Causes] on the run's span, and [spans.KeyOnPath] on each
// span of [Report.RunPath]. It changes no id.
//
// In a group it marks each run by itself, and then the group: its own first cause,
// and the runs of its path.
func Mark(trace *spans.Trace) {
	if !isEstate(trace) {
		markRun(trace)
		return
	}
	e := newEstate(trace, func(run *spans.Trace) *Report { return &Report{Causes: markRun(run)} })
	if e.isUntimed() {
		return
	}
	markCause(trace.Root, e.causes())
	for _, m := range e.members {
		m.span.Attrs = slices.DeleteFunc(m.span.Attrs, func(a spans.Attr) bool { return a.Key == spans.KeyOnPath })
		if m.isOnPath() {
			m.span.Attrs.SetBool(spans.KeyOnPath, true)
		}
	}
}

func markRun(trace *spans.Trace) []Cause {
	if trace.Root.Attrs.Bool(spans.KeyTimesUnreliable) {
		return nil
	}
	n := newNetwork(trace.Root, detailOf(trace.Root), true)
	for _, part := range n.path() {
		part.span().Attrs.SetBool(spans.KeyOnPath, true)
	}
	q := newSearch(n, "")
	causes := q.causesAmong(q.verdicts())
	markCause(trace.Root, causes)
	return causes
}

func markCause(s *spans.Span, causes []Cause) {
	if len(causes) > 0 {
		s.Attrs.SetStr(spans.KeyCauseCode, causes[0].Code)
		s.Attrs.SetStr(spans.KeyCauseSubject, causes[0].Subject)
		s.Attrs.SetInt(spans.KeyCauseSavingMS, causes[0].Saving.Round(time.Millisecond).Milliseconds())
	}
}
