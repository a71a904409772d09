package store_test

import (
	"errors"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestTheDigestFollowsContentAndNothingElse(t *testing.T) {
	digest := func(shape schema.Shape, updates ...func(*store.Tx) error) string {
		w := newWorld(t, &store.Options{Shape: shape})
		for _, fn := range updates {
			check(t, w.Update(fn))
		}
		inCache := storetest.Digest(t, w)
		equal(t, "digest after reopening", storetest.Digest(t, reopen(t, w, nil)), inCache)
		return inCache
	}
	base := func(tx *store.Tx) error {
		return errors.Join(tx.Poke(voxel.Pos{}, stone), tx.SetRecord("a", map[string]int{"x": 1, "y": 2}))
	}
	roundabout := func(tx *store.Tx) error {
		return errors.Join(tx.DeleteChunk(chunk.Pos{X: 1}), tx.Fill(chunk.Bounds(), voxel.Empty), tx.Poke(voxel.Pos{}, stone),
			tx.SetRecord("a", components.Raw{0x82, 0xa1, 'y', 0xd0, 2, 0xa1, 'x', 1}))
	}
	litter := func(tx *store.Tx) error {
		return errors.Join(tx.Fill(box(0, 0, 0, 64, 9, 9), dirt), tx.SetComponent(voxel.Pos{}, "a", 1))
	}
	want := digest(schema.Shape{}, base)
	equal(t, "digest by another route", digest(schema.Shape{}, litter, roundabout), want)

	seen := map[string]bool{want: true, digest(schema.Tiny, base): true}
	changes := []func(*store.Tx) error{
		func(tx *store.Tx) error { return tx.Poke(voxel.Pos{}, stone.WithSunlight(1)) },
		func(tx *store.Tx) error { return tx.SetChunk(chunk.Pos{X: 1}, new(chunk.Chunk)) },
		func(tx *store.Tx) error { return tx.SetComponent(voxel.Pos{}, "a", 1) },
		func(tx *store.Tx) error { return tx.SetComponent(voxel.At(1, 0, 0), "a", 1) },
		func(tx *store.Tx) error { return tx.SetChunkComponent(chunk.Pos{}, "a", 1) },
		func(tx *store.Tx) error { return tx.SetRecord("a", 1) },
		func(tx *store.Tx) error { return tx.SetBlockType(schema.BlockType{ID: 7, Name: "a"}) },
		func(tx *store.Tx) error { return tx.SetBlockType(schema.BlockType{ID: 7, Name: "a", NotSurface: true}) },
	}
	for _, change := range changes {
		seen[digest(schema.Shape{}, base, change)] = true
	}
	equal(t, "different digests", len(seen), 2+len(changes))
}
