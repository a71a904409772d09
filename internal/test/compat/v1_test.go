package compat_test

import (
	"errors"
	"image/color"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/heightmap"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/voxel"
)

// v1Digest is the digest of the content that first and second write. It never changes.
const v1Digest = "02743bd159ff173fbe7cd8afa22d2839e1aa4f659a0f25039d5ec6da5a1aaf80"

var (
	v1Shape      = schema.Shape{SizeX: 512, MinY: -40, MaxY: 300}
	v1Migrations = []migrate.Migration{{Name: "second, by name"}, {Name: "first, by name"}}

	stone, glass, chest = voxel.Block(1), voxel.Block(2), voxel.Block(3)
	chestAt             = voxel.At(-1, 5, -1_000_000)
)

// varied returns the cells of a chunk that has more than 256 kinds of block.
func varied(i chunk.Index) voxel.Cell {
	return voxel.Block(voxel.BlockID(1000 + i/64)).WithMeta(uint8(i / 512)).WithSunlight(uint8(i / 100 % 16)).WithBlocklight(uint8(i / 3000))
}

// long returns a value that takes two segments however it is compressed.
func long() []byte {
	data, state := make([]byte, 66_000), uint32(1)
	for i := range data {
		state = state*1664525 + 1013904223
		data[i] = byte(state >> 24)
	}
	return data
}

// first writes every kind of item and payload.
func first(tx *store.Tx) error {
	c := new(chunk.Chunk)
	for i := range chunk.Index(chunk.Volume) {
		c.Set(i, varied(i))
	}
	return errors.Join(
		tx.SetBlockType(schema.BlockType{ID: 1, Name: "rock"}),
		tx.SetBlockType(schema.BlockType{ID: 2, Name: "glass", NotSurface: true, Color: color.RGBA{R: 1, G: 2, B: 3, A: 4}, Properties: components.Raw{0xc3}}),
		tx.SetChunk(chunk.Pos{X: 2, Y: 8}, c), tx.SetChunk(chunk.Pos{X: 3}, new(chunk.Chunk)),
		tx.Fill(st.Box(0, 0, 0, 32, 32, 320*32), stone), // more chunks than one index node lists
		tx.Poke(chestAt, chest), tx.SetComponent(chestAt, "inventory", "iron"), tx.SetComponent(chestAt, "gone", 1),
		tx.SetChunkComponent(chunk.Pos{}, "biome", "plain"), tx.SetRecord("long", long()), tx.SetRecord("gone", 1),
	)
}

// second uses every journal operation.
func second(tx *store.Tx) error {
	return errors.Join(
		tx.SetBlockType(schema.BlockType{ID: 1, Name: "stone"}), tx.SetBlockType(schema.BlockType{ID: 3, Name: "glass"}),
		tx.Poke(voxel.At(0, 31, 0), glass), tx.Fill(st.Box(510, -40, 0, 512, -38, 2), voxel.Block(7)),
		tx.DeleteChunk(chunk.Pos{Z: 5}), tx.SetChunk(chunk.Pos{Z: 6}, chunk.New(chest)),
		tx.SetComponent(chestAt, "inventory", "gold"), tx.DeleteComponent(chestAt, "gone"),
		tx.DeleteRecord("gone"), tx.SetRecord("player", map[string]any{"at": time.Unix(1e9, 0), "hp": 19.5}),
	)
}

func TestVersion1FilesOpenWhole(t *testing.T) {
	dir := unpack(t, "testdata/v1")
	in := func(name string) string { return filepath.Join(dir, name) }
	st.Check(t, st.Err(backup.Restore(t.Context(), backup.Files(in("incremental.backup"), in("full.backup")), in("restored.db"), nil)))
	since, err := backup.Stat(in("full.backup"))
	st.Check(t, err)
	for _, name := range []string{"closed.db", "crashed.db", "restored.db"} {
		t.Run(name, func(t *testing.T) {
			w, err := migrate.Open(t.Context(), in(name), &migrate.OpenOptions{Store: store.Options{Shape: v1Shape}}, v1Migrations...)
			st.Check(t, err)
			defer func() { st.Check(t, w.Close()) }()
			st.Equal(t, "digest", st.Digest(t, w), v1Digest)
			st.Check(t, w.Update(func(tx *store.Tx) error { checkV1(t, tx); return nil }))
			if name != "restored.db" { // a restore forgets deletions
				st.Check(t, st.Err(backup.WriteFile(t.Context(), w, in(name+".next"), &backup.Options{Since: &since})))
			}
		})
	}
}

func checkV1(t *testing.T, tx *store.Tx) {
	for i := range chunk.Index(chunk.Volume) {
		if got, err := tx.Peek(chunk.Pos{X: 2, Y: 8}.Origin().Add(i.Local())); got != varied(i) {
			t.Fatalf("cell %d is %v (%v)", i, got, err)
		}
	}
	st.WantCell(t, tx, voxel.At(-1, -39, 1), voxel.Block(7))
	st.WantText(t, tx, chestAt, "inventory", "gold")
	for z, want := range map[int]heightmap.Surface{0: {Y: 30, ID: 1}, 5 * 32: {}, 6 * 32: {Y: 31, ID: 3}, 319 * 32: {Y: 31, ID: 1}} {
		got, err := tx.Surface(0, z)
		st.Check(t, err)
		st.Equal(t, "surface", got, want)
	}
	var data []byte
	st.Check(t, st.Err(tx.Record("long", &data)))
	st.Equal(t, "long record", string(data) == string(long()), true)
	for name, want := range map[string]voxel.BlockID{"rock": 1, "stone": 1, "glass": 2, "new": 4} {
		id, err := tx.RegisterBlock(schema.BlockType{Name: name, NotSurface: name == "glass"})
		st.Check(t, err)
		st.Equal(t, "id of "+name, id, want)
	}
}

// These are the steps that made testdata/v1.
func TestTheWritesOfVersion1StillGiveItsDigest(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	w, err := migrate.Open(t.Context(), in("closed.db"), &migrate.OpenOptions{Store: store.Options{Shape: v1Shape}}, v1Migrations...)
	st.Check(t, err)
	st.Check(t, errors.Join(w.Update(first), w.Close(), st.Err(migrate.Compact(t.Context(), in("closed.db"), nil))))
	w = st.Open(t, in("closed.db"), &store.Options{CacheBytes: 1}) // so that the poke amends its chunk
	full, err := backup.WriteFile(t.Context(), w, in("full.backup"), nil)
	st.Check(t, errors.Join(err, w.Update(second), st.Err(backup.WriteFile(t.Context(), w, in("incremental.backup"), &backup.Options{Since: &full}))))
	st.Equal(t, "the journal is pending", w.Stats().JournalBytes > 0 && w.Stats().Checkpoints == 0, true)
	st.Check(t, os.WriteFile(in("crashed.db"), st.ReadFile(t, w.Path()), 0o600))
	st.Check(t, w.Close())
	st.Equal(t, "digest", st.FileDigest(t, in("crashed.db")), v1Digest)
}
