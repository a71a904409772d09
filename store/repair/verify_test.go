package repair_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv/pages"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/store/repair"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestAnIntactWorldIsCountedWithItsJournal(t *testing.T) {
	path := sample(t)
	edit(t, path, true, setRecord("new", 1), func(tx *store.Tx) error { return tx.DeleteChunk(chunk.Pos{Y: 2}) })
	report := verify(t, path)
	storetest.Equal(t, "commit", report.Commit, 3)
	storetest.Equal(t, "content", report.Content, repair.Content{Chunks: 2, Components: 1, Records: 301, BlockTypes: 1})
}

func TestEachDamageIsNamedUntilItIsReplaced(t *testing.T) {
	path := sample(t)
	edit(t, path, false, setRecord("ada", "here"))
	corruptItem(t, path, item.Main.At(item.Cells, middle))
	corruptItem(t, path, item.Named(item.Record, "ada"))
	report := verify(t, path, "chunk (0,1,0): damaged", `record "ada": damaged`)
	text, err := json.Marshal(report.Damage)
	check(t, err)
	storetest.Equal(t, "JSON", string(text), `[{"problem":"damaged","kind":"chunk","chunk":[0,1,0],"detail":"checksum mismatch"},`+
		`{"problem":"damaged","kind":"record","key":"ada","detail":"checksum mismatch"}]`)

	report, err = repair.Verify(t.Context(), path, &repair.VerifyOptions{Limit: 1})
	check(t, err)
	storetest.Equal(t, "listed and total", [2]int{len(report.Damage), int(report.DamageTotal)}, [2]int{1, 2})

	edit(t, path, false, setRecord("ada", "again"), func(tx *store.Tx) error { return tx.DeleteChunk(middle) })
	verify(t, path)
}

func TestItemsThatDisagreeWithTheChunksAreFound(t *testing.T) {
	for want, forge := range map[string]func(*store.Tx){
		"components of chunk (0,1,0): mismatch": func(tx *store.Tx) { bridge.Put(tx, item.Main.At(item.Cells, middle), nil) },
		"set of stored block ids: mismatch":     func(tx *store.Tx) { bridge.Put(tx, item.Main.At(item.Cells, middle), chunk.New(voxel.Block(99))) },
		"heightmap over chunks (0,*,0): mismatch": func(tx *store.Tx) {
			bridge.Put(tx, item.Main.At(item.Cells, chunk.Pos{Y: 5}), chunk.New(stone))
		},
		"heightmap over chunks (3,*,0): mismatch": func(tx *store.Tx) {
			check(t, tx.Poke(voxel.At(96, 0, 0), stone))
			bridge.Put(tx, item.Main.At(item.Cells, chunk.Pos{X: 3}), nil)
		},
	} {
		path := sample(t)
		edit(t, path, false, func(tx *store.Tx) error { forge(tx); return nil })
		verify(t, path, want)
	}
}

func TestADeletedValueThatReappearsIsUnlistedAndNotSalvaged(t *testing.T) {
	path, key := sample(t), disk.StoredKey(item.Named(item.Record, "ada"))
	edit(t, path, false, setRecord("ada", "deleted"))
	var b kv.Batch
	b.Put(schema.BucketRecords, key, stored(t, path, schema.BucketRecords, key))
	edit(t, path, false, func(tx *store.Tx) error { return tx.DeleteRecord("ada") })
	apply(t, path, b)
	verify(t, path, `record "ada": unlisted`)
	wantRecord(t, salvage(t, path), "ada", "")
}

func TestAFreelistThatListsAPageInUseIsFound(t *testing.T) {
	path := sample(t)
	overwrite(t, path, func(file []byte) {
		f, err := pages.Open(bytes.NewReader(file), int64(len(file)))
		check(t, err)
		binary.NativeEndian.PutUint64(file[f.Meta().Freelist*pageSize+16:], uint64(f.Meta().Root))
	})
	verify(t, path, "freelist: damaged")
	storetest.Equal(t, "digest", storetest.FileDigest(t, salvage(t, path)), storetest.FileDigest(t, path))
}

// A badDisk fails every read that includes the byte at one offset.
type badDisk struct {
	*bytes.Reader
	at       int64
	attempts int
}

func (d *badDisk) ReadAt(p []byte, offset int64) (int, error) {
	if offset <= d.at && d.at < offset+int64(len(p)) {
		d.attempts++
		return 0, errors.New("input/output error")
	}
	return d.Reader.ReadAt(p, offset)
}

func TestASectorThatCannotBeReadIsDamageAndIsLeftAlone(t *testing.T) {
	path := sample(t)
	edit(t, path, false, func(tx *store.Tx) error { return storetest.FillRough(storetest.Box(0, 0, 0, 2, 8, 2))(tx) })
	file, blob := storetest.ReadFile(t, path), stored(t, path, schema.BucketRegions, disk.StoredKey(item.Main.At(item.Cells, middle)))
	bad := &badDisk{Reader: bytes.NewReader(file), at: int64(bytes.Index(file, blob) + len(blob)/2)}
	report, err := repair.VerifyFrom(t.Context(), bad, int64(len(file)))
	check(t, err)
	last := report.Damage[len(report.Damage)-1]
	if report.Damage[0].Kind != repair.Chunk || report.Chunks < 24 || !strings.Contains(last.Detail, "input/output error") || bad.attempts > 2 {
		t.Errorf("after %d attempts, got %+v", bad.attempts, report)
	}
}

func TestWhatCannotBeExaminedIsAnError(t *testing.T) {
	world, text := sample(t), storetest.Path(t, "notes.txt")
	check(t, os.WriteFile(text, bytes.Repeat([]byte("some notes\n"), 2000), 0o666))
	newer, inUse := sample(t), storetest.Open(t, sample(t), nil).Path()
	var b kv.Batch
	disk.PutMeta(&b, "voxeldb", 0, binary.BigEndian.AppendUint32(nil, schema.FormatVersion+1))
	apply(t, newer, b)
	foreign := storetest.Path(t, "other.db")
	other, err := boltkv.Create(foreign, boltkv.Options{})
	check(t, err)
	check(t, errors.Join(other.Apply(kv.Batch{{Bucket: "index", Key: []byte("k"), Value: []byte("v")}}), other.Close()))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		ctx  context.Context
		path string
		want error
	}{
		{t.Context(), world + ".missing", fs.ErrNotExist},
		{t.Context(), text, store.ErrNotWorld},
		{t.Context(), t.TempDir(), store.ErrNotWorld},
		{t.Context(), foreign, store.ErrNotWorld},
		{t.Context(), newer, store.ErrNewerFormat},
		{t.Context(), inUse, store.ErrLocked},
		{cancelled, world, context.Canceled},
	} {
		output := storetest.Path(t, "saved.db")
		storetest.WantErr(t, storetest.Err(repair.Verify(c.ctx, c.path, nil)), c.want)
		storetest.WantErr(t, storetest.Err(repair.Salvage(c.ctx, c.path, output, nil)), c.want)
		storetest.Equal(t, "files left behind", len(storetest.Beside(t, output)), 0)
	}
}

func TestDamageThatReachesAUserAdvisesVerifyOnce(t *testing.T) {
	path := sample(t)
	corruptItem(t, path, item.Main.At(item.Cells, middle))
	var w *store.World
	w = storetest.Open(t, path, &store.Options{Generator: func(context.Context, *store.NewChunk) error {
		return storetest.Err(w.Peek(middle.Origin()))
	}})
	for _, err := range []error{
		w.Poke(middle.Origin(), stone),
		w.Poke(voxel.At(500, 0, 0), stone),
		storetest.Err(w.CopyTo(t.Context(), path+".copy", nil)),
		storetest.Err(backup.Write(t.Context(), w, new(bytes.Buffer), nil)),
	} {
		storetest.WantErr(t, err, store.ErrCorrupt)
		if text := err.Error(); strings.Count(text, "verify") != 1 || !strings.HasSuffix(text, `; run "voxeldb verify" to see what else is damaged`) {
			t.Errorf("got %q", text)
		}
	}
}
