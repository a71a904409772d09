package migrate

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/internal/mccolumn"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// place writes a chunk at the position that the pass moves it to. Every cell is added
// to the expected summary first, and those dropped in a collision are then subtracted.
func (p *dimensionPass) place(tx *store.Tx, c *chunkData) error {
	m := &p.move
	blocks, cellComponents := countBlocks(c.cells), int64(c.components.Len())
	for range c.components.Of(components.WholeChunk) {
		cellComponents--
	}
	var owner *chunk.Pos // the new chunk that gets the source's chunk components
	intact := false      // the chunk keeps all its cells, and their positions
	for _, span := range m.window {
		if !span.Touches(c.pos) {
			continue
		}
		piece := span.Piece(c.pos)
		origin := piece.Origin.Add(m.offset)
		inside, outside := p.want.addCells(c.cells, piece.Local, origin, m.shape)
		m.loss.Outside.Blocks += outside
		blocks -= inside + outside

		target := m.shape.Clip(piece.Local.Add(origin))
		moved := m.shape.Wrap(origin) != c.pos.Origin()
		intact = !moved && piece.Local.Add(c.pos.Origin()) == p.source.Shape().Clip(c.pos.Box())
		p.caveats.movedCells = p.caveats.movedCells || moved
		collided, err := p.placeCells(tx, c, origin, target)
		if err != nil {
			return err
		}
		placed, err := p.placeComponents(tx, c, piece.Local, origin, collided)
		if err != nil {
			return err
		}
		if cellComponents -= placed; owner == nil && !target.Empty() {
			size := target.Size()
			centre := chunk.Of(m.shape.Wrap(target.Min.Add(voxel.At((size.X-1)/2, (size.Y-1)/2, (size.Z-1)/2))))
			owner = &centre
		}
	}
	p.Trimmed.Blocks += blocks
	p.Trimmed.Components += cellComponents
	return p.placeChunkComponents(tx, c, owner, intact)
}

// placeCells writes the cells of c that fall in target when c is moved to origin.
// It returns the cells that were dropped because their position was taken.
func (p *dimensionPass) placeCells(tx *store.Tx, c *chunkData, origin voxel.Pos, target voxel.Box) (map[chunk.Index]bool, error) {
	spans, err := space.SplitWhole(p.move.shape, target)
	if err != nil {
		return nil, err
	}
	collided := map[chunk.Index]bool{}
	for piece := range space.Pieces(spans) {
		stored, err := tx.HasChunk(piece.Chunk)
		whole := !stored && piece.Local == chunk.Bounds()
		if err == nil && !stored {
			first := new(chunk.Chunk) // A stored chunk must not become absent, even if it is all air.
			if whole {
				first = c.cells
			}
			p.want.Chunks++
			err = tx.SetChunk(piece.Chunk, first)
		}
		if err == nil && !whole {
			err = p.merge(tx, c, origin, piece.Local.Add(piece.Origin), collided)
		}
		if err != nil {
			return nil, err
		}
	}
	return collided, nil
}

// merge writes cells into a box that may already have content. A cell that holds a
// block or a component is never replaced; any other is overwritten.
func (p *dimensionPass) merge(tx *store.Tx, c *chunkData, origin voxel.Pos, b voxel.Box, collided map[chunk.Index]bool) error {
	cells, hasComponent := make([]voxel.Cell, b.Volume()), map[voxel.Pos]bool{}
	if err := tx.ReadBox(b, cells); err != nil {
		return err
	}
	for component, err := range tx.Components(b) {
		if err != nil {
			return err
		}
		hasComponent[component.Pos] = true
	}
	n := -1
	for at := range b.All() {
		n++
		i := chunk.IndexOf(at.Sub(origin))
		old, cell := cells[n], c.cells.At(i)
		if old.IsAir() && (len(hasComponent) == 0 || !hasComponent[at]) {
			cells[n] = cell
			p.want.removeCell(p.move.shape, at, old)
			continue
		}
		p.want.removeCell(p.move.shape, at, cell)
		if collided[i] = true; !cell.IsAir() {
			p.move.loss.Collided.Blocks++
		}
	}
	return tx.WriteBox(b, cells)
}

// placeComponents writes the components of the cells of c in a local box. It returns
// how many there were, including any that it had to drop.
func (p *dimensionPass) placeComponents(tx *store.Tx, c *chunkData, local voxel.Box, origin voxel.Pos, collided map[chunk.Index]bool) (count int64, err error) {
	m := &p.move
	for entry := range c.components.All() {
		i := chunk.Index(entry.Owner)
		if entry.Owner == components.WholeChunk || !i.Local().In(local) {
			continue
		}
		count++
		switch at := origin.Add(i.Local()); {
		case !m.shape.Contains(at):
			m.loss.Outside.Components++
		case collided[i]:
			m.loss.Collided.Components++
		default:
			if from, to := c.pos.Origin().Add(i.Local()), m.shape.Wrap(at); entry.Name == mccolumn.BlockEntity && from != to {
				entry.Value = p.moveBlockEntity(entry.Value, from, to)
			}
			p.want.addComponent(cellComponentTag, m.shape.Wrap(at), entry.Name, entry.Value)
			if err := tx.SetComponent(at, entry.Name, entry.Value); err != nil {
				return 0, err
			}
		}
	}
	return count, nil
}

func (p *dimensionPass) moveBlockEntity(value components.Raw, from, to voxel.Pos) components.Raw {
	value, ok := mccolumn.MoveBlockEntity(value, from, to)
	if p.caveats.movedNBT = true; !ok {
		p.caveats.unmovedNBT.add(mccolumn.BlockEntity)
	}
	return value
}

// placeChunkComponents writes the chunk components of c to the chunk at owner. If that
// is nil, no part of c is in the new world, and they count as lost.
func (p *dimensionPass) placeChunkComponents(tx *store.Tx, c *chunkData, owner *chunk.Pos, intact bool) error {
	for entry := range c.components.Of(components.WholeChunk) {
		if owner == nil {
			p.move.loss.Outside.Components++
			continue
		}
		taken, err := tx.ChunkComponent(*owner, entry.Name, new(components.Raw))
		if taken {
			p.move.loss.Collided.Components++
		} else if err == nil {
			if !intact {
				p.caveats.keptAsIs.add(entry.Name)
			}
			p.want.addComponent(chunkComponentTag, voxel.Pos(*owner), entry.Name, entry.Value)
			err = tx.SetChunkComponent(*owner, entry.Name, entry.Value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
