package analysis

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/tfspan/tfspan/spans"
)

type interval struct{ start, end time.Duration }

func (i interval) length() time.Duration { return i.end - i.start }

// intervalSince is [time.Time.Sub] for both ends of a span, without its check for overflow.
func intervalSince(origin time.Time, s *spans.Span) interval {
	zero := origin.UnixNano()
	return interval{time.Duration(s.Start.UnixNano() - zero), time.Duration(s.End.UnixNano() - zero)}
}

// within returns the part of i that lies in outer, which may have no length.
func (i interval) within(outer interval) interval {
	start := min(max(i.start, outer.start), outer.end)
	return interval{start, max(start, min(i.end, outer.end))}
}

// union returns the time that some intervals cover, in order and apart.
func union(all []interval) (merged []interval) {
	for _, i := range slices.SortedFunc(slices.Values(all), func(a, b interval) int { return cmp.Compare(a.start, b.start) }) {
		if last := len(merged) - 1; last >= 0 && i.start <= merged[last].end {
			merged[last].end = max(merged[last].end, i.end)
		} else {
			merged = append(merged, i)
		}
	}
	return merged
}

// overlap returns how much of an interval a [union] covers.
func overlap(merged []interval, during interval) (covered time.Duration) {
	for _, i := range merged[sort.Search(len(merged), func(k int) bool { return merged[k].end > during.start }):] {
		if i.start >= during.end {
			break
		}
		covered += i.within(during).length()
	}
	return covered
}
