package activity

import (
	"time"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

// maxDelay is the most that a line is taken to be late. One that is older when
// it arrives was written by another clock, or is being replayed.
const maxDelay = time.Hour

// A Snapshot is a run in progress, and when its log last grew.
type Snapshot struct {
	*convert.Run
	Grew time.Time
}

// Now returns the present by the log's clock.
func (s Snapshot) Now() time.Time {
	if skew := s.Grew.Sub(s.Trace.Root.End); skew < -time.Second || skew > maxDelay {
		return time.Now().Add(-skew)
	}
	return time.Now()
}

// Status returns what the run is doing at present.
func (s Snapshot) Status() Status { return At(s.Trace, s.Now()) }

// Extend draws what was open at the end of the log up to the present, so that a
// silence has its length. It changes the trace and renews its ids.
func (s Snapshot) Extend() {
	end, now := s.Trace.Root.End, s.Now().UTC().Truncate(time.Microsecond)
	if now.After(end) {
		extend(s.Trace.Root, end, now)
		s.Trace.Identify()
	}
}

func extend(s *spans.Span, end, now time.Time) {
	if isOpen(s, end) {
		s.End = now
		for _, child := range s.Children {
			if child.Kind == spans.Run { // each of a group's has a last line of its own
				end = child.End
			}
			extend(child, end, now)
		}
	}
}
