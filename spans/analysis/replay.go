package analysis

import (
	"cmp"
	"container/heap"
	"time"
)

// A turn is one piece of work in a replay. It is ready lag after the last of
// the turns that it waits for has ended, or after notBefore if that is later.
type turn struct {
	after                  []int // all earlier in the list
	notBefore, lag, length time.Duration
	needsSlot              bool
}

// replay returns when each turn would end. A free slot
// goes to the ready turn that is first in the list. Terraform hands out slots in
// the order of readiness, so list the turns in the order of their starts, which
// are logged at every level.
func replay(turns []turn, slots int) []time.Duration {
	var (
		now        time.Duration
		ends       = make([]time.Duration, len(turns))
		unmet      = make([]int, len(turns))
		dependents = make([][]int, len(turns))

		delayed, ready, started queue
	)
	unblock := func(i int) { heap.Push(&delayed, entry{max(now, turns[i].notBefore) + turns[i].lag, i}) }
	start := func(i int) { heap.Push(&started, entry{now + turns[i].length, i}) }
	for i, t := range turns {
		unmet[i] = len(t.after)
		if len(t.after) == 0 {
			unblock(i)
		}
		for _, dep := range t.after {
			dependents[dep] = append(dependents[dep], i)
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
			for _, i := range dependents[done] {
				unmet[i]--
				if unmet[i] == 0 {
					unblock(i)
				}
			}
		}
		for delayed.isDue(now) {
			if i := delayed.take(); turns[i].needsSlot {
				heap.Push(&ready, entry{turn: i})
			} else {
				start(i)
			}
		}
		for ; slots > 0 && len(ready) > 0; slots-- {
			start(ready.take())
		}
	}
	return ends
}

type entry struct {
	at   time.Duration
	turn int
}

// A queue is a heap of turns, soonest first.
type queue []entry

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(e any)   { *q = append(*q, e.(entry)) }

func (q queue) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(q[i].at, q[j].at), q[i].turn-q[j].turn) < 0
}

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last.turn
}

func (q *queue) take() int { return heap.Pop(q).(int) }

const never = time.Duration(1<<63 - 1)

// next returns the soonest time, or never.
func (q queue) next() time.Duration {
	if len(q) == 0 {
		return never
	}
	return q[0].at
}

func (q queue) isDue(now time.Duration) bool { return len(q) > 0 && q[0].at <= now }
