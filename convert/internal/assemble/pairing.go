package assemble

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// A call is one attempt at an API call.
type call struct {
	request    *event.Request
	response   *event.Response // nil if it got none
	origin     event.Origin
	start, end event.Pos
	timing     spans.Timing
	guessed    bool // its response, or its parent, may be another call's
	// lost is set while pairing, on a request that seems never to get a response.
	lost bool
}

func (r *Run) addResponse(e *event.Response) {
	earlier := e.Amends
	if earlier == nil {
		r.responses = append(r.responses, e)
		if e.Request.Known() {
			r.size++ // it may be the whole call
		}
		return
	}
	if earlier.Tokens = e.Tokens; e.Throttled || e.NotFound {
		earlier.ErrorType, earlier.Throttled, earlier.NotFound = e.ErrorType, e.Throttled, e.NotFound
	}
}

// A queue holds the requests and responses that could be each other's.
type queue struct {
	calls     []*call
	responses []*event.Response
	unique    bool
	frequency map[uint64]int // by word: how many different requests have it
}

// pairCalls returns every call of the run, in order.
func (r *Run) pairCalls() []*call {
	type queueKey struct {
		phase   *phase
		origin  event.Origin
		pairing event.Pairing
	}
	queues, order := map[queueKey]*queue{}, []*queue(nil)
	queueOf := func(at event.Pos, origin event.Origin, pairing event.Pairing) *queue {
		key := queueKey{pairing: pairing}
		if !pairing.Unique {
			key.phase, key.origin = r.phaseAt(at.Line), origin
		}
		if queues[key] == nil {
			queues[key] = &queue{unique: pairing.Unique}
			order = append(order, queues[key])
		}
		return queues[key]
	}
	sortByLine(r.requests)
	sortByLine(r.responses)
	calls := make([]*call, 0, len(r.requests))
	for _, e := range r.requests {
		c := &call{request: e, origin: e.Origin, start: e.Pos, end: e.Pos, timing: spans.Unfinished}
		if calls = append(calls, c); !e.Unanswered {
			q := queueOf(e.Pos, e.Origin, e.Pairing)
			q.calls = append(q.calls, c)
		} else if next, ok := r.work.tickAfter(e.Line); ok || !r.cut {
			c.end, c.timing = cmp.Or(next, r.end.Pos), spans.Inferred
		}
	}
	for _, e := range r.responses {
		q := queueOf(e.Pos, e.Origin, e.Pairing)
		q.responses = append(q.responses, e)
	}
	for _, q := range order {
		q.markLost(r.cut)
		for _, e := range q.pair() {
			calls = append(calls, callOf(e))
		}
	}
	slices.SortStableFunc(calls, func(a, b *call) int { return cmp.Compare(a.start.Line, b.start.Line) })
	r.requests, r.responses = nil, nil
	return calls
}

func sortByLine[E event.Event](events []E) {
	slices.SortStableFunc(events, func(a, b E) int { return cmp.Compare(a.At().Line, b.At().Line) })
}

// callOf returns the call of a response whose request was not logged.
func callOf(e *event.Response) *call {
	c := &call{request: e.Request, response: e, origin: e.Origin, start: e.Pos, end: e.Pos, timing: spans.Inferred}
	if e.Duration > 0 {
		c.start.Time, c.timing = e.Time-int64(min(e.Duration, 24*time.Hour)), spans.Logged
	} else if e.NotBefore != 0 {
		c.start.Time = min(e.NotBefore, e.Time)
	}
	return c
}

// each calls request or response for the queue's lines in their order.
func (q *queue) each(request func(*call), response func(*event.Response)) {
	calls := q.calls
	for _, e := range q.responses {
		for ; len(calls) > 0 && calls[0].start.Line < e.Line; calls = calls[1:] {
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
	var open []*call
	q.each(func(c *call) { open = append(open, c) }, func(*event.Response) { open = open[:max(0, len(open)-1)] })
	// A log that ends in the thick of things leaves many open, and they are the last.
	if cut && len(open) > 2 && len(q.responses) > 0 && !slices.ContainsFunc(q.calls, func(c *call) bool { return c.request.Attempt > 1 }) {
		return
	}
	for _, c := range open {
		c.lost = true
	}
}

// maxOpen is how many open requests a response is compared with.
const maxOpen = 256

// pair gives responses to calls, and returns those that had no request.
func (q *queue) pair() (orphans []*event.Response) {
	var open []*call
	q.each(func(c *call) {
		// A request that is sent again is over, whatever became of it.
		if i := retried(open, c); i >= 0 && !q.unique {
			if !open[i].lost {
				passOnLoss(open, i, true)
			}
			open[i].end, open[i].timing = c.start, spans.Inferred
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
				rival.guessed = true
			}
		}
		if c.lost {
			passOnLoss(open, i, false)
		}
		c.response, c.end, c.timing = e, e.Pos, spans.Logged
		open = slices.Delete(open, i, i+1)
	})
	return orphans
}

// passOnLoss keeps the number of lost requests right when open[i] proves to be
// lost after all, or not to be.
func passOnLoss(open []*call, i int, lost bool) {
	if j := slices.IndexFunc(open, func(c *call) bool { return c != open[i] && c.lost == lost }); j >= 0 {
		open[j].lost = !lost
	}
}

// retried returns the index of the open request that c repeats, or -1.
func retried(open []*call, c *call) int {
	return slices.IndexFunc(open, func(earlier *call) bool {
		// Resources that run at once can send the same request within moments.
		apart := c.start.Time-earlier.start.Time >= int64(minIdle)
		return earlier.request.Fingerprint == c.request.Fingerprint &&
			(c.request.Attempt > 1 && (earlier.lost || earlier.origin.RequestID != "") || c.request.Attempt == 0 && earlier.lost && apart)
	})
}

// durationSlack is how far a logged duration may be from the time between two lines.
const durationSlack = 5 * time.Millisecond

// answered returns the index of the open request that a response belongs to.
func (q *queue) answered(open []*call, e *event.Response) (index int, sure bool) {
	if len(open) == 1 {
		return 0, true
	}
	if e.Duration > 0 {
		miss := func(c *call) time.Duration { return (time.Duration(e.Time-c.start.Time) - e.Duration).Abs() }
		best := slices.MinFunc(open, func(a, b *call) int { return cmp.Compare(miss(a), miss(b)) })
		rivalled := slices.ContainsFunc(open, func(c *call) bool { return c != best && miss(c) <= 2*miss(best)+durationSlack })
		return slices.Index(open, best), !rivalled
	}
	// A body tends to repeat the names in its request. Failing that, the oldest
	// request is answered first.
	best, bestScore := 0, -1
	for i, c := range open {
		score := 2 * q.sharedWords(c, e)
		if !c.lost {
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
func (q *queue) sharedWords(c *call, e *event.Response) int {
	if q.frequency == nil {
		q.frequency = map[uint64]int{}
		seen := map[uint64]bool{}
		for _, c := range q.calls {
			if !seen[c.request.Fingerprint] {
				seen[c.request.Fingerprint] = true
				for _, word := range c.request.Tokens.Hashes {
					q.frequency[word]++
				}
			}
		}
	}
	const unit = 1 << 20
	weight := 0
	for _, word := range e.Tokens.Hashes {
		if c.request.Tokens.Has(word) {
			weight += unit / (q.frequency[word] * q.frequency[word])
		}
	}
	return weight
}
