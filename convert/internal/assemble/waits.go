package assemble

import (
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

const (
	// minIdle is just under the shortest sleep of the SDK's waiters.
	minIdle = 90 * time.Millisecond
	// minPause is a gap too long to be the provider's own work between two calls.
	minPause = time.Second
)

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
	last      map[uint64]*call
	resends   map[*call]int
	previous  *call
	busyUntil event.Pos
}

// findWaits returns the waits among calls, and how often each had been sent before.
func findWaits(calls []*call, shared bool) ([]wait, map[*call]int) {
	if len(calls) == 0 || len(calls) == 1 && calls[0].request.Attempt <= 1 {
		return nil, nil
	}
	slices.SortStableFunc(calls, func(a, b *call) int { return int(a.start.Line - b.start.Line) })
	h := history{shared: shared, count: map[uint64]int{}, last: map[uint64]*call{}}
	for _, c := range calls {
		h.count[c.request.Fingerprint]++
	}
	var waits []wait
	for _, c := range calls {
		h.discountSleep(c)
		if w, ok := h.waitBefore(c); ok && w.end.Time > w.start.Time {
			waits = append(waits, w)
		}
		if h.last[c.request.Fingerprint], h.previous = c, c; c.end.Time >= h.busyUntil.Time {
			h.busyUntil = c.end
		}
	}
	return waits, h.resends
}

// discountSleep shortens a poll whose start is not logged. It is bounded only by
// the previous poll's end, which would make the waiter's sleep look like a slow
// API, so it is taken to be as long as the previous one.
func (h *history) discountSleep(c *call) {
	same := h.last[c.request.Fingerprint]
	if c.timing == spans.Inferred && c.response != nil && same != nil && same == h.previous && same.response != nil {
		c.start.Time = max(c.start.Time, c.end.Time-(same.end.Time-same.start.Time))
	}
}

func (h *history) waitBefore(c *call) (wait, bool) {
	same := h.last[c.request.Fingerprint]
	if c.request.Fingerprint == 0 {
		return wait{}, false // its request was not logged
	}
	if resends := h.resendsOf(c, same); resends > 0 {
		if h.resends == nil {
			h.resends = map[*call]int{}
		}
		if h.resends[c] = resends; same == nil || same.response == nil {
			return wait{}, false // the attempt and the backoff cannot be told apart
		}
		timing := spans.Inferred
		if c.request.Attempt > 1 && !c.guessed && !same.guessed {
			timing = spans.Logged
		}
		return wait{spans.WaitBackoff, same.end, c.start, timing}, true
	}
	if h.previous == nil || !c.reads() {
		return wait{}, false
	}
	if h.shared {
		// Two resources can ask the same thing, but not often with all else idle between.
		repeats := same == h.previous && h.count[c.request.Fingerprint] > 2 && c.start.Time-h.busyUntil.Time >= int64(2*minPause)
		polls := same != nil && same.response != nil && (repeats || strings.Contains(strings.ToLower(c.request.Name), "operation"))
		if !polls {
			return wait{}, false
		}
		return wait{spans.WaitPoll, same.end, c.start, spans.Inferred}, c.start.Time-same.end.Time >= int64(minIdle)
	}
	gap := time.Duration(c.start.Time - h.busyUntil.Time)
	polls := same == h.previous && gap >= minIdle ||
		h.count[c.request.Fingerprint] > 1 && gap >= minPause ||
		!h.previous.reads() && gap >= 2*minPause // a waiter's first delay
	return wait{spans.WaitPoll, h.busyUntil, c.start, spans.Inferred}, polls && h.previous.response != nil
}

// resendsOf returns how many attempts came before c, whose last twin is same.
func (h *history) resendsOf(c, same *call) int {
	// Without a request id, the line that announces a retry may be another call's.
	if c.request.Attempt > 1 && (c.origin.RequestID != "" || c.origin.Core || same != nil) {
		return c.request.Attempt - 1
	}
	if same == nil || same.end.Time > c.start.Time || same.timing == spans.Unfinished || same.request.Unanswered {
		return 0
	}
	// A provider's own retry loop sends the call afresh. Not finding something is
	// an answer, though, and asking again is polling.
	e := same.response
	transient := e == nil || e.Throttled || e.Status >= 500 || e.Status == 0 && e.ErrorType != ""
	if transient || e.ErrorType != "" && !e.NotFound && !h.shared && same == h.previous {
		return h.resends[same] + 1
	}
	return 0
}

var readVerbs = []string{"Get", "Describe", "List", "Head", "Query", "Scan", "Search", "Lookup", "BatchGet", "Check"}

// reads reports whether a call only asks.
func (c *call) reads() bool {
	if _, operation, isAWS := strings.Cut(c.request.Name, "."); isAWS && !strings.Contains(c.request.Name, " ") {
		return slices.ContainsFunc(readVerbs, func(verb string) bool { return strings.HasPrefix(operation, verb) })
	}
	return c.request.Method == "GET" || c.request.Method == "HEAD"
}
