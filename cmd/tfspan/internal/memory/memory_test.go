package memory

import (
	"math"
	"testing"
)

func TestGoals(t *testing.T) {
	for _, c := range []struct {
		liveMiB uint64
		percent int
		limit   int64
	}{{0, 400, budget}, {8, 200, budget}, {150, 100, budget}, {220, 60, math.MaxInt64}} {
		if percent, limit := goals(c.liveMiB << 20); percent != c.percent || limit != c.limit {
			t.Errorf("with %d MiB live the goals are %d%% and %d, want %d%% and %d", c.liveMiB, percent, limit, c.percent, c.limit)
		}
	}
}
