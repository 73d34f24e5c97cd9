package compare

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/aclements/go-moremath/stats"

	"github.com/tfspan/tfspan/internal/robust"
	"github.com/tfspan/tfspan/spans"
)

// A Medium is what the speed of a group depends on besides its own code.
type Medium string

// The media. Phases depend on both and waits on neither, so they have none.
const (
	Network Medium = "network" // API calls, and the RPCs that may make them
	Machine Medium = "machine" // work that is only computing
)

var media = []Medium{Network, Machine}

// A Drift is how far the groups of one medium moved alike.
type Drift struct {
	Medium Medium
	// Factor is new time over base time, such as 1.3.
	Factor float64
	// Groups is how many groups it was measured on.
	Groups int
	// Discounted says that groups are judged against Factor. They are not when
	// repeated runs all show it, or when it is over threefold.
	Discounted bool
}

// Matters reports whether the drift is a tenth or more, and so worth a mention.
func (d Drift) Matters() bool { return d.Factor > 0 && max(d.Factor, 1/d.Factor) >= 1.1 }

const (
	minWitnesses = 3                     // with fewer groups, none can be outvoted
	minWitness   = 10 * time.Millisecond // a log's clock is too coarse for shorter spans
	minTolerance = 0.2                   // how far apart two log ratios can always be, and be alike
)

// mediumOf takes the group's sample on each side. A resource's RPC may be waiting
// on the network unseen, unless its provider is one that logs its calls.
func (r *Runs) mediumOf(k key, sides ...*sample) Medium {
	switch k.kind {
	case spans.Phase, spans.Wait:
		return ""
	case spans.PluginStart, spans.Step:
		return Machine
	case spans.RPC:
		if !slices.ContainsFunc(sides, (*sample).holdsCalls) && (!isPerResource(k.name) || r.logs(k.provider, spans.HTTP)) {
			return Machine
		}
	}
	return Network
}

func (c *comparison) medium(p pair) Medium { return c.next.mediumOf(p.key, p.base, p.next) }

// A pace holds, for each run of each side, the log of the factor by which a
// medium slowed it. The zero value discounts nothing.
type pace struct {
	Drift
	base, next []float64
}

// discount returns the factor that the new side is judged against.
func (p pace) discount() float64 {
	if !p.Discounted {
		return 1
	}
	return p.Factor
}

// steady returns observations as long as they would have been at the base's pace.
func steady(observations []observation, paces []float64) []observation {
	if paces == nil {
		return observations
	}
	scaled := slices.Clone(observations)
	for i, o := range scaled {
		scaled[i].end = o.start + int64(float64(o.length())/math.Exp(paces[o.run]))
	}
	return scaled
}

// measurePace compares every run with the base's usual one, group by group.
func (c *comparison) measurePace(medium Medium) pace {
	base, next := make([][]shift, len(c.base.runs)), make([][]shift, len(c.next.runs))
	witnesses := 0
	for _, p := range c.pairs {
		// An RPC's time is that of its calls over again.
		if c.medium(p) != medium || c.obstacle(p) != "" || p.base.holdsCalls() || p.next.holdsCalls() ||
			min(median(lengths(p.base.timed)), median(lengths(p.next.timed))) < minWitness {
			continue
		}
		witnesses++
		addShifts(base, p, p.base)
		addShifts(next, p, p.next)
	}
	if witnesses < minWitnesses {
		return pace{}
	}
	found := pace{base: commonShifts(base), next: commonShifts(next)}
	if found.base == nil || found.next == nil {
		return pace{}
	}
	moved := stats.Mean(found.next) - stats.Mean(found.base)
	found.Drift = Drift{Medium: medium, Factor: math.Exp(moved), Groups: witnesses}
	found.Discounted = math.Abs(moved) < math.Log(machineFactor) && !c.areApart(found.base, found.next)
	if !found.Discounted {
		for i := range found.next {
			found.next[i] -= moved
		}
	}
	return found
}

// areApart reports whether enough runs show that the sides differ by more than
// one run does from its repeats.
func (c *comparison) areApart(base, next []float64) bool {
	if min(len(base), len(next)) < enoughRuns {
		return false
	}
	gap := max(slices.Min(next)-slices.Max(base), slices.Min(base)-slices.Max(next))
	ranks, err := stats.MannWhitneyUTest(base, next, stats.LocationDiffers)
	return gap > math.Log1p(c.MinRelative) || err == nil && ranks.P <= alpha/2
}

// A shift is how far one group moved in one run, as a log ratio.
type shift struct {
	provider         string
	value, tolerance float64
}

func (s shift) isNear(value float64) bool { return math.Abs(s.value-value) <= s.tolerance }

// addShifts appends one side of a pair to the shifts of each of its runs.
func addShifts(byRun [][]shift, p pair, side *sample) {
	var usual []float64
	for run := range eachRun(p.base.timed) {
		usual = append(usual, robust.Midmean(logLengths(run)))
	}
	spread := (robust.Spread(logLengths(p.base.timed)) + robust.Spread(logLengths(p.next.timed))) / 2
	for run := range eachRun(side.timed) {
		noise := spread * math.Sqrt(1/float64(len(run))+1/float64(len(p.base.timed)))
		byRun[run[0].run] = append(byRun[run[0].run],
			shift{p.provider, robust.Midmean(logLengths(run)) - robust.Median(usual), max(minTolerance, 2.5*noise)})
	}
}

// commonShifts returns nil unless every run has a common shift.
func commonShifts(byRun [][]shift) (common []float64) {
	for _, shifts := range byRun {
		value, ok := commonShift(shifts)
		if !ok {
			return nil
		}
		common = append(common, value)
	}
	return common
}

// commonShift returns the smallest shift that a third of the groups share, since
// what leaves that many alone has not moved everything. There is none if more
// than that went the other way. Each provider has one vote, which its groups divide.
func commonShift(shifts []shift) (value float64, ok bool) {
	groups := map[string]float64{}
	for _, s := range shifts {
		groups[s.provider]++
	}
	slices.SortFunc(shifts, func(a, b shift) int {
		return cmp.Or(cmp.Compare(math.Abs(a.value), math.Abs(b.value)), cmp.Compare(a.value, b.value))
	})
	for _, start := range shifts {
		value, members, votes, against := modeNear(shifts, start.value), 0, 0.0, 0.0
		for _, s := range shifts {
			if s.isNear(value) {
				members, votes = members+1, votes+1/groups[s.provider]
			} else if s.value*value < 0 && math.Abs(value) > minTolerance/2 {
				against += 1 / groups[s.provider]
			}
		}
		if members >= 2 && 3*votes >= float64(len(groups)) {
			return value, 3*against <= float64(len(groups))
		}
	}
	return 0, false
}

// modeNear climbs to the centre of the nearest cluster, by mean shift.
func modeNear(shifts []shift, value float64) float64 {
	for range 10 {
		var sum, weights float64
		for _, s := range shifts {
			if weight := 1 / (s.tolerance * s.tolerance); s.isNear(value) {
				sum, weights = sum+weight*s.value, weights+weight
			}
		}
		if weights > 0 {
			value = sum / weights
		}
	}
	return value
}
