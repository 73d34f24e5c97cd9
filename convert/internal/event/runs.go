package event

import (
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/record"
)

// An extent is the stretch of the log that the current run covers.
type extent struct {
	first, last Pos
	level       record.Level
	modern      bool // the run's banner had milliseconds

	// A few lines can come before a banner. They are told from the end of the
	// previous run by the silence before them.
	beforeGap Pos
	sinceGap  int // how many records followed it; negative once one of them meant something
}

const (
	minRunGap       = 300 * time.Millisecond
	maxBannerLeadIn = 8 // records
)

// extend adds the current record to the run.
func (d *Decoder) extend() {
	if !d.rec.Coarse {
		if !d.clock.known {
			// The times so far were read in the wrong zone.
			d.last, d.beforeGap = Pos{}, Pos{}
		}
		d.queue = d.clock.see(d.queue, &d.rec)
	}
	at := d.clock.place(d.pos)
	switch {
	case !d.first.Known():
		d.first = d.pos
	case at.Time-d.last.Time > int64(minRunGap):
		d.beforeGap, d.sinceGap = d.last, 0
	}
	if d.sinceGap >= 0 {
		d.sinceGap++
	}
	at.Time = max(at.Time, d.last.Time)
	d.last, d.level = at, max(d.level, d.rec.Level)
}

func isBanner(text string) bool {
	return strings.HasPrefix(text, "Terraform version: ") || strings.HasPrefix(text, "OpenTofu version: ")
}

// banner starts a run if the current record is its first line.
//
//	Terraform version: 0.5.0 33e11f0eba1b+CHANGES
//	OpenTofu version: 1.10.6
func (d *Decoder) banner() bool {
	rec := &d.rec
	if !isBanner(rec.Text) {
		return false
	}
	end := d.last
	if soon := d.clock.place(d.pos).Time-end.Time <= int64(time.Second); soon && d.beforeGap.Known() &&
		d.sinceGap > 0 && d.sinceGap <= maxBannerLeadIn {
		end = d.beforeGap
	}
	d.endRun(end, false)
	d.terragrunt, d.modern = false, !rec.Coarse
	d.extend()
	tool, rest, _ := strings.Cut(rec.Head(), " version: ")
	d.emit(&RunStart{Pos: d.pos, OpenTofu: tool == "OpenTofu", Version: d.keep(versionAt(rest))})
	return true
}

func (d *Decoder) endRun(last Pos, atEOF bool) {
	d.flushDumps()
	d.flushPrinted()
	if d.first.Known() {
		end := &RunEnd{Pos: last, First: d.first, Level: d.level, Last: atEOF}
		end.MidLine, end.Truncated = atEOF && d.rec.Cut, atEOF && d.records.Truncated()
		d.queue = d.clock.finish(d.queue, end)
		d.ended = d.scrubber
	}
	d.resetRun()
}

// versionAt returns the version at the start of s, such as "1.6.0-beta1", or "".
func versionAt(s string) string {
	s = strings.TrimPrefix(s, "v")
	n := 0
	for n < len(s) && n < 32 && (isAlnum(s[n]) || s[n] == '.' || s[n] == '-') {
		n++
	}
	if n == 0 || !isDigit(s[0]) {
		return ""
	}
	return s[:n]
}
