package attribute

import (
	"cmp"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/convert/internal/token"
	"github.com/tfspan/tfspan/spans"
)

// A queue holds the requests and responses that could be each other's, in order.
type queue struct {
	calls     []*Call
	responses []*event.Response
	// headless is set when the log began with calls under way, so that a response
	// may be that of a request which it lacks.
	headless bool
}

// pairCalls returns every call of the run, in order. ownerEnds has, for the last
// request of an RPC or a resource, when that ended; it may be nil.
func pairCalls(run *outline.Run, ownerEnds map[*event.Request]event.Pos) []*Call {
	type queueKey struct {
		phase   *outline.Phase
		origin  event.Origin
		pairing httplog.Pairing
	}
	queues, order := map[queueKey]*queue{}, []*queue(nil)
	queueOf := func(at event.Pos, origin event.Origin, pairing httplog.Pairing) *queue {
		key := queueKey{pairing: pairing}
		if !pairing.Unique {
			key.phase, key.origin = run.PhaseAt(at.Line), origin
		}
		if queues[key] == nil {
			queues[key] = &queue{headless: key.phase == run.Phases[0] && run.Facts.Banner == nil && origin.RequestID == ""}
			order = append(order, queues[key])
		}
		return queues[key]
	}
	answered := map[httplog.Pairing]bool{}
	for _, e := range run.Facts.Responses {
		if e.Core {
			answered[e.Pairing] = true
		}
	}
	calls := make([]*Call, 0, len(run.Facts.Requests))
	for _, e := range byLine(run.Facts.Requests) {
		c := &Call{Request: e, Origin: e.Origin, Start: e.Pos, End: e.Pos, Timing: spans.Unfinished}
		calls = append(calls, c)
		if !e.Unanswered || answered[e.Pairing] {
			q := queueOf(e.Pos, e.Origin, e.Pairing)
			q.calls = append(q.calls, c)
		} else if next, ok := tickAfter(run.Ticks, e.Line); ok || !run.Unfinished {
			c.End, c.Timing = cmp.Or(next, run.Facts.End.Pos), spans.Inferred
		}
	}
	for _, e := range byLine(run.Facts.Responses) {
		q := queueOf(e.Pos, e.Origin, e.Pairing)
		q.responses = append(q.responses, e)
	}
	sequels := sync.OnceValue(func() map[*Call]sequel { return findSequels(calls, ownerEnds) })
	var orphans []*Call
	for _, q := range order {
		rest := q.pairEvident()
		for _, e := range rest.pairLikeliest(sequels) {
			orphans = append(orphans, callOf(e))
		}
		q.endRetried(run.Unfinished)
	}
	calls = append(calls, orphans...)
	written := withoutRelayLag(run)
	for _, c := range calls {
		c.Start, c.End = written(c.Origin, c.Start), written(c.Origin, c.End)
	}
	slices.SortStableFunc(calls, func(a, b *Call) int { return cmp.Compare(a.Start.Line, b.Start.Line) })
	return calls
}

func byLine[E event.Event](events []E) []E {
	return slices.SortedStableFunc(slices.Values(events), func(a, b E) int { return cmp.Compare(a.At().Line, b.At().Line) })
}

// tickAfter returns core's next line after a call that has no response line.
func tickAfter(ticks []event.Pos, line int32) (event.Pos, bool) {
	i := sort.Search(len(ticks), func(i int) bool { return ticks[i].Line > line })
	if i == len(ticks) {
		return event.Pos{}, false
	}
	return ticks[i], true
}

// callOf returns the call of a response whose request was not logged.
func callOf(e *event.Response) *Call {
	c := &Call{Request: e.Request, Response: e, Origin: e.Origin, Start: e.Pos, End: e.Pos, Timing: spans.Inferred}
	if e.Duration > 0 {
		c.Start.Time, c.Timing = e.Time-int64(min(e.Duration, 24*time.Hour)), spans.Logged
	} else if e.NotBefore != 0 {
		c.Start.Time = min(e.NotBefore, e.Time)
	}
	return c
}

func (c *Call) answer(e *event.Response, sure bool) {
	c.Response, c.End, c.Timing, c.ResponseGuessed = e, e.Pos, spans.Logged, !sure
}

// A response is compared with at most this many requests: the oldest, which may
// be slow, and the newest.
const maxOldestOpen, maxOpen = 32, 128

// scan calls take with each response and the requests that it may answer, and
// whether those are all. take returns the one that it surely answers, or nil.
func (q *queue) scan(take func(e *event.Response, open []*Call, all bool) *Call) {
	var open []*Call
	calls, unanswered, all := q.calls, 0, true
	for _, e := range q.responses {
		for ; len(calls) > 0 && calls[0].Start.Line < e.Line; calls = calls[1:] {
			c := calls[0]
			// One request from core sends a call again only when the last try is over.
			if i := slices.IndexFunc(open, c.repeats); i >= 0 && c.Request.Attempt > 1 && c.Origin.RequestID != "" && unanswered == len(open) {
				open, unanswered = slices.Delete(open, i, i+1), unanswered-1
			}
			if len(open) == maxOpen {
				open, all = slices.Delete(open, maxOldestOpen, maxOldestOpen+1), false
			}
			open, unanswered = append(open, c), unanswered+1
		}
		if i := slices.Index(open, take(e, open, all)); i >= 0 {
			open = slices.Delete(open, i, i+1)
		}
		unanswered = max(0, unanswered-1)
		if unanswered == 0 && !q.headless {
			open, all = open[:0], true
		}
	}
}

func (c *Call) repeats(earlier *Call) bool {
	return c.Request.Fingerprint == earlier.Request.Fingerprint
}

// pairEvident pairs the responses that show whose they are, and returns the rest
// of the queue.
func (q *queue) pairEvident() queue {
	rest := queue{headless: q.headless}
	q.scan(func(e *event.Response, open []*Call, all bool) *Call {
		c := evidentRequest(e, open)
		if len(open) == 1 && !q.headless {
			c = open[0]
		}
		if c == nil {
			rest.responses = append(rest.responses, e)
			return nil
		}
		c.answer(e, all || len(open) > 1)
		return c
	})
	for _, c := range q.calls {
		if c.Response == nil {
			rest.calls = append(rest.calls, c)
		}
	}
	return rest
}

// durationSlack is how far a logged duration may be from the time between two lines.
const durationSlack = 5 * time.Millisecond

func durationMiss(e *event.Response, c *Call) time.Duration {
	return (time.Duration(e.Time-c.Start.Time) - e.Duration).Abs()
}

// evidentRequest returns the only open request that has a response's duration or
// its object, or nil.
func evidentRequest(e *event.Response, open []*Call) (found *Call) {
	fits := func(c *Call) bool { return describes(e, c.Request) }
	if e.Duration > 0 && len(open) > 0 {
		best := slices.MinFunc(open, func(a, b *Call) int { return cmp.Compare(durationMiss(e, a), durationMiss(e, b)) })
		fits = func(c *Call) bool { return durationMiss(e, c) <= 2*durationMiss(e, best)+durationSlack }
	}
	for _, c := range open {
		if !fits(c) {
			continue
		}
		if found != nil {
			return nil
		}
		found = c
	}
	return found
}

// describes reports whether a response's body is about a request's object, or
// about one that the request adds to a collection.
func describes(e *event.Response, r *event.Request) bool {
	path := r.Object.Path
	if e.Starts != 0 && r.Reads {
		return e.Starts == path.Last() // it is the operation's status, and not its target
	}
	return slices.ContainsFunc(e.Names, func(name token.Path) bool {
		return name.SameEnd(path) ||
			r.Method == "POST" && !r.Object.IsPolicy && r.Tokens.Has(name.Last()) && (len(name) == 1 || name[:len(name)-1].SameEnd(path))
	})
}

// MinIdle is just under the shortest sleep of the SDK's waiters.
const MinIdle = 90 * time.Millisecond

// endRetried ends each request that got no response when it was sent again.
func (q *queue) endRetried(unfinished bool) {
	if !slices.ContainsFunc(q.calls, func(c *Call) bool { return c.Response == nil }) {
		return
	}
	next := map[uint64]*Call{}
	for _, c := range slices.Backward(q.calls) {
		again := next[c.Request.Fingerprint]
		next[c.Request.Fingerprint] = c
		if c.Response != nil || again == nil || c.Request.Unique {
			continue
		}
		// Resources that run at once can send the same request, and a log can end
		// while both wait.
		apart := again.Start.Time-c.Start.Time >= int64(MinIdle) && (!unfinished || again.Timing != spans.Unfinished)
		if again.Request.Attempt > 1 || again.Request.Attempt == 0 && apart {
			c.End, c.Timing = again.Start, spans.Inferred
		}
	}
}
