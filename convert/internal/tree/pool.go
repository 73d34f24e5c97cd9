package tree

import (
	"sort"

	"github.com/tfspan/tfspan/convert/internal/event"
)

// A pool hands out each of a sorted list of positions once.
type pool struct {
	positions []event.Pos
	next      []int // by index: one at or after it that may be free
}

func newPool(positions []event.Pos) pool {
	p := pool{positions, make([]int, len(positions)+1)}
	for i := range p.next {
		p.next[i] = i
	}
	return p
}

// take returns the first free position between two times.
func (p pool) take(from, to int64) (event.Pos, bool) {
	i := sort.Search(len(p.positions), func(i int) bool { return p.positions[i].Time >= from })
	for p.next[i] != i {
		p.next[i] = p.next[p.next[i]]
		i = p.next[i]
	}
	if i == len(p.positions) || p.positions[i].Time > to {
		return event.Pos{}, false
	}
	p.next[i]++
	return p.positions[i], true
}
