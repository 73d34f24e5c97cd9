// Package assign gives rows their columns at the least total cost.
package assign

import (
	"math"
	"slices"
)

// A Row is something that takes exactly one column, such as an RPC that belongs
// to one resource.
type Row struct {
	Options []Option
	// Open is set when the true column may be missing from the options.
	Open bool
}

// An Option is a column that a row could have.
type Option struct {
	Cost   float64
	Column int32
	// Doubtful marks an option that the evidence rules out, kept in case the
	// evidence is wrong.
	Doubtful bool
}

// A Seat is what a row was given.
type Seat struct {
	Column int // -1 if none was left
	// Viable lists the columns that the row has in some assignment that seats
	// every row on a possible option. It is nil if nothing can be concluded.
	Viable []int
}

// Solve seats the rows at the least total cost, one to a column, and finds out
// which of them could not have been seated otherwise.
func Solve(rows []Row, columns int) []Seat {
	s := seating{
		rows: rows, seats: make([]Seat, len(rows)),
		holder: slices.Repeat([]int{-1}, columns), price: make([]float64, columns), search: make([]visit, columns),
	}
	for i := range rows {
		s.seats[i].Column = -1
		s.seat(i)
	}
	eliminate(rows, s.seats, s.holder)
	return s.seats
}

// seating is the Hungarian method by shortest augmenting paths. A path moves
// only rows that overlap in time, so the whole takes about linear time.
type seating struct {
	rows   []Row
	seats  []Seat
	holder []int     // by column: its row, or -1
	price  []float64 // by column
	search []visit   // by column
	front  frontier
	done   []int // the columns taken off the frontier
	free   reach // the nearest free column so far
}

type visit struct {
	round    int // the row being seated, plus one, when the column was last reached
	distance float64
	from     int // the row that would move here
	settled  bool
}

// A search that has reached a free column takes it after enoughMoves, since rows
// that far back seldom have a better place. One that has not gives up at maxMoves.
const enoughMoves, maxMoves = 64, 512

func (s *seating) searchesOn() bool {
	limit := maxMoves
	if s.free.column >= 0 {
		limit = enoughMoves
	}
	return len(s.front) > 0 && s.front[0].distance < s.free.distance && len(s.done) < limit
}

func (s *seating) seat(newcomer int) {
	s.front, s.done, s.free = s.front[:0], s.done[:0], reach{math.Inf(1), -1}
	s.offer(newcomer, newcomer, 0)
	for s.searchesOn() {
		column := s.front.pop().column
		v := &s.search[column]
		if v.settled {
			continue
		}
		v.settled, s.done = true, append(s.done, column)
		holder := s.holder[column]
		held := s.rows[holder].option(column)
		s.offer(newcomer, holder, v.distance-held.Cost-s.price[column])
	}
	if s.free.column >= 0 {
		s.move(s.free.column)
	}
}

// offer reaches the columns that a row could move to. No column beyond the
// nearest free one can be on the shortest path.
func (s *seating) offer(newcomer, from int, base float64) {
	for _, o := range s.rows[from].Options {
		v, to := &s.search[o.Column], reach{base + o.Cost + s.price[o.Column], int(o.Column)}
		if !to.before(s.free) || v.round == newcomer+1 && (v.settled || to.distance >= v.distance) {
			continue
		}
		*v = visit{round: newcomer + 1, distance: to.distance, from: from}
		if s.holder[o.Column] < 0 {
			s.free = to
		} else {
			s.front.push(to)
		}
	}
}

// move shifts each row on the path that ends at a free column.
func (s *seating) move(free int) {
	for _, column := range s.done {
		s.price[column] += s.search[free].distance - s.search[column].distance
	}
	for column := free; column >= 0; {
		from := s.search[column].from
		s.holder[column] = from
		s.seats[from].Column, column = column, s.seats[from].Column
	}
}

func (r *Row) option(column int) Option {
	return r.Options[slices.IndexFunc(r.Options, func(o Option) bool { return int(o.Column) == column })]
}

type reach struct {
	distance float64
	column   int
}

func (a reach) before(b reach) bool {
	return a.distance < b.distance || a.distance == b.distance && a.column < b.column
}

// frontier is a heap of held columns, the nearest first. Package heap would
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
