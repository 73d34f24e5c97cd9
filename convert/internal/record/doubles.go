package record

import "strings"

// doubles finds a stretch in which every line was saved twice, and keeps one of
// each. Core writes some messages in pairs, thousands in a row, so it takes
// pairs of several messages.
type doubles struct {
	last     string // the line before
	unpaired bool   // its copy has not come
	pairs    int    // in a row, each with another first word than the last
	lastWord string
	held     []entry // since the first copy, while the pairs are too few
	first    line    // that copy
	copies   int
}

const (
	// minRepeatedHeaders is more like records than come in a row by chance.
	minRepeatedHeaders = 8
	maxHeldLines       = 4096
)

func (d *doubles) add(p *pipeline, e *entry) {
	isCopy := d.unpaired && e.text == d.last
	if d.copies > 0 && (d.unpaired && !isCopy || len(d.held) == maxHeldLines) {
		d.flush(p)
	}
	d.last, d.unpaired = e.text, !isCopy
	if isCopy {
		d.count(e)
	}
	switch {
	case d.pairs >= minRepeatedHeaders:
		// What is held is a copy and an original by turns.
		for i := 1; i < len(d.held); i += 2 {
			p.repeats.add(p, &d.held[i])
		}
		if d.held = nil; !isCopy {
			p.repeats.add(p, e)
		}
	case d.copies > 0:
		d.held = append(d.held, *e)
	default:
		p.repeats.add(p, e)
	}
}

func (d *doubles) count(e *entry) {
	if d.copies == 0 {
		d.first = e.line
	}
	d.copies++
	if word, _, _ := strings.Cut(e.header.Text, " "); e.isHeader && word != d.lastWord {
		d.pairs, d.lastWord = d.pairs+1, word
	}
}

// flush ends the stretch.
func (d *doubles) flush(p *pipeline) {
	if d.pairs >= minRepeatedHeaders {
		p.note(&d.first, Repeated, d.copies)
	}
	for i := range d.held {
		p.repeats.add(p, &d.held[i])
	}
	*d = doubles{held: d.held[:0]}
}
