package store

import (
	"cmp"
	"fmt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Clipboard is a copy of a box: its cells, their components and the names of their
// blocks, but not the components of whole chunks. It never changes, is safe for concurrent use, and
// outlives its transaction and its world.
type Clipboard struct {
	box        voxel.Box // as it was copied, moved by whole laps so that Min is wrapped
	chunks     map[chunk.Pos]*chunk.Chunk
	components []Component

	blocks    *schema.BlockTable
	blocksErr error // why blocks is missing, which matters only where names are needed
	loaded    bool  // from a schematic file
}

// Size returns the extent of the box that was copied.
func (c *Clipboard) Size() voxel.Pos { return c.box.Size() }

// Copy returns the content of b, at a cost that follows the chunks stored in it.
// More than [Options.TxBytes] of them is [ErrTooLarge].
func (tx *Tx) Copy(b voxel.Box) (*Clipboard, error) {
	if err := tx.readable(); err != nil {
		return nil, tx.fail(err)
	}
	c := &Clipboard{chunks: map[chunk.Pos]*chunk.Chunk{}}
	if b.Empty() {
		return c, nil
	}
	c.box = b.Sub(b.Min.Sub(tx.shape.Wrap(b.Min)))
	c.blocks, c.blocksErr = tx.BlockTable()
	room := tx.db.txBytes
	spend := func(bytes int) error {
		if room -= int64(bytes); room < 0 {
			return fmt.Errorf("box %v is %w to copy: the limit is TxBytes", b, ErrTooLarge)
		}
		return nil
	}
	if _, err := space.Split(tx.shape, b); err != nil {
		return nil, tx.fail(err)
	}
	err := tx.walk(c.box, item.Cells, func(k item.Key, piece space.Piece) (bool, error) {
		cells, err := get[*chunk.Chunk](tx, k)
		if err != nil {
			return false, err
		}
		c.chunks[chunk.Of(piece.Origin)] = cells.Clone()
		return true, spend(cells.MemoryBytes())
	})
	if err != nil {
		return nil, tx.fail(err)
	}
	for component, err := range tx.Components(c.box) {
		if err := cmp.Or(err, tx.fail(spend(draft.ItemBytes+len(component.Value)))); err != nil {
			return nil, err
		}
		c.components = append(c.components, component)
	}
	return c, nil
}

// read copies the cells of a box within c.box to dst, and reports whether any
// stored chunk had a part in them. If none did, dst is untouched.
func (c *Clipboard) read(b voxel.Box, dst []voxel.Cell) (found bool) {
	for piece := range space.Pieces([]space.Span{{Box: b}}) {
		if cells := c.chunks[piece.Chunk]; cells != nil {
			if !found {
				clear(dst)
			}
			found = true
			piece.Read(cells, b, dst)
		}
	}
	return found
}

func (c *Clipboard) at(p voxel.Pos) voxel.Cell {
	if cells := c.chunks[chunk.Of(p)]; cells != nil {
		return cells.At(chunk.IndexOf(p))
	}
	return voxel.Empty
}
