package compare

import (
	"math"
	"slices"
	"time"

	"github.com/aclements/go-moremath/mathx"
	"github.com/aclements/go-moremath/stats"

	"github.com/tfspan/tfspan/spans"
)

// alpha is the chance of any false regression in a comparison of independent
// samples. API operations are one family of two-sided tests at alpha and the
// other groups are another, so each can raise half of the false alarms.
const alpha = 0.05

// What a busy machine can do to work that is only computing: pause it, or slow it
// for a whole run. With fewer than enoughRuns on a side, that looks like a change.
const (
	maxStall      = time.Second
	machineFactor = 3
	enoughRuns    = 3
)

// countTests makes one family of the comparisons' API operations, and one of the rest.
func countTests(family ...*comparison) {
	calls, others := familySize(family, true), familySize(family, false)
	for _, c := range family {
		c.callTests, c.otherTests = calls, others
	}
}

// familySize returns the divisor of Bonferroni's correction as Tarone refined it
// for discrete tests: a group too small ever to pass cannot raise a false alarm,
// so it need not make the test harder for the rest.
func familySize(family []*comparison, ofCalls bool) int {
	var best []float64
	for _, c := range family {
		for _, p := range c.pairs {
			if (p.kind == spans.HTTP) == ofCalls && c.obstacle(p) == "" {
				best = append(best, p.bestP())
			}
		}
	}
	slices.Sort(best)
	tests := 1
	for tests < len(best) && best[tests]*float64(tests) <= alpha {
		tests++
	}
	return tests
}

// bestP returns the two-sided p-value of sides that do not overlap at all.
func (p pair) bestP() float64 { return min(1, 2*leastP(len(p.base.timed), len(p.next.timed))) }

// leastP returns the smallest one-sided p-value that samples of two sizes can give.
func leastP(m, n int) float64 { return math.Exp(-mathx.Lchoose(m+n, m)) }

// minRise is the least by which a median must itself move, as a share. Time that
// a server spends does not follow the network, and must not be called slower for
// standing still on a quick day.
const minRise = 0.05

// testLatency returns [Slower], [Faster], [Same] or [TooFew], and the corrected
// p-value. It tests the lengths with each run's drift taken out.
func (c *comparison) testLatency(p pair) (Verdict, float64) {
	if c.correct(p, p.bestP()/2) > alpha {
		return TooFew, 1
	}
	paces := c.paces[c.medium(p)]
	verdict, quick, slow := Slower, steady(p.base.timed, paces.base), steady(p.next.timed, paces.next)
	low, high := lengths(quick), lengths(slow)
	rise := float64(median(lengths(p.next.timed))) / float64(max(1, median(lengths(p.base.timed))))
	if median(high) < median(low) {
		verdict, quick, slow, low, high, rise = Faster, slow, quick, high, low, 1/rise
	}
	if !c.exceeds(median(high), median(low)) || rise < 1+min(minRise, c.MinRelative) {
		return Same, 1
	}
	corrected := c.correct(p, rankTest(low, high))
	fewRuns := min(len(c.base.runs), len(c.next.runs)) < enoughRuns
	isLocal := c.medium(p) == Machine || p.kind == spans.Phase
	holdsCalls := verdict == Slower && p.next.holdsCalls() || verdict == Faster && p.base.holdsCalls()
	switch {
	case corrected > alpha || !c.runsAgree(p, runMedians(quick), runMedians(slow)):
		return Same, corrected
	case fewRuns && isLocal && (rise < machineFactor || median(high) < machineFactor*median(low)):
		return TooFew, 1
	case p.kind != spans.HTTP && !holdsCalls && c.isOneStall(slow, median(low)):
		return TooFew, 1
	}
	return verdict, corrected
}

// correct returns a one-sided p-value as two-sided and corrected for the number of tests.
func (c *comparison) correct(p pair, oneSided float64) float64 {
	tests := c.otherTests
	if p.kind == spans.HTTP {
		tests = c.callTests
	}
	return min(1, 2*oneSided*float64(tests))
}

// rankTest returns the one-sided p-value of the Mann-Whitney U test that low is
// below high. The library's two-sided test, which benchmath wraps, takes the
// distribution of U to be symmetric, and with ties can give 0 for any difference.
func rankTest(low, high []time.Duration) float64 {
	result, err := stats.MannWhitneyUTest(floats(low), floats(high), stats.LocationLess)
	if err != nil {
		return 1 // every value is the same
	}
	return result.P
}

func floats(durations []time.Duration) []float64 {
	values := make([]float64, len(durations))
	for i, d := range durations {
		values[i] = float64(d)
	}
	return values
}

// runsAgree repeats the test with each run as one sample, because the calls of a
// run share its machine and network, and one slow run would pass for many slow
// calls. That test takes many runs, so it is also enough that the closest two
// differ by the minimum effect.
func (c *comparison) runsAgree(p pair, low, high []time.Duration) bool {
	return c.exceeds(high[0], low[len(low)-1]) || c.correct(p, rankTest(low, high)) <= alpha
}

// isOneStall reports whether the spans that took longer than usual were all
// under way at one instant. For work that is only computing, a single pause of
// the process does that, and is one sample however many spans it caught.
func (o Options) isOneStall(observations []observation, usual time.Duration) bool {
	lastStart, firstEnd := int64(math.MinInt64), int64(math.MaxInt64)
	for _, span := range observations {
		if span.run != observations[0].run || span.length() > usual+maxStall {
			return false
		}
		if o.exceeds(span.length(), usual) {
			lastStart, firstEnd = max(lastStart, span.start), min(firstEnd, span.end)
		}
	}
	return lastStart < firstEnd
}
