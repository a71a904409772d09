package repair_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/repair"
	"github.com/voxeldb/voxeldb/voxel"
)

const pageSize = 4096

var (
	check = storetest.Check
	stone = voxel.Block(1)
	// middle is a rough chunk with a component, between two others in its blob.
	middle = chunk.Pos{Y: 1}
)

func player(i int) string { return fmt.Sprintf("player/%03d/%s", i, strings.Repeat("x", 100)) }

var sampleFile []byte

// sample returns a compact world, with no older version of anything in it.
func sample(t *testing.T) string {
	path := storetest.Path(t, "world.db")
	if sampleFile != nil {
		check(t, os.WriteFile(path, sampleFile, 0o666))
		return path
	}
	check(t, store.Build(t.Context(), path, schema.Tiny, nil, func(w *store.World) error {
		return w.Update(func(tx *store.Tx) error {
			err := errors.Join(tx.SetBlockType(schema.BlockType{ID: 1, Name: "stone"}), storetest.FillRough(storetest.Box(0, 0, 0, 1, 3, 1))(tx),
				tx.SetComponent(middle.Origin(), "sign", "hello"))
			for i := range 300 {
				err = errors.Join(err, tx.SetRecord(player(i), i))
			}
			return err
		})
	}))
	sampleFile = storetest.ReadFile(t, path)
	return path
}

// use runs fn on the world at path. With crash, it leaves the commits in the journal.
func use(t *testing.T, path string, crash bool, fn func(*store.World) error) {
	t.Helper()
	w := storetest.Open(t, path, nil)
	check(t, fn(w))
	crashed := storetest.ReadFile(t, path)
	if check(t, w.Close()); crash {
		check(t, os.WriteFile(path, crashed, 0o666))
	}
}

// edit commits each step, as use does.
func edit(t *testing.T, path string, crash bool, steps ...func(*store.Tx) error) {
	t.Helper()
	use(t, path, crash, func(w *store.World) (err error) {
		for _, step := range steps {
			err = errors.Join(err, w.Update(step))
		}
		return err
	})
}

func setRecord(key string, v any) func(*store.Tx) error {
	return func(tx *store.Tx) error { return tx.SetRecord(key, v) }
}

func overwrite(t *testing.T, path string, change func(file []byte)) {
	t.Helper()
	file := storetest.ReadFile(t, path)
	change(file)
	check(t, os.WriteFile(path, file, 0o666))
}

// apply writes to a file directly, bypassing package store.
func apply(t *testing.T, path string, b kv.Batch) {
	t.Helper()
	file, err := boltkv.Open(path, boltkv.Options{})
	check(t, err)
	check(t, errors.Join(file.Apply(b), file.Close()))
}

func inBolt(t *testing.T, path string, fn func(*bolt.Tx) error) {
	t.Helper()
	db, err := bolt.Open(path, 0o666, &bolt.Options{ReadOnly: true})
	check(t, err)
	check(t, errors.Join(db.View(fn), db.Close()))
}

func stored(t *testing.T, path, bucket string, key []byte) (value []byte) {
	t.Helper()
	inBolt(t, path, func(tx *bolt.Tx) error {
		value = bytes.Clone(tx.Bucket([]byte(bucket)).Get(key))
		return nil
	})
	return value
}

// corrupt flips a bit in the middle of every copy of a stored value, and returns the value.
func corrupt(t *testing.T, path, bucket string, key []byte) []byte {
	t.Helper()
	value := stored(t, path, bucket, key)
	damaged := bytes.Clone(value)
	damaged[len(damaged)/2] ^= 1
	overwrite(t, path, func(file []byte) { copy(file, bytes.ReplaceAll(file, value, damaged)) })
	return value
}

func corruptItem(t *testing.T, path string, k item.Key) []byte {
	t.Helper()
	return corrupt(t, path, disk.BucketOf(k.Kind()), disk.StoredKey(k))
}

// zeroRoot zeroes the root page of a bucket, which must be a branch.
func zeroRoot(t *testing.T, path, bucket string) {
	t.Helper()
	var root int
	inBolt(t, path, func(tx *bolt.Tx) error {
		root = int(tx.Bucket([]byte(bucket)).Root())
		return nil
	})
	overwrite(t, path, func(file []byte) {
		storetest.Equal(t, "the root is a branch", binary.NativeEndian.Uint16(file[root*pageSize+8:]) == 1, bucket != schema.BucketRing)
		clear(file[root*pageSize:][:pageSize])
	})
}

// wantFindings checks the place and problem of each finding.
func wantFindings(t *testing.T, findings []repair.Finding, want ...string) {
	t.Helper()
	var got []string
	for _, f := range findings {
		got = append(got, strings.TrimSuffix(f.String(), ": "+f.Detail))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("findings (-want +got):\n%s%v", diff, findings)
	}
}

func verify(t *testing.T, path string, want ...string) *repair.Report {
	t.Helper()
	report, err := repair.Verify(t.Context(), path, nil)
	check(t, err)
	wantFindings(t, report.Damage, want...)
	return report
}

// salvage returns the path of the new world.
func salvage(t *testing.T, path string, want ...string) string {
	t.Helper()
	output := storetest.Path(t, "saved.db")
	result, err := repair.Salvage(t.Context(), path, output, nil)
	check(t, err)
	wantFindings(t, result.Losses, want...)
	return output
}

func wantRecord(t *testing.T, path, key, want string) {
	t.Helper()
	storetest.Read(t, path, func(tx *store.Tx) {
		var got string
		check(t, storetest.Err(tx.Record(key, &got)))
		storetest.Equal(t, "record "+key, got, want)
	})
}
