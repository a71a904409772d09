package store

import (
	"fmt"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/voxel"
)

// ReadBox copies the cells of b to the start of dst: x fastest, then z, then y.
// Those outside the world are [voxel.Empty].
func (tx *Tx) ReadBox(b voxel.Box, dst []voxel.Cell) error { return tx.fail(tx.readBox(b, dst)) }

func (tx *Tx) readBox(b voxel.Box, dst []voxel.Cell) error {
	if err := tx.readable(); err != nil {
		return err
	}
	spans, err := space.Split(tx.world.shape, b)
	if err != nil {
		return err
	}
	if len(dst) < b.Volume() {
		return wrongLength(b, len(dst))
	}
	clear(dst[:b.Volume()])
	for piece := range space.Pieces(spans) {
		cells, err := get[*chunk.Chunk](tx, item.At(item.Cells, piece.Chunk))
		if err != nil {
			return err
		}
		if cells != nil {
			piece.Read(cells, b, dst)
		}
	}
	return nil
}

func wrongLength(b voxel.Box, length int) error {
	if b.Volume() == math.MaxInt {
		return fmt.Errorf("box %v is %w for any slice", b, ErrTooLarge)
	}
	return fmt.Errorf("box %v has %d cells, but the slice has %d", b, b.Volume(), length)
}

// Fill sets every cell of b, at a cost that follows the chunks that it touches.
// Cells whose block id changes lose their components.
func (tx *Tx) Fill(b voxel.Box, cell voxel.Cell) error {
	return tx.write(func() error {
		spans, err := space.SplitWhole(tx.world.shape, b)
		if err != nil {
			return err
		}
		if cell == voxel.Empty && tx.world.generator == nil {
			return tx.clear(spans)
		}
		if err := tx.draft.Reserve(space.CountChunks(spans) * 2 * draft.ItemBytes); err != nil {
			return err
		}
		whole := chunk.New(cell)
		for piece := range space.Pieces(spans) {
			if err := tx.fillPiece(piece, whole); err != nil {
				return err
			}
		}
		return nil
	})
}

// clear fills with Empty, which leaves absent chunks absent.
func (tx *Tx) clear(spans []space.Span) error {
	for _, span := range spans {
		for k, err := range tx.items.Keys(span.Keys(item.Cells)) {
			if err == nil {
				err = tx.fillPiece(span.Piece(k.Pos()), noCells)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// fillPiece fills a piece with the cell that whole is made of.
func (tx *Tx) fillPiece(piece space.Piece, whole *chunk.Chunk) error {
	if err := tx.generate(piece.Chunk); err != nil {
		return err
	}
	if piece.Local == chunk.Bounds() {
		return tx.replaceCells(piece.Chunk, whole.Clone())
	}
	return tx.changeCells(piece.Chunk, piece.Local, func(it *draft.Item, cells *chunk.Chunk) error {
		err := cells.Fill(piece.Local, whole.At(0))
		tx.draft.Log(it, it.Edits.Fill(piece.Local, whole.At(0)))
		return err
	})
}

// WriteBox sets the cells of b from src, which has exactly those, in the order
// of [Tx.ReadBox]. Cells whose block id changes lose their components.
func (tx *Tx) WriteBox(b voxel.Box, src []voxel.Cell) error {
	return tx.write(func() error { return tx.writeBox(b, src) })
}

func (tx *Tx) writeBox(b voxel.Box, src []voxel.Cell) error {
	spans, err := space.SplitWhole(tx.world.shape, b)
	if err != nil {
		return err
	}
	if len(src) != b.Volume() {
		return wrongLength(b, len(src))
	}
	for piece := range space.Pieces(spans) {
		if err := tx.writePiece(piece, b, src); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) writePiece(piece space.Piece, b voxel.Box, src []voxel.Cell) error {
	if err := tx.generate(piece.Chunk); err != nil {
		return err
	}
	width, empty := piece.Local.Size().X, true
	for _, at := range piece.Rows(b) {
		if empty = !slices.ContainsFunc(src[at:at+width], func(c voxel.Cell) bool { return c != voxel.Empty }); !empty {
			break
		}
	}
	if empty {
		if stored, err := tx.exists(item.At(item.Cells, piece.Chunk)); !stored {
			return err
		}
	}
	if piece.Local == chunk.Bounds() {
		return tx.replaceCells(piece.Chunk, gather(piece, b, src))
	}
	return tx.changeCells(piece.Chunk, piece.Local, func(it *draft.Item, cells *chunk.Chunk) error {
		for first, at := range piece.Rows(b) {
			edits := it.Edits
			for x, cell := range src[at : at+width] {
				if i := first + chunk.Index(x); cells.At(i) != cell {
					cells.Set(i, cell)
					edits = edits.Poke(i, cell)
				}
			}
			tx.draft.Log(it, edits)
		}
		return nil
	})
}

// gather builds the chunk that a whole piece of a caller's cells makes.
func gather(piece space.Piece, b voxel.Box, src []voxel.Cell) *chunk.Chunk {
	const layerCells = chunk.Size * chunk.Size
	var layer [layerCells]voxel.Cell
	cells := new(chunk.Chunk)
	for i, at := range piece.Rows(b) {
		copy(layer[i%layerCells:], src[at:at+chunk.Size])
		if end := i + chunk.Size; end%layerCells == 0 {
			cells.Write(end-layerCells, layer[:])
		}
	}
	return cells
}
