package attribute

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// A queue holds the requests and responses that could be each other's.
type queue struct {
	calls     []*Call
	responses []*event.Response
	unique    bool
	lost      map[*Call]bool // the requests that seem never to get a response
	frequency map[uint64]int // by word: how many different requests have it
}

// pairCalls returns every call of the run, in order.
func pairCalls(run *outline.Run) []*Call {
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
			queues[key] = &queue{unique: pairing.Unique}
			order = append(order, queues[key])
		}
		return queues[key]
	}
	calls := make([]*Call, 0, len(run.Facts.Requests))
	for _, e := range byLine(run.Facts.Requests) {
		c := &Call{Request: e, Origin: e.Origin, Start: e.Pos, End: e.Pos, Timing: spans.Unfinished}
		calls = append(calls, c)
		if !e.Unanswered {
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
	for _, q := range order {
		q.markLost(run.Unfinished)
		for _, e := range q.pair() {
			calls = append(calls, callOf(e))
		}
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

// each calls request or response for the queue's lines in their order.
func (q *queue) each(request func(*Call), response func(*event.Response)) {
	calls := q.calls
	for _, e := range q.responses {
		for ; len(calls) > 0 && calls[0].Start.Line < e.Line; calls = calls[1:] {
			request(calls[0])
		}
		response(e)
	}
	for _, c := range calls {
		request(c)
	}
}

// markLost finds the requests after which the number of open requests never
// came down again. Were they left in line, every later pair would be off by one.
func (q *queue) markLost(cut bool) {
	if len(q.calls) <= len(q.responses) {
		return
	}
	var open []*Call
	q.each(func(c *Call) { open = append(open, c) }, func(*event.Response) { open = open[:max(0, len(open)-1)] })
	// A log that ends in the thick of things leaves many open, and they are the last.
	if cut && len(open) > 2 && len(q.responses) > 0 && !slices.ContainsFunc(q.calls, func(c *Call) bool { return c.Request.Attempt > 1 }) {
		return
	}
	q.lost = map[*Call]bool{}
	for _, c := range open {
		q.lost[c] = true
	}
}

// maxOpen is how many open requests a response is compared with.
const maxOpen = 256

// pair gives responses to calls, and returns those that had no request.
func (q *queue) pair() (orphans []*event.Response) {
	var open []*Call
	q.each(func(c *Call) {
		// A request that is sent again is over, whatever became of it.
		if i := q.retried(open, c); i >= 0 && !q.unique {
			if !q.lost[open[i]] {
				q.passOnLoss(open, i, true)
			}
			open[i].End, open[i].Timing = c.Start, spans.Inferred
			open = slices.Delete(open, i, i+1)
		}
		open = append(open[max(0, len(open)-maxOpen):], c)
	}, func(e *event.Response) {
		if len(open) == 0 {
			orphans = append(orphans, e)
			return
		}
		i, sure := q.answered(open, e)
		c := open[i]
		if !sure {
			for _, rival := range open {
				rival.ResponseGuessed = true
			}
		}
		if q.lost[c] {
			q.passOnLoss(open, i, false)
		}
		c.Response, c.End, c.Timing = e, e.Pos, spans.Logged
		open = slices.Delete(open, i, i+1)
	})
	return orphans
}

// passOnLoss keeps the number of lost requests right when open[i] proves to be
// lost after all, or not to be.
func (q *queue) passOnLoss(open []*Call, i int, lost bool) {
	if j := slices.IndexFunc(open, func(c *Call) bool { return c != open[i] && q.lost[c] == lost }); j >= 0 {
		q.lost[open[j]] = !lost
	}
}

// retried returns the index of the open request that c repeats, or -1.
func (q *queue) retried(open []*Call, c *Call) int {
	return slices.IndexFunc(open, func(earlier *Call) bool {
		// Resources that run at once can send the same request within moments.
		apart := c.Start.Time-earlier.Start.Time >= int64(MinIdle)
		return earlier.Request.Fingerprint == c.Request.Fingerprint &&
			(c.Request.Attempt > 1 && (q.lost[earlier] || earlier.Origin.RequestID != "") || c.Request.Attempt == 0 && q.lost[earlier] && apart)
	})
}

// durationSlack is how far a logged duration may be from the time between two lines.
const durationSlack = 5 * time.Millisecond

// answered returns the index of the open request that a response belongs to.
func (q *queue) answered(open []*Call, e *event.Response) (index int, sure bool) {
	if len(open) == 1 {
		return 0, true
	}
	if e.Duration > 0 {
		miss := func(c *Call) time.Duration { return (time.Duration(e.Time-c.Start.Time) - e.Duration).Abs() }
		best := slices.MinFunc(open, func(a, b *Call) int { return cmp.Compare(miss(a), miss(b)) })
		rivalled := slices.ContainsFunc(open, func(c *Call) bool { return c != best && miss(c) <= 2*miss(best)+durationSlack })
		return slices.Index(open, best), !rivalled
	}
	// A body tends to repeat the names in its request. Failing that, the oldest
	// request is answered first.
	best, bestScore := 0, -1
	for i, c := range open {
		score := 2 * q.sharedWords(c, e)
		if !q.lost[c] {
			score++
		}
		if score > bestScore || score == 0 && bestScore == 0 {
			best, bestScore = i, score
		}
	}
	return best, false
}

// sharedWords weighs the words that a response has in common with a request.
// A word counts for less the more requests have it.
func (q *queue) sharedWords(c *Call, e *event.Response) int {
	if q.frequency == nil {
		q.frequency = map[uint64]int{}
		seen := map[uint64]bool{}
		for _, c := range q.calls {
			if !seen[c.Request.Fingerprint] {
				seen[c.Request.Fingerprint] = true
				for _, word := range c.Request.Tokens.Hashes {
					q.frequency[word]++
				}
			}
		}
	}
	const unit = 1 << 20
	weight := 0
	for _, word := range e.Tokens.Hashes {
		if c.Request.Tokens.Has(word) {
			weight += unit / (q.frequency[word] * q.frequency[word])
		}
	}
	return weight
}

// MinIdle is just under the shortest sleep of the SDK's waiters.
const MinIdle = 90 * time.Millisecond
