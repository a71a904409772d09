package store

import (
	"cmp"
	"context"
	"fmt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Generator fills a chunk that the world does not have yet.
//
// It runs in the background when a [Token] acquires an absent chunk, and inside
// an Update before any write but SetChunk or DeleteChunk lands in one, so that
// a tree that overhangs new terrain leaves no hole. Reads never run it. A held
// chunk that is deleted is generated again; if that fails, it stays unloaded until
// it is next acquired.
//
// It is called concurrently, and may be called more than once for a chunk, but
// only one result is ever stored, and never over a stored or damaged chunk. It
// must not write to the world or close it. An error or a panic fails the load
// or the write, and ctx is done once the world has closed or the dimension is dropped.
type Generator func(ctx context.Context, c *NewChunk) error

// A NewChunk is what a [Generator] fills. It starts all [voxel.Empty].
type NewChunk struct {
	Pos   chunk.Pos // wrapped
	Cells *chunk.Chunk

	components components.Set
}

// SetComponent stores v under a name on the cell at a local position.
func (c *NewChunk) SetComponent(local voxel.Pos, name string, v any) error {
	if !local.In(chunk.Bounds()) {
		return fmt.Errorf("%v is not a position within a chunk: %w", local, ErrOutOfBounds)
	}
	return c.set(components.Owner(chunk.IndexOf(local)), name, v)
}

// SetChunkComponent stores v under a name on the whole chunk.
func (c *NewChunk) SetChunkComponent(name string, v any) error {
	return c.set(components.WholeChunk, name, v)
}

func (c *NewChunk) set(id components.Owner, name string, v any) error {
	value, err := components.Marshal(v)
	if err == nil {
		err = c.components.Put(components.Entry{Owner: id, Name: name, Value: value})
	}
	return owner{chunk: c.Pos, id: id}.wrap(name, err)
}

// A generator is the Generator of a dimension, with the context that it runs in.
type generator struct {
	fill Generator
	ctx  context.Context
}

func (w *World) setGenerator(fill Generator) {
	if fill != nil && !w.readOnly {
		w.dimension.generator.Store(&generator{fill, w.dimension.lifetime})
	}
}

// generatorOf returns the generator of a dimension, or nil if it has none.
func (db *database) generatorOf(e *item.DimensionEntry) *generator {
	if d := db.opened[e.Number].Load(); d != nil && d.Created == e.Created {
		return d.generator.Load()
	}
	return nil
}

func (g *generator) run(p chunk.Pos) (c *NewChunk, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
		if err != nil {
			err = fmt.Errorf("generating chunk %v: %w", p, err)
		}
	}()
	c = &NewChunk{Pos: p, Cells: new(chunk.Chunk)}
	return c, g.fill(g.ctx, c)
}

// needsGenerating reports whether the chunk at p is absent, and could be generated.
func (tx *Tx) needsGenerating(p chunk.Pos) (bool, error) {
	if tx.generator == nil {
		return false, nil
	}
	stored, err := tx.exists(tx.dimension.At(item.Cells, p))
	return !stored && err == nil, err
}

// generate prepares the chunk at p for a write. It runs in Tx.write.
func (tx *Tx) generate(p chunk.Pos) error {
	if needed, err := tx.needsGenerating(p); !needed {
		return err
	}
	c, err := tx.generator.run(p)
	if err != nil {
		return err
	}
	return tx.storeGenerated(p, c)
}

func (tx *Tx) storeGenerated(p chunk.Pos, c *NewChunk) error {
	// History needs only to know that the chunk was absent.
	tx.recordChunk(tx.dimension.At(item.Cells, p), past.Generate)
	rule := tx.catalog.history
	tx.catalog.history = nil
	defer func() { tx.catalog.history = rule }()

	if err := tx.setChunk(p, c.Cells); err != nil {
		return fmt.Errorf("generating chunk %v: %w", p, err)
	}
	for entry := range c.components.All() {
		o := owner{chunk: p, id: entry.Owner}
		if entry.Owner != components.WholeChunk {
			o = tx.cellOwner(p.Origin().Add(chunk.Index(entry.Owner).Local()))
		}
		if err := cmp.Or(o.outside, tx.putComponent(o, entry.Name, entry.Value)); err != nil {
			return err
		}
	}
	return nil
}

// generateInBackground generates a held chunk if it is absent, taking a turn
// to write only to store the result.
func (db *database) generateInBackground(ctx context.Context, k item.Key) (err error) {
	w, p := db.newHandle(db.opened[k.Dimension()].Load()), k.Pos()
	g, needed := w.dimension.generator.Load(), false
	if g != nil {
		err = w.View(func(tx *Tx) (err error) {
			needed, err = tx.needsGenerating(p)
			return err
		})
	}
	if !needed {
		return err
	}
	c, err := g.run(p)
	if err != nil {
		return err
	}
	return w.engine.BackgroundUpdate(ctx, w.updater(func(tx *Tx) error {
		if needed, err := tx.needsGenerating(p); !needed {
			return err // a write got there first
		}
		if err := tx.prepareWrite(); err != nil {
			return err
		}
		return tx.storeGenerated(p, c)
	}))
}

// toRegenerate returns the chunks that t has deleted, and that need generating again.
func (t *transaction) toRegenerate() (keys []item.Key) {
	for tx := range t.all {
		for _, k := range tx.deleted {
			if needed, _ := tx.needsGenerating(k.Pos()); needed {
				keys = append(keys, k)
			}
		}
	}
	return keys
}
