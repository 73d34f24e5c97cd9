package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

// ending returns the first run's finding of a code, in the name of all that have it, or nil.
func (e *estate) ending(code string) (first *Finding) {
	others := 0
	for _, m := range e.members {
		switch i := slices.IndexFunc(m.Findings, func(f Finding) bool { return f.Code == code }); {
		case i < 0:
		case first != nil:
			others++
		default:
			first = new(m.Findings[i])
			first.Span, first.Message = cmp.Or(first.Span, m.span.ID), fmt.Sprintf("%s in %s: %s", m.span.Name, m.unit, first.Message)
		}
	}
	if others > 0 {
		first.Message = fmt.Sprintf("%s. The same goes for %s.", strings.TrimSuffix(first.Message, "."), words.Count(others, "more run"))
	}
	return first
}

// findings says how the runs ended and what warns of trouble. The rest are in
// each run's own report.
func (e *estate) findings(r *Report) (list []Finding) {
	for _, code := range []string{"failed", "interrupted", "cut_off"} {
		if f := e.ending(code); f != nil {
			list = append(list, *f)
		}
	}
	var unexplained time.Duration
	for _, step := range r.RunPath {
		unexplained += timeIn(step.Breakdown, Unexplained)
	}
	if unexplained >= e.least() {
		f := Finding{Code: "unexplained", AtStake: unexplained, Advice: generalAdvice["unexplained"]}
		f.Message = fmt.Sprintf("The logs do not show what happened for %s (%s) of the critical path.", words.Duration(unexplained), words.Percent(unexplained, e.length()))
		if own := e.ending(f.Code); own != nil {
			f.Advice = own.Advice
		}
		list = append(list, f)
	}
	if r.ThrottledCalls > 0 {
		units := map[string]bool{}
		for _, m := range e.members {
			if m.ThrottledCalls > 0 {
				units[m.unit] = true
			}
		}
		list = append(list, Finding{
			Code: codeThrottling, Advice: generalAdvice[codeThrottling],
			Message: fmt.Sprintf("The API throttled %s in %s.", words.Count(r.ThrottledCalls, "call"), words.Count(len(units), "unit")),
		})
	}
	return list
}

// caveats adds to those of the longest run, whose level the group is said to have.
func (e *estate) caveats(longest *member) (list []string) {
	quiet := slices.DeleteFunc(slices.Clone(e.members), func(m *member) bool { return m.isChore() || !detailOf(m.span).isBelowDebug() })
	if len(quiet) > 0 && !detailOf(longest.span).isBelowDebug() {
		list = append(list, fmt.Sprintf("The log of %s, the first in %s, is below DEBUG and has no API calls; TF_LOG=TRACE has.",
			words.Count(len(quiet), "run"), quiet[0].unit))
	}
	untimed := slices.DeleteFunc(slices.Clone(e.members), func(m *member) bool { return !m.span.Attrs.Bool(spans.KeyTimesUnreliable) })
	if len(untimed) > 0 {
		list = append(list, fmt.Sprintf("The times of %s, the first in %s, cannot be relied on, so the length and the order may be wrong.",
			words.Count(len(untimed), "run"), untimed[0].unit))
	}
	return list
}
