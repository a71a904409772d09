package fuzz

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/engine"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
	"github.com/voxeldb/voxeldb/internal/kv/memkv"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/repair"
)

// refused is like corrupt, but also accepts the errors for a file that is not a
// world of this format.
func refused(t *testing.T, err error) bool {
	t.Helper()
	return errors.Is(err, errs.ErrNotWorld) || errors.Is(err, errs.ErrNewerFormat) || corrupt(t, err)
}

// The input takes the place of the format version, the header, the state, the
// head, the epochs, an index node or a group of the journal.
func FuzzRecovery(f *testing.F) {
	s := newSample(f)
	s.addSeals(f)
	f.Fuzz(func(t *testing.T, which uint8, commit uint64, payload []byte) {
		const plenty = 1 << 20
		memory := memkv.New()
		storetest.Check(t, memory.Apply(slices.Concat(s.values, s.forge(which, commit, payload))))
		e, err := engine.Open(memory, engine.Config{
			CacheBytes: plenty, JournalBytes: plenty, SnapshotBytes: plenty, TxBytes: plenty, FeedBytes: plenty,
			Logger: slog.New(slog.DiscardHandler), Accept: func(disk.Header) error { return nil },
		})
		if refused(t, err) {
			return
		}
		snap := e.Snapshot(cache.Viewer)
		for k, err := range snap.Keys(item.All) {
			if !corrupt(t, err) {
				corrupt(t, storetest.Err(snap.Get(k)))
			}
		}
		e.Release(&snap)
		corrupt(t, e.Update(t.Context(), func(_ *snapshot.Snapshot, d *draft.Draft) error {
			d.Put(item.Named(item.Record, "new"), item.Raw{1})
			return nil
		}))
		corrupt(t, e.Close())
	})
}

func FuzzRepairOfForgedValues(f *testing.F) {
	s := newSample(f)
	s.addSeals(f)
	f.Fuzz(func(t *testing.T, which uint8, commit uint64, payload []byte) {
		path := save(t, s.file)
		file, err := boltkv.Open(path, boltkv.Options{NoSync: true})
		storetest.Check(t, err)
		storetest.Check(t, errors.Join(file.Apply(s.forge(which, commit, payload)), file.Close()))
		tryRepair(t, path)
	})
}

func FuzzRepairOfOverwrittenBytes(f *testing.F) {
	s := newSample(f)
	for page := range len(s.file) / 4096 {
		f.Add(uint8(page), uint16(10+page), []byte{0xFF, 0xFF, 0xFF, 0x7F})
	}
	f.Fuzz(func(t *testing.T, page uint8, offset uint16, patch []byte) {
		file := bytes.Clone(s.file)
		copy(file[(int(page)*4096+int(offset)%4096)%len(file):], patch)
		tryRepair(t, save(t, file))
	})
}

func save(t *testing.T, data []byte) string {
	path := storetest.Path(t, "world.db")
	storetest.Check(t, os.WriteFile(path, data, 0o666))
	return path
}

// tryRepair checks that a world that passes Verify can be read, and that any can be salvaged.
func tryRepair(t *testing.T, path string) {
	if report, err := repair.Verify(t.Context(), path, nil); !refused(t, err) && report.DamageTotal == 0 {
		w := storetest.Open(t, path, &store.Options{ReadOnly: true})
		storetest.Digest(t, w)
	}
	refused(t, storetest.Err(repair.Salvage(t.Context(), path, path+".new", nil)))
}
