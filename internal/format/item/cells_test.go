package item_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestAmendedPayloadsDecodeAndRecompressAsTheirCells(t *testing.T) {
	want := chunk.New(voxel.Block(1))
	plain, _ := want.MarshalBinary()
	const pokes = 32
	payload := []byte{2, pokes}
	for n := range pokes {
		i, cell := chunk.Index(chunk.Volume-1-n%20*999), voxel.Cell(0xFFFFFF00+uint32(n))
		want.Set(i, cell)
		payload = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint16(payload, uint16(i)), uint32(cell))
	}
	payload = append(payload, plain...)
	if got, err := item.Decode(item.Cells, payload); err != nil || !want.Equal(got.(*chunk.Chunk)) {
		t.Fatalf("the pokes are not in the chunk: %v", err)
	}
	plain, _ = want.MarshalBinary()
	plain, _ = item.Recompress(item.Cells, plain)
	if got, err := item.Recompress(item.Cells, payload); err != nil || !bytes.Equal(got, plain) {
		t.Errorf("recompressed to %x (%v), want %x", got, err, plain)
	}
}

func TestMalformedAmendmentsAreCorrupt(t *testing.T) {
	const uniform, poke = "\x00\x00\x00\x00\x01", "\x7F\xFF\x00\x00\x00\x02"
	if _, err := item.Decode(item.Cells, []byte("\x02\x01"+poke+uniform)); err != nil {
		t.Fatal(err)
	}
	for name, payload := range map[string]string{
		"no count":       "\x02",
		"no base":        "\x02\x01" + poke,
		"too few pokes":  "\x02\x02" + poke + uniform,
		"outside":        "\x02\x01\x80" + poke[1:] + uniform,
		"nested":         "\x02\x01" + poke + "\x02\x01" + poke + uniform,
		"a future codec": "\x03\x01" + poke + uniform,
	} {
		if _, err := item.Decode(item.Cells, []byte(payload)); !errors.Is(err, errs.ErrCorrupt) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
