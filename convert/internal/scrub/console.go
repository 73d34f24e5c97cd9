package scrub

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/estate"
	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/record"
)

// A ConsoleWriter writes Terragrunt's console for many units, one of Terragrunt's
// commands at a time. Of Terragrunt's own messages it keeps the order of the
// units, when it began and ended, and whether it failed.
type ConsoleWriter struct {
	Counts
	out   *bufio.Writer
	names *rewriter
}

// NewConsoleWriter returns a writer to out. The naming is that of the lines.
func NewConsoleWriter(out io.Writer, naming Naming) *ConsoleWriter {
	return &ConsoleWriter{out: bufio.NewWriter(out), names: newRewriter(naming)}
}

// Write writes an invocation, given the lines of each of its logs.
func (c *ConsoleWriter) Write(inv *estate.Invocation, lines map[*estate.Log][]*Line) error {
	type dealt struct {
		*Line
		to     *Writer
		isLast bool // of its log
	}
	var (
		all     []dealt
		writers []*Writer
	)
	start, end, pretty := inv.Bounds()
	for _, log := range inv.Logs {
		w, own := &Writer{out: c.out}, lines[log]
		if unit, ok := inv.UnitOf(log, 0, 0); ok {
			w.wrap = relay{c.names.unit(unit.Name), pretty}.appendLine
		} else {
			own = c.withHomes(inv, log, own)
		}
		number := 0
		for i, l := range own {
			number = max(number, log.InConsole(l.Number))
			l.Number = number
			if pretty && log.Label != "" && !l.coarse {
				l.date(inv)
			}
			all = append(all, dealt{l, w, i == len(own)-1})
		}
		writers = append(writers, w)
	}
	slices.SortStableFunc(all, func(a, b dealt) int { return a.Number - b.Number })

	if !pretty && !start.IsZero() {
		start = start.Add(-time.Second) // as it was written
	}
	c.say(start, pretty, c.queue(inv, start))
	for _, l := range all {
		l.to.Write(l.Line)
		if l.isLast {
			l.to.EndLog(false)
		}
		l.to.endLine()
	}
	for _, w := range writers {
		c.Counts = Counts{c.Kept + w.Kept, c.Calls + w.Calls, c.Timed + w.Timed, c.Dropped + w.Dropped, c.Output + w.Output}
	}
	switch {
	case inv.Failed:
		c.say(end, pretty, "Run failed: "+omitted)
	case inv.Concluded:
		c.say(end, pretty, leftOut)
		fmt.Fprintln(c.out, "❯❯ Run Summary")
	default:
		c.say(end, pretty, leftOut)
	}
	return c.out.Flush()
}

// date gives a line the date that the whole console shows, in UTC.
func (l *Line) date(inv *estate.Invocation) {
	if at := time.Unix(0, l.Time).UTC(); l.Time != 0 && at.Year() == record.AssumedDate.Year() {
		l.Time = inv.Date(at, l.Number).UnixNano()
	}
	l.zone = 0
	if l.flawed == record.Console || l.flawed == record.Undated {
		l.Message = "" // the format shows those again
	}
}

// queue returns the message that lists the units.
func (c *ConsoleWriter) queue(inv *estate.Invocation, start time.Time) string {
	lines, units := []string{"Unit queue will be processed in this order:"}, inv.Listed()
	for _, name := range units {
		lines = append(lines, "- Unit "+c.names.unit(name))
	}
	for _, log := range inv.Logs {
		if unit, ok := inv.UnitOf(log, 0, 0); ok {
			units = append(units, unit.Name)
		}
	}
	slices.Sort(units)
	for _, name := range slices.Compact(units) {
		if unit, _ := inv.UnitOf(&estate.Log{Label: name}, 0, 0); unit.OrderKnown {
			var dependencies []string
			for _, name := range unit.DependsOn {
				dependencies = append(dependencies, c.names.unit(name))
			}
			slices.Sort(dependencies)
			lines = append(lines, fmt.Sprintf("=> Unit %s (excluded: false, dependencies: [%s])", c.names.unit(name), strings.Join(dependencies, ", ")))
		}
	}
	slices.Sort(lines[1:]) // their order by name would hint at the names
	if !inv.Undated() && !start.IsZero() {
		lines = append(lines, "Started: timestamp="+start.Format(textTime))
	}
	return strings.Join(lines, "\n")
}

// withHomes adds, to each run that Terragrunt did not label, the line by which its unit is known.
func (c *ConsoleWriter) withHomes(inv *estate.Invocation, log *estate.Log, lines []*Line) (all []*Line) {
	next := inv.LastLine + 1
	for _, l := range slices.Backward(lines) {
		if l.Logger == "" && event.StartsRun(l.Message) {
			from := log.InConsole(l.Number)
			if unit, ok := inv.UnitOf(log, from, next); ok {
				home := *l
				home.Message = "ignoring non-existing provider search directory " + c.names.unit(unit.Name) + "/.terragrunt-cache/terraform.d/plugins"
				all = append(all, &home)
			}
			next = from
		}
		all = append(all, l)
	}
	slices.Reverse(all)
	return all
}

const clockTime = "15:04:05.000"

// say writes a message of Terragrunt's own.
func (c *ConsoleWriter) say(at time.Time, pretty bool, text string) {
	if pretty {
		fmt.Fprintf(c.out, "%s INFO   %s\n", at.Format(clockTime), text)
		return
	}
	stamp := ""
	if !at.IsZero() {
		stamp = at.Format(time.RFC3339)
	}
	fmt.Fprintf(c.out, `{"level":"info"%s%s}`+"\n", field("time", stamp), field("msg", text))
}

// A relay puts a unit's lines into Terragrunt's messages: in its pretty format if
// the console had that, and otherwise in JSON, which takes nothing from a line.
type relay struct {
	unit   string
	pretty bool
}

// appendLine appends one line of text. The header is nil for a line of output.
func (r relay) appendLine(b []byte, text string, header *Line, now int64) []byte {
	if !r.pretty {
		return fmt.Appendf(b, `{"level":"stderr"%s%s%s}`, field("working-dir", r.unit), field("tf-path", "terraform"), field("msg", text+"\n"))
	}
	level := "STDOUT"
	if header != nil && !header.json && !header.coarse {
		level, text = header.Level.String(), "TF_LOG: "+strings.TrimLeft(text[strings.IndexByte(text, ']')+1:], " ")
	}
	return fmt.Appendf(b, "%s %-6s [%s] terraform: %s", time.Unix(0, now).UTC().Format(clockTime), level, r.unit, text)
}
