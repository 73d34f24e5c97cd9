package render

import (
	"math"
	"slices"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans/compare"
)

// spreadCells is the width of the sparkline of one side's lengths.
const spreadCells = 20

// writeSpread draws how the lengths on each side are distributed, on one
// logarithmic scale, for a group whose speed changed.
func (c Comparison) writeSpread(p *Page, gutter string, g compare.Group) {
	if g.Verdict != compare.Slower && g.Verdict != compare.Faster {
		return
	}
	base, next := c.Lengths(g)
	both := slices.Concat(base, next)
	low, high := max(1, slices.Min(both)), slices.Max(both)
	for i, side := range [][]time.Duration{base, next} {
		counts := make([]int, spreadCells)
		for _, d := range side {
			counts[int((spreadCells-1)*math.Log(float64(max(d, low))/float64(low))/math.Log(float64(high+1)/float64(low))+0.5)]++
		}
		p.wrap(gutter, gutter, []Phrase{(Code | Faint).Of([]string{"base  ", "new   "}[i] + words.Duration(low) + " " + sparkline(counts) + " " + words.Duration(high))})
	}
}
