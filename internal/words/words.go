// Package words writes durations, shares and counts the same way in every
// report and message.
package words

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Duration returns d to about three figures: 85ms, 2.34s, 45.7s, 3m07s, 1h02m.
// A half rounds up. The viewer's script has a copy, which is tested against the
// same testdata/durations.txt.
func Duration(d time.Duration) string {
	const hundredth, tenth = 10 * time.Millisecond, 100 * time.Millisecond
	switch {
	case d < 0:
		return "-" + Duration(-max(d, -math.MaxInt64))
	case d == 0:
		return "0s"
	case d < time.Millisecond:
		return "<1ms"
	case d.Round(time.Millisecond) < time.Second:
		return fmt.Sprintf("%dms", d.Round(time.Millisecond).Milliseconds())
	case d.Round(hundredth) < 10*time.Second:
		return fmt.Sprintf("%.2fs", d.Round(hundredth).Seconds())
	case d.Round(tenth) < time.Minute:
		return fmt.Sprintf("%.1fs", d.Round(tenth).Seconds())
	case d.Round(time.Second) < time.Hour:
		d = d.Round(time.Second)
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	}
	d = d.Round(time.Minute)
	return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
}

// Percent returns part as a share of whole: 42%, or <1% rather than 0%.
func Percent(part, whole time.Duration) string {
	if part == 0 || whole == 0 {
		return "0%"
	}
	share := 100 * float64(part) / float64(whole)
	if share > 0 && share < 1 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", share)
}

// Number returns n with its thousands set apart: 3,626.
func Number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count returns "1 call" or "3,626 calls". The noun must have a regular plural.
func Count(n int, noun string) string { return Number(n) + " " + plural(n, noun) }

// PlainCount is [Count] for a line that a script may read: "3626 calls".
func PlainCount(n int, noun string) string { return strconv.Itoa(n) + " " + plural(n, noun) }

func plural(n int, noun string) string {
	switch {
	case n == 1:
		return noun
	case strings.HasSuffix(noun, "s"):
		return noun + "es"
	}
	return noun + "s"
}
