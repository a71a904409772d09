package store_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

type entry struct{ key, value []byte }

// rewrite lets change alter the values of a bucket in a closed world. A nil
// value is deleted.
func rewrite(t failer, path, bucket string, change func([]entry)) {
	t.Helper()
	tamper(t, path, func(tx *bolt.Tx) error {
		b := tx.Bucket([]byte(bucket))
		var entries []entry
		err := b.ForEach(func(key, value []byte) error {
			entries = append(entries, entry{bytes.Clone(key), bytes.Clone(value)})
			return nil
		})
		change(entries)
		for _, e := range entries {
			if err = errors.Join(err, b.Delete(e.key)); e.value != nil {
				err = errors.Join(err, b.Put(e.key, e.value))
			}
		}
		return err
	})
}

// flipValues flips one bit in the middle of every value of a bucket.
func flipValues(t failer, path, bucket string) {
	t.Helper()
	rewrite(t, path, bucket, func(entries []entry) {
		for _, e := range entries {
			e.value[len(e.value)/2] ^= 1
		}
	})
}

func closedWorld(t *testing.T, fill func(*store.Tx)) string {
	w := newWorld(t, nil)
	update(t, w, fill)
	check(t, w.Close())
	return w.Path()
}

func TestSwappedStaleAndMissingValuesAreCorruptNotAir(t *testing.T) {
	places := []voxel.Pos{voxel.At(0, 0, 0), voxel.At(256, 0, 0), voxel.At(512, 0, 0)}
	write := func(cell voxel.Cell) func(*store.Tx) {
		return func(tx *store.Tx) {
			for _, p := range places {
				check(t, errors.Join(tx.Poke(p, cell), tx.SetComponent(p, "a", cell), tx.SetRecord(p.String(), cell)))
			}
		}
	}
	for bucket, read := range map[string]func(*store.Tx, voxel.Pos) error{
		"regions":    func(tx *store.Tx, p voxel.Pos) error { return errOf(tx.Peek(p)) },
		"heightmaps": func(tx *store.Tx, p voxel.Pos) error { return errOf(tx.Surface(p.X, p.Z)) },
		"components": func(tx *store.Tx, p voxel.Pos) error { return errOf(tx.Component(p, "a", new(int))) },
		"records":    func(tx *store.Tx, p voxel.Pos) error { return errOf(tx.Record(p.String(), new(int))) },
	} {
		for _, damage := range []func(now, old []entry){
			func(now, _ []entry) { now[0].value, now[1].value = now[1].value, now[0].value },
			func(now, old []entry) { now[0].value, now[1].value = old[0].value, nil },
		} {
			path := closedWorld(t, write(stone))
			var old []entry
			rewrite(t, path, bucket, func(entries []entry) { old = entries })
			w := openAt(t, path, nil)
			update(t, w, write(dirt))
			check(t, w.Close())
			rewrite(t, path, bucket, func(now []entry) { damage(now, old) })
			view(t, openAt(t, path, nil), func(tx *store.Tx) {
				wantAll(t, []error{read(tx, places[0]), read(tx, places[1])}, store.ErrCorrupt)
				check(t, read(tx, places[2]))
			})
		}
	}
}

func TestOneDamagedChunkIsNamedAndCanBeReplaced(t *testing.T) {
	path := closedWorld(t, func(tx *store.Tx) {
		for y := range 3 {
			check(t, tx.SetChunk(chunk.Pos{Y: y}, rough(uint64(y))))
		}
		check(t, tx.SetComponent(voxel.At(0, 32, 0), "inventory", "gold"))
	})
	flipValues(t, path, "regions") // one blob, with chunk 1 in its middle
	w := openAt(t, path, nil)
	check(t, w.Poke(voxel.At(1, 1, 1), chest)) // the blob is rewritten around the damage
	w = reopen(t, w, nil)
	_, err := w.Peek(voxel.At(0, 32, 0))
	wantErr(t, err, store.ErrCorrupt)
	equal(t, err.Error(), strings.Contains(err.Error(), "world.db: chunk (0,1,0): damaged data: checksum mismatch"), true)
	wantErr(t, w.Poke(voxel.At(0, 32, 0), dirt), store.ErrCorrupt)
	wantCell(t, w, voxel.At(1, 1, 1), chest)
	wantCell(t, w, voxel.At(0, 64, 0), rough(2).At(0))

	view(t, w, func(old *store.Tx) {
		update(t, w, func(tx *store.Tx) { check(t, tx.SetChunk(chunk.Pos{Y: 1}, chunk.New(dirt))) })
		check(t, w.Checkpoint())
		wantErr(t, errOf(old.Peek(voxel.At(0, 32, 0))), store.ErrCorrupt)
	})
	wantCell(t, reopen(t, w, nil), voxel.At(0, 32, 0), dirt)
}

func TestADamagedChunkWithDamagedComponentsCanBeDeleted(t *testing.T) {
	path := closedWorld(t, func(tx *store.Tx) {
		check(t, errors.Join(tx.Poke(voxel.Pos{}, chest), tx.SetComponent(voxel.Pos{}, "inventory", "gold")))
	})
	for _, bucket := range []string{"regions", "components", "heightmaps"} {
		flipValues(t, path, bucket)
	}
	w := openAt(t, path, nil)
	update(t, w, func(tx *store.Tx) {
		wantErr(t, tx.SetChunk(chunk.Pos{}, chunk.New(dirt)), store.ErrCorrupt) // it would hide the loss
		check(t, tx.DeleteChunk(chunk.Pos{}))
	})
	view(t, reopen(t, w, nil), func(tx *store.Tx) { model.New(w.Shape()).Verify(t, tx) })
}

func TestADamagedIndexLeafLeavesTheRestReadable(t *testing.T) {
	path := closedWorld(t, func(tx *store.Tx) {
		check(t, errors.Join(tx.Fill(box(0, 0, 0, 1024, 32, 1024), stone), tx.SetRecord("some-player", 1)))
	})
	rewrite(t, path, "index", func(nodes []entry) {
		for _, n := range nodes {
			if i := bytes.Index(n.value, []byte("some-player")); i >= 0 {
				n.value[i] ^= 1
			}
		}
	})
	view(t, openAt(t, path, nil), func(tx *store.Tx) {
		wantCell(t, tx, voxel.Pos{}, stone)
		equal(t, "chunks", len(collect(t, tx.Chunks(tx.Shape().Bounds()))), 1024)
		wantAll(t, []error{errOf(tx.Record("some-player", new(int))), errOf(tx.Record("nobody", new(int))), errIn(tx.Records(""))}, store.ErrCorrupt)
	})
}

func TestACrashKeepsGoodHeightsOverADamagedChunk(t *testing.T) {
	path := closedWorld(t, func(tx *store.Tx) { check(t, tx.Fill(box(0, 0, 0, 32, 10, 32), stone)) })
	flipValues(t, path, "regions")
	w, tap := tapWorld(t, openAt(t, path, nil), store.Options{})
	check(t, w.Poke(voxel.At(0, 100, 0), dirt))
	view(t, reopen(t, tap.crash(t, nil), nil), func(tx *store.Tx) {
		wantSurface(t, tx, 5, 5, heightmap.Surface{Y: 9, ID: stone.ID()})
		wantSurface(t, tx, 0, 0, heightmap.Surface{Y: 100, ID: dirt.ID()})
	})
}

// crashedWorld returns a file with a stored chunk and three commits in its journal.
func crashedWorld(t *testing.T) string {
	w, tap := tapWorld(t, openAt(t, closedWorld(t, func(tx *store.Tx) { check(t, pokeAt(0)(tx)) }), nil), store.Options{})
	check(t, errors.Join(w.Update(pokeAt(1)), w.Update(pokeAt(100)), w.Update(pokeAt(200))))
	path := tempPath(t)
	check(t, tap.crashCopy(path))
	return path
}

func TestADamagedJournalIsNeverSkipped(t *testing.T) {
	for _, damage := range []func([]entry){
		func(e []entry) { e[0].value = nil },
		func(e []entry) { e[1].value[5] ^= 1 },
		func(e []entry) { e[2].value = nil },
		func(e []entry) { e[1].value, e[2].value = e[2].value, e[1].value },
	} {
		path := crashedWorld(t)
		rewrite(t, path, "journal", damage)
		before := readFile(t, path)
		wantErr(t, errOf(store.Open(path, nil)), store.ErrCorrupt)
		equal(t, "file is untouched", bytes.Equal(readFile(t, path), before), true)
	}
}

func TestEditsToADamagedChunkAreSetAsideSoThatTheJournalDrains(t *testing.T) {
	path := crashedWorld(t)
	flipValues(t, path, "regions")
	w := reopen(t, openAt(t, path, nil), nil)
	equal(t, "journal", w.Stats().JournalBytes, 0)
	wantErr(t, errOf(w.Peek(voxel.At(1, 0, 0))), store.ErrCorrupt)
	wantCell(t, w, voxel.At(200, 0, 0), stone)
	check(t, w.Close())
	rewrite(t, path, "aside", func(entries []entry) { equal(t, "commits set aside", len(entries), 1) })
}
