package plots

import (
	"math"
	"strconv"
	"time"
)

// roundTimes are the lengths that an axis may mark.
var roundTimes = func() (times []time.Duration) {
	for _, unit := range []struct {
		time.Duration
		multiples []int64
	}{
		{time.Millisecond, []int64{1, 2, 5, 10, 20, 50, 100, 200, 500}},
		{time.Second, []int64{1, 2, 5, 10, 20}},
		{time.Minute, []int64{1, 2, 5, 10, 20}},
		{time.Hour, []int64{1, 2, 5, 10, 20, 50, 100, 1000}},
	} {
		for _, n := range unit.multiples {
			times = append(times, time.Duration(n*int64(unit.Duration)))
		}
	}
	return times
}()

// tickName writes a round time with no needless figures: 200ms, 1.5s, 2m.
func tickName(d time.Duration) string {
	for _, unit := range []struct {
		time.Duration
		name string
	}{{time.Hour, "h"}, {time.Minute, "m"}, {time.Second, "s"}, {time.Millisecond, "ms"}} {
		if d >= unit.Duration && (unit.Duration <= time.Second || d%unit.Duration == 0) {
			return strconv.FormatFloat(float64(d)/float64(unit.Duration), 'f', -1, 64) + unit.name
		}
	}
	return "0"
}

// linearTicks returns a few even steps from zero, the last at or above top.
func linearTicks(top time.Duration) []time.Duration {
	step := max(1, top/4)
	for _, round := range roundTimes {
		if round >= step {
			step = round
			break
		}
	}
	ticks := []time.Duration{0, step}
	for ticks[len(ticks)-1] < top {
		ticks = append(ticks, ticks[len(ticks)-1]+step)
	}
	return ticks
}

// logTicks returns the round times that enclose low and high, at least two.
func logTicks(low, high time.Duration) []time.Duration {
	from, to := 0, 1
	for i, round := range roundTimes[:len(roundTimes)-1] {
		if round <= low {
			from = i
		}
		if round < high || round <= low {
			to = i + 1
		}
	}
	return roundTimes[from : to+1]
}

// logShare returns where d lies along ticks, from 0 to 1.
func logShare(d time.Duration, ticks []time.Duration) float64 {
	low, high := float64(ticks[0]), float64(ticks[len(ticks)-1])
	return math.Log(min(max(float64(d), low), high)/low) / math.Log(high/low)
}
