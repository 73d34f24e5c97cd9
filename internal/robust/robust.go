// Package robust holds the estimates that a few wild values do not move.
package robust

import (
	"math"
	"slices"
)

// Median returns 0 for no values.
func Median(values []float64) float64 {
	n := len(values)
	if n == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(n-1)/2] + sorted[n/2]) / 2
}

// Midmean returns the mean of the middle half of the values, which is steadier
// than their median. It is 0 for no values.
func Midmean(values []float64) float64 {
	if len(values) <= 4 {
		return Median(values)
	}
	cut := len(values) / 4
	middle, sum := slices.Sorted(slices.Values(values))[cut:len(values)-cut], 0.0
	for _, v := range middle {
		sum += v
	}
	return sum / float64(len(middle))
}

// Spread estimates a standard deviation from the median distance between
// neighbours, so a step in the series does not widen it.
func Spread(series []float64) float64 {
	var gaps []float64
	for i := 1; i < len(series); i++ {
		gaps = append(gaps, math.Abs(series[i]-series[i-1]))
	}
	const medianGap = 0.9539 // between two standard normal values
	return Median(gaps) / medianGap
}
