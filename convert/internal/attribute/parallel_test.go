package attribute

import (
	"slices"
	"testing"
)

func TestInParallelDoesEachItemAndPassesOnAPanic(t *testing.T) {
	done := make([]int, 5)
	defer func() {
		if cause := recover(); cause != "last" || !slices.Equal(done, []int{1, 1, 1, 1, 1}) {
			t.Errorf("did %v, and recovered %v", done, cause)
		}
	}()
	inParallel(nil, func(int) { t.Error("there is no item") })
	inParallel([]int{0, 1, 2, 3, 4}, func(i int) {
		done[i]++
		if i == 4 {
			panic("last")
		}
	})
}
