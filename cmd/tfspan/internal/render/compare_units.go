package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

// maxUnits is how many are listed in each table without --all.
const maxUnits = 12

// UnitTables returns those that have rows of: the units on both sides, the others, and the chores.
func (c Comparison) UnitTables() []Listing {
	var both, single []compare.Unit
	for _, u := range c.Units {
		if isOnBothSides(u) {
			both = append(both, u)
		} else {
			single = append(single, u)
		}
	}
	tables := []Listing{c.unitTable("Units", both), c.unitTable("Units on one side only", single), c.choreTable()}
	return slices.DeleteFunc(tables, func(l Listing) bool { return l.Rows == nil })
}

// unitTable keeps the largest changes either way, and lists them by time added.
func (c Comparison) unitTable(title string, units []compare.Unit) Listing {
	l := Listing{Digest: Digest{Title: title}, Columns: []Column{
		{Title: "added", Right: true}, {Title: "unit"}, {Title: "base", Right: true}, {Title: "new", Right: true}, {Title: "verdict"}, {Title: "change"},
	}}
	if hidden := len(units) - maxUnits; hidden > 0 && !c.All {
		slices.SortStableFunc(units, func(a, b compare.Unit) int { return cmp.Compare(b.TimeAdded.Abs(), a.TimeAdded.Abs()) })
		units, l.Note = units[:maxUnits], fmt.Sprintf("%s more; --all lists them.", words.Number(hidden))
		slices.SortStableFunc(units, func(a, b compare.Unit) int { return cmp.Compare(b.TimeAdded, a.TimeAdded) })
	}
	for _, u := range units {
		l.Rows = append(l.Rows, []Phrase{
			Plain(signed(u.TimeAdded)), Code.Of(u.Name), Plain(timeOf(u.Base, u.Base.Median)), Plain(timeOf(u.New, u.New.Median)),
			VerdictOf(u.Group), Plain(c.explainUnit(u)),
		})
	}
	return l
}

// explainUnit also tells of regressions within a unit, which its length may not show.
func (c Comparison) explainUnit(u compare.Unit) string {
	if why := c.explain(u.Group); why != "" {
		return why
	}
	if slices.ContainsFunc(u.Groups, func(g compare.Group) bool { return g.Verdict == compare.Slower || g.Verdict == compare.MoreCalls }) {
		return "has a regression"
	}
	return ""
}

func (c Comparison) choreTable() Listing {
	l := Listing{
		Digest:  Digest{Title: "Terragrunt's own commands", Note: "They are summed over all units, count toward none, and are not tested."},
		Columns: []Column{{Title: "added", Right: true}, {Title: "command"}, {Title: "runs", Right: true}, {Title: "total", Right: true}},
	}
	for _, chore := range c.Chores {
		l.Rows = append(l.Rows, []Phrase{
			Plain(signed(chore.TimeAdded)), Code.Of(chore.Command), Plain(c.counts(chore.Base.Count, chore.New.Count)),
			Plain(fromTo(c.totals(compare.Group{Base: chore.Base, New: chore.New}))),
		})
	}
	return l
}

func (c Comparison) countUnits(is func(compare.Unit) bool) (n int) {
	for _, u := range c.Units {
		if is(u) {
			n++
		}
	}
	return n
}

// unitsChange returns "1 new and 3 gone", or "" if the sides have the same units.
func (c Comparison) unitsChange() string {
	var parts []string
	for _, verdict := range []compare.Verdict{compare.Added, compare.Removed} {
		if n := c.countUnits(func(u compare.Unit) bool { return u.Verdict == verdict }); n > 0 {
			parts = append(parts, words.Number(n)+" "+VerdictOf(compare.Group{Verdict: verdict}).Text)
		}
	}
	return strings.Join(parts, " and ")
}

// pooled says in a heading that its groups are summed over units.
func (c Comparison) pooled(heading string) string {
	if c.Units == nil {
		return heading
	}
	if shared := c.countUnits(isOnBothSides); shared > 0 && shared < len(c.Units) {
		return heading + ", over the units on both sides"
	}
	return heading + ", over all units"
}

func isOnBothSides(u compare.Unit) bool { return min(u.Base.Count, u.New.Count) > 0 }

func (c Comparison) estateEffect(e compare.Effect) []Phrase {
	switch {
	case e.Kind == spans.Group:
		return []Phrase{Plain("time between runs.")}
	case e.Unit == "":
		return []Phrase{Plain("Terragrunt's own runs of "), Code.Of(e.Name), Plain(".")}
	}
	g := c.Units[slices.IndexFunc(c.Units, func(u compare.Unit) bool { return u.Unit == e.Unit })].Group
	return append(c.subject(g), Plain(", "), VerdictOf(g), Plain(": "+unitChange(g)+"."))
}

func unitChange(g compare.Group) string {
	text := fromTo(timeOf(g.Base, g.Base.Median), timeOf(g.New, g.New.Median))
	if g.Through != "" {
		text += ", mostly in " + g.Through
	}
	return text
}
