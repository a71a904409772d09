package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/blockmatch"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/voxel"
)

// PasteOptions say how to paste. Nil is the zero value.
type PasteOptions struct {
	// SkipAir leaves the world as it is wherever the clipboard has air.
	SkipAir bool
	// ByName is for pasting into another world, whose ids differ. Each block gets the id
	// that its name has there, names that the world lacks are added with their types, and
	// unnamed ids are kept. It is implied for a clipboard from [LoadClipboard], unless
	// Remap is set.
	ByName bool
	// Remap, if set, gives the id to paste for each of the clipboard's but air.
	// It is instead of ByName, for worlds that do not name their blocks alike.
	Remap func(voxel.BlockID) voxel.BlockID
	// Orientation mirrors and turns the box. Components move with their cells.
	Orientation Orientation
	// Reorient, if set, gives the cell to paste for each but air, so that stairs and
	// doors can turn with the box: see [Orientation.Direction]. It gets and returns the ids of
	// the world pasted into, and is not called if Orientation changes nothing.
	Reorient func(voxel.Cell, Orientation) voxel.Cell
}

// Paste writes a clipboard with its lowest corner, after any turning, at p. Each cell that is
// pasted takes the clipboard's components in place of its own, even if its block
// stays the same. The box may cross the seam, and overlap the one that was copied.
func (tx *Tx) Paste(c *Clipboard, p voxel.Pos, opts *PasteOptions) error {
	paste := paste{tx: tx, Clipboard: c, PasteOptions: arg.OrZero(opts)}
	return tx.write(func() error {
		switch {
		case c == nil:
			return errors.New("the clipboard is nil")
		case paste.ByName && paste.Remap != nil:
			return errors.New("paste options: set ByName or Remap, but not both")
		}
		return paste.run(tx.shape.Wrap(p))
	})
}

type paste struct {
	*Clipboard
	PasteOptions
	tx                   *Tx
	toWorld, toClipboard placement
	names                *blockmatch.Matcher // nil unless blocks are matched by name
	cells, scratch       []voxel.Cell
	places               map[componentPlace]bool // of the clipboard's components; nil until it is needed
}

func (p *paste) run(corner voxel.Pos) error {
	if p.box.Empty() {
		return nil
	}
	target := voxel.Box{Min: corner, Max: corner.Add(p.Orientation.Size(p.Size()))}
	if target.Empty() { // it overflowed
		return fmt.Errorf("a box of %v at %v reaches %w", p.Size(), corner, ErrOutOfBounds)
	}
	spans, err := space.SplitWhole(p.tx.shape, target)
	if err := cmp.Or(err, p.tx.draft.Reserve(space.CountChunks(spans)*draft.ItemBytes)); err != nil {
		return err
	}
	if err := p.startMatching(); err != nil {
		return err
	}
	p.toWorld = place(p.box, p.Orientation, corner)
	p.toClipboard = p.toWorld.inverse()
	size := min(target.Volume(), chunk.Volume)
	p.cells, p.scratch = make([]voxel.Cell, size), make([]voxel.Cell, size)
	for piece := range space.Pieces(spans) {
		if err := p.piece(piece); err != nil {
			return err
		}
	}
	for _, c := range p.components {
		if p.covers(c.Pos) {
			if err := p.tx.putComponent(p.tx.cellOwner(p.toWorld.pos(c.Pos)), c.Name, c.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *paste) startMatching() error {
	if !p.ByName && (!p.loaded || p.Remap != nil) {
		return nil
	}
	if p.blocksErr != nil {
		return p.blocksErr
	}
	p.names = blockmatch.New(p.tx, p.blocks)
	for _, cells := range p.chunks {
		if err := p.names.Reserve(cells); err != nil {
			return err
		}
	}
	return nil
}

// covers reports whether a cell of the clipboard is pasted.
func (p *paste) covers(at voxel.Pos) bool { return !p.SkipAir || !p.at(at).IsAir() }

func (p *paste) piece(piece space.Piece) error {
	tx, b := p.tx, piece.Local.Add(piece.Origin)
	cells := p.cells[:b.Volume()]
	found := p.readOriented(b, cells)
	if p.SkipAir && (!found || !slices.ContainsFunc(cells, func(c voxel.Cell) bool { return !c.IsAir() })) {
		return nil
	}
	if err := tx.generate(piece.Chunk); err != nil {
		return err
	}
	if !found {
		if stored, err := tx.exists(tx.dimension.At(item.Cells, piece.Chunk)); err != nil || !stored {
			return err
		}
		clear(cells)
	}
	if err := p.translate(b, cells); err != nil {
		return err
	}
	if err := tx.writePiece(piece, b, cells); err != nil {
		return err
	}
	return p.removeOtherComponents(piece)
}

// removeOtherComponents removes, from the cells that were pasted, the components that the
// clipboard lacks. The rest are overwritten, so that history records only what differs.
func (p *paste) removeOtherComponents(piece space.Piece) error {
	set, err := get[*components.Set](p.tx, p.tx.dimension.At(item.Components, piece.Chunk))
	for _, i := range ownersIn(set, piece.Local) {
		from := p.toClipboard.pos(piece.Origin.Add(i.Local()))
		for _, c := range slices.Collect(set.Of(components.Owner(i))) {
			if err == nil && p.covers(from) && !p.hasComponent(from, c.Name) {
				err = p.tx.removeComponent(owner{chunk: piece.Chunk, id: c.Owner}, c.Name)
			}
		}
	}
	return err
}

type componentPlace struct {
	pos  voxel.Pos
	name string
}

// hasComponent reports whether a cell of the clipboard has a component.
func (p *paste) hasComponent(at voxel.Pos, name string) bool {
	if p.places == nil {
		p.places = make(map[componentPlace]bool, len(p.components))
		for _, c := range p.components {
			p.places[componentPlace{c.Pos, c.Name}] = true
		}
	}
	return p.places[componentPlace{at, name}]
}

// readOriented is [Clipboard.read] for the cells that go to a box of the world.
func (p *paste) readOriented(b voxel.Box, dst []voxel.Cell) (found bool) {
	source := p.toClipboard.box(b)
	if p.Orientation.changesNothing() {
		return p.read(source, dst)
	}
	if !p.read(source, p.scratch[:len(dst)]) {
		return false
	}
	width := b.Size().X
	step := p.toClipboard.orientation.Direction(voxel.At(1, 0, 0))
	stride := step.X + step.Z*source.Size().X
	for y := b.Min.Y; y < b.Max.Y; y++ {
		for z := b.Min.Z; z < b.Max.Z; z++ {
			first := source.Index(p.toClipboard.pos(voxel.At(b.Min.X, y, z)))
			for x := range width {
				dst[x] = p.scratch[first+x*stride]
			}
			dst = dst[width:]
		}
	}
	return true
}

// translate turns the clipboard's cells for a box of the world into those to write there.
func (p *paste) translate(b voxel.Box, cells []voxel.Cell) (err error) {
	old := p.scratch[:len(cells)]
	if p.SkipAir {
		if err := p.tx.readBox(b, old); err != nil {
			return err
		}
	}
	reorient := p.Reorient != nil && !p.Orientation.changesNothing()
	for i, cell := range cells {
		switch {
		case cell.IsAir() && p.SkipAir:
			cells[i] = old[i]
			continue
		case cell.IsAir():
			continue
		case p.Remap != nil:
			cell = cell.WithID(p.Remap(cell.ID()))
		case p.names != nil:
			if cell, err = p.names.Match(cell); err != nil {
				return err
			}
		}
		if reorient && !cell.IsAir() {
			cell = p.Reorient(cell, p.Orientation)
		}
		cells[i] = cell
	}
	return nil
}
