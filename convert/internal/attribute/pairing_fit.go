package attribute

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/tfspan/tfspan/convert/internal/assign"
	"github.com/tfspan/tfspan/convert/internal/event"
)

// A sequel is what came after a request, from whoever sent it. They waited for
// the response first, and often for no more.
type sequel struct {
	at    event.Pos
	retry bool // it is the same request again
	// byCore is set for a line of core's, which can overtake a plugin's.
	byCore bool
}

// findSequels takes the next request on the same object for each call's sequel
// or, for the last of an RPC or a resource, that one's end.
func findSequels(calls []*Call, ownerEnds map[*event.Request]event.Pos) map[*Call]sequel {
	type key struct {
		origin event.Origin
		object uint64
	}
	sequels, last := map[*Call]sequel{}, map[key]*Call{}
	for _, c := range calls {
		k := key{c.Origin, ownObject(c.Request)}
		if before := last[k]; before != nil {
			sequels[before] = sequel{at: c.Start, retry: c.repeats(before)}
		}
		last[k] = c
	}
	for _, c := range calls {
		if end, ok := ownerEnds[c.Request]; ok {
			sequels[c] = sequel{at: end, byCore: true}
		}
	}
	return sequels
}

// pairLikeliest gives the responses to the requests as a whole, at the least
// cost, and returns those that had no request.
func (q *queue) pairLikeliest(sequels func() map[*Call]sequel) (orphans []*event.Response) {
	if len(q.calls) == 0 || len(q.responses) == 0 {
		return q.responses
	}
	columns, words := map[*Call]int32{}, newRarity(q.calls)
	for i, c := range q.calls {
		columns[c] = int32(i)
	}
	var rows []assign.Row
	q.scan(func(e *event.Response, open []*Call, all bool) *Call {
		row := assign.Row{Open: !all || q.headless}
		described := slices.ContainsFunc(open, func(c *Call) bool { return describes(e, c.Request) })
		for _, c := range open {
			o := assign.Option{Column: columns[c], Cost: pairCost(e, c, sequels()[c]) - words.shared(c.Request, e)}
			if described && !describes(e, c.Request) {
				o.Cost, o.Doubtful = o.Cost+costOtherObject, true
			}
			row.Options = append(row.Options, o)
		}
		rows = append(rows, row)
		return nil
	})
	for i, seat := range assign.Solve(rows, len(q.calls)) {
		if seat.Column < 0 {
			orphans = append(orphans, q.responses[i])
		} else {
			q.calls[seat.Column].answer(q.responses[i], len(seat.Viable) == 1)
		}
	}
	return orphans
}

// The costs of a pair are about the logarithm of the odds against it.
const (
	costOtherObject = 1000 // its body describes another open request's object
	costOvertaken   = 40   // the request's sequel came before the response
	costOddStatus   = 8    // the status does not suit the request, or what followed it
	maxSharedWords  = 20
	typicalCall     = 100 * time.Millisecond
	// A sequel that comes later than this shows nothing.
	maxSequelLag = 20 * time.Millisecond
	costNoSequel = 6
	sleepUnit    = 100 * time.Millisecond
)

func pairCost(e *event.Response, c *Call, next sequel) float64 {
	if e.Duration > 0 {
		return math.Pow(float64(durationMiss(e, c))/float64(durationSlack), 2)
	}
	// Calls take about as long as each other, but for a few that take far longer.
	cost := math.Pow(math.Log(float64(max(e.Time-c.Start.Time, 0)+int64(durationSlack))/float64(typicalCall)), 2) / 2

	cost += sequelCost(e, next)

	transient, reads := e.Throttled || e.Status >= 500 || e.Status == 0, c.Request.Reads
	switch {
	case transient && !next.retry, !transient && next.retry && !reads, reads && (e.Status == 201 || e.Status == 202):
		cost += costOddStatus
	case !transient && next.retry, e.NotFound && !reads:
		cost += costOddStatus / 4
	}
	return cost
}

func sequelCost(e *event.Response, next sequel) float64 {
	gap := time.Duration(next.at.Time - e.Time)
	closeness := func(lag time.Duration) float64 { return math.Sqrt(min(1, float64(lag)/float64(maxSequelLag))) }
	switch {
	case !next.at.Known():
		return costNoSequel
	case next.at.Line > e.Line && gap > MinIdle:
		// Whoever sleeps before going on does so for a round time.
		return costNoSequel * (1 + closeness((gap+time.Millisecond)%sleepUnit)) / 2
	case next.at.Line > e.Line:
		return costNoSequel * closeness(gap.Abs()+orderLag(e.Pos, next.at))
	case next.byCore && -gap < RelayLag:
		return costNoSequel * (1 + closeness(-gap)) / 2
	}
	return costOvertaken
}

// rarity counts, for each word, the different requests that have it, unless all do.
type rarity map[uint64]int

func newRarity(calls []*Call) rarity {
	r, seen := rarity{}, map[uint64]bool{}
	for _, c := range calls {
		if !seen[c.Request.Fingerprint] {
			seen[c.Request.Fingerprint] = true
			for _, word := range c.Request.Tokens.Hashes {
				r[word]++
			}
		}
	}
	// A few words that all of them have would leave no weight for the one that tells.
	maps.DeleteFunc(r, func(_ uint64, count int) bool { return count == len(seen) })
	return r
}

// shared weighs the words that a response has in common with a request, as a
// body tends to repeat the names in its request. A word counts for less the more
// requests have it.
func (r rarity) shared(request *event.Request, e *event.Response) float64 {
	weight := 0.0
	for _, word := range e.Tokens.Hashes {
		if r[word] > 0 && request.Tokens.Has(word) {
			weight += 1 / float64(r[word]*r[word])
		}
	}
	return maxSharedWords * min(1, weight)
}
