package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

// A Comparison is a result with what the reader needs to know of its making.
type Comparison struct {
	*compare.Result
	Options           compare.Options
	BaseLogs, NewLogs []string
	// All lists every group. JSON always has those of the whole.
	All bool
}

// Write writes the comparison. Text leaves the warnings to standard error.
func (c Comparison) Write(w io.Writer, format Format) error { return writeResult(w, format, c) }

func (c Comparison) writePage(p *Page) {
	// A comment is read from the top, and a terminal is left showing the end.
	if p.markdown {
		c.Verdict().write(p, p.Title)
		c.Answer().write(p, p.Heading)
	} else {
		c.Answer().write(p, p.Title)
	}
	writeWarnings(p, c.Warnings)
	for _, t := range c.UnitTables() {
		t.write(p)
	}
	c.writeSetups(p)
	c.writePhases(p)
	c.writeCauses(p)
	if !p.markdown {
		c.Verdict().write(p, p.Heading)
	}
}

// Setups sets the sides next to each other, with what differs in bold.
func (c Comparison) Setups() [][]Phrase {
	rows := [][]Phrase{{Plain("log"), Plain(logNames(c.BaseLogs)), Plain(logNames(c.NewLogs)), {}}}
	row := func(label string, describe func(compare.Setup) string) {
		base, next := describe(c.Base), describe(c.New)
		switch {
		case base != next:
			rows = append(rows, []Phrase{Plain(label), Bold.Of(cmp.Or(base, "none")), Bold.Of(cmp.Or(next, "none")), Yellow.Of("differs")})
		case base != "":
			rows = append(rows, []Phrase{Plain(label), Plain(base), Plain(next), {}})
		}
	}
	row("core", func(s compare.Setup) string {
		return listOf(s.Core, func(core spans.Service) string { return strings.TrimSpace(core.Name + " " + core.Version) })
	})
	for _, name := range c.providerNames() {
		row("provider "+shortProvider(name), func(s compare.Setup) string {
			versions := slices.DeleteFunc(slices.Clone(s.Providers), func(p spans.Service) bool { return p.Name != name })
			return listOf(versions, func(p spans.Service) string { return cmp.Or(p.Version, "unknown version") })
		})
	}
	row("command", func(s compare.Setup) string { return cmp.Or(strings.Join(s.Commands, ", "), "unknown") })
	if c.Base.Units+c.New.Units > 0 {
		row("units", func(s compare.Setup) string { return words.Number(s.Units) })
	}
	row("resources", func(s compare.Setup) string {
		if !slices.Equal(s.LogLevels, []string{"TRACE"}) {
			return words.Number(s.Resources) + " seen"
		}
		return words.Number(s.Resources)
	})
	row("parallelism", func(s compare.Setup) string { return listOf(s.Parallelism, strconv.Itoa) })
	row("log level", func(s compare.Setup) string { return strings.Join(s.LogLevels, ", ") })
	return rows
}

func (c Comparison) writeSetups(p *Page) {
	p.Heading("Runs")
	p.Table([]Column{{}, {Title: "base"}, {Title: "new"}, {}}, c.Setups())
	if c.Base.Approval+c.New.Approval > 0 {
		p.Paragraph(Faint.Of(fmt.Sprintf("Time at the approval prompt is left out: %s.", fromTo(words.Duration(c.Base.Approval), words.Duration(c.New.Approval)))))
	}
}

func (c Comparison) providerNames() []string {
	var names []string
	for _, provider := range slices.Concat(c.Base.Providers, c.New.Providers) {
		names = append(names, provider.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c Comparison) writePhases(p *Page) {
	var rows [][]Phrase
	for _, g := range c.Groups {
		if g.Kind == spans.Phase {
			base, next := c.totals(g)
			rows = append(rows, []Phrase{Plain(signed(g.TimeAdded)), Plain(g.Name), Plain(base), Plain(next), VerdictOf(g)})
		}
	}
	if len(rows) > 0 {
		p.Heading(c.pooled("Phases"))
		p.Table([]Column{{Title: "added", Right: true}, {Title: "phase"}, {Title: "base", Right: true}, {Title: "new", Right: true}, {Title: "verdict"}}, rows)
	}
}

func logNames(names []string) string {
	if len(names) > 1 {
		return fmt.Sprintf("%s and %d more", names[0], len(names)-1)
	}
	return strings.Join(names, "")
}

func listOf[T any](values []T, name func(T) string) string {
	return strings.Join(each(values, name), ", ")
}

func shortProvider(name string) string { return strings.TrimPrefix(name, "terraform-provider-") }

func fromTo(base, next string) string { return base + " → " + next }

func signed(d time.Duration) string {
	d = d.Round(time.Millisecond)
	if d > 0 {
		return "+" + words.Duration(d)
	}
	return words.Duration(d)
}

// timeChange returns "+1.61s (+16%)".
func timeChange(base, next time.Duration) string {
	if base <= 0 {
		return signed(next - base)
	}
	return fmt.Sprintf("%s (%+.0f%%)", signed(next-base), 100*float64(next-base)/float64(base))
}
