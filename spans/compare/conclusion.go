package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// A Slowdown is a regression that no other accounts for.
type Slowdown struct {
	Group
	// Echoes are the regressions that hold its spans and are mostly its time over
	// again, as an RPC is that of its API calls.
	Echoes []Group
}

// Tested reports whether the verdict comes from a test.
func (v Verdict) Tested() bool { return v == Slower || v == Faster || v == Same || v == MoreCalls }

func (v Verdict) isRegression() bool { return v == Slower || v == MoreCalls }

func (g Group) key() key { return key{g.Provider, g.Kind, g.Name} }

// holders are the kinds of group that can hold others, from the inside out.
var holders = []spans.Kind{spans.RPC, spans.Resource, spans.Phase}

// slowdowns counts each of the regressions once, most time added first.
func (c *comparison) slowdowns(regressions []Group) (found []Slowdown) {
	slices.SortStableFunc(regressions, func(a, b Group) int { return slices.Index(holders, a.Kind) - slices.Index(holders, b.Kind) })
	for _, g := range regressions {
		base, next := c.base.samples[g.key()], c.next.samples[g.key()]
		found = fold(found, g, func(inner Group) time.Duration { return c.added(base.inside[inner.key()], next.inside[inner.key()]) })
	}
	slices.SortStableFunc(found, byTimeAdded)
	return found
}

func byTimeAdded(a, b Slowdown) int { return cmp.Compare(b.TimeAdded, a.TimeAdded) }

// fold adds g to the slowdowns or, if they make up over half of its added time,
// to the echoes of the one with the largest part.
func fold(found []Slowdown, g Group, partOf func(Group) time.Duration) []Slowdown {
	var (
		sum, most time.Duration
		largest   *Slowdown
	)
	for i := range found {
		part := max(0, partOf(found[i].Group))
		sum += part
		if part > most {
			largest, most = &found[i], part
		}
	}
	if largest == nil || 2*sum <= g.TimeAdded {
		return append(found, Slowdown{Group: g})
	}
	largest.Echoes = append(largest.Echoes, g)
	return found
}

// flaws are the ways in which a run's length can say nothing of its speed. A run
// is described by the first that it has.
var flaws = []struct {
	is   func(run) bool
	says string
}{
	{isUntimed, "has unreliable times"},
	{func(r run) bool { return r.failed }, "failed"},
	{isCutShort, "did not finish"},
	{isHeadless, "is logged without its start"},
}

// conclude says why a result without regressions would be no pass.
func (c *comparison) conclude(r *Result) {
	doubtIf := func(is bool, format string, args ...any) {
		if reason := fmt.Sprintf(format, args...); is && !slices.Contains(r.Inconclusive, reason) {
			r.Inconclusive = append(r.Inconclusive, reason)
		}
	}
	for _, side := range c.sides() {
		doubtIf(len(side.runs) == 0, "the %s side has no runs", side.name)
		for _, one := range side.runs {
			doubtIf(one.flaw() != "", "%s %s", side.oneRun(), one.flaw())
		}
	}
	commands := c.commands()
	doubtIf(len(commands) > 1, "the commands differ (%s)", strings.Join(commands, ", "))
	// Terragrunt's console is quiet as a rule. It hides calls, but times all that it prints.
	isTimed := !c.either(isQuiet) || !c.either(func(r run) bool { return !r.launched || !isQuiet(r) })
	r.WallComparable = r.Inconclusive == nil && isTimed

	areQuiet := c.base.any(isQuiet) && c.next.any(isQuiet)
	doubtIf(areQuiet, "both sides were logged below DEBUG")
	for _, side := range c.sides() {
		doubtIf(side.any(isQuiet) && !areQuiet, "%s was logged below DEBUG", side.oneRun())
		doubtIf(side.any(isPruned), "%s was pruned", side.oneRun())
	}
}

func (r *Result) isAnyTested() bool {
	for g := range r.allGroups {
		if g.Verdict.Tested() {
			return true
		}
	}
	return false
}

func (r run) flaw() string {
	for _, flaw := range flaws {
		if flaw.is(r) {
			return flaw.says
		}
	}
	return ""
}

type namedSide struct {
	name string
	*Runs
}

func (c *comparison) sides() []namedSide { return []namedSide{{"base", c.base}, {"new", c.next}} }

func (s namedSide) oneRun() string {
	if len(s.runs) > 1 {
		return "a " + s.name + " run"
	}
	return "the " + s.name + " run"
}

func (c *comparison) commands() []string {
	return distinct(slices.Concat(c.base.runs, c.next.runs), func(one run) string { return one.command })
}
