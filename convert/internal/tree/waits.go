package tree

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/convert/internal/attribute"
	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// minPause is a gap too long to be the provider's own work between two calls.
const minPause = time.Second

// An attempt is a call in its place among its parent's others.
type attempt struct {
	attribute.Call
	resends int  // how often it had been sent before
	before  wait // it has no reason if there was none
}

// release moves the start of a call that was kept back, and returns the wait
// before it. The log ends at end.
func (c *attempt) release(end event.Pos) attribute.Wait {
	w := attribute.Wait{Reason: spans.WaitBackoff, Start: c.Start, End: c.HeldUntil, Timing: spans.Inferred, Throttled: true}
	if c.Timing != spans.Unfinished {
		w.End.Time, c.Timing = min(w.End.Time, c.End.Time), spans.Inferred
	} else if w.End.Time > end.Time {
		w.End, w.Timing = end, spans.Unfinished
	}
	c.Start.Time = w.End.Time
	return w
}

// A wait is the idle time before a call.
type wait struct {
	reason     string
	start, end event.Pos
	timing     spans.Timing
}

// A history follows the calls of one parent, to number retries and find waits.
type history struct {
	// shared is set when the calls are those of many resources, so that the time
	// between two of them is nobody's wait unless they are the same call.
	shared bool

	count     map[uint64]int // by fingerprint
	last      map[uint64]*attempt
	previous  *attempt
	busyUntil event.Pos
}

// findAttempts orders the calls of one parent, and finds its retries and waits.
// It overwrites room.
func findAttempts(room []attempt, calls []*attribute.Call, shared bool) []attempt {
	attempts := room[:0]
	for _, c := range calls {
		attempts = append(attempts, attempt{Call: *c})
	}
	if len(calls) == 0 || len(calls) == 1 && calls[0].Request.Attempt <= 1 && calls[0].Resends == 0 {
		return attempts
	}
	slices.SortStableFunc(attempts, func(a, b attempt) int { return cmp.Compare(a.Start.Line, b.Start.Line) })
	h := history{shared: shared, count: map[uint64]int{}, last: map[uint64]*attempt{}}
	for _, c := range calls {
		h.count[c.Request.Fingerprint]++
	}
	for i := range attempts {
		c := &attempts[i]
		h.discountSleep(c)
		c.resends = h.resendsOf(c)
		if w, ok := h.waitBefore(c); ok && w.end.Time > w.start.Time {
			c.before = w
		}
		h.last[c.Request.Fingerprint], h.previous = c, c
		if c.End.Time >= h.busyUntil.Time {
			h.busyUntil = c.End
		}
	}
	return attempts
}

// discountSleep shortens a poll whose start is not logged. It is bounded only by
// the previous poll's end, which would make the waiter's sleep look like a slow
// API, so it is taken to be as long as the previous one.
func (h *history) discountSleep(c *attempt) {
	same := h.last[c.Request.Fingerprint]
	if c.Timing == spans.Inferred && c.Response != nil && same != nil && same == h.previous && same.Response != nil {
		c.Start.Time = max(c.Start.Time, c.End.Time-(same.End.Time-same.Start.Time))
	}
}

func (h *history) waitBefore(c *attempt) (wait, bool) {
	same := h.last[c.Request.Fingerprint]
	if c.Request.Fingerprint == 0 {
		return wait{}, false // its request was not logged
	}
	if c.Resends > 0 || same != nil && same.Then != nil {
		return wait{}, false // it was announced
	}
	if c.resends > 0 {
		if same == nil || same.Response == nil {
			return wait{}, false // the attempt and the backoff cannot be told apart
		}
		timing := spans.Inferred
		if (c.Request.Attempt > 1 || same.Response.RetryAfter > 0) && !c.Guessed() && !same.Guessed() {
			timing = spans.Logged
		}
		return wait{spans.WaitBackoff, same.End, c.Start, timing}, true
	}
	polled := c.Operation() == attribute.PollsOperation
	if h.previous == nil || !c.Request.Reads && !polled {
		return wait{}, false
	}
	if h.shared {
		// Two resources can ask the same thing, but not often with all else idle between.
		repeats := same == h.previous && h.count[c.Request.Fingerprint] > 2 && c.Start.Time-h.busyUntil.Time >= int64(2*minPause)
		polls := same != nil && same.Response != nil && (repeats || polled)
		if !polls {
			return wait{}, false
		}
		return wait{spans.WaitPoll, same.End, c.Start, spans.Inferred}, c.Start.Time-same.End.Time >= int64(attribute.MinIdle)
	}
	gap := time.Duration(c.Start.Time - h.busyUntil.Time)
	polls := (same == h.previous || polled) && gap >= attribute.MinIdle ||
		h.count[c.Request.Fingerprint] > 1 && gap >= minPause ||
		h.previous.Response != nil && h.previous.Response.RetryAfter > 0 && gap >= h.previous.Response.RetryAfter ||
		!h.previous.Request.Reads && gap >= 2*minPause // a waiter's first delay
	return wait{spans.WaitPoll, h.busyUntil, c.Start, spans.Inferred}, polls && h.previous.Response != nil
}

// resendsOf returns how many attempts came before c.
func (h *history) resendsOf(c *attempt) int {
	same := h.last[c.Request.Fingerprint]
	if c.Request.Fingerprint == 0 || c.Resends > 0 {
		return c.Resends
	}
	// Without a request id, the line that announces a retry may be another call's.
	if c.Request.Attempt > 1 && (c.Origin.RequestID != "" || c.Origin.Core || same != nil) {
		return c.Request.Attempt - 1
	}
	if same == nil || same.End.Time > c.Start.Time || same.Timing == spans.Unfinished || same.Request.Unanswered {
		return 0
	}
	// A provider's own retry loop sends the call afresh. Not finding something is
	// an answer, though, and asking again is polling.
	e := same.Response
	transient := e == nil || e.Transient()
	if transient || same.Then != nil || e.ErrorType != "" && !e.NotFound && !h.shared && same == h.previous {
		return same.resends + 1
	}
	return 0
}
