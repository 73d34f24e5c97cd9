package render

import (
	"slices"
	"time"
)

// maxSparks is the most cells in a sparkline.
const maxSparks = 30

// sparkline draws bars from zero, so that noise looks small. Zero is a dot.
func sparkline[T time.Duration | int](values []T) string {
	bars, top := []rune("·▁▂▃▄▅▆▇█"), float64(max(1, slices.Max(values)))
	line := make([]rune, len(values))
	for i, v := range values {
		line[i] = bars[0]
		if v > 0 {
			line[i] = bars[max(1, int(8*float64(v)/top+0.5))]
		}
	}
	return string(line)
}
