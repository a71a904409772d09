package compat_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/internal/format/tail"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/store/repair"
	"github.com/voxeldb/voxeldb/voxel"
)

// The digests of the world and of the schematic in testdata/v2. They never change.
const (
	v2Digest        = "af1719a739ee15dda1202335c729ad2e9cd0e102cd481ecb9ecaa04284ec438a"
	schematicDigest = "612815166830351fc668113b7bf83536decae75a110d68f3b37f42b4c18c08f5"
)

var (
	v2Shapes = map[string]schema.Shape{
		"":       {SizeX: 512, MinY: -40, MaxY: 300},
		"nether": {SizeX: 256, SizeZ: 768, MaxY: 128},
		"end":    {},
	}
	// MaxAge is so long that nothing more expires, whenever the tests run.
	v2History = history.Options{MaxAge: 250 * 365 * 24 * time.Hour, MaxBytes: 1 << 20, Records: []string{"player/", "quest/"}, SkipComponents: []string{"mobs"}}

	v2Chest    = voxel.At(2, 1, 2)
	litChest   = chest.WithMeta(200).WithSunlight(3).WithBlocklight(14)
	exactValue = map[string]any{
		"byte": int8(-5), "short": int16(300), "int": int32(7), "long": int64(1) << 40, "unsigned": uint16(9),
		"float": float32(0.5), "double": 0.25, "bytes": []byte{1, 2}, "ints": []int32{1, -2}, "array": [2]int64{3, 4},
		"list": []any{int8(1), "two", nil}, "like a tag": map[string]any{"$int8": true},
	}
)

// v2Hour returns a time on the clock by which the files were written.
func v2Hour(hour int) time.Time { return time.Date(2025, time.January, 1, hour, 0, 0, 0, time.UTC) }

// unpack copies a folder of files, and decompresses those that end in .gz.
func unpack(t *testing.T, from string) (dir string) {
	dir = t.TempDir()
	for _, name := range st.Beside(t, filepath.Join(from, "any")) {
		data := st.ReadFile(t, filepath.Join(from, name))
		name, packed := strings.CutSuffix(name, ".gz")
		if packed {
			z, err := gzip.NewReader(bytes.NewReader(data))
			st.Check(t, err)
			data, err = io.ReadAll(z)
			st.Check(t, err)
		}
		st.Check(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return dir
}

func TestVersion2FilesOpenWhole(t *testing.T) { checkV2Files(t, "testdata/v2") }

func checkV2Files(t *testing.T, from string) {
	t.Parallel()
	dir := unpack(t, from)
	in := func(name string) string { return filepath.Join(dir, name) }
	checkV2Features(t, in)
	checkSchematic(t, in("house.vxs"))
	for world, chain := range map[string][]string{
		"chain.db": {in("chain3.backup"), in("chain1.backup"), in("chain2.backup")}, "full.db": {in("full.backup")}, "bare.db": {in("bare.backup")},
	} {
		st.Check(t, st.Err(backup.Restore(t.Context(), backup.Files(chain...), in(world), nil)))
	}
	for _, name := range []string{"closed.db", "journal.db", "ring.db", "chain.db", "full.db", "bare.db"} {
		t.Run(name, func(t *testing.T) {
			path := in(name)
			noPast := map[string]error{"bare.db": history.ErrOff}[name]
			st.Equal(t, "format", formatOf(t, path), 2)
			checkV2World(t, path, noPast)

			// Salvage leaves out the chunks of a dropped dimension, so it gives up the past if one is not yet purged.
			result, err := repair.Salvage(t.Context(), path, path+".salvaged", nil)
			st.Check(t, err)
			var lost []repair.Kind
			for _, loss := range result.Losses {
				lost = append(lost, loss.Kind)
			}
			if want := map[string][]repair.Kind{"journal.db": {repair.History}}[name]; !slices.Equal(lost, want) {
				t.Fatalf("the salvage lost %v, want %v", result.Losses, want)
			}
			checkV2World(t, path+".salvaged", cmp.Or(noPast, map[string]error{"journal.db": store.ErrCorrupt}[name]))

			checkV2TakesWrites(t, path, noPast == nil)
		})
	}

	// The frozen chain goes on from the world that has now been written to.
	since, err := backup.Stat(in("chain3.backup"))
	st.Check(t, err)
	w := st.Open(t, in("closed.db"), nil)
	st.Check(t, st.Err(backup.WriteFile(t.Context(), w, in("chain4.backup"), &backup.Options{Since: &since})))
	chain := backup.Files(in("chain1.backup"), in("chain2.backup"), in("chain3.backup"), in("chain4.backup"))
	st.Check(t, st.Err(backup.Restore(t.Context(), chain, in("longer.db"), nil)))
	st.Equal(t, "the longer chain's digest", st.FileDigest(t, in("longer.db")), st.Digest(t, w))
}

// checkV2World checks the content of a world, and either its past or the error that it has none.
func checkV2World(t *testing.T, path string, noPast error) {
	wantSound(t, path)
	w := st.Open(t, path, &store.Options{ReadOnly: true})
	checkV2Present(t, w)
	if noPast == nil {
		checkV2Past(t, w)
	} else {
		st.WantErr(t, viewHour(w, 103, func(*store.Tx) {}), noPast)
	}
	st.Check(t, w.Close())
}

func wantSound(t *testing.T, path string) {
	t.Helper()
	report, err := repair.Verify(t.Context(), path, nil)
	if st.Check(t, err); report.DamageTotal > 0 {
		t.Fatalf("%s is damaged: %v", path, report.Damage)
	}
}

// checkV2Features checks that the files hold the bytes which they are there to freeze.
func checkV2Features(t *testing.T, in func(string) string) {
	formats := [3]int{formatOfBackup(t, in("chain1.backup")), formatOfBackup(t, in("chain2.backup")), formatOfBackup(t, in("chain3.backup"))}
	st.Equal(t, "the chain's formats", formats, [3]int{1, 2, 2})

	type features struct{ journal, ring, tail, unpurged bool }
	for name, want := range map[string]features{
		"closed.db":  {},
		"journal.db": {journal: true, tail: true, unpurged: true},
		"ring.db":    {journal: true, ring: true, tail: true},
	} {
		var got features
		head := storedHead(t, in(name))
		w := st.Open(t, in(name), &store.Options{ReadOnly: true})
		st.Check(t, w.View(func(tx *store.Tx) error {
			r, _, err := bridge.HistoryOf(tx)
			st.Check(t, err)
			if s := r.State; s.Expired <= s.Rules[0].Since || len(s.Rules) != 2 || s.NextRun-s.FirstRun < 2 {
				t.Errorf("%s lacks expired commits, changed options or runs: %+v", name, s)
			}
			list, err := bridge.SnapshotOf(tx).Get(past.TailKey)
			st.Check(t, err)
			got = features{w.Stats().JournalBytes > 0, head < tx.Cursor().Commit, !list.(*tail.List).Empty(), hasDropped(t, tx)}
			return nil
		}))
		st.Check(t, w.Close())
		st.Equal(t, name, got, want)
	}
}

// hasDropped reports whether the table of dimensions lists one that has yet to be purged.
func hasDropped(t *testing.T, tx *store.Tx) bool {
	table, err := bridge.SnapshotOf(tx).Get(item.DimensionsKey)
	st.Check(t, err)
	for d := range table.(*item.DimensionTable).All() {
		if d.Dropped {
			return true
		}
	}
	return false
}

// storedHead returns the last commit of a world that is not only in its ring.
func storedHead(t *testing.T, path string) (commit uint64) {
	db, err := bbolt.Open(path, 0, &bbolt.Options{ReadOnly: true})
	st.Check(t, err)
	st.Check(t, errors.Join(db.View(func(tx *bbolt.Tx) error {
		commit, _ = binary.Uvarint(tx.Bucket([]byte(schema.BucketMeta)).Get([]byte("head"))[1:])
		return nil
	}), db.Close()))
	return commit
}

func inDimension(t *testing.T, tx *store.Tx, name string) *store.Tx {
	t.Helper()
	tx, err := tx.In(name)
	st.Check(t, err)
	return tx
}

func wantDimensions(t *testing.T, tx *store.Tx, want string) {
	t.Helper()
	names, err := tx.Dimensions()
	st.Check(t, err)
	st.Equal(t, "dimensions", strings.Join(names[1:], " "), want)
}

// wantRecord checks that a record is a string, or is missing and want is empty.
func wantRecord(t *testing.T, tx *store.Tx, key, want string) {
	t.Helper()
	var got string
	st.Check(t, st.Err(tx.Record(key, &got)))
	st.Equal(t, key, got, want)
}

func wantExactComponent(t *testing.T, tx *store.Tx, p voxel.Pos) {
	t.Helper()
	var got components.Exact
	if st.Check(t, st.Err(tx.Component(p, "nbt", &got))); !reflect.DeepEqual(got.Value, exactValue) {
		t.Fatalf("the exact value is %#v, want %#v", got.Value, exactValue)
	}
}

func checkV2Present(t *testing.T, w *store.World) {
	st.Equal(t, "digest", st.Digest(t, w), v2Digest)
	st.Check(t, w.View(func(tx *store.Tx) error {
		wantDimensions(t, tx, "end nether")
		for name, shape := range v2Shapes {
			st.Equal(t, "shape of "+name, inDimension(t, tx, name).Shape(), shape)
		}
		for _, c := range []struct {
			dimension string
			at        voxel.Pos
			cell      voxel.Cell
			surface   heightmap.Surface
		}{
			{"", voxel.At(504, 0, 7), stone, heightmap.Surface{ID: 1}},
			{"", voxel.At(0, 1, 0), glass, heightmap.Surface{ID: 1}},
			{"", v2Chest, chest, heightmap.Surface{Y: 1, ID: 3}},
			{"", voxel.At(7, 1, 7), stone, heightmap.Surface{Y: 1, ID: 1}},
			{"", voxel.At(4, 0, 3), glass, heightmap.Surface{}},
			{"", voxel.At(0, 0, 64), 0, heightmap.Surface{}},
			{"nether", voxel.At(255, 127, 767), litChest, heightmap.Surface{Y: 127, ID: 3}},
			{"nether", voxel.At(0, 0, 0), stone, heightmap.Surface{ID: 1}},
			{"nether", v2Chest, 0, heightmap.Surface{}},
			{"end", voxel.At(0, -64, -1_000_000), stone, heightmap.Surface{Y: -64, ID: 1}},
			{"end", voxel.At(1, -64, -1_000_000), chest, heightmap.Surface{Y: -64, ID: 3}},
		} {
			tx := inDimension(t, tx, c.dimension)
			st.WantCell(t, tx, c.at, c.cell)
			surface, err := tx.Surface(c.at.X, c.at.Z)
			st.Check(t, err)
			st.Equal(t, "surface at "+c.at.String(), surface, c.surface)
		}
		st.WantText(t, tx, v2Chest, "items", "iron")
		st.WantText(t, inDimension(t, tx, "nether"), voxel.At(255, 127, 767), "items", "quartz")
		wantExactComponent(t, tx, v2Chest)
		for key, want := range map[string]string{"settings": "hard", "player/ada": "builder", "quest/dragon": ""} {
			wantRecord(t, tx, key, want)
		}
		var level components.Exact
		var mobs string
		st.Check(t, errors.Join(st.Err(tx.Record("level", &level)), st.Err(tx.ChunkComponent(chunk.Pos{}, "mobs", &mobs))))
		st.Equal(t, "the exact record is whole", reflect.DeepEqual(level.Value, exactValue), true)
		st.Equal(t, "mobs", mobs, "a pig")
		return nil
	}))
}

// viewHour runs fn on a world as it was at an hour.
func viewHour(w *store.World, hour int, fn func(*store.Tx)) error {
	return w.View(func(now *store.Tx) error {
		at, err := history.CursorAt(now, v2Hour(hour))
		if err != nil {
			return err
		}
		return history.ViewAt(w, at, func(then *store.Tx) error { fn(then); return nil })
	})
}

func checkV2Past(t *testing.T, w *store.World) {
	st.Check(t, w.View(func(tx *store.Tx) error {
		info, err := history.Stat(tx)
		if st.Check(t, err); !reflect.DeepEqual(info.Options, v2History) {
			t.Errorf("the options are %+v, want %+v", info.Options, v2History)
		}
		for e, err := range history.Edits(tx, history.Filter{Actor: "warden"}) {
			st.Check(t, err)
			st.Equal(t, "the warden's edit is an undo at hour 104", e.Undo && e.Time.Equal(v2Hour(104)), true)
		}
		return nil
	}))
	st.WantEdits(t, w, history.Filter{Actor: "early"}) // expired
	st.WantEdits(t, w, history.Filter{Actor: "mallory"}, "mallory (0,1,0) 2>1", "mallory (2,1,2) 3>0 -items -nbt")
	st.WantEdits(t, w, history.Filter{Actor: "warden"}, "warden (0,1,0) 1>2", "warden (2,1,2) 0>3", "warden (2,1,2) 3>3 +items", "warden (2,1,2) 3>3 +nbt")
	st.WantEdits(t, w, history.Filter{Actor: "bob"}, "bob (0,0,64) 1>0", "bob (2,1,2) 3>3 +items")
	st.WantEdits(t, st.Dimension(t, w, "nether", v2Shapes["nether"]), history.Filter{Actor: "bob"}, "bob (0,0,0) 0>1", "bob (255,0,0) 0>1")

	st.WantErr(t, viewHour(w, 1, func(*store.Tx) {}), history.ErrNotKept)
	st.Check(t, viewHour(w, 2, func(tx *store.Tx) {
		st.WantCell(t, tx, voxel.At(7, 1, 7), stone)
		wantRecord(t, tx, "player/ada", "")
		st.WantErr(t, st.Err(tx.Record("quest/dragon", new(string))), history.ErrNotKept) // only the later options keep it
	}))
	st.Check(t, viewHour(w, 100, func(tx *store.Tx) {
		wantDimensions(t, tx, "")
		st.WantCell(t, tx, v2Chest, 0)
		wantRecord(t, tx, "player/ada", "new")
		blocks, err := tx.BlockTable()
		st.Check(t, err)
		rock, _ := blocks.Type(1)
		st.Equal(t, "the name of block 1", rock.Name, "rock")
	}))
	st.Check(t, viewHour(w, 101, func(tx *store.Tx) {
		wantDimensions(t, tx, "arena nether sky")
		st.WantCell(t, inDimension(t, tx, "arena"), voxel.At(1, 1, 1), glass)
		st.WantCell(t, inDimension(t, tx, "sky"), voxel.At(0, -64, -1_000_000), 0)
	}))
	st.Check(t, viewHour(w, 102, func(tx *store.Tx) {
		st.WantText(t, tx, v2Chest, "items", "gold")
		wantExactComponent(t, tx, v2Chest)
		st.WantErr(t, st.Err(tx.ChunkComponent(chunk.Pos{}, "mobs", new(string))), history.ErrNotKept)
	}))
	st.Check(t, viewHour(w, 103, func(tx *store.Tx) {
		st.WantCell(t, tx, v2Chest, 0)
		st.WantCell(t, tx, voxel.At(0, 1, 0), stone)
		wantRecord(t, tx, "player/ada", "robbed")
	}))
	st.Check(t, viewHour(w, 104, func(tx *store.Tx) {
		st.WantText(t, tx, v2Chest, "items", "gold")
		st.WantCell(t, tx, voxel.At(0, 0, 64), stone)
		st.WantCell(t, inDimension(t, tx, "nether"), voxel.At(0, 0, 0), 0)
		wantRecord(t, tx, "quest/dragon", "open")
	}))
	st.Check(t, viewHour(w, 106, func(tx *store.Tx) { st.WantCell(t, tx, voxel.At(4, 0, 3), stone) }))
}

func checkV2TakesWrites(t *testing.T, path string, hasHistory bool) {
	w := st.Open(t, path, nil)
	checkV2Present(t, w)
	// The name of the dropped dimension is free, and none of its content comes back.
	arena := st.Dimension(t, w, "arena", schema.Shape{MaxY: 64})
	st.Check(t, errors.Join(arena.Poke(voxel.At(1, 40, 1), stone), st.Dimension(t, w, "nether", v2Shapes["nether"]).Poke(v2Chest, glass)))
	if hasHistory {
		for actor, want := range map[string]int{"mallory": 0, "eve": 1} { // Mallory's edits are undone already.
			st.Check(t, w.Update(func(tx *store.Tx) error {
				report, err := history.Undo(tx, history.Filter{Actor: actor}, nil)
				st.Equal(t, "undone and conflicting edits of "+actor, [2]int{report.Edits, report.Conflicted}, [2]int{want, 0})
				return err
			}))
		}
	}
	st.Check(t, w.Close())

	wantSound(t, path)
	w = st.Open(t, path, &store.Options{ReadOnly: true})
	st.Check(t, w.View(func(tx *store.Tx) error {
		st.WantCell(t, inDimension(t, tx, "arena"), voxel.At(1, 40, 1), stone)
		st.WantCell(t, inDimension(t, tx, "arena"), voxel.At(1, 1, 1), 0)
		st.WantCell(t, inDimension(t, tx, "nether"), v2Chest, glass)
		if hasHistory {
			st.WantCell(t, tx, voxel.At(4, 0, 3), stone)
		}
		return nil
	}))
	if hasHistory {
		checkV2Past(t, w)
	}
	st.Check(t, w.Close())
}

func checkSchematic(t *testing.T, path string) {
	wantSound(t, path)
	st.Equal(t, "the schematic's digest", st.FileDigest(t, path), schematicDigest)
	house, err := store.LoadClipboard(path, nil)
	st.Check(t, err)
	st.Equal(t, "the schematic's size", house.Size(), voxel.At(5, 3, 4))

	at := voxel.At(100, 10, -100)
	pasted := st.Make(t, nil, func(tx *store.Tx) error {
		return errors.Join(
			tx.SetBlockType(schema.BlockType{ID: 11, Name: "stone"}), tx.SetBlockType(schema.BlockType{ID: 13, Name: "chest"}),
			tx.Paste(house, at, nil),
		)
	})
	st.Read(t, pasted, func(tx *store.Tx) {
		st.WantCell(t, tx, at, voxel.Block(11))
		st.WantCell(t, tx, at.Add(v2Chest), voxel.Block(13))
		st.WantText(t, tx, at.Add(v2Chest), "items", "iron")
		wantExactComponent(t, tx, at.Add(v2Chest))
	})
}
