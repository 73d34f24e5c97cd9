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
		d.end(p, e)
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
		d.held = nil
		if !isCopy {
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

func (d *doubles) flush(p *pipeline) { d.end(p, nil) }

// end ends the stretch. The line after it may be nil.
func (d *doubles) end(p *pipeline, after *entry) {
	if d.pairs >= minRepeatedHeaders {
		p.note(&d.first, Repeated, d.copies)
	}
	for i := range d.held {
		next := after
		if i+1 < len(d.held) {
			next = &d.held[i+1]
		}
		if i%2 == 1 || !saysNothingNew(&d.held[i], next) {
			p.repeats.add(p, &d.held[i])
		}
	}
	*d = doubles{held: d.held[:0]}
}

// saysNothingNew reports whether a plugin's line can go even if it is the only
// one that came twice: it is of the same request, or only begins a record.
func saysNothingNew(twin, next *entry) bool {
	if !twin.isHeader || twin.header.Logger == "" {
		return false
	}
	_, isWhole := twin.header.OwnTime()
	return strings.Contains(twin.text, "tf_req_id") || !isWhole && next != nil && !next.isHeader && strings.HasSuffix(next.text, "=")
}
