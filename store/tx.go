package store

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/voxeldb/voxeldb/internal/engine/history"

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
	*transaction
	snap  *snapshot.Snapshot
	pin   *cache.Pin
	draft *draft.Draft // nil in a View
	items item.Reader  // the draft, or else the snapshot; nil once tx has ended

	dimension item.Dimension
	created   uint64 // the commit that made the dimension
	shape     schema.Shape
	generator *generator // nil if there is none

	near     nearby
	resident resident
	deleted  []item.Key    // chunks, though a savepoint may have brought some back
	surfaces *surface.Memo // nil until Surface meets an unresolved column
}

// A transaction is what the Tx of each dimension share.
type transaction struct {
	db     *database
	past   *history.Past // nil unless it reads an earlier commit
	first  Tx            // in the dimension that the transaction was begun on
	others []*Tx         // in those that it has entered since

	queued  *Tx   // whose pokes are in the world's queue, if any are
	broken  error // a queued poke failed, so every call fails until it is undone
	catalog catalog

	onCommit callbacks
}

// begin returns a Tx in the dimension of w. D is nil for a View.
func (w *World) begin(snap *snapshot.Snapshot, d *draft.Draft) *Tx {
	t := &transaction{db: w.database}
	tx := &t.first
	if tx.snap, tx.pin, tx.draft, tx.items = snap, snap.Pin, d, snap; d != nil {
		tx.items = d
	}
	tx.enter(t, &w.dimension.DimensionEntry)
	return tx
}

// enter makes tx the Tx of a transaction in a dimension.
func (tx *Tx) enter(t *transaction, d *item.DimensionEntry) {
	tx.transaction, tx.snap, tx.pin, tx.draft, tx.items = t, t.first.snap, t.first.pin, t.first.draft, t.first.items
	tx.dimension, tx.created, tx.shape, tx.generator = d.Number, d.Created, d.Shape, t.db.generatorOf(d)
}

// all yields the Tx of each dimension that the transaction has entered.
func (t *transaction) all(yield func(*Tx) bool) {
	if yield(&t.first) {
		slices.Values(t.others)(yield)
	}
}

func (t *transaction) end() {
	for tx := range t.all {
		if tx.surfaces != nil && tx.draft == nil {
			t.db.viewMemo.Store(&viewMemo{tx.pin.Commit(), tx.surfaces})
		}
		*tx = Tx{transaction: t, pin: tx.pin, shape: tx.shape}
	}
	t.queued, t.catalog, t.onCommit = nil, catalog{}, nil
}

// forgetNearby must be called when the draft's items may be copied or replaced.
func (t *transaction) forgetNearby() {
	for tx := range t.all {
		tx.near = nearby{}
	}
}

// forgetReads must be called when any item may have changed.
func (t *transaction) forgetReads() {
	for tx := range t.all {
		tx.near, tx.resident, tx.surfaces = nearby{}, resident{}, nil
	}
	t.catalog = catalog{}
}

// Shape returns the shape of the dimension that tx is in.
func (tx *Tx) Shape() schema.Shape { return tx.shape }

// readable must succeed before tx reads anything. It makes any queued pokes.
func (tx *Tx) readable() error {
	if tx.items == nil {
		return errTxDone
	}
	if tx.queued != nil {
		tx.queued.flushPokes()
	}
	if tx.broken != nil {
		return tx.broken
	}
	return cmp.Or(tx.pin.Err(), tx.past.Err())
}

func (tx *Tx) writable() error {
	if err := tx.readable(); err != nil || tx.draft != nil {
		return err
	}
	return fmt.Errorf("%w: a View cannot write; use Update", ErrReadOnly)
}

// fail makes an error fit to leave the package.
func (tx *Tx) fail(err error) error { return named(tx.db.path, err) }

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
	d, kept, registered := tx.draft, false, len(tx.onCommit)
	d.Mark()
	tx.forgetNearby()
	defer func() {
		if kept {
			tx.forgetNearby()
			return
		}
		tx.db.queue.clear()
		tx.queued, tx.broken = nil, nil // the queue was empty at the mark
		tx.onCommit = tx.onCommit[:registered]
		d.Undo()
		tx.forgetReads()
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
