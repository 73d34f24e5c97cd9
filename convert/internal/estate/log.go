package estate

import (
	"bytes"
	"io"
	"sort"
	"strings"
)

// A Log is the lines that have one label, or none. A unit can have two labels,
// but a run has one.
type Log struct {
	// Label is a unit's path as Terragrunt wrote it, or "" for the lines that it
	// passed on as they were.
	Label string
	// MayBeCut is set when the invocation has ended, unless it or the unit went on
	// after the log's last line.
	MayBeCut bool
	// Concluded is set from "Apply complete!" until the next run's banner.
	Concluded bool

	to      io.Writer
	pending bytes.Buffer
	lines   int
	busy    bool  // some has been written since it was last idle
	lastAt  int64 // how many bytes of the console had been read at its last line
	jumps   []jump
}

// A jump is a line of a log that does not follow the one before on the console.
type jump struct{ line, inConsole int32 }

// flushBytes is how much of a log is written at a time.
const flushBytes = 32 << 10

// InConsole returns the console's number for a line of the log.
func (g *Log) InConsole(line int) int {
	after := sort.Search(len(g.jumps), func(i int) bool { return int(g.jumps[i].line) > line })
	if after == 0 {
		return line
	}
	from := g.jumps[after-1]
	return int(from.inConsole) + line - int(from.line)
}

func (g *Log) add(l *line) error {
	g.lines++
	if l.Level == "STDOUT" {
		g.Concluded = g.Concluded || strings.Contains(l.text, " complete! Resources: ")
	} else if g.Concluded && strings.Contains(l.text, " version: ") {
		g.Concluded = false
	}
	if g.InConsole(g.lines) != l.number {
		g.jumps = append(g.jumps, jump{int32(g.lines), int32(l.number)})
	}
	g.pending.WriteString(l.text)
	if !l.cut {
		g.pending.WriteByte('\n')
	}
	if g.pending.Len() < flushBytes {
		return nil
	}
	g.busy = true
	_, err := g.pending.WriteTo(g.to)
	return err
}

// Lines returns how many lines the log has so far.
func (g *Log) Lines() int { return g.lines }

// Flush writes what is left of the log.
func (g *Log) Flush() error {
	_, err := g.pending.WriteTo(g.to)
	g.pending = bytes.Buffer{}
	return err
}
