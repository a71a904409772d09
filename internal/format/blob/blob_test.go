package blob_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/blob"
)

func TestAnyFlippedBitCostsExactlyOneFrameEvenAfterARewrite(t *testing.T) {
	b := blob.Blob{Kind: 1, Key: []byte("key")}
	changes := []blob.Change{
		{Slot: 0, Commit: 1, Payload: []byte("zero")},
		{Slot: 1, Commit: 300, Payload: bytes.Repeat([]byte{1}, 200)},
		{Slot: 9, Commit: 2, Payload: []byte("nine")},
	}
	intact := b.With(changes)
	for bit := range 8 * len(intact) {
		b.Data = bytes.Clone(intact)
		b.Data[bit/8] ^= 1 << (bit % 8)
		for range 2 {
			lost := 0
			for _, c := range changes {
				if v, err := b.Frame(c.Slot); errors.Is(err, errs.ErrCorrupt) {
					lost++
				} else if v.Commit != c.Commit || !bytes.Equal(v.Payload, c.Payload) {
					t.Fatalf("bit %d: slot %d reads as %v", bit, c.Slot, v)
				}
			}
			if lost != 1 {
				t.Fatalf("bit %d: lost %d frames", bit, lost)
			}
			b.Data = b.With([]blob.Change{{Slot: 5, Commit: 400, Payload: []byte("five")}})
		}
	}
}

func TestABlobUnderAnotherKeyHasNoFrames(t *testing.T) {
	data := blob.Blob{Kind: 1, Key: []byte("here")}.With([]blob.Change{{Slot: 0, Commit: 1, Payload: []byte("x")}})
	if _, err := (blob.Blob{Kind: 1, Key: []byte("away"), Data: data}).Frame(0); !errors.Is(err, errs.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}
