package compare

import (
	"strings"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// minExtraCalls is the fewest extra calls in a run that make a clear rise.
const minExtraCalls = 5

// A caller is a sort of span that should make the same calls every time: an RPC
// of one name, or a resource of one type in one phase, doing one action.
//
// API calls are counted against RPCs rather than resources. An RPC is one step of
// one resource, and one that makes a call is in the log even at DEBUG.
type caller struct {
	kind         spans.Kind
	name, action string
}

func callerOf(s *spans.Span, action string) caller {
	if s.Kind == spans.Resource {
		return caller{s.Kind, s.Attrs.Str(spans.KeyPhase) + " " + s.Attrs.Str(spans.KeyType), action}
	}
	if !strings.HasPrefix(s.Name, "ApplyResourceChange") {
		action = "" // a refresh is the same whatever the plan then decides
	}
	return caller{s.Kind, s.Name, action}
}

// isPerResource tells "ReadResource aws_iam_role" from "ConfigureProvider".
func isPerResource(name string) bool { return strings.Contains(name, " ") }

// A rate is how often a group's calls are made.
type rate struct {
	base, next float64 // per resource; 0 when unknown
	// made is the new side's first attempts in a run, and expected is how many the
	// base would have made for the same resources. Both are 0 when unknown.
	made, expected float64
}

func (c *comparison) callRate(p pair) rate {
	// Below TRACE, the number of RPCs is that of the ones that happened to log.
	if p.kind == spans.RPC && c.either(isBelowTrace) || c.either(isPruned) {
		return rate{}
	}
	if 10*p.base.strays > p.base.placed() || 10*p.next.strays > p.next.placed() {
		return c.rateOfStrays(p)
	}
	// Each sort of caller is compared with itself, so that a different mix of
	// resources is no change. A stray of the base might be any caller's.
	var callers, made, expected float64
	weigh := func(sort caller) {
		if before, after := c.base.callers[sort].spans, c.next.callers[sort].spans; before > 0 && after > 0 && isPerResource(sort.name) {
			callers += float64(after)
			made += float64(p.next.calls[sort])
			expected += float64(p.base.calls[sort]) / float64(before) * float64(after)
		}
	}
	for sort := range p.base.calls {
		weigh(sort)
	}
	for sort := range p.next.calls {
		// An RPC under a new sort of caller has moved, as refreshing did in 0.14.
		if p.base.calls[sort] == 0 && p.kind == spans.HTTP {
			weigh(sort)
		}
	}
	if callers == 0 {
		return rate{}
	}
	runs := float64(len(c.next.runs))
	return rate{
		base: expected / callers, next: made / callers,
		made: made / runs, expected: expected/runs + float64(p.base.strays)/float64(len(c.base.runs))*max(1, c.growth),
	}
}

func (s *sample) placed() int {
	n := 0
	for _, calls := range s.calls {
		n += calls
	}
	return n
}

// rateOfStrays is for calls that the log does not tie to a resource. They could
// all belong to whichever type of resource grew the most.
func (c *comparison) rateOfStrays(p pair) rate {
	if c.growth == 0 {
		return rate{}
	}
	perRun := func(s *sample, side *Runs) float64 { return float64(s.placed()+s.strays) / float64(len(side.runs)) }
	return rate{made: perRun(p.next, c.next), expected: perRun(p.base, c.base) * c.growth}
}

// greatestGrowth returns the largest ratio of new resources to base resources of
// one type. It is 0 if there is a new type or the base may have stopped early, and
// for an apply, where a poll that is tied to no resource passes for a first attempt.
func greatestGrowth(base, next *Runs) float64 {
	if base.any(isIncomplete) || base.any(isApply) || next.any(isApply) || next.setup().Resources == 0 {
		return 0
	}
	var before, after map[caller]int
	for _, one := range base.runs {
		for sort, n := range one.census {
			add(&before, sort, n)
		}
	}
	for _, one := range next.runs {
		for sort, n := range one.census {
			add(&after, sort, n)
		}
	}
	growth := 0.0
	for sort, n := range after {
		if before[sort] == 0 {
			return 0
		}
		growth = max(growth, float64(n*len(base.runs))/float64(before[sort]*len(next.runs)))
	}
	return growth
}

// isClearRise needs no test of noise: retries and polls aside, a provider makes
// the same calls each time.
func (c *comparison) isClearRise(r rate, next Stats) bool {
	extra := r.made - r.expected
	cost := time.Duration(extra * float64(next.Total) / float64(next.Count))
	return extra >= minExtraCalls && extra >= c.MinRelative*r.expected && cost >= c.MinAbsolute
}
