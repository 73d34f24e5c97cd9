package assign

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// everySeating tries them all. It returns the least cost and each row's columns.
func everySeating(rows []Row) (least float64, viable [][]int) {
	least, viable = math.Inf(1), make([][]int, len(rows))
	var taken []int
	var try func(cost float64)
	try = func(cost float64) {
		if len(taken) == len(rows) {
			least = min(least, cost)
			for i, column := range taken {
				viable[i] = append(viable[i], column)
			}
			return
		}
		for _, o := range rows[len(taken)].Options {
			if !slices.Contains(taken, int(o.Column)) {
				taken = append(taken, int(o.Column))
				try(cost + o.Cost)
				taken = taken[:len(taken)-1]
			}
		}
	}
	try(0)
	for i := range viable {
		viable[i] = slices.Compact(slices.Sorted(slices.Values(viable[i])))
	}
	return least, viable
}

func TestSolveAgreesWithTryingEverySeating(t *testing.T) {
	random, solvable := rand.New(rand.NewPCG(1, 1)), 0
	for round := range 3000 {
		rows, columns := make([]Row, 1+random.IntN(6)), 1+random.IntN(7)
		for i := range rows {
			for column := range columns {
				if random.IntN(2) == 0 {
					rows[i].Options = append(rows[i].Options, Option{Cost: float64(random.IntN(10)), Column: int32(column)})
				}
			}
		}
		least, viable := everySeating(rows)
		seats := Solve(rows, columns)
		if math.IsInf(least, 1) {
			if !slices.ContainsFunc(seats, func(c Seat) bool { return c.Column < 0 && c.Viable == nil }) {
				t.Fatalf("round %d: more were seated than can be: %+v", round, rows)
			}
			continue
		}
		solvable++
		for i, c := range seats {
			if c.Column < 0 || !slices.Equal(c.Viable, viable[i]) {
				t.Fatalf("round %d: got %+v, want the columns %v", round, c, viable[i])
			}
			least -= rows[i].option(c.Column).Cost
		}
		if least != 0 {
			t.Fatalf("round %d: the seating costs %v more than the best", round, -least)
		}
	}
	if solvable < 1000 {
		t.Errorf("only %d problems had a solution", solvable)
	}
}

func TestMargins(t *testing.T) {
	rows := []Row{
		{Options: []Option{{Column: 0, Cost: 1}, {Column: 1, Cost: 4}}},
		{Options: []Option{{Column: 0, Cost: 3}, {Column: 1, Cost: 1}, {Column: 2, Cost: 3}}},
		{Options: []Option{{Column: 3, Cost: 9}}},
	}
	// The first can only swap with the second, which can also take the free column.
	if got := Margins(rows, Solve(rows, 4)); !slices.Equal(got, []float64{5, 2, math.Inf(1)}) {
		t.Errorf("got %v", got)
	}
}
