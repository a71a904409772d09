package store

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/engine/surface"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/schema"
)

// A Tx reads one commit of a world and, in an Update, writes the next. It
// belongs to one goroutine, and is valid until its function returns. A call
// that fails changes nothing, so the function may go on.
type Tx struct {
	world *World
	snap  *snapshot.Snapshot
	pin   *cache.Pin
	draft *draft.Draft  // nil in a View
	items surface.World // the draft, or else the snapshot; nil once tx has ended

	near     nearby
	queued   bool  // the world's queue has pokes of this Tx
	broken   error // a queued poke failed, so every call fails until it is undone
	resident resident
	deleted  []item.Key // chunks, though a savepoint may have brought some back
	catalog  catalog
	surfaces *surface.Memo // nil until Surface meets an unresolved column
}

func (tx *Tx) end() {
	if tx.surfaces != nil && tx.draft == nil {
		tx.world.viewMemo.Store(&viewMemo{tx.pin.Commit(), tx.surfaces})
	}
	*tx = Tx{world: tx.world, pin: tx.pin}
}

// Shape returns the world's shape.
func (tx *Tx) Shape() schema.Shape { return tx.world.shape }

// readable must succeed before tx reads anything. It makes any queued pokes.
func (tx *Tx) readable() error {
	if tx.items == nil {
		return txDoneError{}
	}
	if tx.queued {
		tx.flushPokes()
	}
	if tx.broken != nil {
		return tx.broken
	}
	return tx.pin.Err()
}

func (tx *Tx) writable() error {
	if err := tx.readable(); err != nil || tx.draft != nil {
		return err
	}
	return fmt.Errorf("%w: a View cannot write; use Update", ErrReadOnly)
}

// fail makes an error fit to leave the package.
func (tx *Tx) fail(err error) error { return named(tx.world.path, err) }

// write runs fn, which may write in several steps, and undoes them all if it fails.
func (tx *Tx) write(fn func() error) error {
	if err := tx.prepareWrite(); err != nil {
		return tx.fail(err)
	}
	return tx.atomically(func() error { return tx.fail(fn()) })
}

// Savepoint runs fn, which uses tx. If fn returns an error or panics, what it
// wrote is undone and the rest of the transaction stands: one player's failed
// action need not cost the tick. It returns fn's error. Savepoints nest.
func (tx *Tx) Savepoint(fn func() error) error {
	if err := tx.writable(); err != nil {
		return tx.fail(err)
	}
	return tx.atomically(fn)
}

func (tx *Tx) atomically(fn func() error) error {
	d, kept := tx.draft, false
	d.Mark()
	tx.near = nearby{}
	defer func() {
		if tx.near = (nearby{}); !kept {
			tx.world.queue.clear()
			tx.queued, tx.broken = false, nil // the queue was empty at the mark
			d.Undo()
			tx.catalog, tx.resident, tx.surfaces = catalog{}, resident{}, nil
		}
	}()
	err := fn()
	if err == nil {
		err = tx.fail(cmp.Or(tx.readable(), d.Reserve(0)))
	}
	if kept = err == nil; kept {
		d.Keep()
	}
	return err
}

// get returns an item as the type of its kind: nil if it is absent.
func get[T item.Value](tx *Tx, k item.Key) (T, error) {
	v, err := tx.items.Get(k)
	return item.As[T](v), err
}

// edit returns an item and its value, which may be changed in place. Current is
// what get returns for it.
func edit[T interface {
	comparable
	item.Value
}](tx *Tx, k item.Key, current T) (*draft.Item, T) {
	var absent T
	var base item.Value
	if current != absent {
		base = current
	}
	it := tx.draft.Edit(k, base)
	return it, it.Value.(T)
}

// exists says whether an item exists, without reading its value.
func (tx *Tx) exists(k item.Key) (bool, error) {
	if tx.draft != nil {
		return tx.draft.Exists(k)
	}
	return tx.snap.Exists(k)
}

// list turns a walk into an iterator. The walk must stop once emit returns
// false; it need not check tx, nor report its own error.
func list[T any](tx *Tx, walk func(emit func(T) bool) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err, wanted := tx.readable(), true
		if err == nil {
			var ended error
			err = walk(func(v T) bool {
				wanted = yield(v, nil)
				ended = tx.readable()
				return wanted && ended == nil
			})
			if err == nil {
				err = ended
			}
		}
		if err != nil && wanted {
			var zero T
			yield(zero, tx.fail(err))
		}
	}
}
