package event

import (
	"time"

	"github.com/tfspan/tfspan/convert/internal/record"
)

// An extent is the stretch of the log that a run covers.
type extent struct {
	first, last Pos
	level       record.Level
	cut         bool // the input ends inside its last record
	hasCore     bool // some of its records are core's own

	// A few lines can come before a banner. They are told from the end of the
	// previous run by the silence before them.
	beforeGap Pos
	sinceGap  int // how many records followed it; negative once one of them meant something
}

const (
	minRunGap       = 300 * time.Millisecond
	maxBannerLeadIn = 8 // records
)

// add extends the run to a record, whose true time is at.
func (x *extent) add(p *Parsed, at Pos) {
	switch {
	case !x.first.Known():
		x.first = p.pos
	case at.Time-x.last.Time > int64(minRunGap):
		x.beforeGap, x.sinceGap = x.last, 0
	}
	if x.sinceGap >= 0 {
		x.sinceGap += max(1, int(at.Order-x.last.Order)) // a skimmer leaves some out
	}
	x.hasCore = x.hasCore || p.endsWork && p.level != record.NoLevel
	at.Time = max(at.Time, x.last.Time)
	x.last, x.level = at, max(x.level, p.level)
}

// endBefore returns the run's last record, given the time of the next banner.
func (x *extent) endBefore(banner int64) Pos {
	if banner-x.last.Time <= int64(time.Second) && x.beforeGap.Known() && x.sinceGap > 0 && x.sinceGap <= maxBannerLeadIn {
		return x.beforeGap
	}
	return x.last
}
