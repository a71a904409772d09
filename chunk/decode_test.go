package chunk_test

import (
	"errors"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/compress"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestStepsThatAreNotExactlyAPlaneAreCorrupt(t *testing.T) {
	const whole = "\xFF\xFF\x01" // the length of a plane, less one
	decode := func(codes, runs, copies string) error {
		raw := []byte{1, 0, 0, 0, 7} // a palette of one cell
		for _, part := range []string{codes, runs, copies} {
			raw = append(append(raw, byte(len(part))), part...)
		}
		return new(chunk.Chunk).UnmarshalBinary(compress.PackPlain([]byte{1}, raw))
	}
	if err := errors.Join(decode("\x08", whole, ""), decode("\x00", "", whole)); err != nil {
		t.Fatal(err)
	}
	for name, steps := range map[string][3]string{
		"too short":           {"\x08", "\x05", ""},
		"too long":            {"\x08\x08", whole + "\x00", ""},
		"outside the palette": {"\x09", whole, ""},
		"no length":           {"\x00", whole, ""},
		"a copy's length":     {"\x08", "", whole},
		"a length to spare":   {"\x08", whole, "\x00"},
		"an endless length":   {"\x08", "\xFF\xFF\xFF\xFF", ""},
		"an endless code":     {"\x88", whole, ""},
	} {
		if err := decode(steps[0], steps[1], steps[2]); !errors.Is(err, errs.ErrCorrupt) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// The input is tried as it is and as the planes inside the compression.
func FuzzDecodeGivesAChunkOrErrCorrupt(f *testing.F) {
	c := chunk.New(voxel.Block(1))
	c.Set(700, voxel.Block(2).WithSunlight(3))
	data, _ := c.MarshalBinary()
	planes, _ := compress.Unpack(nil, data[1:], 1<<20)
	for _, seed := range [][]byte{nil, {0, 0, 0, 0, 1}, {9}, data, data[:len(data)-1], planes, planes[1:]} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, data := range [][]byte{input, compress.PackPlain([]byte{1}, input)} {
			got := c.Clone()
			if err := got.UnmarshalBinary(data); err != nil {
				if !errors.Is(err, errs.ErrCorrupt) || !got.Equal(c) {
					t.Fatalf("%v, and the chunk is unchanged: %v", err, got.Equal(c))
				}
			} else if again, _ := roundTrip(t, got); !again.Equal(got) {
				t.Fatal("what was decoded does not round-trip")
			}
		}
	})
}
