package compare

import (
	"math"
	"slices"
	"time"

	"github.com/tfspan/tfspan/internal/robust"
	"github.com/tfspan/tfspan/spans"
)

// A Measurement is one group in one run, for following it through many runs.
type Measurement struct {
	Provider string
	Kind     spans.Kind
	Name     string
	Medium   Medium
	// ShowsDrift says that it is fit to measure the medium by.
	ShowsDrift bool
	// Count leaves out the spans that were throttled, failed or never ended.
	Count int
	// Typical is the geometric mean of the middle half of their lengths, and
	// Spread the standard deviation of the lengths' logarithms.
	Typical time.Duration
	Spread  float64
	// PerResource is as in [Stats], or 0 unless one sort of RPC makes all the calls.
	PerResource float64
}

// Measure describes a run and its groups, in order of provider, kind and name.
// Of a pruned trace it measures only the phases. Of a [spans.Group] it pools the
// units, and measures the length of each that finished as a group of kind [spans.Run].
func Measure(t *spans.Trace) (Setup, []Measurement) {
	var (
		r     = new(Runs)
		found []Measurement
	)
	if t.Root.Kind == spans.Group {
		e, _ := newEstate(t, func(part *Runs, run *spans.Trace) { part.collect(run) })
		r = (&Runs{estates: []*estate{e}}).pool(everyUnit)
		for _, u := range e.units {
			if one := u.runs[0]; !isIncomplete(one) {
				found = append(found, Measurement{Kind: spans.Run, Name: u.name, Count: 1, Typical: one.wall})
			}
		}
	} else {
		r.collect(t)
	}
	for k, s := range r.samples {
		if len(s.timed) == 0 || s.hasRPCs || k.kind == spans.Resource && r.logs(k.provider, spans.RPC) || k.kind != spans.Phase && r.any(isPruned) {
			continue
		}
		logs := logLengths(s.timed)
		m := Measurement{
			Provider: k.provider, Kind: k.kind, Name: k.name, Medium: r.mediumOf(k, s), Count: len(logs),
			Typical: time.Duration(math.Round(math.Exp(robust.Midmean(logs)))), Spread: robust.Spread(logs),
		}
		m.ShowsDrift = m.Medium != "" && !s.holdsCalls() && m.Typical >= minWitness
		for sort, calls := range s.calls {
			if k.kind == spans.HTTP && len(s.calls) == 1 && s.strays == 0 && isPerResource(sort.name) {
				m.PerResource = share(calls, r.callers[sort].spans)
			}
		}
		found = append(found, m)
	}
	slices.SortFunc(found, func(a, b Measurement) int {
		return key{a.Provider, a.Kind, a.Name}.compare(key{b.Provider, b.Kind, b.Name})
	})
	return r.setup(), found
}

// Lengths returns the length of each of a group's spans on this side, sorted.
// Where the side has units, use [Result.Lengths].
func (r *Runs) Lengths(g Group) []time.Duration {
	if s := r.samples[g.key()]; s != nil {
		return slices.Sorted(slices.Values(s.all))
	}
	return nil
}

// Lengths returns the length of each of a group's spans on the two sides, sorted.
func (r *Result) Lengths(g Group) (base, next []time.Duration) {
	c := r.sides[g.Unit]
	switch {
	case c == nil:
		return nil, nil
	case g.Kind == spans.Run:
		return c.base.walls(), c.next.walls()
	}
	return c.base.Lengths(g), c.next.Lengths(g)
}
