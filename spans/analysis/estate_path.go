package analysis

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// markPath goes back from the spell that ended last, each time to the one that let
// it start. Where a log stops is chance, so there it takes the one that has run longest.
func (e *estate) markPath() {
	last := e.byEnd[len(e.byEnd)-1]
	isOpen := func(s *spell) bool {
		return s.runs[len(s.runs)-1].span.Timing == spans.Unfinished && s.end+maxLaunch >= last.end
	}
	if isOpen(last) {
		last = e.spells[slices.IndexFunc(e.spells, isOpen)]
	}
	for s := last; s != nil; s = s.blocker {
		s.isOnPath, e.path = true, append(e.path, s)
	}
	slices.Reverse(e.path)
	for _, l := range e.legs() {
		if l.run != nil {
			l.run.onPath = l.length()
		}
	}
}

// A leg is a run on the group's path or, if that is nil, the time between two.
type leg struct {
	interval
	run *member
}

// legs covers the group.
func (e *estate) legs() (legs []leg) {
	var at time.Duration
	add := func(m *member, until time.Duration) {
		if until > at {
			legs, at = append(legs, leg{interval{at, until}, m}), until
		}
	}
	for _, s := range e.path {
		for _, m := range slices.Concat(s.errands, s.runs) {
			add(nil, m.start)
			add(m, m.end)
		}
	}
	add(nil, e.end)
	return legs
}

// spent returns a run's time along its own path.
func (m *member) spent() (total tally) {
	for _, step := range m.RunPath {
		total.addScaled(tallyOf(step.Breakdown), step.Duration)
	}
	return total
}

func (l leg) addTo(total *tally) {
	if l.run == nil {
		total[Between.index()] += l.length()
	} else {
		total.addScaled(l.run.spent(), l.length())
	}
}

func (e *estate) runPath() (steps []PathStep) {
	for _, l := range e.legs() {
		var spent tally
		l.addTo(&spent)
		s := e.root
		if l.run != nil {
			s = l.run.span
		}
		steps = append(steps, PathStep{
			Span: s.ID, Kind: s.Kind, Name: s.Name, Unit: s.Attrs.Str(spans.KeyUnit), Start: l.start, Duration: l.length(), Breakdown: spent.parts(),
		})
	}
	return steps
}

// criticalPath makes one step of a unit's runs that follow each other.
func (e *estate) criticalPath() (steps []UnitStep) {
	var (
		passed  []leg // since the last run that was no errand
		spent   tally
		longest time.Duration
	)
	for _, l := range e.legs() {
		if l.run == nil || l.run.spell == nil {
			passed = append(passed, l)
			continue
		}
		if len(steps) == 0 || steps[len(steps)-1].Unit != l.run.unit {
			step := UnitStep{Unit: l.run.unit, WaitedFor: l.run.spell.waitedFor}
			for _, gap := range passed {
				step.Delay += gap.length()
			}
			steps, passed, spent, longest = append(steps, step), nil, tally{}, 0
		}
		step := &steps[len(steps)-1]
		for _, part := range append(passed, l) {
			step.Duration += part.length()
			part.addTo(&spent)
		}
		step.Breakdown, passed = spent.parts(), nil
		if l.length() > longest {
			step.Span, longest = l.run.span.ID, l.length()
		}
	}
	return steps
}

func (e *estate) timeOfLegs(counts func(leg) bool) (total time.Duration) {
	for _, l := range e.legs() {
		if counts(l) {
			total += l.length()
		}
	}
	return total
}

func (e *estate) timeBetween() time.Duration {
	return e.timeOfLegs(func(l leg) bool { return l.run == nil })
}

func (e *estate) timeOnErrands() time.Duration {
	return e.timeOfLegs(func(l leg) bool { return l.run != nil && l.run.spell == nil })
}

// replay returns the group's length with each spell shorter by what cut gives for
// it, its lag included, and the spell that then ends last.
func (e *estate) replay(slots int, cut func(*spell) time.Duration) (time.Duration, *spell) {
	turns := make([]turn, len(e.spells))
	for i, s := range e.spells {
		from := s.lag.start
		if s.blocker != nil {
			from = s.blocker.end
		}
		turns[i] = turn{length: max(0, s.end-from-cut(s)), needsSlot: true}
	}
	ends := e.order.replay(turns, cmp.Or(slots, len(turns)))
	end := slices.Max(ends)
	return end, e.spells[slices.Index(ends, end)]
}
