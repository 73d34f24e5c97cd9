package attribute

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel calls do for each item, on all cores. A panic reaches the caller.
func inParallel[T any](items []T, do func(T)) {
	var (
		taken    atomic.Int64
		panicked atomic.Pointer[any]
		others   sync.WaitGroup
	)
	work := func() {
		defer func() {
			if cause := recover(); cause != nil {
				panicked.Store(&cause)
			}
		}()
		for i := taken.Add(1); i <= int64(len(items)); i = taken.Add(1) {
			do(items[i-1])
		}
	}
	for range min(runtime.GOMAXPROCS(0), len(items)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
}
