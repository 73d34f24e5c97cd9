package compare

import (
	"math"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// cause splits a group's added time into its parts and returns the largest.
func (c *comparison) cause(p pair, g Group) Cause {
	switch {
	case g.Verdict == Slower || g.Verdict == Faster:
		return Latency
	case g.Verdict == MoreCalls:
		return Calls
	case g.TimeAdded == 0 || g.TimeAdded.Abs() < c.MinAbsolute:
		return ""
	case g.Base.Count == 0 || g.New.Count == 0:
		return Calls
	}
	baseCount, baseMean := firstAttempts(p.base, g.Base, c.base)
	nextCount, nextMean := firstAttempts(p.next, g.New, c.next)
	retries, volume := Retries, Calls
	if g.Base.Throttled+g.New.Throttled > 0 {
		retries = Throttling
	}
	if before := g.Base.PerResource; before > 0 && math.Abs(g.New.PerResource/before-1) < math.Abs(nextCount/baseCount-1)/2 {
		volume = Resources
	}
	// Drift explains whatever lies between no change and all of it.
	expected := between(nextMean, baseMean, scale(baseMean, g.Drift))
	slowdown := time.Duration(nextCount * float64(nextMean-expected))
	if !c.differ(expected, nextMean) && (g.Verdict == Same || (nextMean-expected).Abs() < c.MinAbsolute) {
		slowdown = 0 // jitter, however many spans it is summed over
	}

	var cause Cause
	largest := max(c.MinAbsolute, 1)
	for _, part := range []struct {
		cause Cause
		time  time.Duration
	}{
		{Latency, slowdown},
		{volume, time.Duration((nextCount - baseCount) * float64(baseMean))},
		{retries, c.change(p.base.retrying, p.next.retrying)},
		{Polling, c.change(p.base.polling, p.next.polling)},
	} {
		if (part.time > 0) == (g.TimeAdded > 0) && part.time.Abs() >= largest {
			cause, largest = part.cause, part.time.Abs()
		}
	}
	return cause
}

// change is [comparison.added], or 0 for less than the minimum effect.
func (c *comparison) change(base, next time.Duration) time.Duration {
	if !c.differ(c.base.perRun(base), c.next.perRun(next)) {
		return 0
	}
	return c.added(base, next)
}

// firstAttempts returns the number in a run, and the mean length, of the spans
// that are neither retries nor polls.
func firstAttempts(s *sample, stats Stats, side *Runs) (float64, time.Duration) {
	n := stats.Count - stats.Retries - stats.Polls
	if n == 0 {
		return 0, 0
	}
	return float64(n) / float64(len(side.runs)), (stats.Total + stats.Waited - s.retrying - s.polling) / time.Duration(n)
}

// through returns the API operation that has over half of an RPC's added time.
func (c *comparison) through(p pair, added time.Duration) string {
	if added == 0 || !c.base.logs(p.provider, spans.HTTP) || !c.next.logs(p.provider, spans.HTTP) {
		return ""
	}
	found, largest := "", 0.5
	for _, side := range []*sample{p.base, p.next} {
		for name := range side.operations {
			share := float64(c.added(p.base.operations[name], p.next.operations[name])) / float64(added)
			if share > largest || share == largest && name < found {
				found, largest = name, share
			}
		}
	}
	return found
}
