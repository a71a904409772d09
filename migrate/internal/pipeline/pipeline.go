// Package pipeline processes a stream in parallel, and keeps its order.
package pipeline

import (
	"context"
	"iter"
	"sync"

	"github.com/voxeldb/voxeldb/internal/base/parallel"
)

// Map passes each input through work, on [parallel.Workers] goroutines, and gives
// the results to use in the order of the inputs. Both inputs and use run on the
// caller's goroutine, so they may share a transaction.
//
// At most window inputs are in progress at a time; 0 means two for each worker.
//
// Map stops when ctx is done, or at the first error in the order of the inputs,
// whether from inputs, work or use. Everything before that error has been used.
// It cancels the context of work that is under way, and waits for it to return.
func Map[In, Out any](
	ctx context.Context, window int, inputs iter.Seq2[In, error],
	work func(context.Context, In) (Out, error), use func(Out) error,
) error {
	cores := parallel.Workers()
	if window <= 0 {
		window = 2 * cores
	}
	ctx, cancel := context.WithCancel(ctx)
	waiting := make(chan *job[In, Out], window)
	var workers sync.WaitGroup
	defer func() {
		cancel()
		close(waiting)
		workers.Wait()
	}()
	for range min(cores, window) {
		workers.Go(func() {
			for j := range waiting {
				j.run(ctx, work)
			}
		})
	}

	ordered := make(chan *job[In, Out], window)
	useUntil := func(left int) error {
		for len(ordered) > left {
			if err := (<-ordered).deliver(ctx, use); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	for in, err := range inputs {
		if err != nil {
			if earlier := useUntil(0); earlier != nil {
				return earlier
			}
			return err
		}
		j := &job[In, Out]{in: in, done: make(chan struct{})}
		ordered <- j
		waiting <- j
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

// A job belongs to a worker until done is closed.
type job[In, Out any] struct {
	in   In
	out  Out
	err  error
	done chan struct{}
}

func (j *job[In, Out]) run(ctx context.Context, work func(context.Context, In) (Out, error)) {
	defer close(j.done)
	if j.err = ctx.Err(); j.err == nil {
		j.out, j.err = work(ctx, j.in)
	}
}

func (j *job[In, Out]) deliver(ctx context.Context, use func(Out) error) error {
	<-j.done
	if err := ctx.Err(); err != nil {
		return err
	}
	if j.err != nil {
		return j.err
	}
	return use(j.out)
}
