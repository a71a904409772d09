package migrate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/batch"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/internal/mccolumn"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A columnPass is the part of a [dimensionPass] that carries the data of Minecraft's columns
// over, once the chunks are in place. That data is stored at y = 0 but is about the whole
// column, so it does not share the fate of its chunk.
//
// It takes two rounds. First each column goes to the one where its centre lands. If the
// move splits columns, their other shares are then merged into their new columns.
type columnPass struct {
	*dimensionPass
	merging bool // this is the second round
	split   bool // the second round has work
}

// takeColumns removes the data of columns from the components of a chunk, if the pass
// needs to carry it over separately.
func (p *dimensionPass) takeColumns(at chunk.Pos, set *components.Set) {
	if !p.move.planned && p.keep == nil {
		return
	}
	for entry := range set.Of(components.WholeChunk) {
		if _, _, ok := mccolumn.Parse(at, entry.Name); ok {
			set.Delete(entry.Owner, entry.Name)
			p.hasColumns = true
		}
	}
}

func (p *dimensionPass) copyColumns(ctx context.Context, out *batch.Writer) error {
	if !p.hasColumns {
		return nil
	}
	c := columnPass{dimensionPass: p}
	if err := c.round(ctx, out); err != nil || !c.split {
		return err
	}
	c.merging = true
	return c.round(ctx, out)
}

func (p *columnPass) round(ctx context.Context, out *batch.Writer) error {
	for at, err := range p.source.Chunks(mccolumn.Homes(p.source.Shape().Bounds())) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		set, err := p.componentsOf(at)
		if errors.Is(err, store.ErrCorrupt) {
			continue // The chunk was left out, and a note tells of its damage.
		} else if err != nil {
			return err
		}
		if err := out.Add(chunk.Volume+4*set.MemoryBytes(), func(tx *store.Tx) error { return p.placeHome(tx, at, set) }); err != nil {
			return err
		}
	}
	return out.Flush()
}

// placeHome writes the data of the columns that share a chunk of the source.
func (p *columnPass) placeHome(tx *store.Tx, at chunk.Pos, set *components.Set) error {
	left, err := p.leftOut(tx, at)
	if err != nil {
		return err
	}
	for _, pos := range mccolumn.In(at) {
		c := columnMove{Column: mccolumn.Read(pos, set), columnPass: p, leftOut: left}
		if len(c.Parts) == 0 {
			continue
		}
		if c.plan(); p.merging {
			err = c.mergeShares(tx)
		} else {
			err = c.placeCentre(tx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A selection is what a [TrimFunc] has left out of one column of chunks.
type selection struct {
	all     bool
	heights map[int]bool // in chunks
}

// leftOut compares a column of chunks in the new world with the source's, so that the
// function of a TrimFunc is asked only once about each chunk.
func (p *columnPass) leftOut(tx *store.Tx, home chunk.Pos) (s selection, _ error) {
	if p.keep == nil {
		return s, nil
	}
	s = selection{all: true, heights: map[int]bool{}}
	for at, err := range p.source.Chunks(mccolumn.In(home)[0].Box()) {
		kept, failure := tx.HasChunk(at)
		if err := cmp.Or(err, failure); err != nil {
			return s, err
		}
		s.all, s.heights[at.Y] = s.all && !kept, !kept
	}
	return s, nil
}

// A columnMove is one column on its way to the new world.
type columnMove struct {
	mccolumn.Column
	*columnPass
	leftOut selection

	shares  []mccolumn.Share // the first is the primary one
	centred bool             // the first goes where the column's centre lands
	lost    *Count           // where the column counts if it has no shares
}

// plan divides the column into its shares.
func (c *columnMove) plan() {
	m := &c.move
	c.lost = &c.Trimmed
	for _, span := range m.window {
		area := mccolumn.Homes(span.Box.Intersect(c.Pos.Box()))
		if !area.Empty() && !c.leftOut.all {
			c.lost = &m.loss.Outside
			c.addShares(area, span.Shift.Add(m.offset))
		}
	}
	if len(c.shares) > 0 {
		c.shares[0].Primary = true
	}
}

func (c *columnMove) addShares(area voxel.Box, offset voxel.Pos) {
	level, nearest := voxel.At(offset.X, 0, offset.Z), mccolumn.Nearest(offset)
	low, high := mccolumn.Of(area.Min.Add(level)), mccolumn.Of(area.Max.Add(level).Sub(voxel.At(1, 1, 1)))
	for x := low.X; x <= high.X; x++ {
		for z := low.Z; z <= high.Z; z++ {
			to := mccolumn.Pos{X: x, Z: z}
			if _, inside := space.ChunkIn(c.move.shape, to.Home()); !inside {
				continue
			}
			laps := c.move.shape.Wrap(to.Origin()).Sub(to.Origin())
			share := mccolumn.Share{Area: area.Intersect(to.Box().Sub(level)), Offset: offset.Add(laps)}
			if !c.centred && x == c.Pos.X+nearest.X && z == c.Pos.Z+nearest.Z {
				c.shares, c.centred = slices.Insert(c.shares, 0, share), true
			} else {
				c.shares = append(c.shares, share)
			}
		}
	}
}

// fate returns where an occupant counts as dropped, or nil if it is kept.
func (c *columnMove) fate(cell *voxel.Pos) *Count {
	if cell != nil {
		// An entity above or below the source's shape goes with the nearest cell.
		bounds := c.source.Shape().Bounds()
		at := voxel.At(cell.X, min(max(cell.Y, bounds.Min.Y), bounds.Max.Y-1), cell.Z)
		switch to, inWindow := c.move.target(at); {
		case !inWindow || c.leftOut.heights[chunk.Of(at).Y]:
			return &c.Trimmed
		case !c.move.shape.Contains(to):
			return &c.move.loss.Outside
		}
	}
	if len(c.shares) == 0 {
		return c.lost
	}
	return nil
}

// countOccupants counts those that are dropped, and the component that held entities if none are left.
func (c *columnMove) countOccupants(collided bool) {
	var emptied *Count
	keptEntities := false
	for o := range c.Occupants() {
		count := c.fate(o.Cell)
		if count == nil && !o.Tick {
			keptEntities = true
		}
		if count == nil && collided && c.shares[0].Has(o.Cell) {
			count = &c.move.loss.Collided
		}
		switch {
		case count == nil:
		case o.Tick:
			count.Ticks++
		default:
			count.Entities++
			emptied = count
		}
	}
	if emptied != nil && !keptEntities && len(c.shares) > 0 {
		emptied.Components++
	}
}

// placeCentre does the first round's work, which includes counting what the column loses.
func (c *columnMove) placeCentre(tx *store.Tx) error {
	if len(c.shares) == 0 {
		c.lost.Components += int64(len(c.Parts))
		if _, hasHomes := space.ChunkIn(c.move.shape, chunk.Pos{}); !hasHomes && c.lost != &c.Trimmed {
			c.move.homeless = true
		}
	} else if !c.centred || len(c.shares) > 1 {
		c.split = true
	}
	if !c.centred {
		c.countOccupants(false)
		return nil
	}
	moved := c.moved(c.shares[0])
	old, err := readColumn(tx, moved.Pos)
	if err != nil {
		return err
	}
	collided := len(old) > 0
	if c.countOccupants(collided); collided {
		c.move.loss.Collided.Components += int64(len(moved.Parts))
		return nil
	}
	for part, value := range moved.Parts {
		if err := c.writePart(tx, moved.Pos, part, nil, value); err != nil {
			return err
		}
	}
	return nil
}

// mergeShares does the second round's work.
func (c *columnMove) mergeShares(tx *store.Tx) error {
	for _, share := range c.shares {
		if share.Primary && c.centred {
			continue
		}
		moved := c.moved(share)
		old, err := readColumn(tx, moved.Pos)
		if err != nil {
			return err
		}
		for part, value := range moved.Parts {
			merged := true
			if old[part] != nil {
				value, merged = mccolumn.Merge(part, old[part], value, share)
			}
			switch {
			case !merged:
				c.move.loss.Collided.Components++
			case old[part] != nil && share.Primary && part != mccolumn.PartBiomes && part != mccolumn.PartEntities:
				c.Trimmed.Components++ // The box has left only an edge of the column, and the new one has its own.
			}
			if err := c.writePart(tx, moved.Pos, part, old[part], value); err != nil {
				return err
			}
		}
	}
	return nil
}

// moved returns a share as it is in its new column, and notes what could not be moved.
func (c *columnMove) moved(share mccolumn.Share) mccolumn.Column {
	moved, unmoved := c.Move(share, func(cell *voxel.Pos) bool { return c.fate(cell) == nil })
	if share.Primary {
		c.caveats.movedColumn(share.Offset, unmoved)
	}
	return moved
}

// readColumn returns the parts that a column has so far in the new world.
func readColumn(tx *store.Tx, p mccolumn.Pos) (map[mccolumn.Part]components.Raw, error) {
	parts := map[mccolumn.Part]components.Raw{}
	for c, err := range tx.ChunkComponents(p.Home().Box()) {
		if err != nil {
			return nil, err
		}
		if column, part, ok := mccolumn.Parse(c.Pos, c.Name); ok && column == p {
			parts[part] = c.Value
		}
	}
	return parts, nil
}

// writePart replaces a part of a column, whose old value is nil if it had none.
func (p *columnPass) writePart(tx *store.Tx, column mccolumn.Pos, part mccolumn.Part, old, value components.Raw) error {
	home, name := column.Home(), column.Component(part)
	if stored, err := tx.HasChunk(home); err != nil {
		return err
	} else if !stored {
		p.want.Chunks++
	}
	if old != nil {
		p.want.removeComponent(chunkComponentTag, voxel.Pos(home), name, old)
	}
	p.want.addComponent(chunkComponentTag, voxel.Pos(home), name, value)
	return tx.SetChunkComponent(home, name, value)
}
