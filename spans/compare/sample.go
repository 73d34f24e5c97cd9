package compare

import (
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// A key names a group.
type key struct {
	provider string
	kind     spans.Kind
	name     string
}

// A sample is what one side has of a group.
type sample struct {
	all []time.Duration
	// timed holds, in order of run, the spans whose length is the time their work
	// takes: not those that were throttled, failed or never ended.
	timed []observation

	inferred, unfinished      int
	throttled, retries, polls int
	retrying, polling, waited time.Duration // retrying and polling are the calls with their waits
	actions                   map[string]int
	operations                map[string]time.Duration // of an RPC: the time in each API operation
	hasRPCs                   bool                     // of a resource

	// First attempts are counted by the sort of span that made them, if that is known.
	calls  map[caller]int
	strays int
}

// An observation is one span's time.
type observation struct {
	run        int
	start, end int64 // Unix nanoseconds
}

func (o observation) length() time.Duration { return time.Duration(o.end - o.start) }

func (s *sample) stats() Stats {
	sorted := slices.Sorted(slices.Values(s.all))
	stats := Stats{
		Count: len(sorted), Median: median(sorted), Unfinished: s.unfinished,
		Throttled: s.throttled, Retries: s.retries, Polls: s.polls, Waited: s.waited,
	}
	for _, d := range sorted {
		stats.Total += d
	}
	if n := len(sorted); n > 0 {
		stats.P95 = sorted[(95*n+99)/100-1] // by nearest rank, so it is a time that was seen
	}
	return stats
}

// lengths returns the lengths of observations, sorted.
func lengths(observations []observation) []time.Duration {
	sorted := make([]time.Duration, len(observations))
	for i, o := range observations {
		sorted[i] = o.length()
	}
	slices.Sort(sorted)
	return sorted
}

func median(sorted []time.Duration) time.Duration {
	n := len(sorted)
	if n == 0 {
		return 0
	}
	return (sorted[(n-1)/2] + sorted[n/2]) / 2
}

// runMedians returns the median of each run that has the group, sorted.
func (s *sample) runMedians() []time.Duration {
	var medians []time.Duration
	from := 0
	for i, o := range s.timed {
		if i+1 == len(s.timed) || s.timed[i+1].run != o.run {
			medians = append(medians, median(lengths(s.timed[from:i+1])))
			from = i + 1
		}
	}
	slices.Sort(medians)
	return medians
}

// add adds to an entry of a map that may be nil.
func add[K comparable, V int | time.Duration](m *map[K]V, k K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[k] += v
}
