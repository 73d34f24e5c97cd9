package assemble

import (
	"container/heap"
	"math"
	"slices"
)

// A claim is one row of an assignment problem: something that takes exactly one
// slot, such as an RPC that belongs to one resource.
type claim struct {
	options []option
	// open is set when the true slot may be missing from the options.
	open bool

	slot int // the one it was given, or -1
	// viable lists the slots that it has in some assignment that seats every
	// claim on a possible option. It is nil if nothing can be concluded.
	viable []int
}

// An option is a slot that a claim could have.
type option struct {
	cost float64
	slot int32
	// doubtful marks an option that the evidence rules out, kept in case the
	// evidence is wrong.
	doubtful bool
}

// assign seats the claims at the least total cost, and finds out which of them
// could not have been seated otherwise.
func assign(claims []claim, slots int) {
	s := seating{claims: claims, holder: make([]int, slots), price: make([]float64, slots), search: make([]visit, slots)}
	for i := range s.holder {
		s.holder[i] = -1
	}
	for i := range claims {
		claims[i].slot = -1
		s.seat(i)
	}
	eliminate(claims, s.holder)
}

// seating is the Hungarian method by shortest augmenting paths. A path moves
// only claims that overlap in time, so the whole takes about linear time.
type seating struct {
	claims []claim
	holder []int     // by slot: its claim, or -1
	price  []float64 // by slot
	search []visit   // by slot
	front  frontier
	done   []int
}

type visit struct {
	round    int // the claim being seated, plus one, when the slot was last reached
	distance float64
	from     int // the claim that would move here
	settled  bool
}

// maxMoves bounds one search, after which the claim stays unseated.
const maxMoves = 512

func (s *seating) seat(newcomer int) {
	s.front, s.done = s.front[:0], s.done[:0]
	s.offer(newcomer, newcomer, 0)
	for len(s.front) > 0 && len(s.done) < maxMoves {
		slot := heap.Pop(&s.front).(reach).slot
		v := &s.search[slot]
		if v.settled {
			continue
		}
		v.settled = true
		holder := s.holder[slot]
		if holder < 0 {
			s.move(slot)
			return
		}
		s.done = append(s.done, slot)
		held := s.claims[holder].options[s.claims[holder].optionFor(slot)]
		s.offer(newcomer, holder, v.distance-held.cost-s.price[slot])
	}
}

// offer reaches the slots that a claim could move to.
func (s *seating) offer(newcomer, from int, base float64) {
	// No slot beyond the nearest free one can be on the shortest path.
	bound := math.Inf(1)
	for _, o := range s.claims[from].options {
		if s.holder[o.slot] < 0 {
			bound = min(bound, base+o.cost+s.price[o.slot])
		}
	}
	for _, o := range s.claims[from].options {
		v, distance := &s.search[o.slot], base+o.cost+s.price[o.slot]
		if distance <= bound && (v.round != newcomer+1 || !v.settled && distance < v.distance) {
			*v = visit{round: newcomer + 1, distance: distance, from: from}
			heap.Push(&s.front, reach{distance, int(o.slot), s.holder[o.slot] < 0})
		}
	}
}

// move shifts each claim on the path that ends at a free slot.
func (s *seating) move(free int) {
	for _, slot := range s.done {
		s.price[slot] += s.search[free].distance - s.search[slot].distance
	}
	for slot := free; slot >= 0; {
		from := s.search[slot].from
		s.holder[slot] = from
		s.claims[from].slot, slot = slot, s.claims[from].slot
	}
}

func (c *claim) optionFor(slot int) int {
	return slices.IndexFunc(c.options, func(o option) bool { return int(o.slot) == slot })
}

type reach struct {
	distance float64
	slot     int
	free     bool
}

// frontier is a heap of slots, the nearest first, and of equals the free first.
type frontier []reach

func (f frontier) Len() int      { return len(f) }
func (f frontier) Swap(i, j int) { f[i], f[j] = f[j], f[i] }
func (f frontier) Less(i, j int) bool {
	a, b := f[i], f[j]
	switch {
	case a.distance != b.distance:
		return a.distance < b.distance
	case a.free != b.free:
		return a.free
	}
	return a.slot < b.slot
}
func (f *frontier) Push(x any) { *f = append(*f, x.(reach)) }
func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}
