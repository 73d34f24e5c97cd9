package robust

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestAWildValueMovesNothing(t *testing.T) {
	values := []float64{1000, 2, 3, 4, 1, 9}
	if median, midmean := Median(values), Midmean(values); median != 3.5 || midmean != 4.5 || values[0] != 1000 {
		t.Errorf("median %g and midmean %g of %v", median, midmean, values)
	}
	if Median(nil) != 0 || Midmean(nil) != 0 || Spread([]float64{7}) != 0 {
		t.Error("too few values must give 0")
	}
}

func TestSpreadIgnoresAStep(t *testing.T) {
	random, series := rand.New(rand.NewPCG(1, 2)), make([]float64, 4000)
	for i := range series {
		series[i] = 2*random.NormFloat64() + float64(100*(i/2000))
	}
	if got := Spread(series); math.Abs(got-2) > 0.15 {
		t.Errorf("got %g, want 2", got)
	}
}
