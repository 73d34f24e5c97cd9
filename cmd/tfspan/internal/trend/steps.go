package trend

import (
	"math"
	"slices"

	"github.com/aclements/go-moremath/stats"

	"github.com/tfspan/tfspan/internal/robust"
)

// A reading is one run's value of a quantity, as a logarithm.
type reading struct {
	run, point int
	value      float64
}

// A detector fits a staircase to readings. Steps lie only between points.
type detector struct {
	// level is the significance that a step needs, before it is corrected for the
	// number of places where it could have been.
	level float64
	// within is the variance of a reading as the spans of its own run show it.
	// freedom is how many readings' worth of trust that deserves.
	within, freedom float64
	// isLarge reports whether a step from one mean to another is worth finding.
	isLarge func(before, after float64) bool
}

const (
	// minNoise is the least that runs are taken to differ by.
	minNoise = 0.03
	// longHistory is the number of runs from which one odd run is a stray. With
	// fewer there is no telling it from a change, and it is tested as one.
	longHistory = 10
)

// A stair is a stretch of readings with one mean.
type stair struct {
	readings []reading
	mean     float64
}

// fit returns the stairs, and the readings that it set aside as strays.
//
// Optimal partitioning (Jackson and others, 2005) proposes the steps. Then the
// weakest is removed, for as long as one is too small or fails Student's t test.
func (d detector) fit(readings []reading) (stairs []stair, strays []reading) {
	noise := max(d.within, minNoise*minNoise)
	isLong := len(readings) >= longHistory
	if isLong {
		noise = max(noise, math.Pow(robust.Spread(valuesOf(readings)), 2))
		readings, strays = withoutStrays(readings, 4*math.Sqrt(noise))
	}
	if len(readings) == 0 {
		return nil, strays
	}
	s := newSums(readings)
	cuts := s.partition(2 * noise * math.Log(float64(len(readings))))
	for i := d.weakest(s, cuts, isLong); i > 0; i = d.weakest(s, cuts, isLong) {
		cuts = slices.Delete(cuts, i, i+1)
		s.recentre(cuts, i-1)
		s.recentre(cuts, i)
	}
	for i := range len(cuts) - 1 {
		stairs = append(stairs, stair{readings[s.first[cuts[i]]:s.first[cuts[i+1]]], s.mean(cuts[i], cuts[i+1])})
	}
	return stairs, strays
}

func valuesOf(readings []reading) []float64 {
	values := make([]float64, len(readings))
	for i, r := range readings {
		values[i] = r.value
	}
	return values
}

// withoutStrays is Hampel's filter over five readings, or three at either end.
func withoutStrays(readings []reading, limit float64) (kept, strays []reading) {
	values := valuesOf(readings)
	for i, r := range readings {
		reach := max(1, min(2, i, len(values)-1-i))
		from := min(max(i-reach, 0), len(values)-3)
		if math.Abs(r.value-robust.Median(values[from:from+2*reach+1])) > limit {
			strays = append(strays, r)
		} else {
			kept = append(kept, r)
		}
	}
	return kept, strays
}

// weakest returns the index of the cut that least deserves to stay, or 0 if all do.
func (d detector) weakest(s sums, cuts []int, isLong bool) (index int) {
	freedom, squares := d.freedom, d.freedom*(d.within+4*minNoise*minNoise)
	for i := range len(cuts) - 1 {
		freedom, squares = freedom+s.count(cuts[i], cuts[i+1])-1, squares+s.cost(cuts[i], cuts[i+1])
	}
	variance := max(squares/max(freedom, 1), d.within, minNoise*minNoise)
	least := math.Inf(1)
	for i := 1; i < len(cuts)-1; i++ {
		from, at, to := cuts[i-1], cuts[i], cuts[i+1]
		before, after := s.mean(from, at), s.mean(at, to)
		t := math.Abs(after-before) / math.Sqrt(variance*(1/s.count(from, at)+1/s.count(at, to)))
		if isLong && (s.isBrief(from, at) || s.isBrief(at, to)) {
			t = 0
		}
		if t < least && (freedom < 1 || !d.isLarge(before, after) || 2*stats.TDist{V: freedom}.CDF(-t)*float64(s.points()-1) > d.level) {
			index, least = i, t
		}
	}
	return index
}

// sums holds running totals at the start of each point, and at the end.
type sums struct {
	first           []int
	values, squares []float64
}

func newSums(readings []reading) (s sums) {
	var values, squares float64
	for i := 0; i <= len(readings); i++ {
		if i == 0 || i == len(readings) || readings[i].point != readings[i-1].point {
			s.first, s.values, s.squares = append(s.first, i), append(s.values, values), append(s.squares, squares)
		}
		if i < len(readings) {
			values, squares = values+readings[i].value, squares+readings[i].value*readings[i].value
		}
	}
	return s
}

func (s sums) points() int                { return len(s.first) - 1 }
func (s sums) count(from, to int) float64 { return float64(s.first[to] - s.first[from]) }
func (s sums) mean(from, to int) float64  { return (s.values[to] - s.values[from]) / s.count(from, to) }

// isBrief reports whether a stair has under three readings, or one at either end.
func (s sums) isBrief(from, to int) bool {
	if from == 0 || to == s.points() {
		return s.count(from, to) < 2
	}
	return s.count(from, to) < 3
}

// cost returns the squared error of one stair.
func (s sums) cost(from, to int) float64 {
	sum := s.values[to] - s.values[from]
	return s.squares[to] - s.squares[from] - sum*sum/s.count(from, to)
}

// partition returns the cuts, with both ends, that give the least error when
// each costs penalty.
func (s sums) partition(penalty float64) []int {
	best, last := make([]float64, len(s.first)), make([]int, len(s.first))
	for to := 1; to < len(best); to++ {
		best[to] = math.Inf(1)
		for from := range to {
			if total := best[from] + s.cost(from, to) + penalty; total < best[to] {
				best[to], last[to] = total, from
			}
		}
	}
	cuts := []int{s.points()}
	for at := s.points(); at > 0; at = last[at] {
		cuts = append(cuts, last[at])
	}
	slices.Reverse(cuts)
	return cuts
}

// recentre moves a cut to the best place between its neighbours. The ends stay.
func (s sums) recentre(cuts []int, i int) {
	if i == 0 || i == len(cuts)-1 {
		return
	}
	cost := func(at int) float64 { return s.cost(cuts[i-1], at) + s.cost(at, cuts[i+1]) }
	for at := cuts[i-1] + 1; at < cuts[i+1]; at++ {
		if cost(at) < cost(cuts[i]) {
			cuts[i] = at
		}
	}
}

// levelAt returns the mean of the stair that holds a point, or that comes before it.
func levelAt(stairs []stair, point int) (level float64) {
	for i, s := range stairs {
		if i == 0 || s.readings[0].point <= point {
			level = s.mean
		}
	}
	return level
}
