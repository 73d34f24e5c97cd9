package estate

import (
	"sort"
	"time"

	"github.com/tfspan/tfspan/convert/internal/record"
)

// A clock follows the times of a console. The pretty format has only times of
// day, so it counts from the first midnight, whose date any line may give.
type clock struct {
	undated  bool
	now      int64
	midnight int64     // 0 until it is known
	readings []reading // at least one in each hour that has a line
}

type reading struct {
	line int
	time int64
}

// see takes any line.
func (c *clock) see(l *line) {
	switch {
	case l.Undated():
		c.undated, c.now = true, record.Nearest(l.Clock, max(c.now, int64(2*time.Hour)))
		if n := len(c.readings); n == 0 || c.now > c.readings[n-1].time+int64(time.Hour) {
			c.readings = append(c.readings, reading{l.number, c.now})
		}
	case l.Clock != 0:
		c.undated, c.now = false, l.Clock
	}
	if c.undated && c.midnight == 0 {
		text := l.text
		if l.isMessage {
			text = l.Text
		}
		if midnight, ok := record.Midnight(text, c.now); ok && (l.Relayed || !l.isMessage) {
			c.midnight = midnight
		}
	}
}

// time takes what the clock showed.
func (c *clock) time(shown int64) time.Time {
	switch {
	case !c.undated:
		return time.Unix(0, shown).UTC()
	case c.midnight == 0:
		return record.AssumedDate.Add(time.Duration(shown))
	}
	return time.Unix(0, c.midnight+shown).UTC()
}

// Date returns the whole time of a line, given its time of day on any date.
func (inv *Invocation) Date(at time.Time, line int) time.Time {
	c := &inv.clock
	if len(c.readings) == 0 {
		return at
	}
	after := sort.Search(len(c.readings), func(i int) bool { return c.readings[i].line > line })
	return c.time(record.Nearest(at.UnixNano(), c.readings[max(0, after-1)].time))
}

// Undated reports whether the console has times of day, and nothing gives their date.
func (inv *Invocation) Undated() bool { return inv.clock.undated && inv.clock.midnight == 0 }

// Bounds returns when Terragrunt was certainly running, and whether those are
// the times of its first and last lines, which whole seconds are not. It
// returns zero times for a format with none.
func (inv *Invocation) Bounds() (start, end time.Time, exact bool) {
	if inv.last == 0 {
		return start, end, false
	}
	start, end = inv.clock.time(inv.first), inv.clock.time(inv.last)
	if !inv.clock.undated {
		start = start.Add(time.Second)
	}
	return start, end, inv.clock.undated
}
