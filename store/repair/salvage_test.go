package repair_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/repair"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestSalvageKeepsOldNamesStoredIDsAndMigrations(t *testing.T) {
	path := sample(t)
	check(t, storetest.Err(migrate.Apply(t.Context(), path, nil, migrate.Migration{Name: "z"}, migrate.Migration{Name: "a"})))
	edit(t, path, true, func(tx *store.Tx) error {
		return errors.Join(tx.SetBlockType(schema.BlockType{ID: 1, Name: "rock"}), tx.Poke(voxel.Pos{}, voxel.Block(8)), tx.Poke(voxel.Pos{}, stone))
	})
	w := storetest.Open(t, salvage(t, path), &store.Options{Shape: schema.Tiny})
	storetest.Equal(t, "digest", storetest.Digest(t, w), storetest.FileDigest(t, path))
	if applied, err := migrate.Applied(w); err != nil || !slices.Equal(applied, []string{"z", "a"}) {
		t.Errorf("applied migrations: %v, %v", applied, err)
	}
	check(t, w.Update(func(tx *store.Tx) error {
		old, err1 := tx.RegisterBlock(schema.BlockType{Name: "stone"})
		fresh, err2 := tx.RegisterBlock(schema.BlockType{Name: "new"})
		storetest.Equal(t, "ids", [2]voxel.BlockID{old, fresh}, [2]voxel.BlockID{1, 9})
		return errors.Join(err1, err2)
	}))
}

func TestALostChunkIsAbsentEvenIfTheJournalHasEditsToIt(t *testing.T) {
	path := sample(t)
	edit(t, path, true, func(tx *store.Tx) error { return tx.Poke(middle.Origin().Add(voxel.At(1, 0, 0)), voxel.Block(9)) })
	corruptItem(t, path, item.Main.At(item.Cells, middle))
	verify(t, path, "chunk (0,1,0): setAside", "chunk (0,1,0): damaged")
	storetest.Read(t, salvage(t, path, "chunk (0,1,0): lost", "components of chunk (0,1,0): lost"), func(tx *store.Tx) {
		found, err := tx.HasChunk(middle)
		check(t, err)
		storetest.Equal(t, "stored", found, false)
	})
}

func TestEditsThatWereSetAsideAreAppliedOnceTheirChunkIsFound(t *testing.T) {
	path, at := sample(t), middle.Origin().Add(voxel.At(1, 0, 0))
	edit(t, path, true, func(tx *store.Tx) error { return tx.Poke(at, voxel.Block(9)) })
	want := storetest.FileDigest(t, path)
	intact := corruptItem(t, path, item.Main.At(item.Cells, middle))
	edit(t, path, false)
	verify(t, path, "chunk (0,1,0): setAside", "chunk (0,1,0): damaged")
	check(t, os.WriteFile(path, append(storetest.ReadFile(t, path), intact...), 0o666))
	storetest.Equal(t, "digest", storetest.FileDigest(t, salvage(t, path)), want)
}

func TestAnOlderVersionIsKeptButListed(t *testing.T) {
	path := sample(t)
	edit(t, path, false, setRecord("ada", "old"))
	old := storetest.ReadFile(t, path)
	edit(t, path, false, setRecord("ada", "new"))
	corruptItem(t, path, item.Named(item.Record, "ada"))
	// Whether free pages keep the old value is up to bbolt, so it is put in one.
	file, page := storetest.ReadFile(t, path), bytes.Index(old, []byte("ada\x00\x00"))/pageSize*pageSize
	leaf := bytes.Clone(old[page:][:pageSize])
	binary.NativeEndian.PutUint64(leaf, uint64(len(file)/pageSize))
	check(t, os.WriteFile(path, append(file, leaf...), 0o666))
	wantRecord(t, salvage(t, path, `record "ada": stale`), "ada", "old")
}

func TestLeavesThatABranchHasCutOffAreRecoveredWithoutTheDeleted(t *testing.T) {
	for _, buckets := range [][]string{{schema.BucketRecords}, {schema.BucketIndex}, {schema.BucketRecords, schema.BucketIndex}} {
		path := sample(t)
		edit(t, path, false, setRecord(player(10), "changed"), func(tx *store.Tx) error { return tx.DeleteRecord(player(50)) })
		want := storetest.FileDigest(t, path)
		for _, bucket := range buckets {
			zeroRoot(t, path, bucket)
		}
		storetest.Equal(t, "digest", storetest.FileDigest(t, salvage(t, path)), want)
	}
}

func TestWithoutAnIndexSalvageSaysWhatItCannotProve(t *testing.T) {
	path := sample(t)
	edit(t, path, false, func(tx *store.Tx) error { return tx.DeleteRecord(player(50)) })
	want := storetest.FileDigest(t, path)
	for node := uint64(1); stored(t, path, schema.BucketIndex, binary.BigEndian.AppendUint64(nil, node)) != nil; node++ {
		corrupt(t, path, schema.BucketIndex, binary.BigEndian.AppendUint64(nil, node))
	}
	output := salvage(t, path, "block table: unindexed", "set of stored block ids: unindexed", "all chunks: unindexed",
		"all components: unindexed", "all records: unindexed", "all migrations: unindexed")
	storetest.Equal(t, "digest", storetest.FileDigest(t, output), want)
}

func TestTheLastCommitSurvivesTheLossOfMetaPages(t *testing.T) {
	for _, lost := range [][]int{{0}, {1}, {0, 1}} {
		for _, crash := range []bool{false, true} {
			path := sample(t)
			if crash {
				edit(t, path, true, setRecord("ada", "first"), setRecord("ada", "last"))
			}
			want, output := storetest.FileDigest(t, path), storetest.Path(t, "saved.db")
			overwrite(t, path, func(file []byte) {
				for _, page := range lost {
					clear(file[page*pageSize:][:pageSize])
				}
			})
			storetest.WantErr(t, storetest.Err(store.Open(path, nil)), store.ErrCorrupt)
			result, err := repair.Salvage(t.Context(), path, output, nil)
			check(t, err)
			storetest.Equal(t, "digest", storetest.FileDigest(t, output), want)
			storetest.Equal(t, "first finding", result.Losses[0].Commits, [2]uint64{result.Commit + 1, 0})
			if slices.ContainsFunc(result.Losses, func(f repair.Finding) bool { return f.Problem == repair.Lost }) {
				t.Errorf("without pages %v: %v", lost, result.Losses)
			}
		}
	}
}

func TestCommitsAfterALostOneAreReplayed(t *testing.T) {
	path := sample(t)
	edit(t, path, true, setRecord("a", "2"), setRecord("b", "3"), setRecord("c", "4"))
	corrupt(t, path, schema.BucketJournal, journal.Key(3))
	verify(t, path, "journal at commit 3: damaged")
	output := salvage(t, path, "journal at commit 3: lost")
	for key, want := range map[string]string{"a": "2", "b": "", "c": "4"} {
		wantRecord(t, output, key, want)
	}
}

func TestARootThatWasRolledBackDoesNotRollTheWorldBack(t *testing.T) {
	path := sample(t)
	var old kv.Batch
	for _, key := range []string{"head", "state"} {
		old.Put(schema.BucketMeta, []byte(key), stored(t, path, schema.BucketMeta, []byte(key)))
	}
	before := storetest.ReadFile(t, path)
	edit(t, path, false, setRecord(player(1), "new"))
	apply(t, path, old)
	// All that the old root leads to is still in the file.
	check(t, os.WriteFile(path, append(storetest.ReadFile(t, path), before...), 0o666))
	output := storetest.Path(t, "saved.db")
	check(t, storetest.Err(repair.Salvage(t.Context(), path, output, nil)))
	wantRecord(t, output, player(1), "new")
}

func TestAWorldWithGarbledBucketNamesIsDamagedNotForeign(t *testing.T) {
	for _, names := range [][]string{
		{"catalog", "catblog", "meta", "mesa"},
		{"catalog", "zzzzzzz", "meta", "aaaa", "index", "zzzzz", "records", "aaaaaaa", "regions", "aaaaaaa"},
	} {
		path := sample(t)
		want := storetest.FileDigest(t, path)
		overwrite(t, path, func(file []byte) { copy(file, strings.NewReplacer(names...).Replace(string(file))) })
		storetest.WantErr(t, storetest.Err(store.Open(path, nil)), store.ErrCorrupt)
		output := storetest.Path(t, "saved.db")
		check(t, storetest.Err(repair.Salvage(t.Context(), path, output, nil)))
		storetest.Equal(t, "digest", storetest.FileDigest(t, output), want)
	}
}

func TestALostShapeCanBeGiven(t *testing.T) {
	path, output := sample(t), storetest.Path(t, "saved.db")
	want := storetest.FileDigest(t, path)
	corrupt(t, path, schema.BucketMeta, []byte("world"))
	verify(t, path, "meta: damaged")
	result, err := repair.Salvage(t.Context(), path, output, &repair.SalvageOptions{Shape: schema.Tiny})
	check(t, err)
	wantFindings(t, result.Losses, "meta: lost")
	storetest.Equal(t, "digest", storetest.FileDigest(t, output), want)
}

func TestSalvageReplacesOnlyWhatItIsToldTo(t *testing.T) {
	path, other := sample(t), sample(t)
	force := &repair.SalvageOptions{Overwrite: true}
	storetest.WantErr(t, storetest.Err(repair.Salvage(t.Context(), path, path, force)), fs.ErrExist)
	storetest.WantErr(t, storetest.Err(repair.Salvage(t.Context(), path, other, nil)), fs.ErrExist)
	var last [2]int64
	force.Progress = func(done, total int64) {
		if done < last[0] {
			t.Errorf("progress fell from %d to %d", last[0], done)
		}
		last = [2]int64{done, total}
	}
	check(t, storetest.Err(repair.Salvage(t.Context(), path, other, force)))
	storetest.Equal(t, "progress", last[0], last[1])
}
