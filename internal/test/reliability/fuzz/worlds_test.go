package fuzz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"log/slog"
	"os"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/engine"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv/pages"
	"github.com/voxeldb/voxeldb/internal/kv/memkv"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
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
	samples := bothSamples(f)
	addSeals(f, samples)
	f.Fuzz(func(t *testing.T, wal bool, which uint8, commit uint64, payload []byte) {
		s := samples[wal]
		const plenty = 1 << 20
		memory := memkv.NewStrict()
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
	samples := bothSamples(f)
	addSeals(f, samples)
	f.Fuzz(func(t *testing.T, wal bool, which uint8, commit uint64, payload []byte) {
		s := samples[wal]
		path := save(t, s.file)
		file, err := boltkv.Open(path, boltkv.Options{NoSync: true})
		storetest.Check(t, err)
		storetest.Check(t, errors.Join(file.Apply(s.forge(which, commit, payload)), file.Close()))
		tryRepair(t, path)
	})
}

// The input takes the place of the table of dimensions, whose items stay.
func FuzzDimensions(f *testing.F) {
	s := newSample(f, true)
	for _, e := range []item.DimensionEntry{
		{Number: 1, Name: "nether", Created: 1}, {Number: 1, Name: "gone", Dropped: true}, {Number: 1, Name: "late", Created: 1 << 40},
		{Number: 1, Name: "small", Shape: schema.Shape{MaxY: 1}}, {Number: 2, Name: "unnamed-1"},
	} {
		raw, _ := new(item.DimensionTable).With(e).AppendBinary(nil)
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		table := new(item.DimensionTable)
		if corrupt(t, table.UnmarshalBinary(raw)) {
			return
		}
		w := storetest.Open(t, save(t, s.file), nil)
		storetest.Check(t, errors.Join(w.Update(func(tx *store.Tx) error {
			bridge.Put(tx, item.DimensionsKey, table)
			return nil
		}), w.Close()))
		tryRepair(t, w.Path())
	})
}

func FuzzRepairOfOverwrittenBytes(f *testing.F) {
	samples := bothSamples(f)
	for page := range len(samples[true].file) / 4096 {
		f.Add(page%2 == 0, uint8(page), uint16(10+page), []byte{0xFF, 0xFF, 0xFF, 0x7F})
	}
	f.Fuzz(func(t *testing.T, wal bool, page uint8, offset uint16, patch []byte) {
		file := bytes.Clone(samples[wal].file)
		copy(file[(int(page)*4096+int(offset)%4096)%len(file):], patch)
		tryRepair(t, save(t, file))
	})
}

// The input takes the place of one copy of the commit in the ring, with a valid checksum.
func FuzzRing(f *testing.F) {
	const page, commitsAt, payloadAt = 4096, 24, 44
	s := newSample(f, true)
	state, err := pages.Open(bytes.NewReader(s.file), int64(len(s.file)))
	storetest.Check(f, err)
	offset, size, err := state.Locate(schema.BucketRing, []byte("ring"))
	storetest.Check(f, err)
	start := offset + size - ringBytes + page
	frame := s.file[start:][:page]
	payload := frame[payloadAt:][:binary.BigEndian.Uint32(frame[payloadAt-4:])]
	for _, commits := range [][2]uint64{{3, 3}, {4, 4}, {5, 5}, {2, 3}, {0, 3}, {3, 1 << 63}, {4, 3}} {
		f.Add(commits[0], commits[1], payload)
	}
	f.Fuzz(func(t *testing.T, first, last uint64, payload []byte) {
		forged := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(bytes.Clone(frame[:commitsAt]), first), last)
		forged = append(binary.BigEndian.AppendUint32(forged, uint32(len(payload))), payload...)
		file := bytes.Clone(s.file)
		copy(file[start:][:page], binary.BigEndian.AppendUint32(forged, seal.Sum(forged)))
		path := save(t, file)
		tryRepair(t, path)
		if w, err := store.Open(path, &store.Options{WAL: true}); !refused(t, err) {
			corrupt(t, w.Poke(here.Origin(), 1))
			corrupt(t, w.Close())
		}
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
		storetest.Check(t, w.Close())
	}
	refused(t, storetest.Err(repair.Salvage(t.Context(), path, path+".new", nil)))
}
