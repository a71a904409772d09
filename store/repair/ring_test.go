package repair_test

import (
	"os"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/repair"
)

// crashWithRing commits each text as Ada's record, with WAL, and leaves the world unclosed.
func crashWithRing(t *testing.T, path string, texts ...string) {
	o := &store.Options{WAL: true}
	bridge.SetRingBytes(o, 128<<10)
	w := storetest.Open(t, path, o)
	for _, text := range texts {
		check(t, w.Update(setRecord("ada", text)))
	}
	check(t, bridge.Discard(w))
}

func TestSalvageFindsTheCommitsInARingThatNothingLeadsTo(t *testing.T) {
	for _, bucket := range []string{schema.BucketRing, schema.BucketMeta} {
		t.Run(bucket, func(t *testing.T) {
			path, output := sample(t), storetest.Path(t, "salvaged.db")
			crashWithRing(t, path, "in the bucket", "in the ring", "last")
			if bucket == schema.BucketRing {
				zeroRoot(t, path, bucket)
			} else {
				corrupt(t, path, bucket, []byte("head"))
			}
			storetest.WantErr(t, storetest.Err(store.Open(path, nil)), store.ErrCorrupt)
			result, err := repair.Salvage(t.Context(), path, output, nil)
			check(t, err)
			wantRecord(t, output, "ada", "last")
			storetest.Equal(t, "later commits are in doubt", slices.ContainsFunc(result.Losses, func(f repair.Finding) bool {
				return f.Problem == repair.Uncertain && f.Commits == [2]uint64{result.Commit + 1, 0}
			}), true)
		})
	}
}

func TestSalvageFindsARingGenerationThatTheHeadHasLost(t *testing.T) {
	path, output := sample(t), storetest.Path(t, "salvaged.db")
	crashWithRing(t, path, "makes the ring")
	check(t, storetest.Open(t, path, nil).Close())
	metaPages := storetest.ReadFile(t, path)[:2*4096]
	crashWithRing(t, path, "in the bucket", "in the ring", "last")
	data := storetest.ReadFile(t, path)
	copy(data, metaPages)
	check(t, os.WriteFile(path, data, 0o666))

	report, err := repair.Verify(t.Context(), path, nil)
	check(t, err)
	storetest.Equal(t, "verify reports the journal", slices.ContainsFunc(report.Damage, func(f repair.Finding) bool { return f.Kind == repair.Journal }), true)
	check(t, storetest.Err(repair.Salvage(t.Context(), path, output, nil)))
	wantRecord(t, output, "ada", "last")
}

func TestARingThatBboltsToolsMovedIsReadAndWrittenWhereItNowIs(t *testing.T) {
	original := sample(t)
	crashWithRing(t, original, "in the bucket", "in the ring")
	for _, r := range []rewrite{compaction(1024, 0), compaction(4096, 0), compaction(65536, 0)} {
		t.Run(r.name, func(t *testing.T) {
			path := storetest.Path(t, "world.db")
			check(t, os.WriteFile(path, storetest.ReadFile(t, original), 0o666))
			path = r.run(t, path)
			verify(t, path)
			wantRecord(t, path, "ada", "in the ring")
			crashWithRing(t, path, "in the bucket again", "in the ring again")
			verify(t, path)
			wantRecord(t, salvage(t, path), "ada", "in the ring again")
		})
	}
}
