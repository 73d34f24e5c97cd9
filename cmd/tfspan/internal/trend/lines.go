package trend

import (
	"cmp"
	"math"
	"slices"
	"time"
	"unique"

	"github.com/tfspan/tfspan/internal/robust"
	"github.com/tfspan/tfspan/spans/compare"
)

// A line is one group's readings, with what is usual for it.
type line struct {
	Group
	medium     compare.Medium
	showsDrift bool
	readings   []reading
	rates      []reading // calls per resource

	count   float64 // spans in a run
	within  float64 // as in [detector]
	longest time.Duration
}

func (h *history) findLines() {
	lines := map[unique.Handle[Group]]*line{}
	for run, r := range h.runs {
		for _, c := range r.cells {
			l := lines[c.group]
			if l == nil {
				l = &line{Group: c.group.Value(), medium: c.medium}
				lines[c.group], h.lines = l, append(h.lines, l)
			}
			l.add(run, h.pointOf[run], c)
		}
	}
	for _, l := range h.lines {
		l.count, l.within = l.count/float64(len(l.readings)), l.within/float64(len(l.readings))
		if l.inRun(l.longest) >= h.MinAbsolute {
			h.tests++
		}
	}
	usual := map[*line]time.Duration{}
	for _, l := range h.lines {
		usual[l] = l.inRun(lengthOf(robust.Median(valuesOf(l.readings))))
	}
	slices.SortStableFunc(h.lines, func(a, b *line) int { return cmp.Compare(usual[b], usual[a]) })
}

// add leaves count and within as sums.
func (l *line) add(run, point int, c cell) {
	l.showsDrift = c.showsDrift && (l.showsDrift || l.readings == nil)
	seconds := max(c.typical, time.Millisecond).Seconds() // which is the tick of a log's clock
	l.readings = append(l.readings, reading{run, point, math.Log(seconds)})
	if c.perResource > 0 {
		l.rates = append(l.rates, reading{run, point, math.Log(float64(c.perResource))})
	}
	if c.medium == compare.Network { // an RPC that has ever made calls
		l.medium = c.medium
	}
	l.count += float64(c.count)
	l.within += float64(c.spread*c.spread) / float64(c.count)
	l.longest = max(l.longest, c.typical)
}

// less returns the readings with amounts for each run taken off.
func (l *line) less(amounts ...[]float64) []reading {
	readings := slices.Clone(l.readings)
	for _, byRun := range amounts {
		for i, r := range readings {
			readings[i].value -= byRun[r.run]
		}
	}
	return readings
}

// inRun returns what a time for each span comes to in one run.
func (l *line) inRun(each time.Duration) time.Duration { return time.Duration(l.count * float64(each)) }

func lengthOf(value float64) time.Duration {
	return time.Duration(math.Exp(value) * float64(time.Second)).Round(time.Microsecond)
}
