package store

import (
	"errors"
	"iter"
	"math"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/engine/surface"
	"github.com/voxeldb/voxeldb/internal/format/heights"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// Surface returns the highest surface block at x, z. It loads no chunk, unless
// the column's top was dug out of its chunk since the last checkpoint.
func (tx *Tx) Surface(x, z int) (heightmap.Surface, error) {
	shape := tx.shape
	p := shape.Wrap(voxel.At(x, shape.MinY, z))
	if err := tx.readable(); err != nil || !shape.Contains(p) {
		return heightmap.Surface{}, tx.fail(err)
	}
	key := tx.dimension.Above(chunk.Of(p))
	patch, err := get[*heights.Patch](tx, key)
	if err != nil {
		return heightmap.Surface{}, tx.fail(err)
	}
	column := patch.At(p.X, p.Z)
	if column.Unresolved {
		tx.near.target.chunk = nil // so that the next poke tells the memo of its chunk
		column, err = tx.surfaceMemo().Column(tx.items, key, column, p.X, p.Z)
	}
	return column.Surface(), tx.fail(err)
}

// A viewMemo is a memo that a View has left for the next View of its commit.
type viewMemo struct {
	commit uint64
	memo   *surface.Memo
}

func (tx *Tx) surfaceMemo() *surface.Memo {
	if tx.surfaces == nil && tx.draft == nil {
		if left := tx.db.viewMemo.Swap(nil); left != nil && left.commit == tx.pin.Commit() {
			tx.surfaces = left.memo
		}
	}
	if tx.surfaces == nil {
		tx.surfaces = new(surface.Memo)
	}
	return tx.surfaces
}

// Tile returns a copy of the surface of 256×256 columns, and whether any of
// them has one. It loads chunks only where [Tx.Surface] would.
func (tx *Tx) Tile(p heightmap.Pos) (t *heightmap.Tile, found bool, err error) {
	if err := tx.readable(); err != nil {
		return nil, false, tx.fail(err)
	}
	t = new(heightmap.Tile)
	for _, key := range patchesOf(tx.dimension, tx.shape, p) {
		patch, err := get[*heights.Patch](tx, key)
		if patch != nil {
			patch, err = surface.Patch(tx.items, key, patch)
		}
		if err != nil {
			return nil, false, tx.fail(err)
		}
		if patch != nil {
			found = true
			patch.CopyTo(t, key.Pos())
		}
	}
	return t, found, nil
}

// patchesOf returns the keys of a tile's heights: none if it is outside the world.
func patchesOf(d item.Dimension, shape schema.Shape, p heightmap.Pos) (keys []item.Key) {
	first, ok := space.TileIn(shape, p)
	for i := 0; ok && i < region.Chunks*region.Chunks; i++ {
		keys = append(keys, d.Above(chunk.Pos{X: first.X*region.Chunks + i/region.Chunks, Z: first.Z*region.Chunks + i%region.Chunks}))
	}
	return keys
}

// Tiles lists the tiles that have a surface in the columns of chunks that b
// touches, at any height. It may include one whose last surface block has just
// been removed. The cost follows what is stored, not the size of b.
func (tx *Tx) Tiles(b voxel.Box) iter.Seq2[heightmap.Pos, error] {
	if !b.Empty() {
		b.Min.Y, b.Max.Y = tx.shape.MinY, tx.shape.MinY+1
	}
	return list(tx, func(emit func(heightmap.Pos) bool) error {
		return tx.walkRegions(b, item.Heights, func(r region.Pos) bool { return emit(heightmap.Pos{X: r.X, Z: r.Z}) })
	})
}

// A heightsEdit is the heights over one chunk. They are loaded only once a write is
// not below their floor, and copied only once a column changes.
type heightsEdit struct {
	key     item.Key
	floor   int
	loaded  bool
	damaged bool
	patch   *heights.Patch
	item    *draft.Item
}

// open makes h the heights under a key.
func (h *heightsEdit) open(tx *Tx, key item.Key) error {
	v, summary, err := tx.draft.Summary(key)
	h.key, h.item, h.loaded, h.damaged = key, nil, summary == nil, false
	if h.patch = item.As[*heights.Patch](v); h.loaded {
		h.floor = h.patch.Floor()
	} else {
		h.floor = summary.Floor
	}
	if err != nil {
		return h.replaceIfDamaged(tx, err)
	}
	return nil
}

func (h *heightsEdit) load(tx *Tx) (err error) {
	if h.loaded {
		return nil
	}
	h.patch, err = get[*heights.Patch](tx, h.key)
	err = h.replaceIfDamaged(tx, err)
	h.loaded = err == nil
	return err
}

// replaceIfDamaged deals with the error of reading h. Heights follow from the cells,
// so damage to them need not stop a write.
func (h *heightsEdit) replaceIfDamaged(tx *Tx, err error) error {
	if errors.Is(err, ErrCorrupt) {
		h.patch, h.floor, h.damaged = heights.Unknown(), math.MinInt32, true
		_, err = tx.exists(h.key)
	}
	return err
}

func (h *heightsEdit) set(tx *Tx, x, z int, column heights.Column) {
	// A write under an unresolved column may change what it resolves to. That
	// takes a new version, or a checkpoint would resolve the old one wrongly.
	if column == h.patch.At(x, z) && !column.Unresolved {
		return
	}
	if h.item == nil {
		if h.item, h.patch = edit(tx, h.key, h.patch); h.damaged {
			tx.draft.Rewrite(h.item)
		}
	}
	h.patch.Set(x, z, column)
	h.floor = h.patch.Floor()
	tx.draft.LogColumn(h.item, h.patch, x, z, column)
}

// followHeights updates heights after a write to a local box of the chunk at p,
// which is now cells, or absent if that is nil.
func (tx *Tx) followHeights(p chunk.Pos, local voxel.Box, cells *chunk.Chunk) error {
	tx.surfaces.Forget(tx.dimension.At(item.Cells, p))
	var h heightsEdit
	slab := heights.Slab{Cells: cells, Base: p.Origin().Y, Blocks: tx.catalog.blocks}
	if err := h.open(tx, tx.dimension.Above(p)); err != nil || slab.Base+local.Max.Y <= h.floor {
		return err
	}
	if err := h.load(tx); err != nil {
		return err
	}
	patch, changed := slab.AfterWrite(h.patch, local)
	const manyColumns = 128
	if size := local.Size(); changed && size.X*size.Z >= manyColumns {
		patch.RaiseFloor()
		tx.draft.Put(h.key, patch)
		return nil
	}
	// A few columns are logged as edits, so that the heights can still be evicted.
	for z := local.Min.Z; z < local.Max.Z && changed; z++ {
		for x := local.Min.X; x < local.Max.X; x++ {
			h.set(tx, x, z, patch.At(x, z))
		}
	}
	return nil
}
