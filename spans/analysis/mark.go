package analysis

import (
	"time"

	"github.com/tfspan/tfspan/spans"
)

// Mark writes the answer into a trace, so that a backend can be searched for it:
// the first of [Report.Causes] on the run's span, and [spans.KeyOnPath] on each
// span of [Report.RunPath]. It changes no id.
func Mark(trace *spans.Trace) {
	if trace.Root.Attrs.Bool(spans.KeyTimesUnreliable) {
		return
	}
	n := newNetwork(trace.Root, detailOf(trace.Root))
	for _, part := range n.path() {
		part.span().Attrs.SetBool(spans.KeyOnPath, true)
	}
	if causes := n.causesAmong(n.verdicts()); len(causes) > 0 {
		attrs := &trace.Root.Attrs
		attrs.SetStr(spans.KeyCauseCode, causes[0].Code)
		attrs.SetStr(spans.KeyCauseSubject, causes[0].Subject)
		attrs.SetInt(spans.KeyCauseSavingMS, causes[0].Saving.Round(time.Millisecond).Milliseconds())
	}
}
