package analysis

import "time"

// A turn is one piece of work in a replay. It is ready lag after the last of
// the turns that it waits for has ended, or after notBefore if that is later.
type turn struct {
	notBefore, lag, length time.Duration
	needsSlot              bool
}

// An order says which turns wait for which. It serves any number of replays.
type order struct {
	after      [][]int // by turn; all earlier in the list
	dependents [][]int
}

func newOrder(after [][]int) order {
	counts, total := make([]int, len(after)), 0
	for _, deps := range after {
		total += len(deps)
		for _, dep := range deps {
			counts[dep]++
		}
	}
	o, room := order{after, make([][]int, len(after))}, make([]int, total)
	for i, count := range counts {
		o.dependents[i], room = room[:0:count], room[count:]
	}
	for i, deps := range after {
		for _, dep := range deps {
			o.dependents[dep] = append(o.dependents[dep], i)
		}
	}
	return o
}

// replay returns when each turn would end. A free slot goes to the ready turn
// that is first in the list. Terraform hands out slots in the order of
// readiness, so list the turns in the order of their starts, which are logged at
// every level.
func (o order) replay(turns []turn, slots int) []time.Duration {
	var (
		now   time.Duration
		ends  = make([]time.Duration, len(turns))
		unmet = make([]int, len(turns))

		delayed, ready = make(queue, 0, len(turns)), make(queue, 0, len(turns))
		started        queue
	)
	unblock := func(i int) { delayed.put(max(now, turns[i].notBefore)+turns[i].lag, i) }
	for i, deps := range o.after {
		unmet[i] = len(deps)
		if len(deps) == 0 {
			unblock(i)
		}
	}
	for len(delayed)+len(started) > 0 {
		now = min(delayed.next(), started.next())
		for started.isDue(now) {
			done := started.take()
			ends[done] = now
			if turns[done].needsSlot {
				slots++
			}
			for _, i := range o.dependents[done] {
				unmet[i]--
				if unmet[i] == 0 {
					unblock(i)
				}
			}
		}
		for delayed.isDue(now) {
			if i := delayed.take(); turns[i].needsSlot {
				ready.put(0, i)
			} else {
				started.put(now+turns[i].length, i)
			}
		}
		for ; slots > 0 && len(ready) > 0; slots-- {
			i := ready.take()
			started.put(now+turns[i].length, i)
		}
	}
	return ends
}
