package main

import (
	"runtime/debug"
	"runtime/metrics"
)

// holdMemory makes the collector work within the memory that the process
// already has, until release is called. The facts of a run are garbage once it
// has its trace, but the collector would let the heap grow to twice them both.
func holdMemory() (release func()) {
	now := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(now)
	const room = 8 << 20 // with none, the collector of a small heap would never rest
	before := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(before, int64(now[0].Value.Uint64()-now[1].Value.Uint64())+room))
	return func() { debug.SetMemoryLimit(before) }
}
