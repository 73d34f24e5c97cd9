package tree

import (
	"time"

	"github.com/tfspan/tfspan/convert/internal/attribute"
	"github.com/tfspan/tfspan/spans"
)

// resolution is that of a log's times. Moving a span by less changes nothing
// that the log says.
const resolution = time.Millisecond

// fitRun makes every span end after it starts and lie inside its parent, and
// keeps the phases end to end.
func fitRun(root *spans.Span) {
	var previous *spans.Span
	for _, s := range root.Children {
		if s.Kind != spans.Phase && s.Attrs.Str(spans.KeyWaitReason) != spans.WaitApproval {
			fit(s, root, root.Start)
			continue
		}
		// Spans of no length have pushed the last phase's end on by microseconds.
		floor := s.Start
		if previous != nil {
			floor = previous.End
		}
		fit(s, root, floor)
		if previous != nil && previous.End.Before(s.Start) {
			s.Start = previous.End
		}
		previous = s
	}
	enclose(root)
	if previous != nil {
		root.Children[0].Start, previous.End = root.Start, root.End
	}
}

func fit(s, parent *spans.Span, floor time.Time) {
	if early := floor.Sub(s.Start); early > 0 && early < resolution {
		s.Start = floor
	}
	if s.Timing == spans.Unfinished && s.End.Before(parent.End) {
		s.End = parent.End
	}
	for _, child := range s.Children {
		fit(child, s, floor)
	}
	enclose(s)
}

// enclose widens a span to hold its children, which are never cut.
func enclose(s *spans.Span) {
	start, end := s.Start, s.End
	for _, child := range s.Children {
		if child.Start.Before(s.Start) {
			s.Start = child.Start
		}
		if child.End.After(s.End) {
			s.End = child.End
		}
	}
	if s.Timing == spans.Logged && max(start.Sub(s.Start), s.End.Sub(end)) > attribute.RelayLag {
		s.Timing = spans.Inferred
	}
	if s.Duration() < spans.MinDuration {
		s.End = s.Start.Add(spans.MinDuration)
	}
}
