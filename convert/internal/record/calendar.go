package record

import (
	"strings"
	"time"
)

// A calendar writes the headers that Terragrunt's console took apart. Its pretty
// format keeps only the time of day, so lines are held until one has a whole
// time in it, as a plugin's do.
type calendar struct {
	midnight int64 // that which began the first day; 0 until it is known
	dated    bool  // it comes from this run, and not from one that may be days older
	assumed  bool
	zone     int32 // that of the times of day, if it is known
	coarse   int64 // the time of the last coarse header, which Terragrunt leaves alone
	clock    int64 // of the last header, from that midnight
	held     []datelessLine

	written   instant // the time of the last header, which the next often has too
	writtenAs string
}

type datelessLine struct {
	line
	clock int64
}

const (
	day              = 24 * hour
	maxDatelessLines = 1 << 16
)

// AssumedDate is the day of a log that gives none.
var AssumedDate = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// addHeader takes a line that lacks only its time.
func (c *calendar) addHeader(p *pipeline, l *line, clock int64) {
	if l.form&undated == 0 {
		l.text = c.headerTime(clock, 0) + l.text
	} else {
		c.clock = Nearest(clock, max(c.clock, 2*hour))
	}
	c.add(p, l)
}

// Nearest returns the instant with a time of day that follows another, or is
// less than two hours before it.
func Nearest(clock, after int64) int64 {
	from := after - 2*hour
	return from + ((clock-from)%day+day)%day
}

func (c *calendar) headerTime(nanos int64, zone int32) string {
	if at := (instant{nanos: nanos, offset: zone}); at != c.written || c.writtenAs == "" {
		c.written, c.writtenAs = at, time.Unix(0, nanos).In(time.FixedZone("", int(zone))).Format("2006-01-02T15:04:05.000Z0700 ")
	}
	return c.writtenAs
}

func (c *calendar) add(p *pipeline, l *line) {
	if p.terragrunt.active {
		if seconds, ok := parseClock(l.text, '/', ' '); ok {
			c.coarse = seconds * int64(time.Second)
		}
	}
	if len(c.held) == 0 && l.form&undated == 0 {
		p.unwrap(l)
		return
	}
	c.held = append(c.held, datelessLine{*l, c.clock})
	if !c.dated {
		if stamp, ok := wholeTimeIn(l.text); ok {
			c.midnight = stamp.midnight(c.clock)
			c.dated, c.assumed, c.zone = true, false, stamp.offset
		}
	}
	if c.dated || len(c.held) == maxDatelessLines {
		c.flush(p)
	}
}

// wholeTimeIn finds the time that a plugin or an untouched header gives.
//
//	… tf_rpc=ReadResource timestamp="2025-03-01T14:02:31.118+0100"
func wholeTimeIn(text string) (instant, bool) {
	var header Record
	if parseHeader(skipSpaces(stripCIStamp(text)), &header) && !header.Coarse {
		return instant{nanos: header.Time, offset: header.Zone}, true
	}
	at := strings.LastIndex(text, " "+timestampKey)
	if at < 0 {
		return instant{}, false
	}
	stamp, n := parseTime(strings.TrimPrefix(text[at+1+len(timestampKey):], `"`))
	return stamp, n > 0
}

// flush makes do with a coarse header's date or that of the run before, if
// there is no better.
func (c *calendar) flush(p *pipeline) {
	switch {
	case c.dated:
	case c.coarse != 0:
		c.midnight, c.zone = Nearest(c.clock, c.coarse)-c.clock, 0
	case c.midnight == 0:
		c.midnight, c.assumed = AssumedDate.UnixNano(), true
	}
	c.dated = true
	for i := range c.held {
		l := &c.held[i]
		if l.form&undated != 0 {
			l.text = c.headerTime(c.midnight+l.clock, c.zone) + l.text
		}
		if !c.assumed {
			l.form &^= undated
		}
		p.unwrap(&l.line)
	}
	c.held = c.held[:0]
}
