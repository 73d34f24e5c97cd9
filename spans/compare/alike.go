package compare

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/spans"
)

// The values of [Group.Reason].
const (
	reasonNoRuns    = "one side has no runs"
	reasonUntimed   = "a log's times are unreliable"
	reasonPruned    = "a trace was pruned"
	reasonRedacted  = "only one side is redacted"
	reasonCutShort  = "one side ended early"
	reasonHeadless  = "one log lacks its start"
	reasonUnlogged  = "one side may not log it"
	reasonInferred  = "timed by inference on one side"
	reasonActions   = "the actions differ"
	reasonOtherWork = "the runs do different work"
)

// maxMixShift is how far the share of one sort of span in a group may move
// before that alone could move the median.
const maxMixShift = 0.25

// obstacle returns why a group cannot be judged, or "".
func (c *comparison) obstacle(p pair) string {
	switch {
	case len(c.base.runs) == 0 || len(c.next.runs) == 0:
		return reasonNoRuns
	case c.either(isUntimed):
		return reasonUntimed
	case p.kind != spans.Phase && c.either(isPruned):
		return reasonPruned
	case p.kind == spans.HTTP && isREST(p.name) && c.base.any(isRedacted) != c.next.any(isRedacted):
		return reasonRedacted
	case len(p.base.all) == 0:
		return c.whyAbsent(p.key, c.base, c.next)
	case len(p.next.all) == 0:
		return c.whyAbsent(p.key, c.next, c.base)
	case (p.kind == spans.Phase || p.kind == spans.Step) && c.doDifferentWork():
		return reasonOtherWork
	case math.Abs(share(p.base.inferred, len(p.base.timed))-share(p.next.inferred, len(p.next.timed))) > maxMixShift:
		return reasonInferred
	case actionShift(p.base.actions, p.next.actions) > maxMixShift:
		return reasonActions
	}
	return ""
}

// whyAbsent returns why a side might lack a group even though the work was done.
func (c *comparison) whyAbsent(k key, side, other *Runs) string {
	hasProvider := side.any(func(r run) bool { return r.census[caller{kind: spans.Provider, name: k.provider}] > 0 })
	isQuieter := side.any(isBelowTrace) && !slices.Equal(side.levels(), other.levels())
	switch {
	case side.any(isHeadless):
		return reasonHeadless
	case side.any(isIncomplete):
		return reasonCutShort
	case k.kind == spans.HTTP && !side.logs(k.provider, k.kind) && (hasProvider || isQuieter),
		k.kind == spans.RPC && side.any(isBelowTrace),
		k.kind != spans.HTTP && isQuieter:
		return reasonUnlogged
	}
	return ""
}

func (r *Runs) levels() []string { return distinct(r.runs, func(one run) string { return one.level }) }

func (c *comparison) either(is func(run) bool) bool { return c.base.any(is) || c.next.any(is) }

// doDifferentWork reports whether the length of a phase says more about what the
// runs were asked to do than about their speed.
func (c *comparison) doDifferentWork() bool {
	first := c.base.runs[0]
	return c.either(func(r run) bool {
		return r.command != first.command || r.level != first.level || r.parallelism != first.parallelism ||
			10*max(r.resources, first.resources) > 11*min(r.resources, first.resources)
	})
}

func share(part, whole int) float64 { return float64(part) / float64(max(1, whole)) }

// actionShift returns the largest change in one action's share: a create and a
// delete are the same RPC, but not the same work.
func actionShift(base, next map[string]int) float64 {
	if len(base) == 0 || len(next) == 0 {
		return 0
	}
	var baseTotal, nextTotal int
	for _, n := range base {
		baseTotal += n
	}
	for _, n := range next {
		nextTotal += n
	}
	shift := 0.0
	for _, side := range []map[string]int{base, next} {
		for action := range side {
			shift = max(shift, math.Abs(share(base[action], baseTotal)-share(next[action], nextTotal)))
		}
	}
	return shift
}

func (c *comparison) warnings(r *Result) []string {
	var warnings []string
	warnIf := func(is bool, format string, args ...any) {
		if is {
			warnings = append(warnings, fmt.Sprintf(format, args...))
		}
	}
	runs := slices.Concat(c.base.runs, c.next.runs)
	commands := c.commands()
	warnIf(len(commands) > 1, "the commands differ (%s), so the runs did different work", strings.Join(commands, ", "))
	logged := distinct(runs, func(one run) string { return one.level })
	warnIf(len(logged) > 1, "the log levels differ (%s), so some spans are not comparable; record every run with TF_LOG=TRACE", strings.Join(logged, ", "))
	parallelism := distinct(runs, func(one run) int { return one.parallelism })
	warnIf(len(parallelism) > 1, "-parallelism differs, which changes the wall time and how much calls contend")
	for _, side := range c.sides() {
		warnIf(len(side.runs) == 0, "the %s side has no runs", side.name)
		warnIf(side.any(isPruned), "a %s trace was pruned of its short spans, so all but phases are not comparable; save it without --min-duration", side.name)
		warnIf(side.any(isUntimed), "a %s log's clock jumps in a way that could not be repaired, so nothing is comparable; leave that run out", side.name)
		warnIf(side.any(isCutShort), "a %s run was interrupted or its log is cut off, so work is missing from it", side.name)
		warnIf(side.any(func(r run) bool { return r.failed }), "a %s run failed, so work may be missing from it", side.name)
	}

	reasons := map[string]bool{}
	for _, g := range r.Groups {
		reasons[g.Reason] = true
	}
	warnIf(reasons[reasonRedacted], "only one side is redacted, so REST calls are not comparable; --redact names them alike on both")
	warnIf(reasons[reasonInferred], "some spans have inferred bounds on one side and logged ones on the other, so they are not comparable")
	warnIf(reasons[reasonActions], "some resources had different actions on the two sides, such as create and delete, so they are not comparable")
	warnIf(reasons[reasonUnlogged] && len(logged) < 2, "some spans are on one side only and the other may not log them, so they are not comparable")
	for _, d := range r.Drifts {
		if d.Medium == Network && d.Factor >= 1+max(c.MinRelative, 0.1) {
			warnings = append(warnings, c.driftWarning(d))
		}
	}
	return warnings
}

func (c *comparison) driftWarning(d Drift) string {
	moved := fmt.Sprintf("API calls as a whole took %.0f%% longer", 100*(d.Factor-1))
	switch {
	case d.Discounted:
		return moved + ", which is counted as drift: a provider-wide slowdown cannot be told from a slow machine or network here; repeat the runs, taking the sides in turn, to tell"
	case min(len(c.base.runs), len(c.next.runs)) < enoughRuns:
		return moved + ", which is too much to count as drift, though a very slow machine or network would do the same; repeat the runs to tell"
	}
	return moved + ", which is not counted as drift, though a lasting change of machine or network between the sides would do the same"
}
