package httplog

import (
	"slices"
	"strings"
)

// maxDumpBytes is how much of a dump is gathered. The rest is body that would
// add no token.
const maxDumpBytes = 64 << 10

const dumpEnd = "-----------------------------------------------------"

// A Gatherer puts one binary's dumps together again. When a plugin writes plain
// text, core logs each line as a record, with other records in between. T is
// whatever the caller needs to know of a dump's first line.
type Gatherer[T any] struct {
	// open has more than one dump only while two processes of the binary write at once.
	open    []*dump[T]
	current *dump[T] // the one that the next line most likely belongs to
	// logsRequests is set once a dialect that is no last resort has given one.
	logsRequests bool
}

// A Gathered is a dump that has ended.
type Gathered[T any] struct {
	Start T
	Entry Entry // nil if it said nothing
}

type dump[T any] struct {
	start   T
	dialect *Dialect
	lines   []byte
	started bool // its request or status line has come
	inBody  bool
}

// Clone returns a gatherer that goes on by itself from the same point.
func (g *Gatherer[T]) Clone() *Gatherer[T] {
	clone := &Gatherer[T]{logsRequests: g.logsRequests}
	for _, d := range g.open {
		copied := *d
		copied.lines = slices.Clip(d.lines)
		clone.open = append(clone.open, &copied)
		if d == g.current {
			clone.current = &copied
		}
	}
	return clone
}

// Open begins a dump, and returns those that it ends.
func (g *Gatherer[T]) Open(start T, dialect *Dialect, text string) (ended []Gathered[T]) {
	if dialect.headless {
		text, _, _ = strings.Cut(text, "\n") // any other lines are terminal output
	}
	// A request or status line looks like the start of a bare dump, but is part of any other.
	if opensBareDump(text) && g.current != nil && !g.current.dialect.lastResort {
		return g.Add(text)
	}
	// Keep the dumps that still lack their first line, unless they never get one.
	for _, d := range slices.Clone(g.open) {
		if d.started || len(g.open) > 4 {
			ended = append(ended, g.close(d))
		}
	}
	w := parseWire(text)
	g.current = &dump[T]{start: start, dialect: dialect, started: w.method != "" || w.status != 0 || !awaitsStartLine(text)}
	g.current.add(text)
	g.open = append(g.open, g.current)
	return ended
}

// awaitsStartLine reports whether the rest of a dump is certain to follow text.
func awaitsStartLine(text string) bool {
	line := strings.TrimSpace(firstLine(text))
	return strings.Contains(line, " Response for ") || slices.ContainsFunc(
		[]string{" Details:", " Request:", "=====", "] Request", "] Response"},
		func(end string) bool { return strings.HasSuffix(line, end) })
}

func (d *dump[T]) add(line string) {
	if room := maxDumpBytes - len(d.lines); room > 0 {
		d.lines = append(append(d.lines, line[:min(len(line), room)]...), '\n')
	}
}

// IsOpen reports whether a dump awaits more lines.
func (g *Gatherer[T]) IsOpen() bool { return g.current != nil }

// Newest returns the start of the dump that the next line most likely belongs to,
// or the zero T.
func (g *Gatherer[T]) Newest() (start T) {
	if g.current == nil {
		return start
	}
	return g.current.start
}

// Add gives a line to an open dump, and returns the dump if that ends it.
func (g *Gatherer[T]) Add(line string) []Gathered[T] {
	if _, ok := parseStartLine(line); ok {
		if i := slices.IndexFunc(g.open, func(d *dump[T]) bool { return !d.started }); i >= 0 {
			g.current = g.open[i]
		}
		g.current.started = true
	}
	d := g.current
	d.inBody = d.inBody || line == "" && d.started
	d.add(line)
	// ============================= End AzureAD Request =============================
	if d.started && (line == dumpEnd || strings.HasPrefix(line, "==========")) {
		return []Gathered[T]{g.close(d)}
	}
	return nil
}

// Interrupt is for a line that starts a message of its own. It ends a dump
// whose headers are over.
func (g *Gatherer[T]) Interrupt() []Gathered[T] {
	if g.current == nil || !g.current.inBody {
		return nil
	}
	return []Gathered[T]{g.close(g.current)}
}

// Flush ends every open dump.
func (g *Gatherer[T]) Flush() (ended []Gathered[T]) {
	for len(g.open) > 0 {
		ended = append(ended, g.close(g.open[0]))
	}
	return ended
}

func (g *Gatherer[T]) close(d *dump[T]) Gathered[T] {
	g.open = slices.DeleteFunc(g.open, func(open *dump[T]) bool { return open == d })
	switch {
	case len(g.open) == 0:
		g.current = nil
	case g.current == d:
		g.current = g.open[0]
	}
	if d.dialect.lastResort && g.logsRequests {
		return Gathered[T]{Start: d.start}
	}
	entry := d.dialect.Read(Message{Text: string(d.lines)})
	if _, ok := entry.(*Request); ok && !d.dialect.lastResort {
		g.logsRequests = true
	}
	return Gathered[T]{d.start, entry}
}
