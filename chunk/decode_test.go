package chunk_test

import (
	"errors"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/compress"
	"github.com/voxeldb/voxeldb/internal/errs"
	"github.com/voxeldb/voxeldb/voxel"
)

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
		for _, data := range [][]byte{input, compress.Pack([]byte{1}, input, compress.None)} {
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
