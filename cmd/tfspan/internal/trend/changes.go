package trend

import (
	"math"
	"slices"
	"time"

	"github.com/aclements/go-moremath/stats"

	"github.com/tfspan/tfspan/internal/robust"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

// minRise is the least by which a group must itself move, as in package compare.
const minRise = 0.05

func (h *history) isLargeRatio(before, after float64) bool {
	return math.Abs(after-before) >= math.Log1p(h.MinRelative)
}

// detectorOf trusts the spans of one run to show its noise only if they are API
// calls or the like, with the network's drift out: computing shares its stalls.
func (h *history) detectorOf(l *line, p *pace) detector {
	d := detector{level: alpha / float64(max(1, h.tests)), within: l.within, isLarge: func(before, after float64) bool {
		return h.isLargeRatio(before, after) && l.inRun(lengthOf(after)-lengthOf(before)).Abs() >= h.MinAbsolute
	}}
	if l.medium == compare.Network && p.measured {
		d.freedom = min(2*longHistory, (l.count-1)*float64(len(l.readings))/2)
	}
	return d
}

func (h *history) latencyChanges(l *line, p *pace, track *Track) (changes, unconfirmed []Change) {
	d := h.detectorOf(l, p)
	stairs, strays := d.fit(l.less(p.passing, p.lasting))
	// The drifts are put back as they stood a little way to either side, since one
	// that came with the change may have been placed a run or two away.
	change := func(from, to stair, verdict compare.Verdict) Change {
		before := lengthOf(from.mean + p.lasting[from.readings[max(0, len(from.readings)-3)].run])
		after := lengthOf(to.mean + p.lasting[to.readings[min(2, len(to.readings)-1)].run])
		return Change{Track: track, At: to.readings[0].point, Verdict: verdict, Before: before, After: after, Added: l.inRun(after - before)}
	}
	for i := 1; i < len(stairs); i++ {
		c := change(stairs[i-1], stairs[i], compare.Slower)
		rise := float64(c.After) / float64(c.Before)
		if stairs[i].mean < stairs[i-1].mean {
			c.Verdict, rise = compare.Faster, 1/rise
		}
		if rise >= 1+min(minRise, h.MinRelative) {
			changes = append(changes, c)
		}
	}
	if n := len(strays); n > 0 && len(stairs) > 0 && strays[n-1].run == len(h.runs)-1 {
		if from, last := stairs[len(stairs)-1], strays[n-1].value; last > from.mean && d.isLarge(from.mean, last) {
			unconfirmed = append(unconfirmed, change(from, stair{strays[n-1:], last}, compare.TooFew))
		}
	}
	return changes, unconfirmed
}

// callChanges finds the rises in calls per resource. A provider makes the same
// calls each time, so even two runs can show one.
func (h *history) callChanges(l *line, track *Track) (changes []Change) {
	stairs, _ := detector{level: alpha / float64(max(1, h.tests)), freedom: longHistory, isLarge: h.isLargeRatio}.fit(l.rates)
	for i := 1; i < len(stairs); i++ {
		from, to := stairs[i-1], stairs[i]
		if to.mean > from.mean {
			c := Change{
				Track: track, At: to.readings[0].point, Verdict: compare.MoreCalls, BaseCalls: math.Exp(from.mean), NewCalls: math.Exp(to.mean),
				Before: lengthOf(stats.Mean(during(l.readings, from))), After: lengthOf(stats.Mean(during(l.readings, to))),
			}
			c.Added = time.Duration(float64(l.inRun(c.After)) * (1 - c.BaseCalls/c.NewCalls))
			changes = append(changes, c)
		}
	}
	return changes
}

// comingsAndGoings finds an API operation that every run calls from some point
// on and none did before, or the reverse. Only finished runs that log the
// provider's calls have a say.
func (h *history) comingsAndGoings(l *line, track *Track) (changes []Change) {
	if l.Kind != spans.HTTP {
		return nil
	}
	first, last := l.readings[0].point, l.readings[len(l.readings)-1].point
	var before, with, after, next int
	for run, r := range h.runs {
		_, has := findRun(l.readings, run)
		switch point := h.pointOf[run]; {
		case !r.isDone || !slices.Contains(r.callers, l.Provider):
		case point < first:
			before++
		case point > last:
			after++
			if after == 1 {
				next = point
			}
		case !has:
			return nil
		default:
			with++
		}
	}
	enough := 1
	if len(h.runs) >= longHistory {
		enough = 2
	}
	typical := lengthOf(robust.Midmean(valuesOf(l.readings)))
	if min(before, with) >= enough {
		changes = append(changes, Change{Track: track, At: first, Verdict: compare.Added, After: typical, Added: l.inRun(typical)})
	}
	if min(with, after) >= enough {
		changes = append(changes, Change{Track: track, At: next, Verdict: compare.Removed, Before: typical, Added: -l.inRun(typical)})
	}
	return changes
}
