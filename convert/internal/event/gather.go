package event

import (
	"maps"
	"slices"
	"strings"
)

// maxDumpBytes is how much of a dump is gathered. The rest is body that would
// add no token.
const maxDumpBytes = 64 << 10

const dumpEnd = "-----------------------------------------------------"

// A gatherer puts one binary's dumps together again. When a plugin writes plain
// text, core logs each line as a record, with other records in between.
type gatherer struct {
	// open has more than one dump only while two processes of the binary write at once.
	open    []*dump
	current *dump // the one that the next line most likely belongs to
}

type dump struct {
	dialect *dialect
	message
	lines   strings.Builder
	started bool // its request or status line has come
	inBody  bool
}

// wholeLines returns the current record's text less a line that the log ends
// in, since a name there may lack its end.
func (d *Decoder) wholeLines(text string) string {
	if !d.rec.Cut {
		return text
	}
	return text[:max(0, strings.LastIndexByte(text, '\n'))]
}

func (d *Decoder) openDump(dialect *dialect, m message) {
	if m.text = d.wholeLines(m.text); m.text == "" {
		return
	}
	g := d.dumps[d.rec.Logger]
	if g == nil {
		g = &gatherer{}
		d.dumps[strings.Clone(d.rec.Logger)] = g
	}
	// Keep the dumps that still lack their first line, unless they never get one.
	for _, open := range slices.Clone(g.open) {
		if open.started || len(g.open) > 4 {
			d.closeDump(g, open)
		}
	}
	g.current = &dump{dialect: dialect, message: m}
	g.current.add(m.text)
	w := parseWire(m.text)
	g.current.started = w.method != "" || w.status != 0 || !awaitsStartLine(m.text)
	g.open = append(g.open, g.current)
}

// awaitsStartLine reports whether the rest of a dump is certain to follow text.
func awaitsStartLine(text string) bool {
	line := strings.TrimSpace(firstLine(text))
	return strings.Contains(line, " Response for ") || slices.ContainsFunc(
		[]string{" Details:", " Request:", "=====", "] Request", "] Response"},
		func(end string) bool { return strings.HasSuffix(line, end) })
}

func (p *dump) add(line string) {
	if room := maxDumpBytes - p.lines.Len(); room > 0 {
		p.lines.WriteString(line[:min(len(line), room)])
		p.lines.WriteByte('\n')
	}
}

// gather adds a plain line to an open dump, and reports whether it did. A line
// that starts a message of its own ends a dump whose headers are over.
func (d *Decoder) gather(text string, startsMessage bool) bool {
	g := d.dumps[d.rec.Logger]
	if g == nil || g.current == nil {
		return false
	}
	p := g.current
	line, _, _ := strings.Cut(d.wholeLines(text), "\n") // any other lines are terminal output
	if startsMessage || strings.HasPrefix(line, "panic: ") {
		if p.inBody {
			d.closeDump(g, p)
		}
		return false
	}
	if (&wire{}).parseStartLine(line) {
		if i := slices.IndexFunc(g.open, func(p *dump) bool { return !p.started }); i >= 0 {
			p, g.current = g.open[i], g.open[i]
		}
		p.started = true
	}
	p.inBody = p.inBody || line == "" && p.started
	p.add(line)
	// ============================= End AzureAD Request =============================
	if p.started && (line == dumpEnd || strings.HasPrefix(line, "==========")) {
		d.closeDump(g, p)
	}
	return true
}

func (d *Decoder) closeDump(g *gatherer, p *dump) {
	g.open = slices.DeleteFunc(g.open, func(open *dump) bool { return open == p })
	if g.current == p {
		if g.current = nil; len(g.open) > 0 {
			g.current = g.open[0]
		}
	}
	p.text = p.lines.String()
	p.dialect.read(d, p.message)
}

// flushDumps reads every open dump, since no more of it can come.
func (d *Decoder) flushDumps() {
	for _, logger := range slices.Sorted(maps.Keys(d.dumps)) {
		for g := d.dumps[logger]; len(g.open) > 0; {
			d.closeDump(g, g.open[0])
		}
	}
}
