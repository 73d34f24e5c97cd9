package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/trend"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

// How much of a trend is listed without --all.
const (
	maxChanges = 12
	maxDrifts  = 3
	maxPoints  = 20
	maxSteady  = 6
)

// A Trend is a history with what the reader needs to know of its making.
type Trend struct {
	*trend.Result
	Options compare.Options
	By      string
	// Series holds all that were read. The result is of the one at Chosen.
	Series []*trend.Series
	Chosen int
	// Unread has a message for each file that could not be read to its end.
	Unread []string
	// All lists every change, point and group. JSON always has the first two.
	All bool
}

// Write writes the trend. Text leaves the warnings to standard error.
func (t Trend) Write(w io.Writer, format Format) error { return writeResult(w, format, t) }

func (t Trend) writePage(p *Page) {
	t.Answer().write(p, p.Title)
	writeWarnings(p, t.Cautions())
	t.writeTracks(p)
	t.writePoints(p)
}

// Cautions returns the warnings, and what was left out.
func (t Trend) Cautions() (cautions []string) {
	if len(t.Unread) > 0 {
		cautions = append(cautions, fmt.Sprintf("could not read %s", words.Count(len(t.Unread), "file")))
	}
	for i, s := range t.Series {
		switch {
		case i == t.Chosen:
		case len(cautions) < maxChanges || t.All:
			cautions = append(cautions, fmt.Sprintf("left out other work, which --series %d follows: %s", i+1, describeSeries(s)))
		case i == len(t.Series)-1:
			cautions = append(cautions, fmt.Sprintf("there are %s series in all, which --all lists", words.Number(len(t.Series))))
		}
	}
	return append(cautions, t.Warnings...)
}

func describeSeries(s *trend.Series) string {
	text := fmt.Sprintf("%s of %s", words.Count(len(s.Runs), "run"), cmp.Or(s.Command, "an unknown command"))
	for _, part := range [][2]string{{" at ", s.LogLevel}, {" in ", s.Place}, {" with ", s.Example}} {
		if part[1] != "" {
			text += part[0] + part[1]
		}
	}
	return text
}

// Answer says where each change came, and how large it is.
func (t Trend) Answer() Digest {
	runs := 0
	for _, point := range t.Points {
		runs += point.Runs
	}
	found, span := "No change found", "at "+t.Points[0].Label
	switch changes, drifts := words.Count(len(t.Changes), "change"), words.Count(len(t.Drifts), "drift"); {
	case len(t.Changes) > 0 && len(t.Drifts) > 0:
		found = changes + " and " + drifts
	case len(t.Changes) > 0:
		found = changes
	case len(t.Drifts) > 0:
		found = drifts + " and no other change"
	}
	if len(t.Points) > 1 {
		span = fmt.Sprintf("from %s to %s", t.Points[0].Label, t.Points[len(t.Points)-1].Label)
	}
	a := Digest{Title: fmt.Sprintf("%s in %s of %s, %s", found, words.Count(runs, "run"), cmp.Or(t.Series[t.Chosen].Command, "an unknown command"), span)}
	changes, drifts := t.leadingChanges(), t.leadingDrifts()
	for at, point := range t.Points {
		item := func(phrases ...Phrase) {
			a.Items = append(a.Items, append([]Phrase{Plain("At "), Bold.Of(point.Label), Plain(", ")}, phrases...))
		}
		for _, c := range slices.Concat(changes, t.Unconfirmed) {
			if c.At == at {
				item(Code.Of(t.TrackName(c.Track)), Plain(" "), changeVerdict(c), Plain(": "+changeSize(c)+"."))
			}
		}
		for _, d := range drifts {
			if d.At == at {
				item(Plain(fmt.Sprintf("drift: %s (%s).", movedAlike(d.Medium, d.Factor), words.Count(d.Groups, "group"))))
			}
		}
	}
	if hidden := len(t.Changes) - len(changes) + len(t.Drifts) - len(drifts); hidden > 0 {
		a.Items = append(a.Items, []Phrase{Plain(fmt.Sprintf("%s more, all smaller; --all lists them.", words.Number(hidden)))})
	}
	if len(drifts) > 0 {
		a.Items = append(a.Items, []Phrase{Plain("Drift may be a provider-wide change: that cannot be told from a lasting change of machine or network.")})
	}
	if len(t.Points) > 1 {
		a.Note = fmt.Sprintf("Searched %s of %s for a lasting change of at least %.4g%% and %s a run. Times are typical ones, with each run's drift taken out where it can be measured.",
			words.Number(t.Tested), words.Count(len(t.Tracks), "group"), 100*t.Options.MinRelative, words.Duration(t.Options.MinAbsolute))
	}
	return a
}

// leadingChanges returns the changes to list, largest first.
func (t Trend) leadingChanges() []trend.Change {
	changes := slices.SortedStableFunc(slices.Values(t.Changes), func(a, b trend.Change) int { return cmp.Compare(b.Added.Abs(), a.Added.Abs()) })
	if t.All {
		return changes
	}
	return changes[:min(len(changes), maxChanges)]
}

func (t Trend) leadingDrifts() []trend.Drift {
	size := func(d trend.Drift) float64 { return max(d.Factor, 1/d.Factor) }
	drifts := slices.SortedStableFunc(slices.Values(t.Drifts), func(a, b trend.Drift) int { return cmp.Compare(size(b), size(a)) })
	if t.All {
		return drifts
	}
	return drifts[:min(len(drifts), maxDrifts)]
}

func changeVerdict(c trend.Change) Phrase {
	switch c.Verdict {
	case compare.Slower:
		return (Red | Bold).Of("got slower")
	case compare.Faster:
		return Green.Of("got faster")
	case compare.MoreCalls:
		return (Red | Bold).Of("is called more often")
	case compare.Added:
		return Yellow.Of("is new")
	case compare.Removed:
		return Plain("is gone")
	}
	return Yellow.Of("took longer in the last run alone, which is no change yet")
}

func changeSize(c trend.Change) string {
	switch c.Verdict {
	case compare.Added, compare.Removed:
		return words.Duration(c.Before+c.After) + " a call"
	case compare.MoreCalls:
		return fromTo(decimal(c.BaseCalls), decimal(c.NewCalls)) + " calls per resource"
	}
	return fmt.Sprintf("%s (%s)", fromTo(words.Duration(c.Before), words.Duration(c.After)), ChangeMark(c))
}

// ChangeMark says a change in a word or two.
func ChangeMark(c trend.Change) string {
	if c.Verdict == compare.Added || c.Verdict == compare.Removed || c.Verdict == compare.MoreCalls {
		return VerdictOf(compare.Group{Verdict: c.Verdict}).Text
	}
	if times := float64(c.After) / float64(max(1, c.Before)); times >= 10 {
		return fmt.Sprintf("×%.0f", times)
	}
	return fmt.Sprintf("%+.0f%%", 100*float64(c.After-c.Before)/float64(max(1, c.Before)))
}

// TrackName adds the provider where there is more than one to choose from.
func (t Trend) TrackName(track *trend.Track) string {
	if track.Kind == spans.Run {
		return "unit " + track.Name
	}
	if track.Provider != "" && slices.ContainsFunc(t.Tracks, func(other *trend.Track) bool { return other.Provider != "" && other.Provider != track.Provider }) {
		return shortProvider(track.Provider) + ": " + track.Name
	}
	return track.Name
}

// Shown returns the groups that changed, and the longest of the others.
func (t Trend) Shown() (changed, others []*trend.Track) {
	for _, c := range slices.Concat(t.leadingChanges(), t.Unconfirmed) {
		if !slices.Contains(changed, c.Track) {
			changed = append(changed, c.Track)
		}
	}
	for _, track := range t.Tracks {
		if !slices.Contains(changed, track) && (t.All || len(others) < maxSteady) {
			others = append(others, track)
		}
	}
	return changed, others
}

// Walls returns the wall time of each point as a track.
func (t Trend) Walls() *trend.Track {
	track := &trend.Track{Group: trend.Group{Name: "wall time"}}
	for i, point := range t.Points {
		track.Samples = append(track.Samples, trend.Sample{Point: i, Time: point.Wall})
	}
	return track
}

func (t Trend) writeTracks(p *Page) {
	var rows [][]Phrase
	cells := min(len(t.Points), maxSparks)
	add := func(style Style, tracks ...*trend.Track) {
		for _, track := range tracks {
			times := track.Medians(len(t.Points), cells)
			seen := slices.DeleteFunc(slices.Clone(times), func(d time.Duration) bool { return d == 0 })
			if len(seen) > 0 {
				rows = append(rows, []Phrase{Plain(words.Duration(seen[0])), style.Of(sparkline(times)), Plain(words.Duration(seen[len(seen)-1])), Code.Of(t.TrackName(track))})
			}
		}
	}
	changed, others := t.Shown()
	add(Code, t.Walls())
	add(Code|Yellow, changed...)
	add(Code, others...)
	p.Heading("By " + t.By)
	p.Table([]Column{{Title: "first", Right: true}, {}, {Title: "last", Right: true}, {Title: "what"}}, rows)
	if hidden := len(t.Tracks) - len(changed) - len(others); hidden > 0 {
		p.Paragraph(Faint.Of(fmt.Sprintf("%s more; --all lists them.", words.Number(hidden))))
	}
}

func (t Trend) writePoints(p *Page) {
	if len(t.Points) > maxPoints && !t.All {
		return
	}
	p.Heading("Points")
	p.Table([]Column{{Title: "runs", Right: true}, {Title: "wall time", Right: true}, {Title: t.By}}, each(t.Points, func(point trend.Point) []Phrase {
		return []Phrase{Plain(words.Number(point.Runs)), Plain(words.Duration(point.Wall)), Plain(point.Label)}
	}))
}
