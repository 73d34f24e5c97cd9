package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

// A Finding is one thing that the trace shows and that someone could act on.
type Finding struct {
	// Code names its kind, such as "throttling". docs/report.md lists them.
	Code string
	// Message gives the evidence and Advice what to change, as sentences.
	Message, Advice string
	// AtStake is the wall time that it accounts for. Findings may overlap.
	AtStake time.Duration
	// Span is where to look. It is zero for a finding about the whole run.
	Span spans.SpanID
}

// evidence is what findings are made from.
type evidence struct {
	*Report
	root     *spans.Span
	detail   logDetail
	timeline *timeline
	schedule *schedule // nil when Walk is
}

func (e *evidence) findings() []Finding {
	collect := func(rules ...func() *Finding) (list []Finding) {
		for _, rule := range rules {
			if f := rule(); f != nil {
				list = append(list, *f)
			}
		}
		return list
	}
	costs := collect(
		e.slowStart, e.pluginStarts, e.throttling, e.retries, e.polling, e.slowAPI, e.slowProvider, e.slowProvisioner,
		e.slowCore, e.slowState, e.slowInstall, e.lockWait, e.approvalWait, e.unexplained, e.parallelism,
	)
	slices.SortStableFunc(costs, func(a, b Finding) int { return cmp.Compare(b.AtStake, a.AtStake) })
	return append(collect(e.failure, e.earlyEnd), costs...)
}

// matters reports whether d is worth a finding: a tenth of the time that the
// run was not at the prompt, and long enough to notice.
func (e *evidence) matters(d time.Duration) bool {
	least := time.Second
	if e.detail.wholeSeconds && e.Duration < 3*time.Second {
		least = 3 * time.Second // a tick of the clock is no evidence
	}
	return d >= max((e.Duration-timeIn(e.Breakdown, Approval))/10, least)
}

// portion returns "4.20s (66%)".
func portion(part, whole time.Duration) string {
	return words.Duration(part) + " (" + words.Percent(part, whole) + ")"
}

func (e *evidence) failure() *Finding {
	if len(e.Failures) == 0 && !e.root.Failed || len(e.Failures) == 0 && e.Outcome == Interrupted {
		return nil
	}
	first, others := Failure{Address: "The run", Error: e.root.Error}, ""
	if len(e.Failures) > 0 {
		first = e.Failures[0]
	}
	if len(e.Failures) > 1 {
		others = fmt.Sprintf(", and %s after it", words.Count(len(e.Failures)-1, "more resource"))
	}
	f := &Finding{Code: "failed", Span: first.Span, Message: first.Address + " failed" + others + "."}
	if first.Error != "" {
		f.Message = fmt.Sprintf("%s failed%s: %s", first.Address, others, first.Error)
	}
	f.Advice = "Fix this first: the times here cover only the work that ran."
	if first.Line > 0 {
		f.Advice = fmt.Sprintf("Fix this first; it starts on log line %d. The times here cover only the work that ran.", first.Line)
	}
	return f
}

func (e *evidence) earlyEnd() *Finding {
	f := &Finding{}
	switch {
	case e.Outcome == Interrupted:
		f.Code, f.Message = "interrupted", "The run was interrupted after "+words.Duration(e.Duration)
		f.Advice = "The times here cover only the work that ran."
	case e.root.Timing == spans.Unfinished:
		f.Code, f.Message = "cut_off", "The log is cut off after "+words.Duration(e.Duration)
		f.Advice = "Terraform is still running or was killed, or this is only part of its log."
	default:
		return nil
	}
	for _, s := range e.root.Children {
		if s.Kind == spans.Phase && s.Timing == spans.Unfinished {
			f.Message += ", in the " + s.Name + " phase"
			break
		}
	}
	f.Message += "."
	if len(e.Running) > 0 && e.Running[0].Kind != spans.Phase {
		oldest := e.Running[0]
		f.Span, f.AtStake = oldest.Span, oldest.Elapsed
		f.Message += fmt.Sprintf(" Running longest was %s, for %s", oldest.Name, words.Duration(oldest.Elapsed))
		if oldest.Doing != "" {
			f.Message += ", " + oldest.Doing
		}
		f.Message += "."
	}
	return f
}

func (e *evidence) noGain(slots int, gain time.Duration) *Finding {
	f := &Finding{
		Code:    "parallelism_no_gain",
		Message: fmt.Sprintf("More parallelism would not help: the %s walk would be no shorter at -parallelism=%d.", e.Walk.Phase, slots),
		Advice:  "Leave it as it is.",
	}
	if gain > e.Walk.Duration/100 {
		f.Message = fmt.Sprintf("More parallelism would not help much: -parallelism=%d would save about %s.", slots, words.Duration(gain))
	}
	var chain time.Duration
	for _, step := range e.Walk.CriticalPath {
		chain += step.Duration
		if step.WaitedFor == Slot {
			return f
		}
	}
	switch path := e.Walk.CriticalPath; {
	case chain < e.Walk.Duration*3/4:
	case len(path) == 1:
		f.Advice = "One resource sets its length: " + path[0].Address + "."
	default:
		f.Advice = fmt.Sprintf("A chain of %d dependent resources sets its length: look for a depends_on that is not needed.", len(path))
	}
	return f
}

func (e *evidence) parallelism() *Finding {
	if e.Walk == nil || len(e.Walk.Predictions) == 0 || len(e.schedule.tasks) < 2 || e.Walk.Duration < 500*time.Millisecond {
		return nil
	}
	w := e.schedule
	most := max(50, 2*w.slots)
	now, best := w.replay(w.slots), w.replay(most)
	if now-best < max(now/10, 500*time.Millisecond) {
		return e.noGain(most, now-best)
	}
	// Name the smallest value that gives nine tenths of the gain.
	pick := Prediction{most, best}
	for _, p := range slices.Backward(e.Walk.Predictions) {
		if p.Parallelism > w.slots && p.Duration-best <= (now-best)/10 {
			pick = p
		}
	}
	f := &Finding{
		Code:    "raise_parallelism",
		AtStake: now - pick.Duration,
		Message: fmt.Sprintf("Resources waited for a slot at -parallelism=%d: at %d the %s walk would take about %s instead of %s.",
			w.slots, pick.Parallelism, w.phase, words.Duration(pick.Duration), words.Duration(w.duration)),
		Advice: fmt.Sprintf("Try -parallelism=%d, and watch for throttling.", pick.Parallelism),
	}
	if e.ThrottledCalls > 0 {
		f.Advice = "The API is already throttling, so raise it in small steps: the gain may be less."
	}
	return f
}
