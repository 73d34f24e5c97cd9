package compare

import (
	"math"
	"slices"
	"time"

	"github.com/aclements/go-moremath/stats"

	"github.com/tfspan/tfspan/internal/robust"
	"github.com/tfspan/tfspan/spans"
)

// judgeUnits gives each unit a verdict on its length, by its key.
func (c *comparison) judgeUnits(matches []match) map[string]Unit {
	var shifts []float64
	for _, m := range matches {
		if m.result != nil && m.obstacleToUnit() == "" {
			shifts = append(shifts, unitShift(median(m.base.walls()), median(m.next.walls())))
		}
	}
	units, others := map[string]Unit{}, crowdOf(shifts)
	for _, m := range matches {
		u := Unit{Group: Group{
			Unit: m.name, Kind: spans.Run, Name: m.name, Drift: 1, P: 1,
			Base: statsOf(m.base.walls()), New: statsOf(m.next.walls()),
		}}
		u.TimeAdded = m.added(u.Base.Total, u.New.Total)
		switch {
		case m.result != nil:
			u.Groups = m.result.Groups
			m.judge(&u.Group, others)
		case u.Base.Count == 0 && c.base.any(isIncomplete), u.New.Count == 0 && c.next.any(isIncomplete):
			u.Verdict, u.Reason = NotComparable, reasonCutShort
		case u.Base.Count == 0:
			u.Verdict = Added
		default:
			u.Verdict = Removed
		}
		units[m.key] = u
	}
	return units
}

// walls returns the length of each run, sorted.
func (r *Runs) walls() (walls []time.Duration) {
	for _, one := range r.runs {
		walls = append(walls, one.wall)
	}
	slices.Sort(walls)
	return walls
}

// obstacleToUnit returns why a unit's length says nothing of its speed, or "".
func (m match) obstacleToUnit() string {
	switch {
	case !m.result.WallComparable:
		return m.result.Inconclusive[0]
	case m.doDifferentWork():
		return reasonOtherWork
	case m.doOtherActions():
		return reasonActions
	}
	return ""
}

// doOtherActions reports whether the number of creates, say, differs by over a tenth.
func (c *comparison) doOtherActions() bool {
	var counts [2]map[string]int
	for i, side := range []*Runs{c.base, c.next} {
		for k, s := range side.samples {
			if k.kind == spans.Resource {
				addAll(&counts[i], s.actions)
			}
		}
	}
	for _, side := range counts {
		for action := range side {
			before, after := share(counts[0][action], len(c.base.runs)), share(counts[1][action], len(c.next.runs))
			if max(before, after) > 1.1*min(before, after) {
				return true
			}
		}
	}
	return false
}

func (m match) judge(g *Group, others crowd) {
	g.Reason = m.obstacleToUnit()
	if g.Reason != "" {
		g.Verdict = NotComparable
		return
	}
	verdict, quick, slow := Slower, m.base.walls(), m.next.walls()
	if median(slow) < median(quick) {
		verdict, quick, slow = Faster, slow, quick
	}
	least := Options{m.MinRelative, max(m.MinAbsolute, maxStall)}
	isLarge := least.exceeds(median(slow), median(quick))
	if isLarge {
		g.Cause, g.Through = m.mostOf(g.TimeAdded)
	}
	switch {
	case min(len(quick), len(slow)) >= enoughRuns:
		g.Verdict = Same
		if least.exceeds(slow[0], quick[len(quick)-1]) {
			g.Verdict = verdict
		}
	case others.size < minCrowd:
		g.Verdict = TooFew
	case !isLarge:
		g.Verdict = Same
	case !g.Cause.isWaiting() && others.standsOut(unitShift(g.Base.Median, g.New.Median)):
		g.Verdict = verdict
	default:
		g.Verdict = TooFew
	}
}

// isWaiting reports whether the cloud made the run wait, which it may not do next time.
func (c Cause) isWaiting() bool { return c == Throttling || c == Retries || c == Polling }

// mostOf returns the cause and the name of the effect that has over half of a
// unit's added time, if one does.
func (m match) mostOf(added time.Duration) (Cause, string) {
	for _, e := range m.result.Effects {
		if e.Name != "" && float64(e.Time)/float64(added) > 0.5 {
			if e.Cause.isWaiting() {
				return e.Cause, e.Name
			}
			return Latency, e.Name
		}
	}
	return Latency, ""
}

// unitShift is a log ratio in which a pause of the machine counts for little.
func unitShift(base, next time.Duration) float64 {
	return math.Log(float64(next+maxStall) / float64(base+maxStall))
}

const (
	minCrowd = 4 // with fewer units, one that changed is too much of the rest
	// minUnitNoise is the least that a unit's shift is taken to vary by.
	minUnitNoise = 0.1
)

// A crowd is how the units moved, which stands in for repeats in showing the noise.
type crowd struct {
	size          int
	centre, reach float64
}

// crowdOf sets the reach so that any of the units passes it by chance with
// probability alpha. A median deviation tells about as much as a standard one of
// half the values.
func crowdOf(shifts []float64) crowd {
	c := crowd{size: len(shifts), centre: robust.Median(shifts)}
	if c.size < minCrowd {
		return c
	}
	var deviations []float64
	for _, shift := range shifts {
		deviations = append(deviations, math.Abs(shift-c.centre))
	}
	const medianDeviation = 0.6745 // of a standard normal value
	level, spread := 1-alpha/float64(c.size), robust.Median(deviations)/medianDeviation
	c.reach = max(minUnitNoise*stats.StdNormal.InvCDF(level), spread*stats.InvCDF(stats.TDist{V: float64(c.size) / 2})(level))
	return c
}

// standsOut reports whether a unit moved further than the rest, in its own direction.
func (c crowd) standsOut(shift float64) bool {
	return math.Copysign(1, shift)*(shift-c.centre) > c.reach
}
