package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

// How many groups are listed without --all.
const (
	maxTimeAdded = 12
	maxOthers    = 5
)

// writeCauses lists what lies inside the phases, the largest change first.
func (c Comparison) writeCauses(p *Page) {
	var added, saved, unmatched, rest []compare.Group
	for _, g := range c.Groups {
		isNews := g.Cause != "" || g.Kind == spans.HTTP && (g.Verdict == compare.Added || g.Verdict == compare.Removed)
		switch {
		case g.Kind == spans.Phase, c.isEcho(g) && !c.All:
		case !isNews:
			rest = append(rest, g)
		case g.Verdict == compare.NotComparable && min(g.Base.Count, g.New.Count) == 0:
			unmatched = append(unmatched, g) // its time may well be on both sides
		case g.TimeAdded >= 0:
			added = append(added, g)
		default:
			saved = append(saved, g)
		}
	}
	slices.Reverse(saved)
	c.writeGroups(p, "Time added", added, maxTimeAdded)
	if len(added) > 0 {
		p.Paragraph(Faint.Of("Times are summed over concurrent calls, and an RPC's include those of its API calls."))
	}
	if c.WallComparable {
		c.writeGroups(p, "Time saved", saved, maxOthers)
	} else {
		c.writeGroups(p, "Less time logged", saved, maxOthers)
	}
	slices.SortStableFunc(unmatched, func(a, b compare.Group) int { return cmp.Compare(b.TimeAdded.Abs(), a.TimeAdded.Abs()) })
	c.writeGroups(p, "Seen on one side only", unmatched, maxOthers)
	if c.All {
		c.writeGroups(p, "Little changed", rest, len(rest))
	}
}

func (c Comparison) writeGroups(p *Page, heading string, groups []compare.Group, limit int) {
	if len(groups) == 0 {
		return
	}
	if c.All || limit > len(groups) {
		limit = len(groups)
	}
	heading = c.pooled(heading)
	if c.Base.Runs+c.New.Runs > 2 {
		heading += ", per run"
	}
	p.Heading(heading)
	if p.markdown {
		c.writeWideTable(p, groups[:limit])
	} else {
		c.writeEntries(p, groups[:limit])
	}
	if hidden := len(groups) - limit; hidden > 0 {
		p.Paragraph(Faint.Of(fmt.Sprintf("%s more; --all lists them.", words.Number(hidden))))
	}
}

func (c Comparison) writeWideTable(p *Page, groups []compare.Group) {
	columns := []Column{{Title: "added", Right: true}, {Title: "what"}, {Title: "verdict"}, {Title: "change"}}
	for _, title := range figureTitles {
		columns = append(columns, Column{Title: title, Right: true})
	}
	var rows [][]Phrase
	for _, g := range groups {
		row := []Phrase{Plain(signed(g.TimeAdded)), Code.Of(c.GroupName(g)), VerdictOf(g), Plain(c.explain(g))}
		for _, figure := range c.figures(g) {
			row = append(row, Plain(figure))
		}
		rows = append(rows, row)
	}
	p.Table(columns, rows)
}

// writeEntries gives each group a few short lines, which fit a terminal.
func (c Comparison) writeEntries(p *Page, groups []compare.Group) {
	const gutter = "           "
	for _, g := range groups {
		added := signed(g.TimeAdded)
		head := []Phrase{Plain(added + "  "), (Code | Bold).Of(c.GroupName(g)), Plain("  "), VerdictOf(g)}
		if why := c.explain(g); why != "" {
			head = append(head, Plain(": "+why))
		}
		p.begin(bodyBlock)
		p.wrap(gutter[:max(len(indent), len(gutter)-len(added)-2)], gutter, head)
		var figures []Phrase
		for i, figure := range c.figures(g) {
			figures = append(figures, (Code | Faint).Of(figureTitles[i]+" "+figure+"   "))
		}
		p.wrap(gutter, gutter, figures)
		c.writeSpread(p, gutter, g)
	}
}

var figureTitles = []string{"count", "median", "p95", "total"}

// figures returns a pair of values for each of [figureTitles].
func (c Comparison) figures(g compare.Group) []string {
	return []string{
		c.counts(g.Base.Count, g.New.Count),
		fromTo(timeOf(g.Base, g.Base.Median), timeOf(g.New, g.New.Median)),
		fromTo(timeOf(g.Base, g.Base.P95), timeOf(g.New, g.New.P95)),
		fromTo(c.totals(g)),
	}
}

func timeOf(side compare.Stats, d time.Duration) string {
	if side.Count == 0 {
		return "none"
	}
	return words.Duration(d)
}

// totals returns a group's time in one run of each side.
func (c Comparison) totals(g compare.Group) (base, next string) {
	return timeOf(g.Base, g.Base.Total/time.Duration(c.Base.Runs)), timeOf(g.New, g.New.Total/time.Duration(c.New.Runs))
}

// counts returns two sums as they are for one run.
func (c Comparison) counts(base, next int) string {
	return fromTo(decimal(float64(base)/float64(c.Base.Runs)), decimal(float64(next)/float64(c.New.Runs)))
}

func decimal(x float64) string {
	if x >= 100 {
		return words.Number(int(math.Round(x)))
	}
	return strconv.FormatFloat(math.Round(100*x)/100, 'f', -1, 64)
}

// GroupName adds the provider where there is more than one to choose from.
func (c Comparison) GroupName(g compare.Group) string {
	if g.Provider == "" || len(c.providerNames()) < 2 {
		return g.Name
	}
	return shortProvider(g.Provider) + ": " + g.Name
}

func hasDrifted(g compare.Group) bool { return compare.Drift{Factor: g.Drift}.Matters() }

// VerdictOf returns a group's verdict in words.
func VerdictOf(g compare.Group) Phrase {
	switch g.Verdict {
	case compare.Slower:
		return (Red | Bold).Of("slower")
	case compare.MoreCalls:
		return (Red | Bold).Of("more calls")
	case compare.Faster:
		return Green.Of("faster")
	case compare.Added:
		return Yellow.Of("new")
	case compare.Removed:
		return Plain("gone")
	case compare.TooFew:
		return Plain("untested")
	case compare.NotComparable:
		return Yellow.Of("not comparable")
	}
	if g.Cause == compare.Latency {
		return Plain("not significant")
	}
	if g.Kind == spans.Run {
		return Plain("similar length")
	}
	if hasDrifted(g) {
		return Plain("within drift")
	}
	return Plain("same speed")
}

// explain says what the verdict and the figures do not.
func (c Comparison) explain(g compare.Group) string {
	var notes []string
	note := func(is bool, text string) {
		if is {
			notes = append(notes, text)
		}
	}
	direction := func(more, less string) string {
		if g.TimeAdded < 0 {
			return less
		}
		return more
	}
	note(g.Reason != "", g.Reason)
	if g.Reason == "" && g.Base.Count > 0 && g.New.Count > 0 {
		isJudged := g.Verdict == compare.Slower || g.Verdict == compare.Faster
		note(g.Cause == compare.Latency && !isJudged, direction("took longer", "took less time"))
		note(g.Cause == compare.Resources, direction("more", "fewer")+" resources")
		note(g.Cause == compare.Throttling, direction("more", "less")+" throttling")
		note(g.Cause == compare.Retries, direction("more", "fewer")+" retries")
		note(g.Cause == compare.Polling, direction("more", "less")+" polling")
		rateMoved := decimal(g.Base.PerResource) != decimal(g.New.PerResource)
		note(g.Cause == compare.Calls && !rateMoved && g.Verdict != compare.MoreCalls, direction("more", "fewer")+" of them")
		note(rateMoved, c.callChange(g))
	}
	note(g.Reason == "" && g.Through != "", "mostly in "+g.Through)
	note(g.Base.Throttled+g.New.Throttled > 0, "throttled "+c.counts(g.Base.Throttled, g.New.Throttled))
	note(g.Base.Retries > g.Base.Throttled || g.New.Retries > g.New.Throttled, "retries "+c.counts(g.Base.Retries, g.New.Retries))
	note(g.Base.Polls+g.New.Polls > 0, "polls "+c.counts(g.Base.Polls, g.New.Polls))
	note(g.Base.Waited+g.New.Waited > 0, "waited "+fromTo(
		words.Duration(g.Base.Waited/time.Duration(c.Base.Runs)), words.Duration(g.New.Waited/time.Duration(c.New.Runs))))
	note(g.Base.Unfinished+g.New.Unfinished > 0, "unfinished "+c.counts(g.Base.Unfinished, g.New.Unfinished))
	return strings.Join(notes, ", ")
}

func (c Comparison) callChange(g compare.Group) string {
	if g.Base.PerResource+g.New.PerResource == 0 {
		return c.counts(g.Base.Count, g.New.Count) + " calls"
	}
	return fromTo(decimal(g.Base.PerResource), decimal(g.New.PerResource)) + " calls per resource"
}
