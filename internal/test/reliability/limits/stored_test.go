package limits

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/compress"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/bulk"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/internal/format/stream"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/store/repair"
)

var huge = binary.AppendUvarint(nil, 1<<40)

func packed(raw []byte) []byte { return compress.PackPlain([]byte{1}, raw) }

// bomb returns a payload that declares a kilobyte, and is a zstd frame of 4 GiB of zeros.
func bomb() []byte {
	const blocks, repeated, last = 32 << 10, 128<<10<<3 | 1<<1, 1
	data := append(binary.AppendUvarint([]byte{1}, 1024<<1|1), 0x28, 0xB5, 0x2F, 0xFD, 0, 7<<3)
	for range blocks {
		data = binary.LittleEndian.AppendUint32(data, repeated)
	}
	data[len(data)-4] |= last
	return data
}

// absurdPayloads are malformed for every kind that they are tried as.
func absurdPayloads() map[string][]byte {
	return map[string][]byte{
		"a packed terabyte":    slices.Concat([]byte{1}, huge, []byte("x")),
		"a packed 200 MiB":     append(binary.AppendUvarint([]byte{1}, 200<<21|1), "x"...),
		"a compression bomb":   bomb(),
		"a count of 2^40":      packed(slices.Concat(huge, make([]byte, 9000))),
		"an array of 2^32":     packed(slices.Concat(hugeHeaders["array"], make([]byte, 9000))),
		"deep nesting":         packed(nested(100_000)),
		"a component that big": packed(slices.Concat([]byte{0x91, 0x93, 0, 0xa1, 'a'}, hugeHeaders["binary"], make([]byte, 9000))),
	}
}

// oneOfEach returns an item of every kind with the same payload, in order.
func oneOfEach(payload []byte) (items []item.Stored) {
	for _, k := range []item.Key{
		item.Main.At(item.Cells, chunk.Pos{}), item.Main.At(item.Components, chunk.Pos{}), item.Main.Above(chunk.Pos{}), item.Named(item.Record, "a"),
		item.Named(item.Blocks, ""), item.Named(item.StoredIDs, ""), item.Named(item.Migration, "a"),
	} {
		items = append(items, item.Stored{Key: k, Commit: 1, Payload: payload})
	}
	return items
}

func worldOf(items []item.Stored) bulk.World {
	w := bulk.Empty(disk.NewHeader(schema.Shape{}))
	w.Head, w.Items = 1, func(yield func(item.Stored, error) bool) {
		for _, it := range items {
			if !yield(it, nil) {
				return
			}
		}
	}
	return w
}

func repairs(t *testing.T, name, path string, findings int) {
	wantCheap(t, "repairing "+name, func() error {
		report, err := repair.Verify(t.Context(), path, nil)
		if err == nil && len(report.Damage) < findings {
			err = fmt.Errorf("found only %v", report.Damage)
		}
		return errors.Join(err, storetest.Err(repair.Salvage(t.Context(), path, path+".new", nil)))
	}, nil)
}

func TestStoredValuesThatDeclareHugeLengthsAreCorrupt(t *testing.T) {
	capped(t, func() {
		for name, payload := range absurdPayloads() {
			path, items := storetest.Path(t, "world.db"), oneOfEach(payload)
			storetest.Check(t, bulk.WriteFile(t.Context(), path, worldOf(items), nil))
			storetest.Read(t, path, func(tx *store.Tx) {
				for _, it := range items {
					wantCheap(t, it.Key.String()+" with "+name, func() error { return storetest.Err(bridge.SnapshotOf(tx).Get(it.Key)) }, store.ErrCorrupt)
				}
			})
			repairs(t, name, path, len(items))
		}
	})
}

func TestJournalsThatDeclareHugeLengthsAreCorrupt(t *testing.T) {
	capped(t, func() {
		record := item.Named(item.Record, "a")
		for name, c := range map[string]struct {
			head   uint64
			record journal.Record
		}{
			"a name of a terabyte": {2, append(journal.Record{byte(item.Record)}, huge...)},
			"edits of a terabyte":  {2, append(journal.Record{byte(item.Record), 1, 'a'}, huge...)},
			"a compression bomb":   {2, journal.Record{}.Append(journal.Entry{Key: record, Edits: journal.Replace(bomb())})},
			"2^60 commits":         {1 << 60, journal.Record{}.Append(journal.Entry{Key: record, Edits: journal.Replace(nil)})},
		} {
			path, world := storetest.Path(t, "world.db"), worldOf(nil)
			storetest.Check(t, bulk.WriteFile(t.Context(), path, world, nil))
			file, err := boltkv.Open(path, boltkv.Options{NoSync: true})
			storetest.Check(t, err)
			var b kv.Batch
			journal.PutGroup(&b, 2, []journal.Record{c.record})
			journal.PutHead(&b, c.head, world.Epochs)
			storetest.Check(t, errors.Join(file.Apply(b), file.Close()))
			wantCheap(t, name, func() error { return storetest.Err(store.Open(path, nil)) }, store.ErrCorrupt)
			repairs(t, name, path, 1)
		}
	})
}

func TestBackupsThatDeclareHugeLengthsAreCorrupt(t *testing.T) {
	capped(t, func() {
		world := worldOf(nil)
		write := func(items ...item.Stored) []byte {
			var out bytes.Buffer
			w := stream.NewWriter(&out, stream.Header{World: world.Header, Epochs: world.Epochs, Head: 1})
			for _, it := range items {
				storetest.Check(t, w.Item(it))
			}
			storetest.Check(t, storetest.Err(w.Finish(0)))
			return out.Bytes()
		}
		restore := func(name string, r io.Reader) {
			path := storetest.Path(t, "world.db")
			wantCheap(t, name, func() error {
				return storetest.Err(backup.Restore(t.Context(), []backup.Link{{Name: name, Reader: r}}, path, nil))
			}, store.ErrCorrupt)
		}
		for name, payload := range absurdPayloads() {
			for _, it := range oneOfEach(payload) {
				restore(it.Key.String()+" with "+name, bytes.NewReader(write(it)))
			}
		}
		const magic, trailer = 16, 9 + 8 + 32 + 4 + 5
		empty := write()
		for kind, start := range map[byte][]byte{'h': empty[:magic], 'i': empty[:len(empty)-trailer]} {
			for _, size := range []uint32{256 << 20, 1<<32 - 1} {
				head := binary.BigEndian.AppendUint32([]byte{kind}, size)
				head = binary.BigEndian.AppendUint32(head, seal.Sum(head))
				restore(fmt.Sprintf("a block %c of %d bytes", kind, size), bytes.NewReader(slices.Concat(start, head, []byte("and no more"))))
			}
		}
	})
}
