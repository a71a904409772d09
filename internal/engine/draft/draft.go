// Package draft holds the writes of one transaction over the snapshot that it
// reads, until they are committed or thrown away.
package draft

import (
	"fmt"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/ordered"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/gaps"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/heights"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/format/past"
)

// A Draft reads its own writes. It belongs to one goroutine.
type Draft struct {
	// History gathers the old values of what is written, if the world keeps them.
	History past.Recorder

	base  *snapshot.Snapshot
	limit int64

	items   table
	created ordered.Set[item.Key] // at least the items that base does not list
	gaps    gaps.Set
	size    int64

	foldedBytes int // of the chunks that only reading has given a Value

	marks      []mark
	undo       []undo
	generation int

	// Scratch space for Finish.
	changes []cache.Change
}

// Reset makes d an empty draft over base that may hold limit bytes. It keeps the
// memory of a draft that was not large, so a typical commit allocates little.
func (d *Draft) Reset(base *snapshot.Snapshot, limit int64) {
	const mostItemsKept = 4096
	if len(d.items.blocks)*blockItems > mostItemsKept {
		*d = Draft{}
	}
	d.items.reset()
	clear(d.changes)
	*d = Draft{base: base, limit: limit, items: d.items, changes: d.changes[:0], History: d.History.Emptied()}
}

// An Item is a changed item. Whoever changes its Value in place must then say
// how, with [Draft.Log] or [Draft.Rewrite].
//
// A stored chunk that has had only a few pokes is pending: it has Edits but no
// Value, and nothing of it has been copied.
type Item struct {
	Value item.Value
	Edits journal.Edits

	key        item.Key
	poked      uint64 // while it is pending: bit i%64 is set if cell i has a poke
	whole      bool   // it is journalled as its value, not as Edits
	size       int64
	generation int // of the last mark that it has been saved for

	firstEdits [3 * journal.PokeBytes]byte // where Edits start out, as most are short
}

func (it *Item) pending() bool { return it.Value == nil && len(it.Edits) > 0 }

func (it *Item) exists() bool { return it.Value != nil || len(it.Edits) > 0 }

// ItemBytes is the least that a changed item costs.
const ItemBytes = 384

// Size returns the memory that the draft holds.
func (d *Draft) Size() int64 { return d.size }

// SizeOf returns the memory that the draft holds for one item.
func (d *Draft) SizeOf(k item.Key) int {
	if it := d.items.find(k); it != nil {
		return int(it.size)
	}
	return 0
}

// HasRoom reports whether the draft can take that many more bytes.
func (d *Draft) HasRoom(bytes int64) bool {
	recorded := int64(d.History.Len())
	return bytes <= d.limit-d.size-recorded && (recorded == 0 || recorded+bytes <= past.MaxCommitBytes)
}

// Reserve returns ErrTooLarge if the draft cannot take that many more bytes.
func (d *Draft) Reserve(bytes int64) error {
	if !d.HasRoom(bytes) {
		return d.tooLarge(bytes)
	}
	return nil
}

func (d *Draft) tooLarge(bytes int64) error {
	if recorded := int64(d.History.Len()); recorded > 0 && recorded+bytes > past.MaxCommitBytes {
		return fmt.Errorf("transaction: %w: its history would take more than %d bytes; split it into several", errs.ErrTooLarge, past.MaxCommitBytes)
	}
	return fmt.Errorf("transaction: %w: it would hold more than %d bytes; split it into several", errs.ErrTooLarge, d.limit)
}

// Get returns an item's value, or nil if it is absent. The next write to the
// item may change that value in place.
func (d *Draft) Get(k item.Key) (item.Value, error) {
	it := d.items.find(k)
	if it == nil {
		return d.base.Get(k)
	}
	if it.pending() {
		return d.fold(it)
	}
	return it.Value, nil
}

// Summary is Get, but may return only a summary, as [snapshot.Snapshot.Summary] does.
// It is not for cells.
func (d *Draft) Summary(k item.Key) (item.Value, *item.Summary, error) {
	if it := d.items.find(k); it != nil {
		return it.Value, nil, nil
	}
	return d.base.Summary(k)
}

// Exists says whether an item exists, without reading its value.
func (d *Draft) Exists(k item.Key) (bool, error) {
	if it := d.items.find(k); it != nil {
		return it.exists(), nil
	}
	return d.base.Exists(k)
}

// Edit returns an item whose Value may be changed in place, until the next
// [Draft.Mark] or [Draft.Undo]. Current is what Get returns for it.
func (d *Draft) Edit(k item.Key, current item.Value) *Item {
	it, shared := d.touch(k)
	if shared || it.Value == nil {
		it.Value = item.Clone(k.Kind(), current)
	}
	// A checkpoint may yet find that the base's heights have no surface, and drop them.
	if current == nil || shared && k.Kind() == item.Heights {
		d.noteCreated(k)
	}
	return it
}

// Change gives an item a new value, which the draft takes over. Edits say how it differs
// from the old one, or are nil.
func (d *Draft) Change(k item.Key, existed bool, v item.Value, edits journal.Edits) {
	it, _ := d.touch(k)
	if it.Value = v; !existed {
		d.noteCreated(k)
	}
	if edits == nil {
		d.Rewrite(it)
	} else {
		d.Log(it, append(it.Edits, edits...))
	}
}

// Put replaces an item, or deletes it if v is nil. The draft takes v over.
func (d *Draft) Put(k item.Key, v item.Value) { d.Change(k, false, v, nil) }

// touch returns the item of k, and whether someone else needs its present value.
func (d *Draft) touch(k item.Key) (it *Item, shared bool) {
	if it = d.items.find(k); it != nil {
		return it, d.save(it)
	}
	return d.add(k), true
}

func (d *Draft) add(k item.Key) *Item {
	it := d.items.add(k)
	it.generation = d.generation
	return it
}

// maxEdits is where a list of edits becomes dearer than the item's payload.
const maxEdits = 24 << 10

// Log records that it.Edits, extended, are now edits.
func (d *Draft) Log(it *Item, edits journal.Edits) {
	size := it.Value.MemoryBytes()
	switch {
	case it.whole:
		edits = edits[:0] // to be written over, rather than allocated again
	case len(edits) > maxEdits && (it.key.Kind() == item.Cells || len(edits) > size):
		it.whole, edits = true, nil // a mark may have saved the start of them
	}
	it.Edits = edits
	d.resize(it, size+cap(edits))
}

// LogColumn is [Draft.Log] for the setting of a column of patch, which is the value of it.
func (d *Draft) LogColumn(it *Item, patch *heights.Patch, x, z int, c heights.Column) {
	if len(it.Edits) > patch.MemoryBytes()/4 {
		it.whole, it.Edits = true, nil
	} else if !it.whole {
		it.Edits = it.Edits.SetColumn(x, z, c)
	}
	d.resize(it, patch.MemoryBytes()+cap(it.Edits))
}

// Rewrite records that it.Value has changed in a way that edits do not describe.
func (d *Draft) Rewrite(it *Item) {
	it.whole, it.Edits = true, nil
	if it.Value == nil {
		d.resize(it, 0)
	} else {
		d.resize(it, it.Value.MemoryBytes())
	}
}

func (d *Draft) resize(it *Item, bytes int) {
	size := int64(ItemBytes + len(it.key.Name()) + bytes)
	d.size, it.size = d.size+size-it.size, size
}
