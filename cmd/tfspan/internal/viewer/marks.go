package viewer

import (
	"cmp"
	"strings"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// The flags of a packed span.
const (
	flagFailed = 1 << iota
	flagThrottled
	flagGuess
	flagInferred
	flagUnfinished
	flagCritical
	flagInterrupted
	flagUnreliable
)

// remarks are what only a few spans have. Times are microseconds.
type remarks struct {
	// Starting is how much of a provider or a phase counts as [analysis.Plugins].
	Starting int64 `json:"starting,omitempty"`
	// Busy is a unit's time in the ranking.
	Busy int64 `json:"busy,omitempty"`
	// Cause is the first of a run in a group, or of a unit's longest run.
	Cause string `json:"cause,omitempty"`
}

// marks are what a report adds to the rows of its spans.
type marks struct {
	outcome  analysis.Outcome
	critical map[spans.SpanID]bool
	remarks  map[spans.SpanID]remarks
}

func marksOf(report *analysis.Report, path []analysis.PathStep) marks {
	m := marks{report.Outcome, map[spans.SpanID]bool{}, map[spans.SpanID]remarks{}}
	for _, step := range path {
		m.critical[step.Span] = true
	}
	if report.Estate == nil {
		return m
	}
	for _, step := range report.RunPath {
		m.critical[step.Span] = true
	}
	for _, run := range report.Estate.Runs {
		if len(run.Causes) > 0 {
			m.remarks[run.Span] = remarks{Cause: render.Printable(run.Causes[0].Message)}
		}
	}
	for _, unit := range report.Estate.Units {
		m.critical[laneID(unit.Name)] = unit.OnPath
		m.remarks[laneID(unit.Name)] = remarks{Busy: unit.Duration.Microseconds(), Cause: m.remarks[unit.Span].Cause}
	}
	return m
}

func (m marks) remarksOn(s, parent *spans.Span) remarks {
	switch {
	case s.Kind == spans.Provider:
		return remarks{Starting: analysis.StartedBy(s, parent).Sub(s.Start).Microseconds()}
	case s.Kind == spans.Phase && s.Name == spans.PhaseLoadSchemas:
		return remarks{Starting: s.Duration().Microseconds()}
	}
	return m.remarks[s.ID]
}

func (m marks) flagsOf(s *spans.Span) (flags int) {
	set := func(flag int, on bool) {
		if on {
			flags |= flag
		}
	}
	// creating the queue: context canceled
	wasStopped := m.outcome == analysis.Interrupted && (s.Kind == spans.Group || strings.Contains(s.Error, "context canceled"))
	set(flagFailed, s.Failed)
	set(flagThrottled, s.Attrs.Bool(spans.KeyThrottled))
	set(flagGuess, s.Match == spans.Guess)
	set(flagInferred, s.Timing == spans.Inferred)
	set(flagUnfinished, s.Timing == spans.Unfinished)
	set(flagCritical, m.critical[s.ID])
	set(flagInterrupted, wasStopped || s.Attrs.Bool(spans.KeyInterrupted))
	set(flagUnreliable, s.Attrs.Bool(spans.KeyTimesUnreliable))
	return flags
}

// toneOf names a span's colour in page.css.
func toneOf(s *spans.Span) string {
	if s.Kind == spans.Provider {
		return "process"
	}
	return cmp.Or(string(analysis.CategoryOf(s)), string(s.Kind))
}
