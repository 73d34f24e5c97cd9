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
	BaseRuns, NewRuns *compare.Runs
	// All lists every group. JSON always does.
	All bool
}

// Write writes the comparison. Text leaves the warnings to standard error.
func (c Comparison) Write(w io.Writer, format Format) error {
	if format == JSON {
		return c.writeJSON(w)
	}
	p := NewPage(w, format)
	c.Answer().write(p, p.Title)
	c.writeSetups(p)
	writeWarnings(p, c.Warnings)
	c.writePhases(p)
	c.writeCauses(p)
	c.Verdict().write(p, p.Heading)
	return p.Flush()
}

// writeWarnings writes nothing as text, which leaves them to standard error.
func writeWarnings(p *Page, warnings []string) {
	if p.markdown && len(warnings) > 0 {
		p.Heading("Warnings")
		for _, warning := range warnings {
			p.Item(Plain(strings.ToUpper(warning[:1]) + warning[1:] + "."))
		}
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
		p.Heading("Phases")
		p.Table([]Column{{Title: "added", Right: true}, {Title: "phase"}, {Title: "base", Right: true}, {Title: "new", Right: true}, {Title: "verdict"}}, rows)
	}
}

// Verdict names every regression, and says how much was tested.
func (c Comparison) Verdict() Digest {
	a := Digest{Title: "Verdict"}
	item := func(phrases ...Phrase) { a.Items = append(a.Items, phrases) }
	tally := map[compare.Verdict]int{}
	for _, g := range c.Groups {
		tally[g.Verdict]++
	}
	tested := tally[compare.Slower] + tally[compare.Faster] + tally[compare.Same] + tally[compare.MoreCalls]
	regressions := c.Regressions()
	if tested == 0 {
		item(Yellow.Of("Nothing could be tested."))
	} else if len(regressions) == 0 {
		item(Plain("No significant slowdown, and no clear rise in calls per resource."))
	}
	for _, g := range regressions {
		item((Red | Bold).Of("Regression: "), Code.Of(c.GroupName(g)), Plain(" "+c.regression(g)+"."))
	}
	// The largest change is often too few calls to test, and must not hide behind a pass.
	if i := slices.IndexFunc(c.Groups, func(g compare.Group) bool { return g.Kind != spans.Phase }); i >= 0 {
		if g := c.Groups[i]; g.Verdict == compare.TooFew && g.Cause != "" && g.TimeAdded > 0 {
			item(Plain("The largest increase is untested: "), Code.Of(c.GroupName(g)), Plain(", "+signed(g.TimeAdded)+"."))
		}
	}
	note := fmt.Sprintf("Tested %s of %s for a change of at least %.4g%% and %s.",
		words.Number(tested), words.Count(len(c.Groups), "group"), 100*c.Options.MinRelative, words.Duration(c.Options.MinAbsolute))
	if n := tally[compare.NotComparable]; n > 0 {
		note += fmt.Sprintf(" Not comparable: %s.", words.Number(n))
	}
	if n := tally[compare.TooFew]; n > 0 {
		note += fmt.Sprintf(" Untested for too few samples: %s. To test them, repeat the runs and give each log with --base or --new.", words.Number(n))
	}
	if tested > 0 && !slices.ContainsFunc(c.Drifts, func(d compare.Drift) bool { return d.Medium == compare.Network }) {
		note += " The network's drift is not allowed for: too few operations moved alike to measure it."
	}
	a.Note = note
	return a
}

func (c Comparison) regression(g compare.Group) string {
	if g.Verdict == compare.MoreCalls {
		return "is called more often: " + c.callChange(g)
	}
	p := fmt.Sprintf("p = %.3f", g.P)
	if g.P < 0.001 {
		p = "p < 0.001"
	}
	if hasDrifted(g) {
		p = fmt.Sprintf("where drift alone would give %s, %s", words.Duration(time.Duration(g.Drift*float64(g.Base.Median))), p)
	}
	return fmt.Sprintf("is slower: median %s, %s", fromTo(words.Duration(g.Base.Median), words.Duration(g.New.Median)), p)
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
