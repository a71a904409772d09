package schema

import (
	"bytes"
	"cmp"
	"fmt"
	"image/color"
	"iter"
	"strings"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/base/idset"
	"github.com/voxeldb/voxeldb/internal/base/ordered"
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
	types          ordered.Set[typeByID]
	names          ordered.Set[binding]
	bytes          int
	notSurface     *idset.Set
	ownsNotSurface atomic.Bool // no clone shares it
}

// A typeByID is a type that sorts by its id. The type never changes.
type typeByID struct {
	id        voxel.BlockID
	blockType *BlockType
}

func (t typeByID) Compare(u typeByID) int { return cmp.Compare(t.id, u.id) }

// A binding is the id that a name resolves to. It sorts by name.
type binding struct {
	name string
	id   voxel.BlockID
}

func (b binding) Compare(c binding) int { return strings.Compare(b.name, c.name) }

// Clone returns an independent table in constant time. A later change, in either
// table, copies only a few of its types.
func (b *BlockTable) Clone() *BlockTable {
	if b == nil {
		return new(BlockTable)
	}
	b.ownsNotSurface.Store(false)
	return &BlockTable{types: b.types.Clone(), names: b.names.Clone(), bytes: b.bytes, notSurface: b.notSurface}
}

// Len returns the number of types.
func (b *BlockTable) Len() int {
	if b == nil {
		return 0
	}
	return b.types.Len()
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
	t, found = b.sharedType(id)
	t.Properties = bytes.Clone(t.Properties)
	return t, found
}

// sharedType is Type, but the result's Properties must not be changed.
func (b *BlockTable) sharedType(id voxel.BlockID) (BlockType, bool) {
	if b != nil {
		if t, found := b.types.Get(typeByID{id: id}); found {
			return *t.blockType, true
		}
	}
	return BlockType{ID: id}, false
}

// Lookup returns the id that has or had a name. Unless a type has taken it,
// "air" is [voxel.Air].
func (b *BlockTable) Lookup(name string) (id voxel.BlockID, found bool) {
	id, found = b.boundID(name)
	return id, found || name == "air"
}

func (b *BlockTable) boundID(name string) (voxel.BlockID, bool) {
	if b == nil {
		return 0, false
	}
	bound, found := b.names.Get(binding{name: name})
	return bound.id, found
}

// IsSurface reports whether heightmaps count blocks of this id. Air never
// counts, and an id without a type does.
func (b *BlockTable) IsSurface(id voxel.BlockID) bool {
	return id != voxel.Air && (b == nil || !b.notSurface.Has(id))
}

// All yields the types in order of id.
func (b *BlockTable) All() iter.Seq[BlockType] {
	return func(yield func(BlockType) bool) {
		for listed := range b.Clone().types.All() {
			if t, _ := b.Type(listed.id); !yield(t) {
				return
			}
		}
	}
}

// Names yields, in order, every name that resolves, old ones too, with its id.
func (b *BlockTable) Names() iter.Seq2[string, voxel.BlockID] {
	return func(yield func(string, voxel.BlockID) bool) {
		for bound := range b.Clone().names.All() {
			if !yield(bound.name, bound.id) {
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
	size := b.MemoryBytes() + t.size()
	if old, found := b.sharedType(t.ID); found {
		size -= old.size()
	}
	if _, known := b.boundID(t.Name); !known {
		size += BlockType{Name: t.Name}.size()
	}
	return checkTableSize(size)
}

// Set makes t the type of t.ID in this table, not in any world.
func (b *BlockTable) Set(t BlockType) error {
	if err := b.Check(t); err != nil {
		return err
	}
	if old, found := b.sharedType(t.ID); found {
		b.bytes -= old.size()
	}
	t.Properties = append(components.Raw(nil), t.Properties...)
	b.types.Add(typeByID{t.ID, &t})
	b.bytes += t.size()
	if b.notSurface.Has(t.ID) != t.NotSurface {
		if !b.ownsNotSurface.Swap(true) {
			b.notSurface = b.notSurface.Clone()
		}
		b.notSurface.Put(t.ID, t.NotSurface)
	}
	if _, taken := b.boundID(t.Name); !taken {
		b.bind(t.Name, t.ID)
	}
	return nil
}

func (b *BlockTable) bind(name string, id voxel.BlockID) {
	if _, taken := b.boundID(name); !taken {
		b.bytes += BlockType{Name: name}.size()
	}
	b.names.Add(binding{name, id})
}
