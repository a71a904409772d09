// Package parallel spreads independent, CPU-bound steps over the cores.
package parallel

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// MaxWorkers is the most goroutines that one job spreads its work over. Each
// worker has buffers of its own, so this keeps memory from growing with the
// number of cores.
const MaxWorkers = 8

// Workers returns how many goroutines a CPU-bound job should use: GOMAXPROCS,
// up to [MaxWorkers].
func Workers() int { return min(runtime.GOMAXPROCS(0), MaxWorkers) }

// For calls fn with each index below n, on up to workers goroutines, or on up
// to [Workers] if workers is 0. It stops early at an error, and returns it.
func For(n, workers int, fn func(i int) error) error {
	if workers == 0 {
		workers = Workers()
	}
	var next atomic.Int64
	work := func() error {
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			if err := fn(int(i)); err != nil {
				next.Store(int64(n))
				return err
			}
		}
		return nil
	}
	if min(n, workers) <= 1 {
		return work()
	}
	var group errgroup.Group
	for range min(n, workers) {
		group.Go(work)
	}
	return group.Wait()
}
