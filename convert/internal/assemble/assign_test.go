package assemble

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// everySeating tries them all. It returns the least cost and each claim's slots.
func everySeating(claims []claim) (least float64, viable [][]int) {
	least, viable = math.Inf(1), make([][]int, len(claims))
	var taken []int
	var try func(cost float64)
	try = func(cost float64) {
		if len(taken) == len(claims) {
			least = min(least, cost)
			for i, slot := range taken {
				viable[i] = append(viable[i], slot)
			}
			return
		}
		for _, o := range claims[len(taken)].options {
			if !slices.Contains(taken, int(o.slot)) {
				taken = append(taken, int(o.slot))
				try(cost + o.cost)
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

func TestAssignAgreesWithTryingEverySeating(t *testing.T) {
	random, solvable := rand.New(rand.NewPCG(1, 1)), 0
	for round := range 3000 {
		claims, slots := make([]claim, 1+random.IntN(6)), 1+random.IntN(7)
		for i := range claims {
			for slot := range slots {
				if random.IntN(2) == 0 {
					claims[i].options = append(claims[i].options, option{cost: float64(random.IntN(10)), slot: int32(slot)})
				}
			}
		}
		least, viable := everySeating(claims)
		assign(claims, slots)
		if math.IsInf(least, 1) {
			if !slices.ContainsFunc(claims, func(c claim) bool { return c.slot < 0 && c.viable == nil }) {
				t.Fatalf("round %d: more were seated than can be: %+v", round, claims)
			}
			continue
		}
		solvable++
		for i, c := range claims {
			if c.slot < 0 || !slices.Equal(c.viable, viable[i]) {
				t.Fatalf("round %d: got %+v, want the slots %v", round, c, viable[i])
			}
			least -= c.options[c.optionFor(c.slot)].cost
		}
		if least != 0 {
			t.Fatalf("round %d: the seating costs %v more than the best", round, -least)
		}
	}
	if solvable < 1000 {
		t.Errorf("only %d problems had a solution", solvable)
	}
}
