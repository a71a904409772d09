package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/batch"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A dimensionPass is the part of a [pass] that streams one dimension. Unless a step
// changes its fields, it copies the dimension as it is.
type dimensionPass struct {
	*job
	name   string
	source *store.Tx // in this dimension

	keep       func(chunk.Pos) (bool, error) // chooses the chunks to copy; nil keeps all
	chunkEdits []func(*chunkData) error
	move       move
	after      func(context.Context, *store.World) error // runs on the finished copy; may be nil

	want       summary // what the new dimension must hold
	hasColumns bool    // Minecraft's columns have data that a [columnPass] must carry over
	caveats    caveats
}

// chunkData is a chunk and its components, read from the source and not yet written.
type chunkData struct {
	pos        chunk.Pos
	cells      *chunk.Chunk
	components *components.Set
}

// cellOf returns the cell that owns a component, or nil if the whole chunk does.
func (c *chunkData) cellOf(owner components.Owner) *voxel.Pos {
	if owner == components.WholeChunk {
		return nil
	}
	return new(c.pos.Origin().Add(chunk.Index(owner).Local()))
}

func (c *chunkData) describe(owner components.Owner) string {
	if cell := c.cellOf(owner); cell != nil {
		return "cell " + cell.String()
	}
	return "chunk " + c.pos.String()
}

// withinDimension prefixes err with the name of a dimension, unless that is the main one.
func withinDimension(name string, err error) error {
	if name == "" {
		return err
	}
	return within(fmt.Sprintf("dimension %q", name), err)
}

// open returns this dimension of the new world, and creates it the first time.
func (p *dimensionPass) open(w *store.World) (*store.World, error) {
	return w.Dimension(p.name, &store.DimensionOptions{Shape: p.move.shape})
}

func (p *dimensionPass) countChunks(ctx context.Context) (count int64, err error) {
	for _, err := range p.source.Chunks(p.source.Shape().Bounds()) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return 0, err
		}
		count++
	}
	return count, nil
}

// copyChunks writes the dimension to a new world, and calls step for each chunk of the source.
func (p *dimensionPass) copyChunks(ctx context.Context, w *store.World, step func()) error {
	w, err := p.open(w)
	if err != nil {
		return err
	}
	var kept, trimmed int64
	out := batch.New(w)
	for at, err := range p.source.Chunks(p.source.Shape().Bounds()) {
		var c *chunkData
		if err = cmp.Or(err, ctx.Err()); err == nil {
			c, err = p.load(at)
		}
		if c != nil {
			kept++
			// An offset that is not in whole chunks spreads one chunk over up to eight.
			err = out.Add(8*chunk.Volume+c.components.MemoryBytes(), func(tx *store.Tx) error { return p.place(tx, c) })
		} else {
			trimmed++
		}
		if err != nil {
			return err
		}
		step()
	}
	if trimmed > 0 && kept == 0 {
		return fmt.Errorf("none of the world's %d chunks would be left; check the box", trimmed)
	}
	if err := out.Flush(); err != nil {
		return err
	}
	if err := p.copyColumns(ctx, out); err != nil {
		return err
	}
	p.note()
	return p.checkLoss()
}

// load returns a chunk as the steps leave it, or nil if it is not wanted.
func (p *dimensionPass) load(at chunk.Pos) (*chunkData, error) {
	wanted, err := p.move.touches(at), error(nil)
	if wanted && p.keep != nil {
		wanted, err = p.keep(at)
	}
	if err != nil {
		return nil, err
	} else if !wanted {
		return nil, p.leaveOut(at)
	}
	c := &chunkData{pos: at}
	if c.cells, _, err = p.source.Chunk(at); err != nil {
		return nil, err
	}
	if c.components, err = p.componentsOf(at); err != nil {
		return nil, err
	}
	p.takeColumns(at, c.components)
	for _, edit := range p.chunkEdits {
		if err := edit(c); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// leaveOut counts a chunk that is not wanted. It may be damaged, as trimming is a way
// to be rid of damage.
func (p *dimensionPass) leaveOut(at chunk.Pos) error {
	p.Trimmed.Chunks++
	set, err := p.componentsOf(at)
	if errors.Is(err, store.ErrCorrupt) {
		p.caveats.damaged++
		return nil
	} else if err != nil {
		return err
	}
	p.takeColumns(at, set)
	p.Trimmed.Components += int64(set.Len())
	return nil
}

// componentsOf returns a copy of the components of a chunk of the source.
func (p *dimensionPass) componentsOf(at chunk.Pos) (*components.Set, error) {
	set, err := bridge.SnapshotOf(p.source).Get(bridge.DimensionOf(p.source).At(item.Components, at))
	return item.As[*components.Set](set).Clone(), within(p.path, err)
}
