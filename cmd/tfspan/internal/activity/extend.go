package activity

import (
	"time"

	"github.com/tfspan/tfspan/spans"
)

// Extend draws what was open at the end of a growing log up to now, so that a
// silence has its length. It renews the ids.
func Extend(t *spans.Trace, now time.Time) {
	end, now := t.Root.End, now.UTC().Truncate(time.Microsecond)
	if !now.After(end) {
		return
	}
	var extend func(s *spans.Span)
	extend = func(s *spans.Span) {
		if s.Timing != spans.Unfinished || end.Sub(s.End) > spans.MinDuration*10 {
			return
		}
		s.End = now
		for _, child := range s.Children {
			extend(child)
		}
	}
	extend(t.Root)
	t.Identify()
}
