package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

// maxSlowdowns keeps the verdict on a large estate fit for a comment, without --all.
const maxSlowdowns = 30

// Verdict names each slowdown once, and says how much was tested.
func (c Comparison) Verdict() Digest {
	a := Digest{Note: c.coverage()}
	item := func(phrases ...Phrase) { a.Items = append(a.Items, phrases) }
	switch {
	case len(c.Slowdowns) > 0:
		a.Title = "Verdict: " + words.Count(len(c.Slowdowns), "regression")
	case len(c.Inconclusive) > 0:
		a.Title = "Verdict: inconclusive"
	default:
		a.Title = "Verdict: no regression"
		item(Plain("No significant slowdown, and no clear rise in calls per resource."))
	}
	for i, s := range c.Slowdowns {
		if i == maxSlowdowns && !c.All {
			item(Plain(fmt.Sprintf("%s more, all smaller; --all lists them.", words.Number(len(c.Slowdowns)-i))))
			break
		}
		item(c.slowdown(s)...)
	}
	if len(c.Inconclusive) > 0 {
		item(Yellow.Of("The sides could not be compared in full: " + strings.Join(c.Inconclusive, ", and ") + "."))
	}
	// The largest change is often too few calls to test, and must not hide behind a pass.
	if g := c.largestIncrease(); g.Verdict == compare.TooFew && g.Cause != "" && g.TimeAdded > 0 {
		item(slices.Concat([]Phrase{Plain("The largest increase is untested: ")}, c.subject(g), []Phrase{Plain(", " + signed(g.TimeAdded) + ".")})...)
	}
	return a
}

// largestIncrease returns a unit, or else a group within the phases, or else nothing.
func (c Comparison) largestIncrease() compare.Group {
	if c.Units != nil {
		return c.Units[0].Group
	}
	if i := slices.IndexFunc(c.Groups, func(g compare.Group) bool { return g.Kind != spans.Phase }); i >= 0 {
		return c.Groups[i]
	}
	return compare.Group{}
}

// subject names a group in a sentence.
func (c Comparison) subject(g compare.Group) []Phrase {
	switch {
	case g.Kind == spans.Run:
		return []Phrase{Plain("unit "), Code.Of(g.Unit)}
	case g.Unit != "":
		return []Phrase{Code.Of(c.GroupName(g)), Plain(" in "), Code.Of(g.Unit)}
	}
	return []Phrase{Code.Of(c.GroupName(g))}
}

func (c Comparison) slowdown(s compare.Slowdown) []Phrase {
	return slices.Concat([]Phrase{(Red | Bold).Of("Regression: ")}, c.subject(s.Group), []Phrase{Plain(" " + c.regression(s.Group) + ".")})
}

// coverage says how many groups were tested, and why the rest were not.
func (c Comparison) coverage() string {
	tally, tested := map[compare.Verdict]int{}, 0
	for _, g := range c.Groups {
		tally[g.Verdict]++
		if g.Verdict.Tested() {
			tested++
		}
	}
	note := fmt.Sprintf("Tested %s of %s for a change of at least %.4g%% and %s.",
		words.Number(tested), words.Count(len(c.Groups), "group"), 100*c.Options.MinRelative, words.Duration(c.Options.MinAbsolute))
	if c.Units != nil {
		note = fmt.Sprintf("Tested the length of %s of %s. ", words.Number(c.countUnits(func(u compare.Unit) bool { return u.Verdict.Tested() })), words.Count(len(c.Units), "unit")) + note
	}
	if n := tally[compare.NotComparable]; n > 0 {
		note += fmt.Sprintf(" Not comparable: %s.", words.Number(n))
	}
	if n := tally[compare.TooFew]; n > 0 {
		note += fmt.Sprintf(" Untested for too few samples: %s. To test them, repeat the runs and give each log with --base or --new.", words.Number(n))
	}
	if tested > 0 && !slices.ContainsFunc(c.Drifts, func(d compare.Drift) bool { return d.Medium == compare.Network }) {
		note += " The network's drift is not allowed for: too few operations moved alike to measure it."
	}
	return note
}

func (c Comparison) regression(g compare.Group) string {
	if g.Kind == spans.Run {
		return "is slower: " + unitChange(g)
	}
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

// isEcho reports whether a group is a regression that is counted under another.
func (c Comparison) isEcho(g compare.Group) bool {
	return slices.ContainsFunc(c.Slowdowns, func(s compare.Slowdown) bool { return slices.Contains(s.Echoes, g) })
}
