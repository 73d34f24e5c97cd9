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

// How much the answer holds without --all.
const (
	maxEffects     = 3
	maxCallChanges = 5
)

// Answer says how much longer the run took, and what explains it.
func (c Comparison) Answer() Digest {
	base, next := words.Duration(c.Base.Wall), words.Duration(c.New.Wall)
	if !c.WallComparable {
		return Digest{
			Title: "Wall time cannot be compared: " + strings.Join(c.Inconclusive, ", and "),
			Note:  fmt.Sprintf("The base's log covers %s and the new one %s.", base, next),
		}
	}
	a := Digest{Title: fmt.Sprintf("Wall time %s: %s", fromTo(base, next), timeChange(c.Base.Wall, c.New.Wall))}
	if change := c.unitsChange(); change != "" {
		a.Title = fmt.Sprintf("Wall time %s, but not of the same units: %s", fromTo(base, next), change)
	}
	rest := c.New.Wall - c.Base.Wall
	for _, e := range c.leadingEffects() {
		a.Items = append(a.Items, append([]Phrase{Bold.Of(signed(e.Time)), Plain(": ")}, c.effect(e)...))
		rest -= e.Time
	}
	if len(a.Items) > 0 {
		a.Note = fmt.Sprintf("Each time is the estimated effect on the path that set the run's length. All else: %s.", signed(rest))
	}
	for i, change := range c.CallChanges {
		if i == maxCallChanges && !c.All {
			a.Items = append(a.Items, []Phrase{Plain(fmt.Sprintf("Calls changed in %s; --all lists them.", words.Count(len(c.CallChanges)-i, "more step")))})
			break
		}
		a.Items = append(a.Items, callChangePhrases(change))
	}
	a.Items = slices.Concat(a.Items,
		c.drifts(true, "Drift: %s. Each group is judged against that; a provider-wide change would look the same."),
		c.drifts(false, "Too large or too steady to count as drift: %s."))
	return a
}

// leadingEffects returns the largest effects, starting with the largest that goes
// the way that the run did.
func (c Comparison) leadingEffects() []compare.Effect {
	effects := slices.DeleteFunc(slices.Clone(c.Effects), func(e compare.Effect) bool {
		return e.Time.Abs() < max(c.Options.MinAbsolute, c.Effects[0].Time.Abs()/10, time.Millisecond)
	})
	if i := slices.IndexFunc(effects, func(e compare.Effect) bool { return (e.Time > 0) == (c.New.Wall > c.Base.Wall) }); i > 0 {
		effects = slices.Concat(effects[i:i+1], effects[:i], effects[i+1:])
	}
	return effects[:min(len(effects), maxEffects)]
}

func (c Comparison) effect(e compare.Effect) []Phrase {
	switch {
	case e.Cause == compare.Drifting:
		return []Phrase{Plain("drift, which moved many groups alike.")}
	case e.Cause == compare.Scheduling:
		return []Phrase{Plain("the same work in another order, or with more or less of it at once.")}
	case c.Units != nil:
		return c.estateEffect(e)
	case e.Kind == spans.Run:
		return []Phrase{Plain("time outside the phases.")}
	case e.Kind == spans.Phase && e.Verdict == compare.NotComparable:
		return []Phrase{Plain("the "), Code.Of(e.Name), Plain(" phase, in work that the two sides do not log alike.")}
	case e.Kind == spans.Phase:
		return []Phrase{Plain("the "), Code.Of(e.Name), Plain(" phase, outside any logged work.")}
	case e.Kind == spans.Provider:
		return []Phrase{Plain("waiting for the "), Code.Of(shortProvider(e.Name)), Plain(" provider to be ready, outside any logged request.")}
	}
	i := slices.IndexFunc(c.Groups, func(g compare.Group) bool { return g.Provider == e.Provider && g.Kind == e.Kind && g.Name == e.Name })
	if i < 0 {
		return []Phrase{Code.Of(e.Name), Plain(", outside any logged request.")}
	}
	g := c.Groups[i]
	subject := ", "
	if g.Kind == spans.RPC && g.Medium == compare.Network {
		subject = " outside any logged API call, "
	}
	g.Through = "" // the effect leaves the calls out
	return []Phrase{Code.Of(c.GroupName(g)), Plain(subject), VerdictOf(g), Plain(": " + c.Caption(g) + ".")}
}

// Caption gives a group's change in a few words and figures.
func (c Comparison) Caption(g compare.Group) string {
	var notes []string
	if why := c.explain(g); why != "" {
		notes = append(notes, why)
	}
	if min(g.Base.Count, g.New.Count) > 0 {
		notes = append(notes, "median "+fromTo(words.Duration(g.Base.Median), words.Duration(g.New.Median)))
	}
	if g.Base.Count*c.New.Runs != g.New.Count*c.Base.Runs {
		notes = append(notes, "count "+c.counts(g.Base.Count, g.New.Count))
	}
	return strings.Join(notes, ", ")
}

// steps says in a word what an RPC does to a resource.
var steps = map[string]string{
	"ReadResource": "read", "ReadDataSource": "data source read", "PlanResourceChange": "plan",
	"ApplyResourceChange": "apply", "ImportResourceState": "import",
}

func callChangePhrases(c compare.CallChange) []Phrase {
	step := c.RPC
	if c.Action != "" {
		step = c.Action
	} else if word, ok := steps[c.RPC]; ok {
		step = word
	}
	calls, article, average := decimal(c.New)+" calls", "Each ", ""
	if c.New == 1 {
		calls = "1 call"
	}
	if !c.Exact {
		article, average = "One ", " on average"
	}
	makes := fmt.Sprintf(" %s now makes %s%s, was %s", step, calls, average, decimal(c.Base))
	if decimal(c.Base) == decimal(c.New) {
		makes = fmt.Sprintf(" %s still makes %s%s", step, calls, average)
	}
	phrases := []Phrase{Plain(article), Code.Of(c.Type), Plain(makes)}
	for _, list := range []struct {
		label string
		names []string
	}{{"new", c.Added}, {"more", c.More}, {"fewer", c.Fewer}, {"gone", c.Removed}} {
		before := "; " + list.label + ": "
		for _, name := range list.names {
			phrases, before = append(phrases, Plain(before), Code.Of(name)), ", "
		}
	}
	return append(phrases, Plain("."))
}

// movedAlike says how far everything of one medium moved.
func movedAlike(medium compare.Medium, factor float64) string {
	subject := "API calls"
	if medium == compare.Machine {
		subject = "computing"
	}
	if factor < 1 {
		return fmt.Sprintf("%s as a whole took %.0f%% less time", subject, 100*(1-factor))
	}
	return fmt.Sprintf("%s as a whole took %.0f%% longer", subject, 100*(factor-1))
}

// drifts returns one item for the drifts that are discounted, or for the others.
func (c Comparison) drifts(discounted bool, format string) [][]Phrase {
	var moved []string
	for _, d := range c.Drifts {
		if d.Matters() && d.Discounted == discounted {
			moved = append(moved, fmt.Sprintf("%s (%s)", movedAlike(d.Medium, d.Factor), words.Count(d.Groups, "group")))
		}
	}
	if moved == nil {
		return nil
	}
	return [][]Phrase{{Plain(fmt.Sprintf(format, strings.Join(moved, ", and ")))}}
}
