package lattice

import (
	"sync"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/voxel"
)

// A Chunk is 16³ blocks. The zero value is despawned and all air. It is safe for
// concurrent use, and must not be copied.
//
// A despawned chunk holds its blocks, in about 16 KiB. A spawned one holds none:
// its methods read and write the world. So if the store removes it, the Chunk is
// despawned and empty. It is spawned again if the store puts blocks back before
// it is edited or spawned, or another is spawned in its place.
type Chunk struct {
	place atomic.Pointer[place] // nil while the chunk holds its own blocks

	mu      sync.RWMutex // also held while a spawn or despawn commits
	content content      // empty unless place is nil
}

// NewChunk returns a despawned chunk of unrotated blocks, by [Local.Index].
func NewChunk(ids [Volume]uint8) *Chunk {
	cells := new(grid)
	for i, id := range ids {
		cells[i] = voxel.Block(voxel.BlockID(id))
	}
	return &Chunk{content: content{cells: cells}}
}

// cell returns the cell at p, and the place that it was read from, if any.
func (c *Chunk) cell(p Local) (voxel.Cell, *place, error) {
	if err := p.Validate(); err != nil {
		return voxel.Empty, nil, err
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	at := c.place.Load()
	if at == nil {
		return c.content.at(p.index()), nil, nil
	}
	cell, err := at.lattice.world.Peek(at.origin.at(p))
	return cell, at, err
}

// cells returns a copy of all the cells, and the place that they were read from, if any.
func (c *Chunk) cells() (*grid, *place, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if at := c.place.Load(); at != nil {
		cells, err := view(at.lattice, func(tx Tx) (*grid, error) { return tx.cells(at.origin) })
		return cells, at, err
	}
	cells := new(grid)
	if c.content.cells != nil {
		*cells = *c.content.cells
	}
	return cells, nil, nil
}

// describe names the cell at p of the chunk at a place, which may be nil.
func describe(at *place, p Local) string {
	if at == nil {
		return p.String() + " of a despawned chunk"
	}
	return at.origin.at(p).String()
}

// Block returns the block at p. An id above 255 is [ErrWideID].
func (c *Chunk) Block(p Local) (Block, error) {
	cell, at, err := c.cell(p)
	if err != nil {
		return Block{}, err
	}
	b, fits := blockOf(cell)
	if !fits {
		return Block{}, wideID(cell, describe(at, p))
	}
	return b, nil
}

// HasBlock reports whether the cell at p is not air, however wide its id.
func (c *Chunk) HasBlock(p Local) (bool, error) {
	cell, _, err := c.cell(p)
	return isBlock(cell), err
}

// IDs returns the id of every block, by [Local.Index]. One above 255 is [ErrWideID].
func (c *Chunk) IDs() ([Volume]uint8, error) {
	var ids [Volume]uint8
	cells, at, err := c.cells()
	if err != nil {
		return ids, err
	}
	for i, cell := range cells {
		b, fits := blockOf(cell)
		if !fits {
			return [Volume]uint8{}, wideID(cell, describe(at, localOf(i)))
		}
		ids[i] = b.ID
	}
	return ids, nil
}

// Rotations returns the rotation of each block that has one, by [Local.Index].
func (c *Chunk) Rotations() (map[int]Rotation, error) {
	cells, _, err := c.cells()
	if err != nil {
		return nil, err
	}
	rotated := map[int]Rotation{}
	for i, cell := range cells {
		if r := rotationOf(cell); r != UpY {
			rotated[i] = r
		}
	}
	return rotated, nil
}

// SetBlock sets the block at p: in memory if c is despawned, and otherwise in
// the world, in an Update of its own.
func (c *Chunk) SetBlock(p Local, b Block) error {
	if err := p.Validate(); err != nil {
		return err
	}
	if err := b.Rotation.Validate(); err != nil {
		return err
	}
	for {
		at := c.setDetached(p, b)
		if at == nil {
			return nil
		}
		if done, err := c.setSpawned(at, p, b); done || err != nil {
			return err
		}
		c.place.CompareAndSwap(at, nil)
	}
}

// setDetached sets a block, unless c has a place, which it returns instead.
func (c *Chunk) setDetached(p Local, b Block) *place {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := c.place.Load()
	if at == nil {
		c.content.set(p, b)
	}
	return at
}

// setSpawned sets a block, unless c is no longer spawned at that place.
func (c *Chunk) setSpawned(at *place, p Local, b Block) (done bool, err error) {
	err = at.lattice.update(func(tx Tx) (err error) {
		// A spawn or despawn may have committed without having updated c.place yet.
		// It holds handles.mu until it has.
		at.lattice.handles.mu.Lock()
		stayed := c.place.Load() == at
		at.lattice.handles.mu.Unlock()
		if !stayed {
			return nil
		}
		if done, err = tx.isSpawned(at.origin); err != nil || !done {
			return err
		}
		return tx.SetBlock(Global(at.origin.at(p)), b)
	})
	return done, err
}
