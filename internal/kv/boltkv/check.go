package boltkv

import (
	"context"
	"errors"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// A check is the structure check that must pass before the first write. The
// zero value has passed. Only cancel is safe for concurrent use.
type check struct {
	run  func() error
	stop context.CancelFunc
	done chan struct{}
	err  error // set before done is closed
}

// start runs fn in the background.
func (c *check) start(fn func(context.Context) error) {
	ctx, stop := context.WithCancel(context.Background())
	c.run, c.stop, c.done = func() error { return fn(ctx) }, stop, make(chan struct{})
	go func() {
		defer close(c.done)
		c.err = c.run()
	}()
}

func (c *check) cancel() {
	if c.stop != nil {
		c.stop()
	}
}

// wait returns the outcome of the latest run.
func (c *check) wait() error {
	if c.done != nil {
		<-c.done
	}
	return c.err
}

// verdict returns nil if it is safe to write. A read error says nothing about
// the file, so after one the check runs again.
func (c *check) verdict() error {
	if err := c.wait(); err != nil && !errors.Is(err, errs.ErrCorrupt) {
		c.err = c.run()
	}
	if errors.Is(c.err, context.Canceled) {
		return errs.ErrClosed
	}
	return c.err
}
