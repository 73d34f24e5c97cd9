package analysis

import (
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// This file shortens the jobs whose spans only bound them. Taken at its full
// length, such a job would hide the work that runs beside it.

// limitStarts ends a provider's silent start when resources begin to run: from
// then on it may as well be waiting for them.
func (st *stage) limitStarts(origin time.Time) {
	first := slices.IndexFunc(st.jobs, func(j *job) bool { return j.task != nil })
	for _, j := range st.jobs {
		if j.span.Kind != spans.Provider || first < 0 {
			continue
		}
		seen := max(j.start, st.jobs[first].start)
		for _, s := range j.span.Children {
			if CategoryOf(s) != Plugins {
				break
			}
			seen = max(seen, intervalSince(origin, s).end)
		}
		j.end = min(j.end, seen)
	}
}

// limitOpenEnds ends a resource at its last logged work, if its end is inferred,
// its provider logs calls and other work accounts for the silence that follows.
func (st *stage) limitOpenEnds(origin time.Time) {
	isOpen := func(j *job) bool { return j.span.Kind == spans.Resource && j.span.Timing == spans.Inferred }
	if !slices.ContainsFunc(st.jobs, isOpen) {
		return
	}
	var (
		seen      = make([]interval, len(st.jobs))
		logsCalls = map[*spans.Span]bool{}
	)
	for _, j := range st.jobs {
		logsCalls[j.provider] = logsCalls[j.provider] || hasCall(j.span)
	}
	for i, j := range st.jobs {
		seen[i] = j.interval
		if isOpen(j) && logsCalls[j.provider] {
			seen[i].end = j.start + spans.MinDuration
			for _, child := range j.span.Children {
				seen[i].end = max(seen[i].end, min(j.end, intervalSince(origin, child).end))
			}
		}
	}
	busy := union(seen)
	for i, j := range st.jobs {
		if silence := (interval{seen[i].end, j.end}); silence.length() >= slowCall && overlap(busy, silence) > silence.length()/2 {
			j.end = silence.start
		}
	}
}

func hasCall(top *spans.Span) bool {
	for s := range top.All() {
		if s.Kind == spans.HTTP {
			return true
		}
	}
	return false
}
