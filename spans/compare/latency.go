package compare

import (
	"math"
	"slices"
	"time"

	"github.com/aclements/go-moremath/mathx"
	"github.com/aclements/go-moremath/stats"

	"github.com/tfspan/tfspan/spans"
)

// alpha is the chance of any false verdict in a comparison of independent samples.
const alpha = 0.05

// What a busy machine can do to work that is only computing: pause it, or slow it
// for a whole run. With fewer than enoughRuns on a side, that looks like a change.
const (
	maxStall      = time.Second
	machineFactor = 3
	enoughRuns    = 3
)

// countTests returns the divisor of Bonferroni's correction as Tarone refined it
// for discrete tests: a group too small ever to pass cannot raise a false alarm,
// so it need not make the test harder for the rest.
func (c *comparison) countTests(pairs []pair) int {
	var best []float64
	for _, p := range pairs {
		if c.obstacle(p) == "" {
			best = append(best, p.bestP())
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

// testLatency returns [Slower], [Faster], [Same] or [TooFew], and the corrected p-value.
func (c *comparison) testLatency(p pair) (Verdict, float64) {
	if p.bestP()*float64(c.tests) > alpha {
		return TooFew, 1
	}
	verdict, quick, slow := Slower, p.base, p.next
	low, high := lengths(quick.timed), lengths(slow.timed)
	if median(high) < median(low) {
		verdict, quick, slow, low, high = Faster, slow, quick, high, low
	}
	if !c.exceeds(median(high), median(low)) {
		return Same, 1
	}
	corrected := c.correct(rankTest(low, high))
	fewRuns := min(len(c.base.runs), len(c.next.runs)) < enoughRuns
	switch {
	case corrected > alpha || !c.runsAgree(quick.runMedians(), slow.runMedians()):
		return Same, corrected
	case fewRuns && c.isLocal(p) && median(high) < machineFactor*median(low):
		return TooFew, 1
	case p.kind != spans.HTTP && len(slow.operations) == 0 && c.isOneStall(slow.timed, median(low)):
		return TooFew, 1
	}
	return verdict, corrected
}

// correct returns a one-sided p-value as two-sided and corrected for the number of tests.
func (c *comparison) correct(p float64) float64 { return min(1, 2*p*float64(c.tests)) }

// isLocal reports whether a group's speed is the machine's. A resource's RPC may
// be waiting on the network unseen, unless its provider is one that logs its calls.
func (c *comparison) isLocal(p pair) bool {
	switch p.kind {
	case spans.PluginStart, spans.Step, spans.Phase:
		return true
	case spans.RPC:
		return len(p.base.operations)+len(p.next.operations) == 0 && (!isPerResource(p.name) || c.next.logs(p.provider, spans.HTTP))
	}
	return false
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
func (c *comparison) runsAgree(low, high []time.Duration) bool {
	return c.exceeds(high[0], low[len(low)-1]) || c.correct(rankTest(low, high)) <= alpha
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
