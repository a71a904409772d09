package schema

import (
	"bytes"
	"fmt"
	"image/color"
	"iter"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/base/idset"
	"github.com/voxeldb/voxeldb/voxel"
)

// A BlockType says what a block id means.
type BlockType struct {
	ID         voxel.BlockID
	Name       string
	Color      color.RGBA     // on maps; if zero, the colour is derived from the name
	Properties components.Raw // the game's own, from [components.Marshal]; may be nil
	NotSurface bool           // heightmaps ignore it, as they do air
}

// Equal reports whether t and u are the same in every field.
func (t BlockType) Equal(u BlockType) bool {
	return t.ID == u.ID && t.Name == u.Name && t.Color == u.Color &&
		t.NotSurface == u.NotSurface && bytes.Equal(t.Properties, u.Properties)
}

func (t BlockType) size() int {
	const overhead = 128
	return overhead + len(t.Name) + len(t.Properties)
}

// A BlockTable gives block ids their types. An id needs no type to be used.
//
// A name belongs for ever to the first id that had it, so an old name still
// resolves after a rename. The zero value is empty, and so is nil for reading.
// Any number of goroutines may read and clone a table while none changes it.
type BlockTable struct {
	types      map[voxel.BlockID]BlockType
	ids        map[string]voxel.BlockID
	notSurface *idset.Set
	bytes      int
	owned      atomic.Bool // true if no clone shares the fields above
}

// Clone returns an independent table. It copies nothing until one is changed.
func (b *BlockTable) Clone() *BlockTable {
	if b == nil {
		return new(BlockTable)
	}
	b.owned.Store(false)
	return &BlockTable{types: b.types, ids: b.ids, notSurface: b.notSurface, bytes: b.bytes}
}

// Len returns the number of types.
func (b *BlockTable) Len() int {
	if b == nil {
		return 0
	}
	return len(b.types)
}

// MemoryBytes returns an estimate of the memory that b holds, in bytes.
func (b *BlockTable) MemoryBytes() int {
	if b == nil {
		return 0
	}
	return b.bytes
}

// Type returns the type of id. If it has none, only the result's ID is set.
func (b *BlockTable) Type(id voxel.BlockID) (t BlockType, found bool) {
	if b != nil {
		t, found = b.types[id]
	}
	t.ID, t.Properties = id, bytes.Clone(t.Properties)
	return t, found
}

// Lookup returns the id that has or had a name. Unless a type has taken it,
// "air" is [voxel.Air].
func (b *BlockTable) Lookup(name string) (id voxel.BlockID, found bool) {
	if b != nil {
		id, found = b.ids[name]
	}
	return id, found || name == "air"
}

// IsSurface reports whether heightmaps count blocks of this id. Air never
// counts, and an id without a type does.
func (b *BlockTable) IsSurface(id voxel.BlockID) bool {
	return id != voxel.Air && (b == nil || !b.notSurface.Has(id))
}

// All yields the types in order of id.
func (b *BlockTable) All() iter.Seq[BlockType] {
	return func(yield func(BlockType) bool) {
		for _, id := range slices.Sorted(maps.Keys(b.Clone().types)) {
			if t, _ := b.Type(id); !yield(t) {
				return
			}
		}
	}
}

// Names yields, in order, every name that resolves, old ones too, with its id.
func (b *BlockTable) Names() iter.Seq2[string, voxel.BlockID] {
	return func(yield func(string, voxel.BlockID) bool) {
		ids := b.Clone().ids
		for _, name := range slices.Sorted(maps.Keys(ids)) {
			if !yield(name, ids[name]) {
				return
			}
		}
	}
}

// Check returns the error that [BlockTable.Set] would.
func (b *BlockTable) Check(t BlockType) error {
	if err := arg.CheckName(t.Name); err != nil {
		return fmt.Errorf("block type %d: %w", t.ID, err)
	}
	if len(t.Properties) > 0 {
		if err := t.Properties.Validate(); err != nil {
			return fmt.Errorf("properties of block %q: %w", t.Name, err)
		}
	}
	if b == nil {
		b = new(BlockTable)
	}
	size := b.bytes + t.size()
	if old, found := b.types[t.ID]; found {
		size -= old.size()
	}
	if _, known := b.ids[t.Name]; !known {
		size += BlockType{Name: t.Name}.size()
	}
	return checkTableSize(size)
}

// Set makes t the type of t.ID in this table, not in any world.
func (b *BlockTable) Set(t BlockType) error {
	if err := b.Check(t); err != nil {
		return err
	}
	b.unshare()
	if old, found := b.types[t.ID]; found {
		b.bytes -= old.size()
	}
	t.Properties = append(components.Raw(nil), t.Properties...)
	b.types[t.ID] = t
	b.bytes += t.size()
	b.notSurface.Put(t.ID, t.NotSurface)
	if _, taken := b.ids[t.Name]; !taken {
		b.bind(t.Name, t.ID)
	}
	return nil
}

func (b *BlockTable) bind(name string, id voxel.BlockID) {
	if _, taken := b.ids[name]; !taken {
		b.bytes += BlockType{Name: name}.size()
	}
	b.ids[name] = id
}

// unshare copies the fields that a clone may share, so that b can be changed.
func (b *BlockTable) unshare() {
	switch {
	case b.owned.Swap(true):
	case b.types == nil:
		b.types, b.ids, b.notSurface = map[voxel.BlockID]BlockType{}, map[string]voxel.BlockID{}, new(idset.Set)
	default:
		b.types, b.ids, b.notSurface = maps.Clone(b.types), maps.Clone(b.ids), b.notSurface.Clone()
	}
}
