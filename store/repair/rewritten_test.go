package repair_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"os"
	"slices"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/repair"
)

// A rewrite is something that bbolt's own tools do to a file.
type rewrite struct {
	name     string
	pageSize int // of the result
	// run rewrites the file at path, or a copy of it, and returns the result's path.
	run func(t *testing.T, path string) string
}

// compaction is "bbolt compact", which commits after each txBytes, or once if that is 0.
func compaction(pageSize int, txBytes int64) rewrite {
	return rewrite{fmt.Sprintf("compact %d %d", pageSize, txBytes), pageSize, func(t *testing.T, path string) string {
		output := storetest.Path(t, "compact.db")
		from, err := bolt.Open(path, 0o666, &bolt.Options{ReadOnly: true})
		check(t, err)
		to, err := bolt.Open(output, 0o666, &bolt.Options{PageSize: pageSize, NoSync: true, NoGrowSync: true})
		check(t, err)
		check(t, errors.Join(bolt.Compact(to, from, txBytes), to.Close(), from.Close()))
		return output
	}}
}

// hotCopy is bbolt's Tx.CopyFile, which puts the newest meta page first whatever its id.
func hotCopy(t *testing.T, path string) string {
	output := storetest.Path(t, "copy.db")
	inBolt(t, path, func(tx *bolt.Tx) error { return tx.CopyFile(output, 0o666) })
	return output
}

// emptyCommit has bbolt commit once without a change, and store a freelist or not.
func emptyCommit(t *testing.T, path string, storeFreelist bool) string {
	db, err := bolt.Open(path, 0o666, &bolt.Options{NoFreelistSync: !storeFreelist, NoSync: true})
	check(t, err)
	check(t, errors.Join(db.Update(func(*bolt.Tx) error { return nil }), db.Close()))
	return path
}

// The offsets of some fields in a meta page.
const metaFields, metaPageSize, metaFreelist, metaTxID, metaChecksum = 16, 24, 48, 64, 72

// editMeta changes a meta page and corrects its checksum, as "bbolt surgery" does.
func editMeta(page []byte, offset int, value []byte) {
	copy(page[offset:], value)
	sum := fnv.New64a()
	_, _ = sum.Write(page[metaFields:metaChecksum]) // never fails
	binary.NativeEndian.PutUint64(page[metaChecksum:], sum.Sum64())
}

// abandonFreelist is "bbolt surgery freelist abandon".
func abandonFreelist(t *testing.T, path string) string {
	overwrite(t, path, func(file []byte) {
		for id := range 2 {
			editMeta(file[id*pageSize:], metaFreelist, binary.NativeEndian.AppendUint64(nil, math.MaxUint64))
		}
	})
	return path
}

// revertMetaPage is "bbolt surgery revert-meta-page": it copies the older over the newer.
func revertMetaPage(file []byte, pageSize int) {
	older, newer := file[:pageSize], file[pageSize:2*pageSize]
	if binary.NativeEndian.Uint64(older[metaTxID:]) > binary.NativeEndian.Uint64(newer[metaTxID:]) {
		older, newer = newer, older
	}
	copy(newer[metaFields:], older[metaFields:])
}

var rewrites = []rewrite{
	compaction(4096, 0), compaction(4096, 1), compaction(4096, 20_000), compaction(4096, 65536),
	compaction(1024, 0), compaction(16384, 20_000), compaction(65536, 0),
	{"copy", pageSize, hotCopy},
	{"copy of the next commit", pageSize, func(t *testing.T, path string) string { return hotCopy(t, emptyCommit(t, path, true)) }},
	{"NoFreelistSync", pageSize, func(t *testing.T, path string) string { return emptyCommit(t, path, false) }},
	{"freelist abandon", pageSize, abandonFreelist},
	{"freelist rebuild", pageSize, func(t *testing.T, path string) string { return emptyCommit(t, abandonFreelist(t, path), true) }},
}

// eachRewrite calls fn with each rewrite of a closed world and of a crashed one,
// and the digest of the world before it was rewritten.
func eachRewrite(t *testing.T, fn func(t *testing.T, r rewrite, path, digest string)) {
	for _, crashed := range []bool{false, true} {
		original := sample(t)
		edit(t, original, crashed, setRecord("ada", "first"), setRecord("ada", "last"), func(tx *store.Tx) error { return tx.DeleteRecord(player(50)) })
		file, digest := storetest.ReadFile(t, original), storetest.FileDigest(t, original)
		for i, r := range rewrites {
			if testing.Short() && i%5 != 0 {
				continue
			}
			t.Run(fmt.Sprintf("%s/crashed=%t", r.name, crashed), func(t *testing.T) {
				path := storetest.Path(t, "world.db")
				check(t, os.WriteFile(path, file, 0o666))
				fn(t, r, r.run(t, path), digest)
			})
		}
	}
}

func TestAWorldThatBboltsToolsRewroteIsWhole(t *testing.T) {
	eachRewrite(t, func(t *testing.T, _ rewrite, path, digest string) {
		before := storetest.ReadFile(t, path)
		verify(t, path)
		storetest.Equal(t, "digest", storetest.FileDigest(t, path), digest)
		storetest.Equal(t, "salvaged digest", storetest.FileDigest(t, salvage(t, path)), digest)
		if !bytes.Equal(storetest.ReadFile(t, path), before) {
			t.Fatal("reading changed the file")
		}
		for _, value := range []string{"one", "two"} {
			edit(t, path, false, setRecord("ada", value))
			verify(t, path)
			wantRecord(t, path, "ada", value)
		}
	})
}

// wantWholeSalvage checks that Salvage finds all of a world, though it may list doubts.
func wantWholeSalvage(t *testing.T, path, digest string) {
	t.Helper()
	output := storetest.Path(t, "saved.db")
	result, err := repair.Salvage(t.Context(), path, output, nil)
	check(t, err)
	if storetest.FileDigest(t, output) != digest || slices.ContainsFunc(result.Losses, func(f repair.Finding) bool { return f.Problem == repair.Lost }) {
		t.Errorf("the salvaged world has %+v, and %d findings: %v", result.Content, len(result.Losses), result.Losses[:min(5, len(result.Losses))])
	}
}

func TestARewrittenWorldSurvivesTheLossOfMetaPages(t *testing.T) {
	eachRewrite(t, func(t *testing.T, r rewrite, path, digest string) {
		intact := storetest.ReadFile(t, path)
		for _, lost := range [][]int{{0}, {1}, {0, 1}} {
			t.Run(fmt.Sprint(lost), func(t *testing.T) {
				file := bytes.Clone(intact)
				for _, id := range lost {
					clear(file[id*r.pageSize:][:r.pageSize])
				}
				check(t, os.WriteFile(path, file, 0o666))
				storetest.WantErr(t, storetest.Err(store.Open(path, nil)), store.ErrCorrupt)
				report, err := repair.Verify(t.Context(), path, &repair.VerifyOptions{Limit: len(lost)})
				check(t, err)
				storetest.Equal(t, "findings", len(report.Damage), len(lost))
				for i, id := range lost {
					storetest.Equal(t, "finding", report.Damage[i].String(), fmt.Sprintf("file: damaged: page %d: meta page checksum mismatch", id))
				}
				wantWholeSalvage(t, path, digest)
			})
		}
	})
}

func TestSalvageFindsWhatSurgeryOnAMetaPageHid(t *testing.T) {
	for name, surgery := range map[string]func(file []byte){
		"revert-meta-page": func(file []byte) { revertMetaPage(file, pageSize) },
		"wrong page size":  func(file []byte) { editMeta(file, metaPageSize, binary.NativeEndian.AppendUint32(nil, 2*pageSize)) },
	} {
		for _, r := range []rewrite{compaction(pageSize, 0), compaction(pageSize, 20_000)} {
			t.Run(name+"/"+r.name, func(t *testing.T) {
				path := r.run(t, sample(t))
				digest := storetest.FileDigest(t, path)
				overwrite(t, path, surgery)
				wantWholeSalvage(t, path, digest)
			})
		}
	}
}

func TestAnotherProgramsFileIsRefusedUntouchedHoweverItWasRewritten(t *testing.T) {
	for _, r := range rewrites {
		t.Run(r.name, func(t *testing.T) {
			path := storetest.Path(t, "other.db")
			db, err := bolt.Open(path, 0o666, &bolt.Options{PageSize: pageSize, NoSync: true})
			check(t, err)
			check(t, errors.Join(db.Update(func(tx *bolt.Tx) error {
				return storetest.Err(tx.CreateBucket([]byte("theirs")))
			}), db.Close()))
			path = r.run(t, path)
			before := storetest.ReadFile(t, path)
			for _, err := range []error{
				storetest.Err(store.Open(path, nil)),
				storetest.Err(store.Open(path, &store.Options{ReadOnly: true})),
				storetest.Err(repair.Verify(t.Context(), path, nil)),
				storetest.Err(repair.Salvage(t.Context(), path, path+".saved", nil)),
			} {
				storetest.WantErr(t, err, store.ErrNotWorld)
			}
			if !bytes.Equal(storetest.ReadFile(t, path), before) {
				t.Error("the file was changed")
			}
		})
	}
}
