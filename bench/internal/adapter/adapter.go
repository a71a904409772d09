// Package adapter makes voxeldb a contestant.
//
// with-release.sh compiles a copy of it, without the files about history, PostgreSQL and
// the viewer, against the first release. So the others use only the API of that release, and of voxeldb's
// types they take and return only those of package voxel, which the two versions share.
package adapter

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/parallel"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/anvil"
	"github.com/voxeldb/voxeldb/migrate/chunkstories"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// Kind returns voxeldb under a name. Each of its stores is a [contestant.World].
func Kind(name string) contestant.Kind {
	return contestant.Kind{
		Name: name,
		Open: open,
		Compact: func(dir string) error {
			_, err := migrate.Compact(context.Background(), WorldFile(dir), nil)
			return err
		},
		ImportAnvil: func(ctx context.Context, source, dir string) error {
			_, err := anvil.Import(ctx, source, WorldFile(dir), nil)
			return err
		},
		ImportChunkStories: func(ctx context.Context, source, dir string) error {
			_, err := chunkstories.Import(ctx, source, WorldFile(dir), nil)
			return err
		},
	}
}

// WorldFile returns where voxeldb keeps its world in dir.
func WorldFile(dir string) string { return filepath.Join(dir, "world.db") }

type world struct {
	*store.World
	sparse bool
}

var _ contestant.World = world{}

func storeOptions(o contestant.Options) *store.Options {
	return &store.Options{
		Shape:        schema.Shape{SizeX: o.Shape.SizeX, SizeZ: o.Shape.SizeZ, MinY: o.Shape.MinY, MaxY: o.Shape.MaxY},
		CacheBytes:   o.CacheBytes,
		SyncInterval: o.SyncInterval,
		WAL:          o.WAL, // not in the first release
	}
}

func open(dir string, o contestant.Options) (contestant.Store, error) {
	w, err := store.Open(WorldFile(dir), storeOptions(o))
	if err != nil {
		return nil, err
	}
	return world{w, o.Sparse}, nil
}

func chunkPos(p terrain.ChunkPos) chunk.Pos {
	return chunk.Pos(p) //nolint:unconvert // built against the first release, these are two types
}

// Put implements [contestant.Store].
func (w world) Put(from *terrain.World, positions []terrain.ChunkPos) error {
	chunks := make([]chunk.Chunk, len(positions))
	_ = parallel.For(len(chunks), func(i int) error { // cannot fail
		chunks[i].Write(0, from.Chunk(positions[i])[:])
		return nil
	})
	return w.Update(func(tx *store.Tx) error {
		for i, p := range positions {
			if err := tx.SetChunk(chunkPos(p), &chunks[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

// Load implements [contestant.Store].
func (w world) Load(positions []terrain.ChunkPos) error {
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

// Settle sets a record and deletes it. A store's first commit does work that later
// ones do not, such as making the ring of a world with a WAL. The file is given no
// room for the journal, so a run still pays for its growth.
func (w world) Settle() error {
	const key = "settling"
	return errors.Join(
		w.Update(func(tx *store.Tx) error { return tx.SetRecord(key, true) }),
		w.Update(func(tx *store.Tx) error { return tx.DeleteRecord(key) }),
		w.Sync(),
	)
}

// Apply implements [contestant.Store].
func (w world) Apply(edits []terrain.Edit) error {
	return w.Update(func(tx *store.Tx) error { return Poke(tx, edits) })
}

// Poke makes the edits in a transaction.
func Poke(tx *store.Tx, edits []terrain.Edit) error {
	for _, e := range edits {
		if err := tx.Poke(e.Pos, e.Cell); err != nil {
			return err
		}
	}
	return nil
}

// PutColumn implements [contestant.Store].
func (w world) PutColumn(c terrain.Column) error {
	return w.Update(func(tx *store.Tx) error { return tx.WriteBox(c.Box, c.Cells) })
}

// Progress implements [contestant.World].
func (w world) Progress() contestant.Progress {
	s := w.Stats()
	return contestant.Progress{Checkpoints: s.Checkpoints, JournalBytes: s.JournalBytes}
}

// InView implements [contestant.World].
func (w world) InView(fn func(contestant.Summer) error) error {
	return w.View(func(tx *store.Tx) error {
		return fn(func(positions []voxel.Pos) (uint64, error) { return sum(tx, voxel.Pos{}, positions) })
	})
}

// sum adds up the cells at some offsets from an origin.
func sum(tx *store.Tx, origin voxel.Pos, offsets []voxel.Pos) (total uint64, err error) {
	for _, offset := range offsets {
		c, err := tx.Peek(origin.Add(offset))
		if err != nil {
			return 0, err
		}
		total += uint64(c)
	}
	return total, nil
}

// ReadChunk implements [terrain.Reader].
func (w world) ReadChunk(p terrain.ChunkPos, dst *terrain.Cells) error {
	return w.View(func(tx *store.Tx) error {
		c, err := storedChunk(tx, p)
		if w.sparse && errors.Is(err, contestant.ErrAbsent) {
			clear(dst[:])
			return nil
		}
		if err == nil {
			c.Read(0, dst[:])
		}
		return err
	})
}

// ReadHeights implements [terrain.HeightReader].
func (w world) ReadHeights(p terrain.ChunkPos, dst *terrain.Heights) error {
	return w.View(func(tx *store.Tx) error {
		for i := range dst {
			at := p.Origin().Add(chunk.Index(i).Local())
			s, err := tx.Surface(at.X, at.Z)
			if err != nil {
				return err
			}
			dst[i].Y, dst[i].ID = s.Y, s.ID
		}
		return nil
	})
}

func storedChunk(tx *store.Tx, p terrain.ChunkPos) (*chunk.Chunk, error) {
	c, found, err := tx.Chunk(chunkPos(p))
	if err == nil && !found {
		err = contestant.ErrAbsent
	}
	return c, err
}
