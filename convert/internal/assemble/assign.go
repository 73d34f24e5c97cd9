package assemble

import (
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
	done   []int // the slots taken off the frontier
	free   reach // the nearest free slot so far
}

type visit struct {
	round    int // the claim being seated, plus one, when the slot was last reached
	distance float64
	from     int // the claim that would move here
	settled  bool
}

// maxMoves bounds one search, which then takes the best free slot that it has reached.
const maxMoves = 512

func (s *seating) seat(newcomer int) {
	s.front, s.done, s.free = s.front[:0], s.done[:0], reach{math.Inf(1), -1}
	s.offer(newcomer, newcomer, 0)
	for len(s.front) > 0 && s.front[0].distance < s.free.distance && len(s.done) < maxMoves {
		slot := s.front.pop().slot
		v := &s.search[slot]
		if v.settled {
			continue
		}
		v.settled, s.done = true, append(s.done, slot)
		holder := s.holder[slot]
		held := s.claims[holder].options[s.claims[holder].optionFor(slot)]
		s.offer(newcomer, holder, v.distance-held.cost-s.price[slot])
	}
	if s.free.slot >= 0 {
		s.move(s.free.slot)
	}
}

// offer reaches the slots that a claim could move to. No slot beyond the
// nearest free one can be on the shortest path.
func (s *seating) offer(newcomer, from int, base float64) {
	for _, o := range s.claims[from].options {
		v, to := &s.search[o.slot], reach{base + o.cost + s.price[o.slot], int(o.slot)}
		if !to.before(s.free) || v.round == newcomer+1 && (v.settled || to.distance >= v.distance) {
			continue
		}
		if *v = (visit{round: newcomer + 1, distance: to.distance, from: from}); s.holder[o.slot] < 0 {
			s.free = to
		} else {
			s.front.push(to)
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
}

func (a reach) before(b reach) bool {
	return a.distance < b.distance || a.distance == b.distance && a.slot < b.slot
}

// frontier is a heap of held slots, the nearest first. Package heap would
// allocate for every push and pop, which was most of the cost of matching.
type frontier []reach

func (f *frontier) push(r reach) {
	h := append(*f, r)
	for i := len(h) - 1; i > 0 && h[i].before(h[(i-1)/2]); i = (i - 1) / 2 {
		h[i], h[(i-1)/2] = h[(i-1)/2], h[i]
	}
	*f = h
}

func (f *frontier) pop() reach {
	h, nearest := (*f)[:len(*f)-1], (*f)[0]
	(*f)[0] = (*f)[len(h)]
	for i, child := 0, 1; child < len(h); i, child = child, 2*child+1 {
		if child+1 < len(h) && h[child+1].before(h[child]) {
			child++
		}
		if !h[child].before(h[i]) {
			break
		}
		h[i], h[child] = h[child], h[i]
	}
	*f = h
	return nearest
}
