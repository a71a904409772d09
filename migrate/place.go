package migrate

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// place writes a parcel where the pass's move says. All that it sends is added to
// the tally first, and what loses a collision is then taken off again.
func (p *pass) place(tx *store.Tx, c *parcel) error {
	m := &p.move
	blocks, cellComponents := countBlocks(c.cells), int64(c.components.Len())
	for range c.components.Of(components.WholeChunk) {
		cellComponents--
	}
	var home *chunk.Pos // of the chunk's own components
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
		beaten, err := p.placeCells(tx, c, origin, target)
		if err != nil {
			return err
		}
		placed, err := p.placeComponents(tx, c, piece.Local, origin, beaten)
		if err != nil {
			return err
		}
		if cellComponents -= placed; home == nil && !target.Empty() {
			size := target.Size()
			centre := chunk.Of(m.shape.Wrap(target.Min.Add(voxel.At((size.X-1)/2, (size.Y-1)/2, (size.Z-1)/2))))
			home = &centre
		}
	}
	p.Trimmed.Blocks += blocks
	p.Trimmed.Components += cellComponents
	return p.placeChunkComponents(tx, c, home)
}

// placeCells writes the cells of c, whose origin is given, that fall in target.
// It returns those that lost a collision.
func (p *pass) placeCells(tx *store.Tx, c *parcel, origin voxel.Pos, target voxel.Box) (map[chunk.Index]bool, error) {
	spans, err := space.SplitWhole(p.move.shape, target)
	if err != nil {
		return nil, err
	}
	beaten := map[chunk.Index]bool{}
	for piece := range space.Pieces(spans) {
		stored, err := tx.HasChunk(piece.Chunk)
		whole := !stored && piece.Local == chunk.Bounds()
		if err == nil && !stored {
			first := new(chunk.Chunk) // stored stays stored, even if it is all air
			if whole {
				first = c.cells
			}
			p.want.Chunks++
			err = tx.SetChunk(piece.Chunk, first)
		}
		if err == nil && !whole {
			err = p.merge(tx, c, origin, piece.Local.Add(piece.Origin), beaten)
		}
		if err != nil {
			return nil, err
		}
	}
	return beaten, nil
}

// merge writes cells into a box that may have some already. A cell that holds a
// block or a component is never replaced; mere air gives way to anything.
func (p *pass) merge(tx *store.Tx, c *parcel, origin voxel.Pos, b voxel.Box, beaten map[chunk.Index]bool) error {
	cells, furnished := make([]voxel.Cell, b.Volume()), map[voxel.Pos]bool{}
	if err := tx.ReadBox(b, cells); err != nil {
		return err
	}
	for component, err := range tx.Components(b) {
		if err != nil {
			return err
		}
		furnished[component.Pos] = true
	}
	n := -1
	for at := range b.All() {
		n++
		i := chunk.IndexOf(at.Sub(origin))
		old, cell := cells[n], c.cells.At(i)
		if old.IsAir() && (len(furnished) == 0 || !furnished[at]) {
			cells[n] = cell
			p.want.removeCell(p.move.shape, at, old)
			continue
		}
		p.want.removeCell(p.move.shape, at, cell)
		if beaten[i] = true; !cell.IsAir() {
			p.move.loss.Collided.Blocks++
		}
	}
	return tx.WriteBox(b, cells)
}

// placeComponents writes those of the cells in a local box, and returns how many there were.
func (p *pass) placeComponents(tx *store.Tx, c *parcel, local voxel.Box, origin voxel.Pos, beaten map[chunk.Index]bool) (count int64, err error) {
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
		case beaten[i]:
			m.loss.Collided.Components++
		default:
			p.want.addComponent('c', m.shape.Wrap(at), entry.Name, entry.Value)
			if err := tx.SetComponent(at, entry.Name, entry.Value); err != nil {
				return 0, err
			}
		}
	}
	return count, nil
}

// placeChunkComponents writes a chunk's own to home, which is nil if it has none.
func (p *pass) placeChunkComponents(tx *store.Tx, c *parcel, home *chunk.Pos) error {
	for entry := range c.components.Of(components.WholeChunk) {
		if home == nil {
			p.move.loss.Outside.Components++
			continue
		}
		taken, err := tx.ChunkComponent(*home, entry.Name, new(components.Raw))
		if taken {
			p.move.loss.Collided.Components++
		} else if err == nil {
			p.want.addComponent('k', voxel.Pos(*home), entry.Name, entry.Value)
			err = tx.SetChunkComponent(*home, entry.Name, entry.Value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
