package analysis

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// A crowd is how many things were in progress, from each start or end to the next.
type crowd []headcount

type headcount struct {
	from  time.Duration
	count int
}

func crowdOf[T any](things []T, during func(T) interval) (c crowd) {
	for _, thing := range things {
		c = append(c, headcount{during(thing).start, 1}, headcount{during(thing).end, -1})
	}
	slices.SortFunc(c, func(a, b headcount) int { return cmp.Or(cmp.Compare(a.from, b.from), a.count-b.count) })
	for i := 1; i < len(c); i++ {
		c[i].count += c[i-1].count
	}
	return c
}

// peak returns the highest count, and how often it was reached.
func (c crowd) peak() (count, times int) {
	for _, h := range c {
		if h.count > count {
			count, times = h.count, 0
		}
		if h.count == count {
			times++
		}
	}
	return count, times
}

// integral returns a function that adds up an interval's time, with each
// instant weighed by its count.
func (c crowd) integral(weigh func(count int) float64) func(interval) time.Duration {
	sums := make([]float64, len(c))
	for i := 1; i < len(c); i++ {
		sums[i] = sums[i-1] + weigh(c[i-1].count)*float64(c[i].from-c[i-1].from)
	}
	until := func(at time.Duration) float64 {
		i := sort.Search(len(c), func(i int) bool { return c[i].from > at }) - 1
		if i < 0 {
			return 0
		}
		return sums[i] + weigh(c[i].count)*float64(at-c[i].from)
	}
	return func(during interval) time.Duration { return time.Duration(until(during.end) - until(during.start)) }
}
