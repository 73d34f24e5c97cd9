package attribute

import (
	"cmp"
	"slices"
)

// maxRivals is the most windows that are weighed for one RPC or call. It keeps
// the work linear where the log gives windows no end, and is far above any
// useful -parallelism.
const maxRivals = 128

// A sweep finds the intervals that are open at a point, for points in rising order.
type sweep struct {
	pending []interval // by start
	open    []interval
}

type interval struct {
	from, to int64
	index    int
}

func newSweep(intervals []interval) *sweep {
	slices.SortStableFunc(intervals, func(a, b interval) int { return cmp.Compare(a.from, b.from) })
	return &sweep{pending: intervals}
}

// at yields the intervals that hold a point, the latest first. It reports
// whether that was all of them.
func (s *sweep) at(point int64, yield func(index int)) (all bool) {
	for ; len(s.pending) > 0 && s.pending[0].from <= point; s.pending = s.pending[1:] {
		s.open = append(s.open, s.pending[0])
	}
	i, found := len(s.open), 0
	for i > 0 && found < maxRivals {
		i--
		if s.open[i].to >= point {
			found++
			yield(s.open[i].index)
		}
	}
	live := slices.DeleteFunc(s.open[i:], func(in interval) bool { return in.to < point })
	s.open = s.open[:i+len(live)]
	return i == 0
}
