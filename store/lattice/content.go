package lattice

import (
	"slices"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// content is what Spawn and Despawn move between a Chunk and a world: whole cells,
// not only what a [Block] shows of them. The zero value is empty.
type content struct {
	cells      *grid             // nil if all are Empty
	components []store.Component // at local positions
}

func (c *content) at(index int) voxel.Cell {
	if c.cells == nil {
		return voxel.Empty
	}
	return c.cells[index]
}

func (c *content) set(p Local, b Block) {
	if c.cells == nil {
		c.cells = new(grid)
	}
	old := c.cells[p.index()]
	c.cells[p.index()] = b.applyTo(old)
	if old.ID() != voxel.BlockID(b.ID) {
		c.components = slices.DeleteFunc(c.components, func(k store.Component) bool { return Local(k.Pos) == p })
	}
}

func (tx Tx) cells(o Origin) (*grid, error) {
	parent, _, err := tx.store.Chunk(o.parent())
	if err != nil {
		return nil, err
	}
	cells := new(grid)
	cells.read(parent, o)
	return cells, nil
}

// components returns the cell components of the chunk at o, at local positions.
func (tx Tx) components(o Origin) (all []store.Component, err error) {
	for k, err := range tx.store.Components(o.box()) {
		if err != nil {
			return nil, err
		}
		k.Pos = k.Pos.Sub(voxel.Pos(o))
		all = append(all, k)
	}
	return all, nil
}

func (tx Tx) content(o Origin) (c content, err error) {
	if c.cells, err = tx.cells(o); err == nil {
		c.components, err = tx.components(o)
	}
	return c, err
}

// replace makes c the content of the chunk at o. Air beyond the world's height
// is left out. It may fail half way, so an error must fail the transaction.
func (tx Tx) replace(o Origin, c content) error {
	old, err := tx.components(o)
	if err != nil {
		return err
	}
	shape := tx.store.Shape()
	for i := range Volume {
		p, cell := o.at(localOf(i)), c.at(i)
		if shape.Contains(p) {
			err = tx.store.Poke(p, cell)
		} else if isBlock(cell) {
			err = tx.outside("block", p)
		}
		if err != nil {
			return err
		}
	}
	return tx.replaceComponents(o, old, c.components)
}

// replaceComponents writes only what differs, so that history records no more.
func (tx Tx) replaceComponents(o Origin, old, wanted []store.Component) error {
	type place struct {
		pos  voxel.Pos
		name string
	}
	stays := map[place]bool{}
	for _, k := range wanted {
		stays[place{k.Pos, k.Name}] = true
	}
	for _, k := range old {
		if stays[place{k.Pos, k.Name}] {
			continue
		}
		if err := tx.store.DeleteComponent(o.at(Local(k.Pos)), k.Name); err != nil {
			return err
		}
	}
	for _, k := range wanted {
		if err := tx.store.SetComponent(o.at(Local(k.Pos)), k.Name, k.Value); err != nil {
			return err
		}
	}
	return nil
}
