// Package pipeline processes a stream in parallel, and keeps its order.
package pipeline

import (
	"cmp"
	"context"
	"iter"
	"sync"

	"github.com/voxeldb/voxeldb/internal/base/parallel"
)

// Map passes each input through work, on [parallel.Workers] goroutines, and gives
// the results to use in the order of the inputs. Both inputs and use run on the
// caller's goroutine, so they may share a transaction.
//
// At most two inputs for each worker are in progress at a time.
//
// Map stops when ctx is done, or at the first error in the order of the inputs,
// whether from inputs, work or use. Everything before that error has been used.
// It waits for work that is under way to return.
func Map[In, Out any](ctx context.Context, inputs iter.Seq2[In, error], work func(In) (Out, error), use func(Out) error) error {
	// A job belongs to a worker until done is closed.
	type job struct {
		in   In
		out  Out
		err  error
		done chan struct{}
	}
	window := 2 * parallel.Workers()
	waiting, ordered := make(chan *job, window), make(chan *job, window)
	ctx, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer close(waiting)
	defer cancel()
	for range parallel.Workers() {
		workers.Go(func() {
			for j := range waiting {
				if j.err == nil && ctx.Err() == nil {
					j.out, j.err = work(j.in)
				}
				close(j.done)
			}
		})
	}
	useUntil := func(left int) error {
		for len(ordered) > left {
			j := <-ordered
			<-j.done
			if err := cmp.Or(ctx.Err(), j.err); err != nil {
				return err
			}
			if err := use(j.out); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	for in, inputErr := range inputs {
		j := &job{in: in, err: inputErr, done: make(chan struct{})}
		ordered <- j
		waiting <- j
		if inputErr != nil {
			break
		}
		if err := useUntil(window - 1); err != nil {
			return err
		}
	}
	return useUntil(0)
}

// Slice returns the elements of s as inputs for [Map].
func Slice[In any](s []In) iter.Seq2[In, error] {
	return func(yield func(In, error) bool) {
		for _, in := range s {
			if !yield(in, nil) {
				return
			}
		}
	}
}
