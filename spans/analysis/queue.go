package analysis

import (
	"math"
	"time"
)

// A queue is a heap of turns, soonest and then earliest in their list first.
// With container/heap, which allocates for each entry, it was most of a replay.
type queue []entry

type entry struct {
	at   time.Duration
	turn int
}

func (e entry) isBefore(other entry) bool {
	return e.at < other.at || e.at == other.at && e.turn < other.turn
}

func (q *queue) put(at time.Duration, turn int) {
	heap := append(*q, entry{at, turn})
	for i := len(heap) - 1; i > 0 && heap[i].isBefore(heap[(i-1)/2]); i = (i - 1) / 2 {
		heap[i], heap[(i-1)/2] = heap[(i-1)/2], heap[i]
	}
	*q = heap
}

func (q *queue) take() int {
	heap, first := (*q)[:len(*q)-1], (*q)[0].turn
	(*q)[0] = (*q)[len(heap)]
	for i, child := 0, 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].isBefore(heap[child]) {
			child++
		}
		if !heap[child].isBefore(heap[i]) {
			break
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
	*q = heap
	return first
}

// next returns the soonest time, or the latest there can be.
func (q queue) next() time.Duration {
	if len(q) == 0 {
		return math.MaxInt64
	}
	return q[0].at
}

func (q queue) isDue(now time.Duration) bool { return len(q) > 0 && q[0].at <= now }
