package store

import (
	"fmt"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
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
	spans, err := space.Split(tx.shape, b)
	if err != nil {
		return err
	}
	if len(dst) < b.Volume() {
		return wrongLength(b, len(dst))
	}
	clear(dst[:b.Volume()])
	for piece := range space.Pieces(spans) {
		cells, err := get[*chunk.Chunk](tx, tx.dimension.At(item.Cells, piece.Chunk))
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
		spans, err := space.SplitWhole(tx.shape, b)
		if err != nil {
			return err
		}
		if cell == voxel.Empty && tx.generator == nil {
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
		for k, err := range tx.items.Keys(span.Keys(tx.dimension, item.Cells)) {
			if err == nil {
				err = tx.fillPiece(span.Piece(k.Pos()), snapshot.Absent)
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
	cell := whole.At(0)
	return tx.changeCells(piece.Chunk, piece.Local, func(cells *chunk.Chunk) (bool, journal.Edits) {
		if isAll(cells, piece.Local, cell) {
			return false, nil
		}
		_ = cells.Fill(piece.Local, cell) // a piece is within its chunk
		return true, journal.Edits(nil).Fill(piece.Local, cell)
	})
}

// isAll reports whether every cell of a local box is the given one.
func isAll(cells *chunk.Chunk, local voxel.Box, cell voxel.Cell) bool {
	differs := func(c voxel.Cell) bool { return c != cell }
	if !cells.Contains(differs) {
		return true
	}
	var buffer [chunk.Size]voxel.Cell
	row := buffer[:local.Size().X]
	for y := local.Min.Y; y < local.Max.Y; y++ {
		for z := local.Min.Z; z < local.Max.Z; z++ {
			if cells.Read(chunk.IndexOf(voxel.At(local.Min.X, y, z)), row); slices.ContainsFunc(row, differs) {
				return false
			}
		}
	}
	return true
}

// WriteBox sets the cells of b from src, which has exactly those, in the order
// of [Tx.ReadBox]. Cells whose block id changes lose their components.
func (tx *Tx) WriteBox(b voxel.Box, src []voxel.Cell) error {
	return tx.write(func() error { return tx.writeBox(b, src) })
}

func (tx *Tx) writeBox(b voxel.Box, src []voxel.Cell) error {
	spans, err := space.SplitWhole(tx.shape, b)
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
	stored, err := tx.exists(tx.dimension.At(item.Cells, piece.Chunk))
	if err != nil || !stored && isEmpty(piece, b, src) {
		return err
	}
	if piece.Local == chunk.Bounds() {
		cells := new(chunk.Chunk)
		if _, err := cells.WriteBox(b.Sub(piece.Origin), src); err != nil {
			return err
		}
		return tx.replaceCells(piece.Chunk, cells)
	}
	return tx.changeCells(piece.Chunk, piece.Local, func(cells *chunk.Chunk) (bool, journal.Edits) {
		old := cells.Clone()
		changed, _ := cells.WriteBox(b.Sub(piece.Origin), src) // the length has been checked
		if !changed {
			return false, nil
		}
		return true, pokesFor(old, piece, b, src)
	})
}

// isEmpty reports whether a piece of a caller's cells is all Empty.
func isEmpty(piece space.Piece, b voxel.Box, src []voxel.Cell) bool {
	var empty [chunk.Size]voxel.Cell
	width := piece.Local.Size().X
	for _, at := range piece.Rows(b) {
		if !slices.Equal(src[at:at+width], empty[:width]) {
			return false
		}
	}
	return true
}

// pokesFor returns the pokes that write a piece of a caller's cells over old, or nil if
// they would take more of the journal than a typical chunk does.
func pokesFor(old *chunk.Chunk, piece space.Piece, b voxel.Box, src []voxel.Cell) (pokes journal.Edits) {
	const mostPokes = 256
	pokes = make(journal.Edits, 0, min(piece.Local.Volume(), mostPokes+chunk.Size)*journal.PokeBytes)
	var buffer [chunk.Size]voxel.Cell
	row := buffer[:piece.Local.Size().X]
	for first, at := range piece.Rows(b) {
		old.Read(first, row)
		for x, cell := range src[at : at+len(row)] {
			if cell != row[x] {
				pokes = pokes.Poke(first+chunk.Index(x), cell)
			}
		}
		if pokes.Pokes() > mostPokes {
			return nil
		}
	}
	return pokes
}
