// Package parallel spreads work over the cores, in the same way for every contestant.
package parallel

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls fn for each i below n, on all cores.
func For(n int, fn func(i int) error) error { return On(runtime.GOMAXPROCS(0), n, fn) }

// On is [For] on a number of goroutines, of which the caller's is one. It hands
// out each i in order, and no more after an error.
func On(goroutines, n int, fn func(i int) error) error {
	if n == 0 {
		return nil
	}
	var next atomic.Int64
	work := func() error {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if err := fn(i); err != nil {
				next.Store(int64(n))
				return err
			}
		}
		return nil
	}
	errs := make([]error, min(goroutines, n))
	var others sync.WaitGroup
	for g := 1; g < len(errs); g++ {
		others.Go(func() { errs[g] = work() })
	}
	errs[0] = work()
	others.Wait()
	return errors.Join(errs...)
}
