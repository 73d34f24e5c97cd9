package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

// This file holds the findings about time spent on resources.

// stake returns what a category cost: its share of the run or, if that is more,
// its time on the critical path, which other work beside it does not shorten.
// worst is the step that spent most on it, if the path is what it cost.
func (e *evidence) stake(c Category) (total time.Duration, worst *Step) {
	// What looks like a provider's own work may be calls that have no resource.
	if e.Walk != nil && (c != Provider || e.schedule.strayTime() <= e.Walk.Duration/10) {
		for i, step := range e.Walk.CriticalPath {
			spent := timeIn(step.Breakdown, c)
			total += spent
			if spent > 0 && (worst == nil || spent > timeIn(worst.Breakdown, c)) {
				worst = &e.Walk.CriticalPath[i]
			}
		}
	}
	share := timeIn(e.Breakdown, c)
	if total < share/2 {
		worst = nil
	}
	return max(total, share), worst
}

// stakeText words a stake, saying so when it is not the breakdown's figure.
func (e *evidence) stakeText(c Category, total time.Duration) string {
	if total > timeIn(e.Breakdown, c) && words.Duration(total) != words.Duration(timeIn(e.Breakdown, c)) {
		return words.Duration(total) + " of the critical path"
	}
	return portion(total, e.Duration)
}

// onPath returns a finding if a category matters. The message is
// "<Subject> took 5.00s (10%)" and then the worst step, which "spent 4.00s <activity>".
func (e *evidence) onPath(c Category, code, subject, activity, advice string) *Finding {
	total, worst := e.stake(c)
	if !e.matters(total) {
		return nil
	}
	f := &Finding{Code: code, AtStake: total, Advice: advice, Message: subject + " took " + e.stakeText(c, total)}
	if worst != nil {
		f.Span = worst.Span
		f.Message += fmt.Sprintf(": %s spent %s of its %s %s",
			worst.Address, words.Duration(timeIn(worst.Breakdown, c)), words.Duration(worst.Duration), activity)
	}
	f.Message += "."
	return f
}

func (e *evidence) polling() *Finding {
	return e.onPath(Poll, "polling", "Polling", "sleeping between status checks",
		"The cloud sets this pace: let the resource start early, and have little depend on it.")
}

func (e *evidence) slowProvider() *Finding {
	if e.detail.isBelowDebug() || e.detail.isDebug() && e.schedule != nil && e.schedule.isMostlyUnseen() {
		return e.cost(Provider, "slow_provider", "Work on resources took %s, and at "+e.LogLevel+" the log does not show what it was.",
			"Record the run with TF_LOG=TRACE to see into it.")
	}
	f := e.onPath(Provider, "slow_provider", "Provider work with no API call logged", "that way",
		"The provider is computing, sleeping or making calls that it does not log: check its own debug settings.")
	if f == nil || f.Span != (spans.SpanID{}) {
		return f
	}
	var (
		worst *spans.Span
		most  time.Duration
	)
	hasStrayCalls := map[*spans.Span]bool{}
	for s, parent := range e.root.All() {
		if s.Kind == spans.Provider {
			hasStrayCalls[s] = slices.ContainsFunc(s.Children, func(child *spans.Span) bool { return child.Kind == spans.HTTP })
		}
		if hasStrayCalls[parent] && s.Attrs.Str(spans.KeyType) != "" {
			continue // the calls may be its own
		}
		if s.Duration() > most && (s.Kind == spans.Resource || CategoryOf(s) == Provider && parent.Kind != spans.Resource) {
			if own := timeIn(breakdownOf(s, e.detail), Provider); own > most {
				worst, most = s, own
			}
		}
	}
	if most >= f.AtStake/10 {
		f.Span = worst.ID
		f.Message += fmt.Sprintf(" The most was in %s: %s.", worst.Name, words.Duration(most))
		if worst.Attrs.Str(spans.KeyRPCMethod) == "ConfigureProvider" {
			f.Advice = "That is where a provider signs in: check how it gets its credentials, such as by running a command-line tool."
		}
	}
	return f
}

func (e *evidence) slowProvisioner() *Finding {
	return e.onPath(Provisioner, "slow_provisioner", "Provisioners", "in one",
		"A provisioner holds its slot and blocks dependents: move the work into an image or a later job.")
}

func (e *evidence) slowAPI() *Finding {
	total := timeIn(e.Breakdown, API)
	if !e.matters(total) || len(e.Operations) == 0 {
		return nil
	}
	op := e.Operations[0]
	f := &Finding{
		Code: "slow_api", AtStake: total, Span: op.Slowest,
		Message: fmt.Sprintf("Waiting for API responses took %s. The costliest operation was %s: ", portion(total, e.Duration), op.Name),
		Advice:  "Check the service and the network path to it.",
	}
	mean := op.Total / time.Duration(op.Count)
	if op.Count == 1 {
		f.Message += "one call of " + words.Duration(mean) + "."
	} else {
		f.Message += fmt.Sprintf("%s of %s on average.", words.Count(op.Count, "call"), words.Duration(mean))
	}
	if mean < 500*time.Millisecond {
		f.Advice = "The calls are quick but add up: make fewer, by splitting the configuration, or run closer to the API."
	}
	return f
}

func (e *evidence) throttling() *Finding {
	if e.ThrottledCalls == 0 {
		return nil
	}
	var backoff time.Duration
	for _, op := range e.Operations {
		if op.Throttled > 0 {
			backoff += op.Backoff
		}
	}
	op := slices.MaxFunc(e.Operations, func(a, b Operation) int { return a.Throttled - b.Throttled })
	which := words.Number(op.Throttled) + " of them " + op.Name
	if op.Throttled == e.ThrottledCalls {
		which = op.Name
	}
	total, _ := e.stake(Backoff)
	f := &Finding{
		Code: "throttling", AtStake: min(total, backoff), Span: e.firstCall(op.Name, spans.KeyThrottled),
		Message: fmt.Sprintf("The API throttled %s (%s)", words.Count(e.ThrottledCalls, "call"), which),
		Advice:  "Ask for a higher rate limit, lower -parallelism, or keep other jobs off the account meanwhile.",
	}
	if f.AtStake > 0 {
		f.Message += ", and backing off took " + e.stakeText(Backoff, f.AtStake)
	}
	f.Message += "."
	return f
}

// retries is about the operations that were retried but never throttled.
func (e *evidence) retries() *Finding {
	var (
		worst   Operation
		backoff time.Duration
	)
	for _, op := range e.Operations {
		if op.Throttled == 0 {
			backoff += op.Backoff
			if op.Backoff > worst.Backoff {
				worst = op
			}
		}
	}
	total, _ := e.stake(Backoff)
	total = min(total, backoff)
	if !e.matters(total) {
		return nil
	}
	return &Finding{
		Code: "retries", AtStake: total, Span: cmp.Or(e.firstCall(worst.Name, spans.KeyErrorType), worst.Slowest),
		Message: fmt.Sprintf("Backing off after failed calls took %s, most of all for %s (%s).",
			e.stakeText(Backoff, total), worst.Name, words.Count(worst.Count, "attempt")),
		Advice: "See why the attempts failed: the usual causes are a new object that is not yet visible and an unreachable endpoint.",
	}
}

// firstCall returns an operation's first attempt that has an attribute.
func (e *evidence) firstCall(operation, key string) spans.SpanID {
	for s := range e.root.All() {
		if s.Kind == spans.HTTP && s.Name == operation && s.Attrs.Get(key) != nil {
			return s.ID
		}
	}
	return spans.SpanID{}
}
