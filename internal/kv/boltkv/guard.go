package boltkv

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

var (
	errUnusable = errs.Corrupt("the file was truncated or overwritten while it was open")
	errUnmapped = errors.New("the file outgrew the address space; reopen the world")
)

// A guardedDB begins and ends bbolt's transactions. If a meta page is damaged
// while the file is open, it returns an error where bbolt would panic or fall
// back to an older state.
type guardedDB struct {
	db        *bolt.DB
	committed atomic.Uint64 // the id of the last commit; starting from an older one means damage

	// If bbolt panics in Begin or Rollback it keeps its locks, and any further
	// call would hang. So unusable is set after such a panic, and mu keeps other
	// goroutines out of Begin until it has been.
	mu       sync.Mutex
	unusable atomic.Bool
}

func (g *guardedDB) begin(writable bool) (*bolt.Tx, error) {
	oldest := g.committed.Load()
	tx, err := g.tryBegin(writable)
	if errors.Is(err, bolterrors.ErrInvalidMapping) {
		return nil, errUnmapped
	}
	if err != nil {
		return nil, err
	}
	base := uint64(tx.ID())
	if writable {
		base--
	}
	if base < oldest {
		g.end(tx)
		return nil, errs.Corrupt("page %d: the newest meta page was damaged while the file was open", oldest%2)
	}
	return tx, nil
}

func (g *guardedDB) tryBegin(writable bool) (tx *bolt.Tx, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.unusable.Load() {
		return nil, errUnusable
	}
	panicked, err := guard(func() (err error) {
		tx, err = g.db.Begin(writable)
		return err
	})
	if panicked {
		g.unusable.Store(true)
		return nil, errUnusable
	}
	return tx, err
}

// end rolls tx back, unless it has ended.
func (g *guardedDB) end(tx *bolt.Tx) {
	if g.unusable.Load() {
		return
	}
	if panicked, _ := guard(tx.Rollback); panicked {
		g.unusable.Store(true)
	}
}

// guard runs fn, a call into bbolt, and turns a panic or a memory fault into
// an [errs.ErrCorrupt].
func guard(fn func() error) (panicked bool, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			panicked, err = true, fmt.Errorf("%w: bbolt: %v", errs.ErrCorrupt, r)
		}
	}()
	return false, fn()
}
