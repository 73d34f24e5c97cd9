package tree

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/convert/internal/attribute"
	"github.com/tfspan/tfspan/spans"
)

// announcedSpans adds the waits that the log tells of, once a parent has those
// that its calls imply. No time is counted twice.
func announcedSpans(parent *spans.Span, waits []attribute.Wait, service spans.Service) {
	// A vague wait fills what the others leave.
	for _, vague := range []bool{false, true} {
		for _, w := range waits {
			if isVague(w) == vague {
				addAnnounced(parent, w, service)
			}
		}
	}
}

// isVague reports whether a wait has no length of its own.
func isVague(w attribute.Wait) bool { return w.Reason == spans.WaitPoll && w.Announced == 0 }

func addAnnounced(parent *spans.Span, w attribute.Wait, service spans.Service) {
	if !w.End.Known() {
		w.End.Time = parent.End.UnixNano()
		if parent.Timing == spans.Unfinished {
			w.Timing = spans.Unfinished
		}
	}
	length := time.Duration(w.End.Time - w.Start.Time)
	if w.Timing != spans.Unfinished && (length < attribute.MinIdle || isVague(w) && length < minPause) {
		return
	}
	overlaps := func(s *spans.Span) bool {
		shared := min(s.End.UnixNano(), w.End.Time) - max(s.Start.UnixNano(), w.Start.Time)
		return s.Kind == spans.Wait && shared > int64(min(length, s.Duration())/2)
	}
	// A gap that holds a lock or a rate limit is no poll.
	if w.Reason == spans.WaitProviderLock || w.Throttled {
		parent.Children = slices.DeleteFunc(parent.Children, func(s *spans.Span) bool {
			return overlaps(s) && s.Attrs.Str(spans.KeyWaitReason) == spans.WaitPoll
		})
	}
	if w.Reason == spans.WaitProviderLock || !slices.ContainsFunc(parent.Children, overlaps) {
		announcedSpan(parent, w).Service = service
	}
}

var waitNames = map[string]string{spans.WaitProviderLock: "provider lock"}

func announcedSpan(parent *spans.Span, w attribute.Wait) *spans.Span {
	s := waitSpan(parent, cmp.Or(waitNames[w.Reason], w.Reason), w.Reason, w.Start, w.End, w.Timing)
	if w.Throttled {
		s.Attrs.SetBool(spans.KeyThrottled, true)
	}
	if w.Timing == spans.Unfinished && w.Announced > 0 {
		s.Attrs.SetInt(spans.KeyRetryAfterMS, w.Announced.Milliseconds())
	}
	if w.Guessed {
		s.Attrs.SetBool(spans.KeyParentGuessed, true)
	}
	return s
}
