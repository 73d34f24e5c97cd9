package analysis

import (
	"fmt"
	"strconv"
	"time"
)

// short returns d to about three figures, for a sentence.
func short(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "under 1ms"
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	case d < 10*time.Second:
		return d.Round(10 * time.Millisecond).String()
	case d < time.Minute:
		return d.Round(100 * time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}

// portion returns "4.2s (66%)".
func portion(part, whole time.Duration) string {
	return fmt.Sprintf("%s (%.0f%%)", short(part), 100*float64(part)/float64(whole))
}

// count returns "1 call" or "2 calls".
func count(n int, noun string) string {
	switch {
	case n == 1:
	case noun[len(noun)-1] == 's':
		noun += "es"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
