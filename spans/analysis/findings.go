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

// A findingSource is what findings are made from.
type findingSource struct {
	*Report
	words    *narrator
	verdicts []verdict
	walk     *schedule // nil when Walk is
}

// A costRule makes a finding of a category that is large.
type costRule struct {
	category Category
	code     string
	message  string // takes the stake
}

var costRules = []costRule{
	{StartUp, codeSlowStart, "Silence at start-up took %s."},
	{Plugins, codePluginStarts, "Starting providers and loading schemas took %s."},
	{Backoff, codeRetries, "Backing off after failed calls took %s."},
	{Poll, codePolling, "Sleeping between status checks took %s."},
	{API, codeSlowAPI, "Waiting for API responses took %s."},
	{Provider, codeSlowProvider, "Provider work with no API call logged took %s."},
	{Provisioner, codeProvisioner, "Provisioners took %s."},
	{Core, codeSlowCore, "Terraform's own work took %s."},
	{State, codeSlowState, "Reading and saving state took %s."},
	{Install, codeSlowInstall, "Installing providers and modules took %s."},
	{Lock, codeLockWait, "Getting the state lock took %s."},
	{Approval, "approval_wait", "The run waited %s for approval."},
	{Unexplained, "unexplained", "The log does not show what happened for %s."},
}

func (e *findingSource) findings() (list []Finding) {
	add := func(f *Finding) {
		if f != nil {
			list = append(list, *f)
		}
	}
	add(e.failure())
	add(e.earlyEnd())
	if e.words.isRemote() {
		return append(list, Finding{
			Code: "unexplained", AtStake: e.Duration,
			Message: "The backend did the work on its own machines, so this log cannot tell what took the time.",
			Advice:  "Set TF_LOG=TRACE in the workspace's environment, and read the remote run's log.",
		})
	}
	endings := len(list)
	add(e.throttling())
	for _, rule := range costRules {
		add(e.cost(rule))
	}
	add(e.parallelism())
	slices.SortStableFunc(list[endings:], func(a, b Finding) int { return cmp.Compare(b.AtStake, a.AtStake) })
	return list
}

// stake returns a category's share of the run or, if that is more, its time on
// the run's path, which other work beside it does not shorten.
func (e *findingSource) stake(c Category) time.Duration {
	var onPath time.Duration
	for _, step := range e.RunPath {
		onPath += timeIn(step.Breakdown, c)
	}
	if c == Plugins && !e.words.detail.isTrace() {
		return onPath // the share holds all of a provider's silence before its first line
	}
	return max(onPath, timeIn(e.Breakdown, c))
}

// backoffOf returns the part of the backoff's stake that is, or is not, for throttling.
func (e *findingSource) backoffOf(throttling bool) (total time.Duration) {
	for s, l := range e.words.labels.of {
		if CategoryOf(s) == Backoff && (l.code == codeThrottling) == throttling {
			total += s.Duration()
		}
	}
	return min(total, e.stake(Backoff))
}

// portion returns "4.20s (66%)".
func (e *findingSource) portion(part time.Duration) string {
	return words.Duration(part) + " (" + words.Percent(part, e.Duration) + ")"
}

func (e *findingSource) cost(rule costRule) *Finding {
	f := &Finding{Code: rule.code, AtStake: e.stake(rule.category), Advice: e.words.generalAdvice(rule.code)}
	if rule.category == Backoff {
		f.AtStake = e.backoffOf(false)
	}
	if f.AtStake < e.words.least || rule.category == StartUp && e.words.isAllStartUp() {
		return nil
	}
	f.Message = fmt.Sprintf(rule.message, e.portion(f.AtStake))
	if rule.category == API && sum(e.words.stretches[codeSlowAPI], timeOnPath) < f.AtStake/2 {
		f.Advice = "Most calls are quick, but they add up: make fewer, by splitting the configuration, or run closer to the API."
	}
	if rule.category == Unexplained {
		e.locate(f)
	}
	e.explain(f, func(v verdict, s *stretch) bool {
		return v.Code != codeThrottling && e.words.categoryOf(&s.place) == rule.category
	})
	return f
}

// locate adds the resource that the longest unexplained time is in, or leads up to.
func (e *findingSource) locate(f *Finding) {
	unexplained := func(s PathStep) time.Duration { return timeIn(s.Breakdown, Unexplained) }
	most := slices.MaxFunc(e.RunPath, func(a, b PathStep) int { return cmp.Compare(unexplained(a), unexplained(b)) })
	next := slices.IndexFunc(e.RunPath, func(s PathStep) bool { return s.Start > most.Start })
	switch spent := words.Duration(unexplained(most)); {
	case unexplained(most) < f.AtStake/4:
	case most.Kind == spans.Resource:
		f.Span = most.Span
		f.Message += fmt.Sprintf(" As far as it shows, %s of that was in %s.", spent, most.Name)
	case next >= 0 && e.RunPath[next].Kind == spans.Resource:
		f.Span = e.RunPath[next].Span
		f.Message += fmt.Sprintf(" The first sign of work after %s of that is from %s.", spent, e.RunPath[next].Name)
	}
}

// explain adds to a finding the words of the verdict that has most of its time,
// if that is a good part of it.
func (e *findingSource) explain(f *Finding, counts func(verdict, *stretch) bool) {
	most, message := f.AtStake/4, f.Message
	for _, v := range e.verdicts {
		if spent := (candidate{stretches: v.stretches}).timeWhere(func(s *stretch) bool { return counts(v, s) }); spent > most {
			most, f.Message, f.Advice, f.Span = spent, message+" "+v.Message, v.Advice, v.Span
		}
	}
}

// throttling is reported however little it cost, as it warns of a limit.
func (e *findingSource) throttling() *Finding {
	all := candidate{code: codeThrottling, stretches: e.words.stretches[codeThrottling]}
	f := &Finding{Code: codeThrottling, AtStake: e.backoffOf(true), Message: "A rate limit was reached", Advice: e.words.generalAdvice(codeThrottling)}
	if e.ThrottledCalls == 0 && len(all.stretches) == 0 {
		return nil
	}
	if len(all.stretches) > 0 {
		f.Advice, f.Span = e.words.advise(all), all.main().span.ID
	}
	if e.ThrottledCalls > 0 {
		op := slices.MaxFunc(e.Operations, func(a, b Operation) int { return a.Throttled - b.Throttled })
		which := words.Number(op.Throttled) + " of them " + op.Name
		if op.Throttled == e.ThrottledCalls {
			which = op.Name
		}
		f.Message = fmt.Sprintf("The API throttled %s (%s)", words.Count(e.ThrottledCalls, "call"), which)
	}
	if f.AtStake > 0 {
		f.Message += ", and backing off took " + e.portion(f.AtStake)
	}
	f.Message += "."
	e.explain(f, func(v verdict, _ *stretch) bool { return v.Code == codeThrottling })
	return f
}

// parallelism says whether more slots would shorten the last walk.
func (e *findingSource) parallelism() *Finding {
	w := e.walk
	if w == nil || len(e.Walk.Predictions) == 0 || len(w.tasks) < 2 || w.duration < 500*time.Millisecond {
		return nil
	}
	g := gainFromSlots([]*schedule{w})
	if gain := g.now - g.best; gain < max(g.now/10, 500*time.Millisecond) {
		f := &Finding{
			Code: "parallelism_no_gain", Advice: "Leave it as it is.",
			Message: fmt.Sprintf("More parallelism would not help: the %s walk would be no shorter at -parallelism=%d.", w.phase, g.most),
		}
		if gain > w.duration/100 {
			f.Message = fmt.Sprintf("More parallelism would not help much: -parallelism=%d would save about %s.", g.most, words.Duration(gain))
		}
		return f
	}
	return &Finding{
		Code: codeParallelism, AtStake: g.now - g.then, Advice: e.words.slotAdvice(g.slots),
		Message: fmt.Sprintf("Resources waited for a slot at -parallelism=%d: at %d the %s walk would take about %s instead of %s.",
			w.slots, g.slots, w.phase, words.Duration(g.then), words.Duration(w.duration)),
	}
}
