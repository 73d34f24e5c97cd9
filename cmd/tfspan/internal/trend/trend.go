package trend

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tfspan/tfspan/internal/robust"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans/compare"
)

// A Result is the history of one series. Every At and Point is an index of Points.
type Result struct {
	Points []Point
	// Changes are in order of point, and then of time added to a run or saved.
	Changes []Change
	// Unconfirmed holds the groups that the last run alone shows to be slower.
	Unconfirmed []Change
	Drifts      []Drift
	// Tracks has every group, most time first, of which Tested could have changed enough to count.
	Tracks   []*Track
	Tested   int
	Warnings []string
}

// A Track is one group through the history.
type Track struct {
	Group
	Samples []Sample
}

// A Sample is a group's typical time in one run, with that run's own drift taken out.
type Sample struct {
	Point int
	Time  time.Duration
}

// A Change is a lasting change in one group. At is the first point that has it.
type Change struct {
	*Track
	At      int
	Verdict compare.Verdict
	// Before and After are its typical times, as far as the changes on either side.
	Before, After time.Duration
	// BaseCalls and NewCalls are the calls per resource, for [compare.MoreCalls].
	BaseCalls, NewCalls float64
	// Added is the time that it adds to a run, summed over concurrent spans.
	Added time.Duration
}

// A Drift is a lasting change that moved the groups of a medium alike.
type Drift struct {
	Medium compare.Medium
	At     int
	Factor float64
	Groups int
}

// alpha is the chance of any false change in a steady history.
const alpha = 0.05

var media = []compare.Medium{compare.Network, compare.Machine}

// A history is a series in order, by group.
type history struct {
	compare.Options
	runs    []*Run
	pointOf []int
	lines   []*line
	tests   int
	paces   map[compare.Medium]*pace
}

// ErrNoAttribute says that no run has the attribute to order by.
var ErrNoAttribute = errors.New("no run has that attribute")

// Follow orders a series and finds its changes. MinAbsolute applies to the time
// that a change adds to a run.
func Follow(s *Series, by string, opts compare.Options) (*Result, error) {
	h, result := &history{Options: opts, paces: map[compare.Medium]*pace{}}, new(Result)
	timed := slices.DeleteFunc(slices.Clone(s.Runs), func(r *Run) bool { return r.isUntimed })
	if len(timed) == 0 {
		return nil, errors.New("the times of every run in the series are unreliable, so there is nothing to follow")
	}
	result.Points, h.runs, h.pointOf = order(timed, by)
	if len(h.runs) == 0 {
		return nil, fmt.Errorf("--by %s: %w", by, ErrNoAttribute)
	}
	h.findLines()
	for _, medium := range media {
		h.paces[medium] = h.measurePace(medium)
		result.Drifts = append(result.Drifts, h.paces[medium].drifts...)
	}
	for _, l := range h.lines {
		p := h.paceOf(l)
		track := &Track{Group: l.Group}
		for _, r := range l.less(p.passing) {
			track.Samples = append(track.Samples, Sample{r.point, lengthOf(r.value)})
		}
		changes, unconfirmed := h.latencyChanges(l, p, track)
		result.Changes = slices.Concat(result.Changes, changes, h.callChanges(l, track), h.comingsAndGoings(l, track))
		result.Tracks, result.Unconfirmed = append(result.Tracks, track), append(result.Unconfirmed, unconfirmed...)
	}
	slices.SortStableFunc(result.Changes, func(a, b Change) int { return cmp.Or(a.At-b.At, cmp.Compare(b.Added.Abs(), a.Added.Abs())) })
	slices.SortStableFunc(result.Drifts, func(a, b Drift) int { return a.At - b.At })
	result.Tested, result.Warnings = h.tests, h.warnings(len(s.Runs), len(timed), by, len(result.Points))
	return result, nil
}

func (h *history) warnings(all, timed int, by string, points int) (warnings []string) {
	warnIf := func(is bool, format string, args ...any) {
		if is {
			warnings = append(warnings, fmt.Sprintf(format, args...))
		}
	}
	var undone, pruned int
	var parallelism []int
	for _, r := range h.runs {
		if !r.isDone {
			undone++
		}
		if r.isPruned() {
			pruned++
		}
		parallelism = append(parallelism, r.setup.Parallelism...)
	}
	warnIf(timed < all, "left out %s whose times are unreliable", words.Count(all-timed, "run"))
	warnIf(len(h.runs) < timed, "left out %s with no attribute %s", words.Count(timed-len(h.runs), "run"), by)
	warnIf(points == 1 && len(h.runs) > 1 && by != ByTime, "every run has the same %s, so there is nothing to follow; try --by time", by)
	warnIf(undone > 0, "left out the phases of %s that failed or had an incomplete log", words.Count(undone, "run"))
	warnIf(pruned > 0, "only the phases of %s can be followed; save traces without --min-duration", words.Count(pruned, "pruned run"))
	warnIf(len(slices.Compact(parallelism)) > 1, "-parallelism differs, which changes the wall time and how much calls contend")
	return warnings
}

// Medians divides the points evenly among a number of cells, and returns the
// median of the samples in each, or 0 where there are none.
func (t *Track) Medians(points, cells int) []time.Duration {
	samples, medians := make([][]float64, cells), make([]time.Duration, cells)
	for _, s := range t.Samples {
		samples[s.Point*cells/points] = append(samples[s.Point*cells/points], float64(s.Time))
	}
	for i := range samples {
		medians[i] = time.Duration(robust.Median(samples[i]))
	}
	return medians
}
