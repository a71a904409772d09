package boltkv

import (
	"context"
	"errors"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// A structureCheck is the background check of a file's pages that must pass
// before the first write. The zero value counts as passed. Only cancel is safe
// for concurrent use.
type structureCheck struct {
	run  func() error
	stop context.CancelFunc
	done chan struct{}
	err  error // set before done is closed
}

// start runs fn in the background.
func (c *structureCheck) start(fn func(context.Context) error) {
	ctx, stop := context.WithCancel(context.Background())
	c.run, c.stop, c.done = func() error { return fn(ctx) }, stop, make(chan struct{})
	go func() {
		defer close(c.done)
		c.err = c.run()
	}()
}

func (c *structureCheck) cancel() {
	if c.stop != nil {
		c.stop()
	}
}

// wait returns the outcome of the latest run.
func (c *structureCheck) wait() error {
	if c.done != nil {
		<-c.done
	}
	return c.err
}

// allowWrite waits for the check, and returns nil if it is safe to write. A read
// error does not show that the file is damaged, so after one the check runs again.
func (c *structureCheck) allowWrite() error {
	if err := c.wait(); err != nil && !errors.Is(err, errs.ErrCorrupt) {
		c.err = c.run()
	}
	if errors.Is(c.err, context.Canceled) {
		return errs.ErrClosed
	}
	return c.err
}
