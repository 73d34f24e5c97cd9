package record

import "time"

const hour = int64(time.Hour)

// zones follows a run through changes of daylight saving. Up to Terraform 0.14
// they move core's times, which have no zone, and not those of plugins.
type zones struct {
	known       bool
	first, last int32 // in seconds east of UTC
	change      int64 // by how much the clock on the wall is ahead of the first zone
}

// wall returns a record's time as a clock in the first zone would show it.
func (z *zones) wall(r *Record) int64 {
	if r.Coarse || !z.known {
		return wallTime(r) - z.change
	}
	return r.Time + int64(z.first)*int64(time.Second)
}

func (z *zones) see(r *Record) {
	switch {
	case r.Coarse:
		return
	case !z.known:
		z.known, z.first = true, r.Zone-int32(z.change/int64(time.Second))
	case r.Zone != z.last:
		z.change = int64(r.Zone-z.first) * int64(time.Second)
	}
	z.last = r.Zone
}

// convert gives a record the first zone.
func (z *zones) convert(r *Record) {
	if r.Coarse {
		r.Time -= z.change
	} else if z.known {
		r.Zone = z.first
	}
}

// settleZone takes daylight saving out of the jump to the first held record. It
// goes by the next precise time, else by the user's zone, else by the jump alone.
func (t *timeline) settleZone(p *pipeline, held []Record) {
	first := &held[0]
	jump, change := t.at(first)-t.latest, hour
	if jump < 0 {
		change = -hour
	}
	without := t.at(first) - change
	if without < t.latest-t.slack() {
		return
	}
	for i := range held {
		if r := &held[i]; t.zones.known && !r.Coarse && t.counts(r) {
			if limit := t.at(r) + t.slack(); without <= limit && (jump < 0 || t.at(first) > limit) {
				t.zones.change += change
			}
			return
		}
	}
	switch justAnHour := without-t.latest <= int64(time.Minute); {
	case p.runs.Zone != nil && offsetAt(p.runs.Zone, max(t.at(first), t.latest)+hour)-offsetAt(p.runs.Zone, min(t.at(first), t.latest)-hour) == change:
		t.zones.change += change
	case justAnHour && jump < 0:
		t.zones.change += change
		t.note(p, first, HourAssumed, hour)
	case justAnHour && p.runs.Zone == nil:
		t.note(p, first, HourInDoubt, hour)
	}
}

// offsetAt returns how far a zone is ahead of UTC when its clocks show wall.
func offsetAt(zone *time.Location, wall int64) int64 {
	u := time.Unix(0, wall).UTC()
	_, seconds := time.Date(u.Year(), u.Month(), u.Day(), u.Hour(), u.Minute(), u.Second(), 0, zone).Zone()
	return int64(seconds) * int64(time.Second)
}
