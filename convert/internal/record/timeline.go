package record

import (
	"strings"
	"time"
)

// A timeline makes a run's times go forward, in the zone that it began in. Where
// they jump, it holds records until it can tell a clock that was set from a few
// stray lines and from daylight saving.
type timeline struct {
	modern bool // the banner was precise, so coarse lines are another program's
	coarse bool // the run has coarse lines
	zones  zones
	shift  int64 // what is added to every time
	latest int64 // the latest time so far, as [timeline.at] gives it

	silence, silenceFrom int64 // the longest between two records
	steps                int   // how often the clock was set back
	lastStep             int64
	lost                 bool // nothing more is repaired

	held          []Record // from the one that jumped
	awaitsPrecise bool     // a precise record would explain the jump, and none is held
}

const (
	lookAhead     = 64 // records
	maxLookAhead  = 4096
	maxLeadIn     = 8 // records before a banner that are its run's
	maxClockSteps = 3
	// A shorter step is as long as some wait by chance.
	minTellingStep = int64(10 * time.Second)
)

// at returns a record's time on the run's clock.
func (t *timeline) at(r *Record) int64 { return t.zones.wall(r) + t.shift }

// counts reports whether a record must be in order. Terraform's -json output is
// another stream.
func (t *timeline) counts(r *Record) bool {
	if r.Coarse {
		return !t.modern && (t.coarse || r.Level != NoLevel)
	}
	return r.Time != 0 && (r.JSON == "" || !strings.HasSuffix(r.Logger, ".ui"))
}

// slack is how far a time may lie behind the latest.
func (t *timeline) slack() int64 {
	if t.coarse {
		return 2 * maxLag
	}
	return maxLag
}

// isZoneless reports whether daylight saving would move a record's time.
func (t *timeline) isZoneless(r *Record) bool { return r.Coarse || t.coarse && !t.zones.known }

func (t *timeline) add(p *pipeline, r *Record, startsRun bool) {
	if startsRun {
		if len(t.held) <= maxLeadIn && len(t.held) > 0 && p.runs.Opens(t.held[0].Text) {
			p.whole, t.held = append(p.whole, t.held...), nil
		}
		t.flush(p)
		*t = timeline{modern: !r.Coarse}
	}
	switch {
	case len(t.held) > 0:
		t.held = append(t.held, *r)
		t.awaitsPrecise = t.awaitsPrecise && (r.Coarse || !t.counts(r))
		if len(t.held) >= lookAhead && !t.awaitsPrecise || len(t.held) == maxLookAhead {
			t.settle(p)
		}
	case t.modern && !r.Coarse && r.JSON == "" && r.Zone == t.zones.first && t.shift == 0 && isNear(wallTime(r), t.latest, maxLag):
		t.latest, p.whole = max(t.latest, wallTime(r)), append(p.whole, *r) // nearly every record, and a short cut
	case t.jumps(r):
		t.held, t.awaitsPrecise = append(t.held, *r), r.Coarse && t.zones.known
	default:
		t.pass(p, r, 0)
	}
}

func (t *timeline) jumps(r *Record) bool {
	if t.latest == 0 || t.lost || !t.counts(r) {
		return false
	}
	jump := t.at(r) - t.latest
	return jump < -t.slack() || jump >= hour-t.slack() && t.isZoneless(r)
}

func (t *timeline) flush(p *pipeline) {
	for len(t.held) > 0 {
		t.settle(p)
	}
}

// settle explains the jump to the first held record, and goes on from there.
func (t *timeline) settle(p *pipeline) {
	held := t.held
	t.held = nil
	if t.isZoneless(&held[0]) {
		t.settleZone(p, held)
	}
	strays := 0
	if back := t.latest - t.at(&held[0]); back > t.slack() {
		strays = t.settleStep(p, held, back)
	}
	for i := range held {
		switch r := &held[i]; {
		case i < strays && t.counts(r):
			t.pass(p, r, t.whole(max(0, t.latest-t.at(r))))
		case i == 0:
			t.pass(p, r, 0)
		default:
			t.add(p, r, false)
		}
	}
}

// settleStep explains a jump back, and returns how many records are strays.
func (t *timeline) settleStep(p *pipeline, held []Record, back int64) int {
	first := &held[0]
	switch strays := t.countStrays(held, back); {
	case strays > 0:
		t.note(p, first, Stray, int64(strays))
		return strays
	// If it undoes a silence, lines are missing there or the clock ran ahead.
	case t.steps == maxClockSteps, back >= minTellingStep && isNear(t.silence, back, back/20),
		t.silence > t.slack() && isNear(t.at(first), t.silenceFrom, back/50):
		t.lost = true
		t.note(p, first, Disordered, back)
	default:
		t.lastStep = t.whole(back)
		t.shift, t.steps = t.shift+t.lastStep, t.steps+1
		t.note(p, first, SetBack, t.lastStep)
	}
	return 0
}

// countStrays returns the number of records before time leaps to where it was, or 0.
func (t *timeline) countStrays(held []Record, back int64) int {
	before := t.at(&held[0])
	for i := range held {
		if r := &held[i]; t.counts(r) {
			if t.at(r) >= t.latest-t.slack() && t.at(r)-before >= back/2 {
				return i
			}
			before = t.at(r)
		}
	}
	return 0
}

// whole cuts a length of time to what the run's headers can show.
func (t *timeline) whole(nanos int64) int64 {
	if t.coarse {
		return nanos - nanos%int64(time.Second)
	}
	return nanos - nanos%int64(time.Millisecond)
}

func isNear(a, b, within int64) bool { return max(a-b, b-a) <= within }

// pass hands on a record, later by extra than the run's clock has it.
func (t *timeline) pass(p *pipeline, r *Record, extra int64) {
	if t.counts(r) {
		t.coarse = t.coarse || r.Coarse
		t.zones.see(r)
		t.advance(p, r, extra)
	}
	if r.Time != 0 {
		t.zones.convert(r)
		r.Moved = t.shift + extra
		r.Time += r.Moved
	}
	p.whole = append(p.whole, *r)
}

func (t *timeline) advance(p *pipeline, r *Record, extra int64) {
	silence := t.at(r) + extra - t.latest
	switch {
	case t.latest == 0:
	// Either the clock was put right again or the run waited just that long.
	case t.lastStep >= minTellingStep && !t.lost && isNear(silence, t.lastStep, t.lastStep/20):
		t.shift, t.lost = t.shift-t.whole(min(silence, t.lastStep)), true
		t.note(p, r, Disordered, t.lastStep)
	case silence > t.silence:
		t.silence, t.silenceFrom = silence, t.latest
	}
	t.latest = max(t.latest, t.at(r)+extra)
}

// note reports a flaw at a record that has not been passed.
func (t *timeline) note(p *pipeline, r *Record, kind FlawKind, size int64) {
	at := Record{Line: r.Line, Inserted: r.Inserted, Time: r.Time + t.shift, Coarse: r.Coarse, Flaw: &Flaw{kind, size}}
	t.zones.convert(&at)
	p.whole = append(p.whole, at)
}
