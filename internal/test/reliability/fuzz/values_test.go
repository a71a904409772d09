package fuzz

import (
	"bytes"
	"errors"
	"testing"

	"github.com/voxeldb/voxeldb/internal/base/compress"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/blob"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
)

// corrupt reports whether there is an error, which must be ErrCorrupt.
func corrupt(t *testing.T, err error) bool {
	t.Helper()
	if err != nil && !errors.Is(err, errs.ErrCorrupt) {
		t.Fatalf("got %v, want ErrCorrupt", err)
	}
	return err != nil
}

// A blob is made of seals, so this fuzzes those too.
func FuzzBlob(f *testing.F) {
	key := disk.StoredKey(item.Main.At(item.Cells, here))
	data := blob.Blob{Kind: byte(item.Cells), Key: key}.With([]blob.Change{{Slot: 1, Commit: 2, Payload: []byte("a")}, {Slot: 3, Commit: 300, Payload: []byte("bc")}})
	f.Add(data, uint8(1))
	f.Add(data[3:], uint8(3))
	f.Fuzz(func(t *testing.T, data []byte, slot uint8) {
		b := blob.Blob{Kind: byte(item.Cells), Key: key, Data: data}
		var joined []byte
		present := false
		for p := range b.Pieces() {
			joined, present = append(joined, p.Bytes...), present || p.Intact && p.Slot == slot
		}
		if !bytes.Equal(joined, data) || corrupt(t, storetest.Err(b.Frame(slot))) && present {
			t.Fatal("the pieces and the frames disagree")
		}
		b.Data = b.With([]blob.Change{{Slot: slot, Commit: 9, Payload: []byte("new")}})
		if v, err := b.Frame(slot); err != nil || string(v.Payload) != "new" {
			t.Fatalf("a new frame reads as %q, %v", v.Payload, err)
		}
	})
}

func FuzzKeys(f *testing.F) {
	for _, it := range sampleItems(f) {
		f.Add(uint8(it.Key.Kind()), it.Key.Append(nil))
		f.Add(uint8(it.Key.Kind()), disk.SealKey(it.Key, 0))
	}
	f.Fuzz(func(t *testing.T, kind uint8, data []byte) {
		_, _, _ = disk.ItemOf(item.Kind(kind), data)
		k, ok := item.ParseKey(data)
		if !ok {
			return
		}
		if again, _, ok := disk.ItemOf(k.Kind(), disk.SealKey(k, 0)); !ok || again != k || !bytes.Equal(k.Append(nil), data) {
			t.Fatalf("%v does not round-trip", k)
		}
	})
}

func FuzzCompressed(f *testing.F) {
	const limit = 1 << 20
	f.Add(compress.Pack(nil, bytes.Repeat([]byte("a voxel world "), 40), compress.Fast))
	f.Add(compress.PackPlain(nil, []byte("short")))
	f.Fuzz(func(t *testing.T, packed []byte) {
		if raw, err := compress.Unpack(nil, packed, limit); !corrupt(t, err) && len(raw) > limit {
			t.Fatalf("unpacked %d bytes", len(raw))
		}
	})
}

// The input is tried as a payload, and as what is inside its compression.
func FuzzPayloads(f *testing.F) {
	for _, it := range sampleItems(f) {
		f.Add(uint8(it.Key.Kind()), it.Payload)
		if it.Key.Kind() == item.Cells {
			const amendedByOnePoke = "\x02\x01\x00\x01\x00\x00\x00\x02"
			f.Add(uint8(item.Cells), append([]byte(amendedByOnePoke), it.Payload...))
		}
		if raw, err := compress.Unpack(nil, it.Payload[1:], 1<<20); err == nil {
			f.Add(uint8(it.Key.Kind()), raw)
		}
	}
	f.Fuzz(func(t *testing.T, n uint8, input []byte) {
		kind := item.Kind(n) % (item.Migration + 1)
		for _, payload := range [][]byte{input, compress.PackPlain([]byte{1}, input)} {
			v, err := item.Decode(kind, payload)
			if corrupt(t, err) {
				continue
			}
			once, err := item.Encode(kind, v)
			storetest.Check(t, err)
			v, err = item.Decode(kind, once)
			storetest.Check(t, err)
			if twice, err := item.Encode(kind, v); err != nil || !bytes.Equal(once, twice) {
				t.Fatalf("what was decoded does not round-trip: %v", err)
			}
		}
	})
}
