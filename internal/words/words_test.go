package words

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"
)

// Each line of the table is a number of microseconds and how it is written.
func TestDuration(t *testing.T) {
	table, err := os.ReadFile("testdata/durations.txt")
	if err != nil {
		t.Fatal(err)
	}
	cases := map[time.Duration]string{-2340 * time.Millisecond: "-2.34s", math.MinInt64: "-2562047h47m"}
	for line := range strings.Lines(string(table)) {
		var (
			micros int64
			want   string
		)
		if _, err := fmt.Sscan(line, &micros, &want); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		cases[time.Duration(micros)*time.Microsecond] = want
	}
	for d, want := range cases {
		if got := Duration(d); got != want {
			t.Errorf("Duration(%s) = %s, want %s", d, got, want)
		}
	}
}

func TestFigures(t *testing.T) {
	for want, got := range map[string]string{
		"0": Number(0), "999": Number(999), "-999": Number(-999), "1,234,567": Number(1234567),
		"0 calls": Count(0, "call"), "1 call": Count(1, "call"), "3,626 calls": Count(3626, "call"),
		"1 process": Count(1, "process"), "2 processes": Count(2, "process"), "3626 spans": PlainCount(3626, "span"),
		"0%": Percent(1, 0), "<1%": Percent(9, 1000), "67%": Percent(2, 3),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
