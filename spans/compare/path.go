package compare

import (
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// An account is where a span's own time is booked: the time in none of its children.
type account struct {
	phase string
	key
	asleep bool // it is the wait before one of the group's calls
}

// A ledger books the time of one run to accounts.
type ledger struct {
	*collector
	root *spans.Span
}

// bookPath adds a run's path, and all of its work, to the accounts.
func (c *collector) bookPath(t *spans.Trace) {
	l := ledger{c, t.Root}
	type identity struct {
		id   spans.SpanID // zero in a trace that was never given ids
		name string
	}
	steps := map[identity][]analysis.PathStep{}
	for _, step := range analysis.PathOf(t) {
		steps[identity{step.Span, step.Name}] = append(steps[identity{step.Span, step.Name}], step)
	}
	for s, parent := range t.Root.All() {
		if parent != nil && holdsWork(parent.Kind) && !holdsWork(s.Kind) {
			l.book(&c.work, s, parent, s.Start, s.End)
		}
		id := identity{s.ID, s.Name}
		if steps[id] == nil {
			continue
		}
		var others []analysis.PathStep
		for _, step := range steps[id] {
			from, to := t.Root.Start.Add(step.Start), t.Root.Start.Add(step.Start+step.Duration)
			if step.Kind == s.Kind && to.After(s.Start) && from.Before(s.End) {
				l.book(&c.path, s, parent, from, to)
			} else {
				others = append(others, step)
			}
		}
		steps[id] = others
	}
}

// holdsWork reports whether spans of a kind hold unrelated pieces of work.
func holdsWork(kind spans.Kind) bool {
	return kind == spans.Run || kind == spans.Phase || kind == spans.Provider
}

// book divides a stretch of a span among the innermost spans that cover it. Of
// children that overlap, the earlier has the time.
func (l ledger) book(accounts *map[account]time.Duration, s, parent *spans.Span, from, to time.Time) {
	if s.Attrs.Str(spans.KeyWaitReason) == spans.WaitApproval {
		return
	}
	own, at := to.Sub(from), from
	for _, child := range s.Children {
		// A provider is on the path for its start, and a phase for the gaps between its work.
		if s.Kind == spans.Run || s.Kind == spans.Phase || !child.Start.Before(to) {
			break
		}
		start, end := later(at, child.Start), earlier(to, child.End)
		if end.After(start) && child.Kind != spans.Resource {
			l.book(accounts, child, s, start, end)
			own, at = own-end.Sub(start), end
		}
	}
	if own > 0 {
		add(accounts, l.accountOf(s, parent, from), own)
	}
}

func (l ledger) accountOf(s, parent *spans.Span, at time.Time) account {
	a := account{key: l.keyOf(s)}
	for _, phase := range l.root.Children {
		if phase.Kind == spans.Phase && !at.Before(phase.Start) {
			a.phase = phase.Name
		}
	}
	switch reason := s.Attrs.Str(spans.KeyWaitReason); {
	case s.Kind == spans.Resource && parent.Kind == spans.Provider:
		a.provider = parent.Service.Name
	case s.Kind == spans.Run:
		a.name = "" // which is the program's, and may differ
	case reason == spans.WaitBackoff || reason == spans.WaitPoll:
		i, _ := slices.BinarySearchFunc(parent.Children, s.End, startsAt)
		if next := slices.IndexFunc(parent.Children[i:], func(s *spans.Span) bool { return s.Kind == spans.HTTP }); next >= 0 {
			a.key, a.asleep = l.keyOf(parent.Children[i+next]), true
		}
	}
	return a
}

func startsAt(s *spans.Span, t time.Time) int { return s.Start.Compare(t) }

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
