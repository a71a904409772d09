package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Clipboard is a copy of a box: its cells and their components, but not the
// components of whole chunks. It never changes, is safe for concurrent use, and
// outlives its transaction and its world.
type Clipboard struct {
	box        voxel.Box // as it was copied, moved by whole laps so that Min is wrapped
	chunks     map[chunk.Pos]*chunk.Chunk
	components []Component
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

// PasteOptions say how to paste. Nil is the zero value.
type PasteOptions struct {
	// SkipAir leaves the world as it is wherever the clipboard has air.
	SkipAir bool
	// Remap, if set, gives the id to paste for each of the clipboard's but air.
	// It is for pasting into a world with another block table.
	Remap func(voxel.BlockID) voxel.BlockID
}

// Paste writes a clipboard with its lowest corner at p. Each cell that is
// pasted takes the clipboard's components in place of its own, even if its block
// stays the same. The box may cross the seam, and overlap the one that was copied.
func (tx *Tx) Paste(c *Clipboard, p voxel.Pos, opts *PasteOptions) error {
	paste := paste{tx: tx, Clipboard: c}
	if opts != nil {
		paste.PasteOptions = *opts
	}
	return tx.write(func() error {
		if c == nil {
			return errors.New("the clipboard is nil")
		}
		return paste.run(tx.shape.Wrap(p))
	})
}

type paste struct {
	*Clipboard
	PasteOptions
	tx         *Tx
	offset     voxel.Pos // from the clipboard to the world
	cells, old []voxel.Cell
}

func (p *paste) run(corner voxel.Pos) error {
	if p.box.Empty() {
		return nil
	}
	p.offset = corner.Sub(p.box.Min)
	target := p.box.Add(p.offset)
	if target.Empty() { // it overflowed
		return fmt.Errorf("a box of %v at %v reaches %w", p.Size(), corner, ErrOutOfBounds)
	}
	spans, err := space.SplitWhole(p.tx.shape, target)
	if err := cmp.Or(err, p.tx.draft.Reserve(space.CountChunks(spans)*draft.ItemBytes)); err != nil {
		return err
	}
	size := min(target.Volume(), chunk.Volume)
	p.cells, p.old = make([]voxel.Cell, size), make([]voxel.Cell, size)
	for piece := range space.Pieces(spans) {
		if err := p.piece(piece); err != nil {
			return err
		}
	}
	for _, c := range p.components {
		if p.covers(c.Pos) {
			if err := p.tx.putComponent(p.tx.cellOwner(c.Pos.Add(p.offset)), c.Name, c.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

// covers reports whether a cell of the clipboard is pasted.
func (p *paste) covers(at voxel.Pos) bool { return !p.SkipAir || !p.at(at).IsAir() }

func (p *paste) piece(piece space.Piece) error {
	tx, b := p.tx, piece.Local.Add(piece.Origin)
	cells, old := p.cells[:b.Volume()], p.old[:b.Volume()]
	found := p.read(b.Sub(p.offset), cells)
	if !found {
		clear(cells)
	}
	if p.SkipAir && !slices.ContainsFunc(cells, func(c voxel.Cell) bool { return !c.IsAir() }) {
		return nil
	}
	if err := tx.generate(piece.Chunk); err != nil {
		return err
	}
	if p.SkipAir {
		if err := tx.readBox(b, old); err != nil {
			return err
		}
	}
	for i, cell := range cells {
		if cell.IsAir() && p.SkipAir {
			cells[i] = old[i]
		} else if !cell.IsAir() && p.Remap != nil {
			cells[i] = cell.WithID(p.Remap(cell.ID()))
		}
	}
	set, err := get[*components.Set](tx, tx.dimension.At(item.Components, piece.Chunk))
	for _, i := range ownersIn(set, piece.Local) {
		if p.covers(piece.Origin.Add(i.Local()).Sub(p.offset)) {
			set = tx.dropComponents(piece.Chunk, set, components.Owner(i))
		}
	}
	if err != nil {
		return err
	}
	return tx.writePiece(piece, b, cells)
}
