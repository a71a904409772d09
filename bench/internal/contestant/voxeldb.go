package contestant

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/voxeldb/voxeldb/bench/internal/parallel"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/store"
)

// VoxelDB is the store under test.
var VoxelDB = Kind{
	Name: "voxeldb",
	Open: func(dir string, o Options) (Store, error) {
		w, err := store.Open(WorldFile(dir), &store.Options{Shape: o.Shape, CacheBytes: o.CacheBytes, SyncInterval: o.SyncInterval})
		if err != nil {
			return nil, err
		}
		return World{w}, nil
	},
	Compact: func(dir string) error {
		_, err := migrate.Compact(context.Background(), WorldFile(dir), nil)
		return err
	},
}

// WorldFile returns where [VoxelDB] keeps its world in dir.
func WorldFile(dir string) string { return filepath.Join(dir, "world.db") }

// World is the Store of [VoxelDB]. All of it is safe for concurrent use.
type World struct{ *store.World }

var errAbsent = errors.New("not stored")

// Put implements [Store].
func (w World) Put(from *terrain.World, positions []chunk.Pos) error {
	chunks := make([]chunk.Chunk, len(positions))
	_ = parallel.For(len(chunks), func(i int) error { // cannot fail
		chunks[i].Write(0, from.Chunk(positions[i])[:])
		return nil
	})
	return w.Update(func(tx *store.Tx) error {
		for i, p := range positions {
			if err := tx.SetChunk(p, &chunks[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

// Load implements [Store].
func (w World) Load(positions []chunk.Pos) error {
	const chunksPerView = 32
	parts := slices.Collect(slices.Chunk(positions, chunksPerView))
	return parallel.For(len(parts), func(i int) error {
		return w.View(func(tx *store.Tx) error {
			for _, p := range parts[i] {
				if _, err := storedChunk(tx, p); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// Settle implements [Store].
func (World) Settle() error { return nil }

// Apply implements [Store].
func (w World) Apply(edits []terrain.Edit) error {
	return w.Update(func(tx *store.Tx) error {
		for _, e := range edits {
			if err := tx.Poke(e.Pos, e.Cell); err != nil {
				return err
			}
		}
		return nil
	})
}

// ReadChunk implements [terrain.Reader].
func (w World) ReadChunk(p chunk.Pos, dst *terrain.Cells) error {
	return w.View(func(tx *store.Tx) error {
		c, err := storedChunk(tx, p)
		if err == nil {
			c.Read(0, dst[:])
		}
		return err
	})
}

// ReadHeights implements [terrain.HeightReader].
func (w World) ReadHeights(p chunk.Pos, dst *terrain.Heights) error {
	return w.View(func(tx *store.Tx) (err error) {
		for i := range dst {
			at := p.Origin().Add(chunk.Index(i).Local())
			if dst[i], err = tx.Surface(at.X, at.Z); err != nil {
				return err
			}
		}
		return nil
	})
}

func storedChunk(tx *store.Tx, p chunk.Pos) (*chunk.Chunk, error) {
	c, found, err := tx.Chunk(p)
	if err == nil && !found {
		err = errAbsent
	}
	return c, err
}
