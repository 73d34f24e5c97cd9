// Package memory tells the garbage collector how far the heap may grow.
//
// No one value of GOGC suits every log. Reading makes much garbage and keeps
// little, so a small heap is collected far too often, and a large one takes
// twice the memory that it needs.
package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// leastRoom is what a heap of any size may grow by.
	leastRoom = 32 << 20
	// budget is the heap of a process that stays under 256 MB.
	budget = 200 << 20
	// The collector counts a smaller heap than this as this.
	smallestHeap = 4 << 20
)

// Pace sets the collector's goal, now and after each collection, unless the
// user has set GOGC.
func Pace() {
	if os.Getenv("GOGC") == "" {
		pace()
	}
}

func pace() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(sample[0].Value.Uint64(), smallestHeap)
	debug.SetGCPercent(int(100 * room(live) / live))
	runtime.AddCleanup(new([64]byte), func(struct{}) { pace() }, struct{}{})
}

// room returns how much garbage may gather on a live heap. It keeps to the
// budget for as long as that does not mean collecting all the time.
func room(live uint64) uint64 {
	if live > budget {
		return live / 2
	}
	return max(min(max(leastRoom, live), budget-live), live/10)
}
