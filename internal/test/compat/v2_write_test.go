package compat_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/bridge"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

var write = flag.String("write", "", "write files in the current format to this new folder")

// TestWriteFiles is how testdata is made for a new format version. It checks the files as the frozen ones are checked.
func TestWriteFiles(t *testing.T) {
	dir := *write
	if dir == "" {
		dir = t.TempDir()
	} else {
		st.Check(t, os.Mkdir(dir, 0o777)) // refuses to overwrite the files of a released version
	}
	(&v2Writer{t: t, dir: dir}).writeFiles()
	checkV2Files(t, dir)
}

// A v2Writer writes one world, on a clock of its own, and saves it in several forms.
type v2Writer struct {
	t   *testing.T
	dir string
	w   *store.World

	hour    atomic.Int64
	onClock atomic.Pointer[func()] // called whenever the world reads the time, as each recorded commit does
}

func (v *v2Writer) writeFiles() {
	t := v.t
	v.open(v.in("closed.db"), false)
	v.update(0, "", beforeFormat2)
	link := v.backup("chain1.backup", nil)
	v.expireSomeHistory()
	v.buildAndGrief()
	link = v.backup("chain2.backup", &backup.Options{Since: &link})
	st.Check(t, v.w.Close())

	// The last commits are made twice: through the ring, and through the journal.
	withRing := st.Path(t, "ring.db")
	st.Check(t, os.WriteFile(withRing, st.ReadFile(t, v.in("closed.db")), 0o600))
	v.open(withRing, true)
	v.lastEdits()
	st.Check(t, v.w.DropDimension("arena"))
	v.crash("ring.db.gz")
	st.Check(t, v.w.Close())

	v.open(v.in("closed.db"), false)
	v.lastEdits()
	// This crash comes after the commit that drops the dimension, and before the one that purges it.
	v.onClock.Store(new(func() {
		if names, err := v.w.Dimensions(); err == nil && !slices.Contains(names, "arena") {
			v.onClock.Store(nil)
			v.crash("journal.db.gz")
		}
	}))
	st.Check(t, v.w.DropDimension("arena"))
	v.backup("chain3.backup", &backup.Options{Since: &link})
	v.backup("full.backup", nil)
	v.backup("bare.backup", &backup.Options{WithoutHistory: true})
	st.Check(t, v.w.View(func(tx *store.Tx) error {
		house, err := tx.Copy(st.Box(0, 0, 0, 5, 3, 4))
		if err != nil {
			return err
		}
		return house.Save(t.Context(), v.in("house.vxs"), nil)
	}))
	st.Check(t, v.w.Close())
}

func beforeFormat2(tx *store.Tx) error {
	return errors.Join(
		tx.SetBlockType(schema.BlockType{ID: 1, Name: "rock"}),
		tx.SetBlockType(schema.BlockType{ID: 2, Name: "glass", NotSurface: true}),
		tx.SetBlockType(schema.BlockType{ID: 3, Name: "chest"}),
		tx.Fill(st.Box(-8, 0, 0, 8, 1, 8), stone), tx.Poke(voxel.At(0, 0, 64), stone),
		tx.SetRecord("settings", "hard"),
	)
}

// expireSomeHistory turns history on, and lets its first run expire.
func (v *v2Writer) expireSomeHistory() {
	v.update(1, "", func(tx *store.Tx) error {
		return history.Enable(tx, &history.Options{MaxAge: 24 * time.Hour, Records: []string{"player/"}})
	})
	v.update(2, "early", func(tx *store.Tx) error { return tx.Poke(voxel.At(7, 1, 7), stone) })
	st.Check(v.t, st.Maintain(v.w))
	v.update(100, "ada", func(tx *store.Tx) error { return tx.SetRecord("player/ada", "new") })
	st.Check(v.t, st.Maintain(v.w))
}

// buildAndGrief makes the history that is settled into segments and runs.
func (v *v2Writer) buildAndGrief() {
	t := v.t
	v.update(101, "", func(tx *store.Tx) error { return history.Enable(tx, &v2History) })
	st.Dimension(t, v.w, "nether", v2Shapes["nether"])
	arena := st.Dimension(t, v.w, "arena", schema.Shape{MaxY: 32})
	sky, err := v.w.Dimension("sky", &store.DimensionOptions{Shape: v2Shapes["end"], Generator: func(_ context.Context, c *store.NewChunk) error {
		c.Cells.Set(0, stone)
		return nil
	}})
	st.Check(t, errors.Join(err, arena.Poke(voxel.At(1, 1, 1), glass)))
	v.update(102, "ada", func(tx *store.Tx) error {
		inNether, err := tx.In("nether")
		if err != nil {
			return err
		}
		return errors.Join(
			tx.Fill(st.Box(0, 1, 0, 2, 2, 1), glass), tx.Poke(v2Chest, chest), tx.SetComponent(v2Chest, "items", "gold"),
			tx.SetComponent(v2Chest, "nbt", components.Exact{Value: exactValue}),
			tx.SetChunkComponent(chunk.Pos{}, "biome", "plain"), tx.SetChunkComponent(chunk.Pos{}, "mobs", "a pig"),
			tx.SetRecord("player/ada", "builder"), tx.SetRecord("quest/dragon", "open"),
			tx.SetBlockType(schema.BlockType{ID: 1, Name: "stone"}),
			inNether.Poke(voxel.At(-1, 127, -1), litChest), inNether.SetComponent(voxel.At(-1, 127, -1), "items", "quartz"),
		)
	})
	st.Check(t, errors.Join(sky.Poke(voxel.At(1, -64, -1_000_000), chest), v.w.RenameDimension("sky", "end"), st.Maintain(v.w)))

	v.update(103, "mallory", func(tx *store.Tx) error {
		return errors.Join(tx.Poke(v2Chest, voxel.Block(voxel.Air)), tx.Poke(voxel.At(0, 1, 0), stone), tx.SetRecord("player/ada", "robbed"))
	})
	v.update(104, "warden", func(tx *store.Tx) error {
		return st.Err(history.Undo(tx, history.Filter{Actor: "mallory", Records: []string{"player/"}}, nil))
	})
	st.Check(t, st.Maintain(v.w))
}

// lastEdits makes the history that stays in the tail until the world is closed.
func (v *v2Writer) lastEdits() {
	v.update(105, "bob", func(tx *store.Tx) error {
		return errors.Join(tx.DeleteChunk(chunk.Pos{Z: 2}), tx.DeleteRecord("quest/dragon"), tx.SetRecord("level", components.Exact{Value: exactValue}))
	})
	v.update(106, "bob", func(tx *store.Tx) error {
		inNether, err := tx.In("nether")
		if err != nil {
			return err
		}
		return errors.Join(inNether.Fill(st.Box(255, 0, 0, 257, 1, 1), stone), tx.SetComponent(v2Chest, "items", "iron"))
	})
	v.update(107, "eve", func(tx *store.Tx) error { return tx.Poke(voxel.At(4, 0, 3), glass) })
	v.hour.Store(108)
}

func (v *v2Writer) in(name string) string { return filepath.Join(v.dir, name) }

func (v *v2Writer) open(path string, wal bool) {
	o := &store.Options{Shape: v2Shapes[""], WAL: wal}
	bridge.SetClock(o, func() time.Time {
		if fn := v.onClock.Load(); fn != nil {
			(*fn)()
		}
		return v2Hour(int(v.hour.Load()))
	})
	v.w = st.Open(v.t, path, o)
}

func (v *v2Writer) update(hour int64, actor string, fn func(*store.Tx) error) {
	v.t.Helper()
	v.hour.Store(hour)
	st.Check(v.t, v.w.Update(func(tx *store.Tx) error { return errors.Join(tx.SetActor(actor), fn(tx)) }))
}

func (v *v2Writer) backup(name string, o *backup.Options) backup.Info {
	info, err := backup.WriteFile(v.t.Context(), v.w, v.in(name), o)
	st.Check(v.t, err)
	return info
}

// crash saves the file of the open world as it is. It is compressed, as megabytes of it are zeros.
func (v *v2Writer) crash(name string) {
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	st.Check(v.t, errors.Join(st.Err(z.Write(st.ReadFile(v.t, v.w.Path()))), z.Close()))
	st.Check(v.t, os.WriteFile(v.in(name), packed.Bytes(), 0o600))
}
