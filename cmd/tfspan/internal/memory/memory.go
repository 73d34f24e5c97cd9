// Package memory tells the garbage collector how far the heap may grow.
//
// No one value of GOGC suits every log. Reading makes much garbage and keeps
// little, so a small heap is collected far too often, and a large one takes
// twice the memory that it needs.
package memory

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// leastRoom is what a heap of any size may grow by.
	leastRoom = 16 << 20
	// budget keeps the process, with its code, under 256 MB.
	budget = 222 << 20
	// A live heap past this cannot keep to the budget. Near it the collector takes
	// up to half of the time. The figure counts what is made during a collection.
	largestInBudget = 216 << 20
	// The collector counts a smaller heap than this as this.
	smallestHeap = 4 << 20
)

// Pace sets the collector's goals, now and after each collection, unless the
// user has set one.
func Pace() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		pace()
	}
}

func pace() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	percent, limit := goals(sample[0].Value.Uint64())
	debug.SetGCPercent(percent)
	debug.SetMemoryLimit(limit)
	runtime.AddCleanup(new([64]byte), func(struct{}) { pace() }, struct{}{})
}

// goals returns the values of GOGC and GOMEMLIMIT for a live heap.
func goals(live uint64) (percent int, limit int64) {
	if live > largestInBudget {
		return 60, math.MaxInt64
	}
	return max(100, int(100*leastRoom/max(live, smallestHeap))), budget
}
