package analysis

import "time"

// A turn is one piece of work in a replay. It is ready lag after the last of
// the turns that it waits for has ended, or after notBefore if that is later.
type turn struct {
	notBefore, lag, length time.Duration
	needsSlot              bool
}

// An order says which turns wait for which. It serves any number of replays, one at a time.
type order struct {
	after [][]int // by turn; all earlier in the list
	// The turns that wait for turn i are dependents[from[i]:from[i+1]].
	dependents, from []int32

	// These are the room that a replay works in.
	ends             []time.Duration
	unmet            []int32
	delayed, started queue
	ready            turnSet
}

func newOrder(after [][]int) *order {
	o := &order{after: after, from: make([]int32, len(after)+1)}
	for _, deps := range after {
		for _, dep := range deps {
			o.from[dep]++
		}
	}
	for i := range after {
		o.from[i+1] += o.from[i]
	}
	o.dependents = make([]int32, o.from[len(after)])
	for i, deps := range after {
		for _, dep := range deps {
			o.from[dep]--
			o.dependents[o.from[dep]] = int32(i)
		}
	}
	return o
}

// replay returns when each turn would end, which holds until the next replay. A
// free slot goes to the ready turn that is first in the list. Terraform hands out
// slots in the order of readiness, so list the turns in the order of their starts,
// which are logged at every level.
func (o *order) replay(turns []turn, slots int) []time.Duration {
	if o.ends == nil {
		n := len(turns)
		o.ends, o.unmet, o.delayed, o.ready.words = make([]time.Duration, n), make([]int32, n), make(queue, 0, n), make([]uint64, n/64+1)
	}
	var now time.Duration
	unblock := func(i int) { o.delayed.put(max(now, turns[i].notBefore)+turns[i].lag, i) }
	for i, deps := range o.after {
		o.unmet[i] = int32(len(deps))
		if len(deps) == 0 {
			unblock(i)
		}
	}
	for len(o.delayed)+len(o.started) > 0 {
		now = min(o.delayed.next(), o.started.next())
		for o.started.isDue(now) {
			done := o.started.take()
			o.ends[done] = now
			if turns[done].needsSlot {
				slots++
			}
			for _, i := range o.dependents[o.from[done]:o.from[done+1]] {
				o.unmet[i]--
				if o.unmet[i] == 0 {
					unblock(int(i))
				}
			}
		}
		for o.delayed.isDue(now) {
			if i := o.delayed.take(); turns[i].needsSlot {
				o.ready.put(i)
			} else {
				o.started.put(now+turns[i].length, i)
			}
		}
		for ; slots > 0 && o.ready.count > 0; slots-- {
			i := o.ready.take()
			o.started.put(now+turns[i].length, i)
		}
	}
	return o.ends
}
