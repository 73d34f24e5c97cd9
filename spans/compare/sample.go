package compare

import (
	"cmp"
	"iter"
	"math"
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

func (k key) compare(other key) int {
	return cmp.Or(cmp.Compare(k.provider, other.provider), cmp.Compare(k.kind, other.kind), cmp.Compare(k.name, other.name))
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
	inside                    map[key]time.Duration    // the time of the groups within it, with their waits
	hasRPCs                   bool                     // of a resource

	// First attempts are counted by the sort of span that made them, if that is known.
	calls  map[caller]int
	strays int
}

func (s *sample) holdsCalls() bool { return len(s.operations) > 0 }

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

// logLengths returns the logarithms of the lengths of observations, in their order.
func logLengths(observations []observation) []float64 {
	logs := make([]float64, len(observations))
	for i, o := range observations {
		logs[i] = math.Log(float64(max(o.length(), spans.MinDuration)))
	}
	return logs
}

// eachRun yields the observations of each run that has any.
func eachRun(observations []observation) iter.Seq[[]observation] {
	return func(yield func([]observation) bool) {
		from := 0
		for i, o := range observations {
			if i+1 < len(observations) && observations[i+1].run == o.run {
				continue
			}
			if !yield(observations[from : i+1]) {
				return
			}
			from = i + 1
		}
	}
}

// runMedians returns the median of each run, sorted.
func runMedians(observations []observation) (medians []time.Duration) {
	for run := range eachRun(observations) {
		medians = append(medians, median(lengths(run)))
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
