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
	errStuck    = errs.Corrupt("the file was truncated or overwritten while it was open")
	errUnmapped = errors.New("the file outgrew the address space; reopen the world")
)

// An engine begins and ends bbolt's transactions, and copes with meta pages
// that go bad while the file is open.
type engine struct {
	db        *bolt.DB
	committed atomic.Uint64 // no transaction may start from an older state

	// If bbolt panics in Begin or Rollback it keeps its locks, and any further
	// call would hang. mu keeps others out of Begin until stuck is set.
	mu    sync.Mutex
	stuck atomic.Bool
}

func (e *engine) begin(writable bool) (*bolt.Tx, error) {
	oldest := e.committed.Load()
	tx, err := e.tryBegin(writable)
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
		e.end(tx)
		return nil, errs.Corrupt("page %d: the newest meta page was damaged while the file was open", oldest%2)
	}
	return tx, nil
}

func (e *engine) tryBegin(writable bool) (tx *bolt.Tx, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stuck.Load() {
		return nil, errStuck
	}
	panicked, err := guard(func() (err error) {
		tx, err = e.db.Begin(writable)
		return err
	})
	if panicked {
		e.stuck.Store(true)
		return nil, errStuck
	}
	return tx, err
}

// end rolls tx back, unless it has ended.
func (e *engine) end(tx *bolt.Tx) {
	if e.stuck.Load() {
		return
	}
	if panicked, _ := guard(tx.Rollback); panicked {
		e.stuck.Store(true)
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
