package store

import (
	"cmp"
	"fmt"
	"math"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/idset"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

var (
	blocksKey    = item.Named(item.Blocks, "")
	storedIDsKey = item.Named(item.StoredIDs, "")
)

// catalog is what every write of cells consults. Any part may be nil.
type catalog struct {
	loaded  bool
	blocks  *schema.BlockTable
	ids     *idset.Set // every id ever stored
	history *past.Rule // nil unless history is on
}

// prepareWrite checks that tx may write, and loads the catalog.
func (tx *Tx) prepareWrite() (err error) {
	c := &tx.catalog
	if err := tx.writable(); err != nil || c.loaded {
		return err
	}
	if c.blocks, err = get[*schema.BlockTable](tx, blocksKey); err == nil {
		c.ids, err = get[*idset.Set](tx, storedIDsKey)
	}
	if err == nil {
		c.history, err = tx.db.history.Rule(tx.draft)
	}
	c.loaded = err == nil
	return err
}

func (tx *Tx) isNew(id voxel.BlockID) bool { return id != voxel.Air && !tx.catalog.ids.Has(id) }

func (tx *Tx) noteStored(id voxel.BlockID) {
	if !tx.isNew(id) {
		return
	}
	it, ids := edit(tx, storedIDsKey, tx.catalog.ids)
	ids.Put(id, true)
	tx.catalog.ids = ids
	tx.draft.Rewrite(it)
}

func (tx *Tx) noteStoredIn(cells *chunk.Chunk) {
	// A few new ids are found through the palette, which is far quicker than reading cells.
	const few = 32
	for range few {
		var id voxel.BlockID
		if !cells.Contains(func(c voxel.Cell) bool { id = c.ID(); return tx.isNew(id) }) {
			return
		}
		tx.noteStored(id)
	}
	for cell := range cells.Runs() {
		tx.noteStored(cell.ID())
	}
}

// BlockTable returns the block table. Like a chunk, it costs no copy and is the
// caller's to keep.
func (tx *Tx) BlockTable() (*schema.BlockTable, error) {
	if err := tx.readable(); err != nil {
		return nil, tx.fail(err)
	}
	blocks, err := get[*schema.BlockTable](tx, blocksKey)
	if err != nil {
		return nil, tx.fail(err)
	}
	return blocks.Clone(), nil
}

// RegisterBlock returns the id of the block called t.Name. A game calls it for
// each of its blocks at every start, in any order.
//
// A known name keeps its id, and takes t's other fields, except a Color or
// Properties that t leaves unset. A new name gets t.ID or, if that is 0, an id
// that has never been named or stored. A t.ID that disagrees with the table is
// [ErrBlockConflict], and so is changing NotSurface for an id that has been stored.
func (tx *Tx) RegisterBlock(t schema.BlockType) (voxel.BlockID, error) {
	err := tx.prepareWrite()
	if err == nil {
		t, err = tx.identify(t)
	}
	if err == nil {
		err = tx.setBlockType(t)
	}
	if err != nil {
		return 0, tx.fail(err)
	}
	return t.ID, nil
}

// identify completes a type that is being registered.
func (tx *Tx) identify(t schema.BlockType) (_ schema.BlockType, err error) {
	id, known := tx.catalog.blocks.Lookup(t.Name)
	switch owner, taken := tx.catalog.blocks.Type(cmp.Or(t.ID, id)); {
	case known && owner.ID != id && owner.Name != t.Name:
		err = fmt.Errorf("block %q with id %d %w: its id is %d", t.Name, t.ID, ErrBlockConflict, id)
	case known:
		t.ID, t.Name, t.Color = owner.ID, cmp.Or(owner.Name, t.Name), cmp.Or(t.Color, owner.Color)
		if t.Properties == nil {
			t.Properties = owner.Properties
		}
	case t.ID == 0:
		t.ID, err = tx.freshID()
	case taken:
		err = fmt.Errorf("block %q with id %d %w: that id is %q", t.Name, t.ID, ErrBlockConflict, owner.Name)
	}
	return t, err
}

func (tx *Tx) freshID() (voxel.BlockID, error) {
	// Ids are mostly dense, so the search starts where the first gap is likely.
	for i := range math.MaxUint16 {
		id := voxel.BlockID((tx.catalog.blocks.Len()+i)%math.MaxUint16 + 1)
		if _, named := tx.catalog.blocks.Type(id); !named && tx.isNew(id) {
			return id, nil
		}
	}
	return 0, fmt.Errorf("block table: %w: all %d ids have been used", ErrTooLarge, math.MaxUint16)
}

// SetBlockType makes t the type of t.ID, for callers that choose their own ids.
// If the id had another name, that one still resolves. If another id had t.Name
// first, the name still resolves to that id. Changing NotSurface for an id that
// has been stored is [ErrBlockConflict].
func (tx *Tx) SetBlockType(t schema.BlockType) error {
	if err := tx.prepareWrite(); err != nil {
		return tx.fail(err)
	}
	return tx.fail(tx.setBlockType(t))
}

func (tx *Tx) setBlockType(t schema.BlockType) error {
	old, found := tx.catalog.blocks.Type(t.ID)
	if found && old.Equal(t) {
		return nil
	}
	if old.NotSurface != t.NotSurface && tx.catalog.ids.Has(t.ID) {
		return fmt.Errorf("block %q %w: id %d has been stored, so changing whether it is surface takes a migration", t.Name, ErrBlockConflict, t.ID)
	}
	// Nothing has changed yet, and nothing can fail once t has fitted. So there is
	// no need for a mark, which would copy the table for each new type.
	if err := cmp.Or(tx.catalog.blocks.Check(t), tx.draft.Reserve(int64(len(t.Properties)))); err != nil {
		return err
	}
	if err := tx.recordTable(blocksKey); err != nil {
		return err
	}
	it, blocks := edit(tx, blocksKey, tx.catalog.blocks)
	err := blocks.Set(t)
	tx.catalog.blocks = blocks
	tx.draft.Log(it, it.Edits.SetBlock(t))
	return err
}
