package analysis

import (
	"container/heap"
	"math"
	"math/bits"
	"time"
)

// A queue is a heap of turns, soonest first.
type queue []entry

type entry struct {
	at   time.Duration
	turn int
}

func (q *queue) Len() int           { return len(*q) }
func (q *queue) Less(i, j int) bool { return (*q)[i].at < (*q)[j].at }
func (q *queue) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }

// Push and Pop only change the length: an entry that passed through them would be allocated.
func (q *queue) Push(any) {}
func (q *queue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}

func (q *queue) put(at time.Duration, turn int) {
	*q = append(*q, entry{at, turn})
	heap.Push(q, nil)
}

func (q *queue) take() int {
	first := (*q)[0].turn
	heap.Pop(q)
	return first
}

// next returns the soonest time, or the latest there can be.
func (q *queue) next() time.Duration {
	if len(*q) == 0 {
		return math.MaxInt64
	}
	return (*q)[0].at
}

func (q *queue) isDue(now time.Duration) bool { return len(*q) > 0 && (*q)[0].at <= now }

// A turnSet is a bit for each turn.
type turnSet struct {
	words []uint64
	first int // no word before it has a bit set
	count int
}

func (s *turnSet) put(turn int) {
	s.words[turn/64] |= 1 << (turn % 64)
	s.first, s.count = min(s.first, turn/64), s.count+1
}

// take removes the lowest turn, of which there must be one.
func (s *turnSet) take() int {
	for s.words[s.first] == 0 {
		s.first++
	}
	bit := bits.TrailingZeros64(s.words[s.first])
	s.words[s.first] &^= 1 << bit
	s.count--
	return s.first*64 + bit
}
