package spans

import (
	"slices"
	"time"
)

// Shift moves the whole trace in time. Like the other edits it renews ids that
// [Trace.Identify] gave, and leaves any that the caller has set. To hash a trace
// only once for several edits, clear the root's id first and call Identify last.
func (t *Trace) Shift(by time.Duration) {
	defer t.renewIDsAfter()()
	for s := range t.Root.All() {
		s.Start, s.End = s.Start.Add(by), s.End.Add(by)
	}
}

// Prune removes the spans that are shorter than limit, adds their number to
// [KeyPrunedSpans] and returns it. It keeps each run, the phases and the approval,
// which cover it, and every span that failed or is unfinished, with its
// ancestors. A link to a removed span goes with it.
func (t *Trace) Prune(limit time.Duration) int {
	defer t.renewIDsAfter()()
	total := 0
	for _, run := range t.Runs() {
		total += run.pruneRun(limit)
	}
	if t.Root.Kind == Group && total > 0 {
		t.Root.countPruned(total)
	}
	return total
}

func (s *Span) countPruned(n int) {
	s.Attrs.SetInt(KeyPrunedSpans, s.Attrs.Int(KeyPrunedSpans)+int64(n))
}

func (t *Trace) pruneRun(limit time.Duration) int {
	removed := map[*Span]bool{}
	var prune func(s *Span) bool
	prune = func(s *Span) bool {
		s.Children = slices.DeleteFunc(s.Children, prune)
		if len(s.Children) > 0 || s.Duration() >= limit || s.Failed || s.Timing == Unfinished || s == t.Root || s.isPartOfRun() {
			return false
		}
		removed[s] = true
		return true
	}
	prune(t.Root)
	if len(removed) == 0 {
		return 0
	}
	for s := range t.Root.All() {
		s.Links = slices.DeleteFunc(s.Links, func(link *Span) bool { return removed[link] })
	}
	t.Root.countPruned(len(removed))
	return len(removed)
}

// isPartOfRun reports whether s is one of the spans that cover a run end to end.
func (s *Span) isPartOfRun() bool {
	return s.Kind == Phase || s.Attrs.Str(KeyWaitReason) == WaitApproval
}
