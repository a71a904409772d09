package store

import "errors"

// OnCommit has fn called once the Update has succeeded, so that a game's own caches
// follow only what was committed. It is never called if the Update returns an error,
// [ErrOutcomeUnknown] included, or if a [Tx.Savepoint] around this call is undone. An
// Update that writes nothing calls it too. In a View, OnCommit is [ErrReadOnly].
//
// The functions of an Update run in the order given, on its goroutine, just before it
// returns. By then Views see the commit, though with [Options.SyncInterval] it may not be
// on disk. The transaction has ended and the next may have begun, so fn may use the world,
// even to Update or Close it, but not tx. If one panics, the commit stands, the
// others still run, and the panic reaches the caller of Update.
//
// The functions of concurrent Updates run concurrently, and not always in the order of
// their commits. A cache with several writers should drop the entry, or read it from the
// world again under its own lock. [World.Subscribe] gives commits in order.
func (tx *Tx) OnCommit(fn func()) error {
	if err := tx.writable(); err != nil {
		return tx.fail(err)
	}
	if fn == nil {
		return tx.fail(errors.New("the function for OnCommit is nil"))
	}
	tx.onCommit = append(tx.onCommit, fn)
	return nil
}

// callbacks are the functions given to [Tx.OnCommit].
type callbacks []func()

// run calls each in order, even after one has panicked.
func (c callbacks) run() {
	defer func() {
		if len(c) > 0 {
			c.run()
		}
	}()
	for len(c) > 0 {
		fn := c[0]
		c = c[1:]
		fn()
	}
}
