package attribute

import (
	"slices"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
)

// Every fit is weighed in squared milliseconds. Squares keep things in the order
// of the lines that they follow.

// RelayLag is how much later than core's next line a plugin's may be logged.
const RelayLag = 50 * time.Millisecond

// orderLag lets the order of records count where their times are the same.
func orderLag(from, to event.Pos) time.Duration {
	const perRecord, most = 20 * time.Microsecond, 1000
	if to.Line <= from.Line {
		return 0
	}
	return time.Duration(min(to.Order-from.Order, most)) * perRecord
}

// lag returns the time from one line to a later one, in milliseconds.
func lag(from, to event.Pos) float64 {
	return float64(min(time.Duration(to.Time-from.Time).Abs(), maxLag)+orderLag(from, to)) / float64(time.Millisecond)
}

// A lag of more than longLag milliseconds is a wait, and says little more than
// which came first.
const longLag = 200

// misfit is the cost of the lag between two lines, of which one may be unknown.
func misfit(from, to event.Pos) float64 {
	if !from.Known() || !to.Known() {
		return 0
	}
	ms := lag(from, to)
	excess := max(0, ms-longLag)
	return ms*ms - 0.9999*excess*excess
}

// minMisfit is what scheduling adds even on an idle machine.
const minMisfit = 5 * 5

// leastMargin returns by how much a seat must beat the next best to be worth a
// guess, given the misfits of all the seats. A busy machine blurs the order of
// lines, and that shows in their usual misfit.
func leastMargin(misfits []float64) float64 {
	if len(misfits) == 0 {
		return 0
	}
	slices.Sort(misfits)
	return min(max(misfits[len(misfits)/2], minMisfit), longLag*longLag) / 2
}
