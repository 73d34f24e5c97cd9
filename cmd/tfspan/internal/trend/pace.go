package trend

import (
	"math"
	"slices"

	"github.com/aclements/go-moremath/stats"

	"github.com/tfspan/tfspan/internal/robust"
	"github.com/tfspan/tfspan/spans/compare"
)

// These are as in package compare.
const (
	minWitnesses = 3
	maxDrift     = 3
)

// A pace is how a medium slowed each run, as logarithms.
type pace struct {
	// passing came and went with the run, and lasting is the sum of the drifts so far.
	passing, lasting []float64
	measured         bool // in every run
	drifts           []Drift
}

// measurePace takes a run's pace to be what its groups' departures from their
// usual times have in common. A step in one group would blur its usual time, so
// the two are estimated in turn.
func (h *history) measurePace(medium compare.Medium) *pace {
	witnesses := slices.DeleteFunc(slices.Clone(h.lines), func(l *line) bool { return l.medium != medium || !l.showsDrift })
	p := &pace{passing: make([]float64, len(h.runs)), lasting: make([]float64, len(h.runs))}
	var common []reading
	for round := range 3 {
		departures := make([][]float64, len(h.runs))
		for _, l := range witnesses {
			readings := l.less(p.passing)
			usual := []stair{{readings, robust.Midmean(valuesOf(readings))}}
			if round > 0 {
				usual, _ = h.detectorOf(l, p).fit(readings)
			}
			for _, r := range l.readings {
				departures[r.run] = append(departures[r.run], r.value-levelAt(usual, r.point))
			}
		}
		common = nil
		for run, values := range departures {
			if len(values) >= minWitnesses {
				p.passing[run] = robust.Midmean(values)
				common = append(common, reading{run, h.pointOf[run], p.passing[run]})
			}
		}
		p.measured = len(common) == len(h.runs)
	}
	h.separateSteps(p, medium, common, witnesses)
	return p
}

// separateSteps takes the steps out of the passing pace. One that moved everything
// is a drift. Any other is left in the groups, to be found in those that it moved.
func (h *history) separateSteps(p *pace, medium compare.Medium, common []reading, witnesses []*line) {
	stairs, _ := detector{level: alpha, isLarge: h.isLargeRatio}.fit(common)
	for _, r := range common {
		p.passing[r.run] -= levelAt(stairs, r.point)
	}
	for i := 1; i < len(stairs); i++ {
		step, moved, still := stairs[i].mean-stairs[i-1].mean, 0, 0
		for _, l := range witnesses {
			readings := l.less(p.passing)
			before, after := during(readings, stairs[i-1]), during(readings, stairs[i])
			switch {
			case len(before) == 0 || len(after) == 0:
			case (stats.Mean(after)-stats.Mean(before))/step < 1.0/3:
				still++
			default:
				moved++
			}
		}
		if 2*still >= moved || math.Abs(step) >= math.Log(maxDrift) {
			continue
		}
		at := stairs[i].readings[0].point
		p.drifts = append(p.drifts, Drift{medium, at, math.Exp(step), moved})
		for run := slices.Index(h.pointOf, at); run < len(h.runs); run++ {
			p.lasting[run] += step
		}
	}
}

// during returns the values of the readings that lie within a stair's runs.
func during(readings []reading, s stair) []float64 {
	from, _ := findRun(readings, s.readings[0].run)
	to, _ := findRun(readings, s.readings[len(s.readings)-1].run+1)
	return valuesOf(readings[from:to])
}

func findRun(readings []reading, run int) (int, bool) {
	return slices.BinarySearchFunc(readings, run, func(r reading, run int) int { return r.run - run })
}

// paceOf returns the pace that a line is judged against. A phase is partly
// network and partly machine, and gets whichever accounts best for it.
func (h *history) paceOf(l *line) *pace {
	if l.medium != "" {
		return h.paces[l.medium]
	}
	best := &pace{passing: make([]float64, len(h.runs)), lasting: make([]float64, len(h.runs))}
	variance := func(p *pace) float64 { return stats.Variance(valuesOf(l.less(p.passing, p.lasting))) }
	for _, medium := range media {
		if variance(h.paces[medium]) < variance(best) {
			best = h.paces[medium]
		}
	}
	return best
}
