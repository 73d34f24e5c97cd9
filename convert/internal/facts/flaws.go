package facts

import (
	"slices"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/record"
)

// addFlaw keeps one flaw of each kind, with the sum of their sizes, but every
// one of the few settings of the clock.
func (r *Run) addFlaw(e *event.Flaw) {
	i := slices.IndexFunc(r.Flaws, func(f event.Flaw) bool { return f.Kind == e.Kind })
	switch {
	case e.Kind == record.ManyUnits:
		r.noticeMixing(e.Pos)
	case i < 0 || e.Kind == record.SetBack:
		r.Flaws = append(r.Flaws, *e)
	default:
		r.Flaws[i].Size += e.Size
	}
}

// HasFlaw reports whether the run's log had a flaw of one of the kinds.
func (r *Run) HasFlaw(kinds ...record.FlawKind) bool {
	return slices.ContainsFunc(r.Flaws, func(f event.Flaw) bool { return slices.Contains(kinds, f.Kind) })
}

// ClockShift returns how far the run's last times are ahead of the clock's, in nanoseconds.
func (r *Run) ClockShift() (shift int64) {
	for _, f := range r.Flaws {
		if f.Kind == record.SetBack {
			shift += f.Size
		}
	}
	return shift
}
