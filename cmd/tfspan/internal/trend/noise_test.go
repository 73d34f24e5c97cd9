package trend_test

import (
	"math"
	"slices"
	"testing"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/trend"
	"github.com/tfspan/tfspan/spans/compare"
)

func TestSimulatedHistories(t *testing.T) {
	const trials = 100
	for _, c := range []struct {
		name  string
		edit  func(*world)
		floor int // of the steps found at the very point
	}{
		{"a run a point", func(*world) {}, 90},
		{"five runs a point, wild calls", func(w *world) { w.perVersion, w.jitter = 5, 0.5 }, 90},
		{"drift that wanders, and strays", func(w *world) { w.wander, w.strays, w.wobble, w.jitter = 0.9, 0.01, 0.05, 0.15 }, 90},
		{"a run a point, wild calls", func(w *world) { w.jitter = 0.5 }, 50},
		{"six runs", func(w *world) { w.runs = 6 }, 50},
	} {
		w := newWorld()
		c.edit(&w)
		var alarms, found, near int
		for range trials {
			if len(follow(t, w.traces(steady), trend.ByVersion).Changes) > 0 {
				alarms++
			}
			points := w.runs / w.perVersion
			at := points/6 + w.IntN(points*2/3+1)
			changes := follow(t, w.traces(stepAt(at*w.perVersion, 1, 1.5)), trend.ByVersion).Changes
			isWithin := func(limit float64) bool {
				return slices.ContainsFunc(changes, func(c trend.Change) bool {
					return c.Name == "API.Op0" && c.Verdict == compare.Slower && math.Abs(float64(c.At-at)) <= limit
				})
			}
			if isWithin(0) {
				found++
			}
			if isWithin(2) {
				near++
			}
		}
		t.Logf("%s: of %d, %d false alarms; %d steps found at their point and %d within two", c.name, trials, alarms, found, near)
		if alarms > trials*5/100 || found < c.floor*trials/100 {
			t.Errorf("%s: want at most 5%% false alarms and %d%% found", c.name, c.floor)
		}
	}
}
