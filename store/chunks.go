package store

import (
	"errors"
	"fmt"
	"iter"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/voxel"
)

// Chunk returns the chunk at p, and whether it is stored. An absent chunk is
// all [voxel.Empty].
//
// No cells are copied, yet the chunk is the caller's: it stays valid after the
// transaction, later writes do not change it, and changing it changes nothing
// in the world unless it is passed to [Tx.SetChunk].
func (tx *Tx) Chunk(p chunk.Pos) (c *chunk.Chunk, found bool, err error) {
	if err := tx.readable(); err != nil {
		return nil, false, tx.fail(err)
	}
	if p, ok := space.ChunkIn(tx.shape, p); ok {
		key := tx.dimension.At(item.Cells, p)
		if c, err = get[*chunk.Chunk](tx, key); err != nil {
			return nil, false, tx.fail(err)
		}
		tx.snap.NoteFetched(key)
	}
	if c == nil {
		return new(chunk.Chunk), false, nil
	}
	return c.Clone(), true, nil
}

// HasChunk reports whether the chunk at p is stored, without loading it.
func (tx *Tx) HasChunk(p chunk.Pos) (bool, error) {
	p, ok := space.ChunkIn(tx.shape, p)
	if err := tx.readable(); err != nil || !ok {
		return false, tx.fail(err)
	}
	found, err := tx.exists(tx.dimension.At(item.Cells, p))
	return found, tx.fail(err)
}

// SetChunk stores c at p, even if it is all air. Cells whose block id changes
// lose their components; if the old chunk is damaged, all its cells do. Where
// the world's height ends inside the chunk, the cells beyond must be Empty.
func (tx *Tx) SetChunk(p chunk.Pos, c *chunk.Chunk) error {
	return tx.write(func() error { return tx.setChunk(p, c) })
}

func (tx *Tx) setChunk(p chunk.Pos, c *chunk.Chunk) error {
	at, err := tx.chunkToWrite(p)
	if err != nil {
		return err
	}
	if c == nil {
		return errors.New("the chunk is nil; use DeleteChunk to remove one")
	}
	if inside := tx.shape.Clip(at.Box()); inside != at.Box() {
		outside := c.Clone()
		if err := outside.Fill(inside.Sub(at.Origin()), voxel.Empty); err != nil {
			return err
		}
		if !outside.Equal(snapshot.Absent) {
			return fmt.Errorf("chunk %v has cells %w (%v)", p, ErrOutOfBounds, tx.shape)
		}
	}
	return tx.replaceCells(at, c.Clone())
}

// DeleteChunk makes the chunk at p absent, and deletes its components. It works
// on a damaged chunk too.
func (tx *Tx) DeleteChunk(p chunk.Pos) error {
	return tx.write(func() error {
		at, err := tx.chunkToWrite(p)
		if err != nil {
			return err
		}
		key := tx.dimension.At(item.Cells, at)
		if stored, err := tx.exists(key); !stored {
			return err
		}
		if err := tx.deleteChunk(key); err != nil {
			return err
		}
		tx.deleted, tx.resident = append(tx.deleted, key), resident{}
		return tx.followHeights(at, chunk.Bounds(), nil)
	})
}

// deleteChunk removes a stored chunk and its components, and leaves the heights as they are.
func (tx *Tx) deleteChunk(key item.Key) error {
	if err := tx.recordDeletion(key); err != nil {
		return err
	}
	tx.draft.Put(key, nil)
	return tx.delete(key.Sibling(item.Components))
}

// delete removes an item without reading it, if it exists.
func (tx *Tx) delete(k item.Key) error {
	found, err := tx.exists(k)
	if found {
		tx.draft.Put(k, nil)
	}
	return err
}

func (tx *Tx) chunkToWrite(p chunk.Pos) (chunk.Pos, error) {
	wrapped, ok := space.ChunkIn(tx.shape, p)
	if !ok {
		return p, fmt.Errorf("chunk %v is %w (%v)", p, ErrOutOfBounds, tx.shape)
	}
	return wrapped, nil
}

// Chunks lists the stored chunks that b touches, each once, without loading
// them. The cost follows what is stored, not the size of b; for the whole world
// pass tx.Shape().Bounds(). Chunks that are stored together come together.
func (tx *Tx) Chunks(b voxel.Box) iter.Seq2[chunk.Pos, error] {
	return list(tx, func(emit func(chunk.Pos) bool) error {
		return tx.walk(b, item.Cells, func(_ item.Key, piece space.Piece) (bool, error) {
			return piece.Again || emit(chunk.Of(piece.Origin)), nil
		})
	})
}

// Regions lists the regions of the chunks that [Tx.Chunks] lists, each once.
func (tx *Tx) Regions(b voxel.Box) iter.Seq2[region.Pos, error] {
	return list(tx, func(emit func(region.Pos) bool) error { return tx.walkRegions(b, item.Cells, emit) })
}

func (tx *Tx) walkRegions(b voxel.Box, kind item.Kind, emit func(region.Pos) bool) error {
	seen := map[region.Pos]bool{}
	return tx.walk(b, kind, func(_ item.Key, piece space.Piece) (bool, error) {
		wrapped := region.Of(piece.Chunk)
		if seen[wrapped] {
			return true, nil
		}
		seen[wrapped] = true
		return emit(region.Of(chunk.Of(piece.Origin))), nil
	})
}

// walk visits the items of a kind that b touches, until visit returns false or an error.
func (tx *Tx) walk(b voxel.Box, kind item.Kind, visit func(item.Key, space.Piece) (bool, error)) error {
	spans, err := space.Split(tx.shape, b)
	for _, span := range spans {
		for k, err := range tx.items.Keys(span.Keys(tx.dimension, kind)) {
			if err != nil {
				return err
			}
			if more, err := visit(k, span.Piece(k.Pos())); err != nil || !more {
				return err
			}
		}
	}
	return err
}
