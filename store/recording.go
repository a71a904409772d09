package store

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/engine/history"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/voxel"
)

// While history is on, every write records what it replaces. It does so once it can no
// longer fail, or else within Tx.write, so that a call that fails records nothing.

// SetActor says who makes the writes that follow in this Update, in every dimension: a
// player's name or id, for example. Package store/history records it with each edit. Without
// history, SetActor has no effect.
//
// Each Update starts with no actor, which is "", and may change its actor any number of
// times. A savepoint that fails restores the actor from before it.
func (tx *Tx) SetActor(name string) error {
	err := tx.writable()
	if err == nil && name != "" {
		if err = arg.CheckName(name); err != nil {
			err = fmt.Errorf("actor %.64q: %w", name, err)
		}
	}
	if err == nil {
		tx.draft.History.Actor = name
	}
	return tx.fail(err)
}

// recording reports whether history is on. The catalog must be loaded.
func (tx *Tx) recording() bool { return tx.catalog.history != nil }

// recordChunk records an op that has nothing but its type.
func (tx *Tx) recordChunk(key item.Key, t past.Type) {
	if tx.recording() {
		tx.draft.History.Add(key, past.Op{Type: t})
	}
}

// recordCells records a write to a local box of a chunk. Old is nil if that was absent.
func (tx *Tx) recordCells(key item.Key, local voxel.Box, old, cells *chunk.Chunk) error {
	if !tx.recording() {
		return nil
	}
	if old == nil {
		old = snapshot.Absent
		tx.recordChunk(key, past.Create)
	}
	return history.RecordCells(&tx.draft.History, key, local, old, cells)
}

// recordDeletion records that a stored chunk is about to be deleted, with its components.
func (tx *Tx) recordDeletion(key item.Key) error {
	if !tx.recording() {
		return nil
	}
	old, err := get[*chunk.Chunk](tx, key)
	if err == nil {
		err = tx.recordCells(key, chunk.Bounds(), old, snapshot.Absent)
	} else if errors.Is(err, ErrCorrupt) {
		tx.recordChunk(key, past.Overwrite)
		err = nil
	}
	if err != nil {
		return err
	}
	set, err := get[*components.Set](tx, key.Sibling(item.Components))
	if errors.Is(err, ErrCorrupt) || set.MemoryBytes() > past.MaxCommitBytes/2 {
		tx.recordChunk(key, past.LoseComponents)
		set, err = nil, nil
	}
	// A DropComponent must directly follow the change of its cell, so those go first. The
	// components of Empty cells and of the chunk itself have no such change, and are SetComponents.
	for _, t := range [...]past.Type{past.DropComponent, past.SetComponent} {
		for c := range set.All() {
			withCell := c.Owner != components.WholeChunk && (old == nil || old.At(chunk.Index(c.Owner)) != voxel.Empty)
			if withCell == (t == past.DropComponent) {
				tx.recordComponent(t, key, voxel.Empty, c.Value, components.Entry{Owner: c.Owner, Name: c.Name})
			}
		}
	}
	tx.recordChunk(key, past.Delete)
	return err
}

func (tx *Tx) recordsComponent(name string) bool {
	return tx.recording() && tx.catalog.history.KeepsComponent(name)
}

func (tx *Tx) recordComponent(t past.Type, key item.Key, cell voxel.Cell, old components.Raw, c components.Entry) {
	if tx.recordsComponent(c.Name) {
		tx.draft.History.Add(key, past.Op{Type: t, Owner: c.Owner, Before: cell, After: cell, Detail: &past.Detail{Name: c.Name, Old: old, New: c.Value}})
	}
}

// prepareToRecord checks that there is room to record a component's change in that many bytes.
// It returns the owner's cell, or Empty if the owner is a chunk or is damaged.
func (tx *Tx) prepareToRecord(o owner, name string, bytes int) (voxel.Cell, error) {
	if !tx.recordsComponent(name) {
		return voxel.Empty, nil
	}
	if err := tx.draft.Reserve(int64(draft.ItemBytes + len(name) + bytes)); err != nil || o.id == components.WholeChunk {
		return voxel.Empty, err
	}
	cells, err := tx.draft.Cells(tx.dimension.At(item.Cells, o.chunk))
	if err == nil {
		return cells.At(chunk.Index(o.id), tx.pin), nil
	} else if errors.Is(err, ErrCorrupt) {
		err = nil
	}
	return voxel.Empty, err
}

// recordRecord records that a record is about to become value, which is nil for its deletion.
// It records nothing if it fails.
func (tx *Tx) recordRecord(k item.Key, value components.Raw) error {
	if !tx.recording() || !tx.catalog.history.KeepsRecord(k.Name()) {
		return nil
	}
	op := past.Op{Type: past.SetValue}
	old, err := get[item.Raw](tx, k)
	if errors.Is(err, ErrCorrupt) {
		op.Type, err = past.LoseValue, nil
	}
	if err = cmp.Or(err, tx.draft.Reserve(int64(draft.ItemBytes+len(old)+2*len(value)))); err == nil && (old != nil || value != nil || op.Type == past.LoseValue) {
		op.Detail = &past.Detail{Old: old, New: value}
		tx.draft.History.Add(k, op)
	}
	return err
}

// recordTable records the block table or the table of dimensions, if this transaction is
// about to change it for the first time.
func (tx *Tx) recordTable(k item.Key) error {
	if !tx.recording() || tx.draft.SizeOf(k) > 0 {
		return nil
	}
	old, err := tx.snap.Frozen().Read(k)
	if err == nil {
		tx.draft.History.Add(k, past.Op{Type: past.SetValue, Detail: &past.Detail{Old: old.Payload}})
	}
	return err
}
