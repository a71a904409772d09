package chunk_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/voxel"
)

func cellsOf(c *chunk.Chunk) []voxel.Cell {
	cells := make([]voxel.Cell, chunk.Volume)
	c.Read(0, cells)
	return cells
}

func roundTrip(t rapid.TB, c *chunk.Chunk) (*chunk.Chunk, int) {
	t.Helper()
	data, err := c.MarshalBinary()
	decoded := chunk.New(voxel.Block(77))
	if err := errors.Join(err, decoded.UnmarshalBinary(data)); err != nil {
		t.Fatal(err)
	}
	return decoded, len(data)
}

func TestChunksAndTheirClonesAgreeWithArrays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		variety := rapid.SampledFrom([]uint32{2, 20, 250, 300, 1 << 31}).Draw(t, "variety")
		cell := func() voxel.Cell { return voxel.Cell(r.Uint32N(variety) * 0x01010101) }
		local := func() voxel.Pos { return chunk.Index(r.IntN(chunk.Volume)).Local() }
		chunks, arrays := []*chunk.Chunk{{}}, [][]voxel.Cell{make([]voxel.Cell, chunk.Volume)}
		for range 20 {
			pick := r.IntN(len(chunks))
			c, want := chunks[pick], arrays[pick]
			switch r.IntN(7) {
			case 0:
				chunks, arrays = append(chunks, c.Clone()), append(arrays, slices.Clone(want))
			case 1:
				count, spread := 1500, 2048
				if r.IntN(2) == 0 {
					count, spread = r.IntN(8), 1+r.IntN(9)
				}
				for range count {
					i := chunk.Index(r.IntN(spread))
					want[i] = cell()
					c.Set(i, want[i])
				}
			case 2, 3:
				b, fill := voxel.Span(local(), local()), cell()
				if r.IntN(2) == 0 {
					b.Min.X, b.Min.Z, b.Max.X, b.Max.Z = 0, 0, chunk.Size, chunk.Size
				}
				if err := c.Fill(b, fill); err != nil {
					t.Fatal(err)
				}
				for p := range b.All() {
					want[chunk.IndexOf(p)] = fill
				}
			case 4:
				start, src := r.IntN(chunk.Volume), make([]voxel.Cell, r.IntN(3000))
				for i := range src {
					src[i] = cell()
				}
				if c.Write(chunk.Index(start), src) != copy(want[start:], src) {
					t.Fatal("wrote another number of cells")
				}
			case 5: // a whole chunk, of runs and of copies at about the distances that the codec tries
				for i := 0; i < chunk.Volume; {
					run, back := cell(), []int{0, 1023, 991, 31}[r.IntN(4)]*r.IntN(2)+r.IntN(3)
					for end := min(i+1+r.IntN(1<<r.IntN(13)), chunk.Volume); i < end; i++ {
						if want[i] = run; back > 0 && i >= back {
							want[i] = want[i-back]
						}
					}
				}
				c.Write(0, want)
			case 6: // a box that may reach outside, written twice
				b := voxel.Span(local(), local()).Add(voxel.At(r.IntN(9)-4, r.IntN(9)-4, 0))
				if r.IntN(3) == 0 {
					b.Min.X, b.Max.X = 0, chunk.Size
				}
				src, before := make([]voxel.Cell, b.Volume()), slices.Clone(want)
				for p := range b.All() {
					if src[b.Index(p)] = cell(); p.In(chunk.Bounds()) {
						want[chunk.IndexOf(p)] = src[b.Index(p)]
					}
				}
				for _, changes := range []bool{!slices.Equal(before, want), false} {
					if changed, err := c.WriteBox(b, src); err != nil || changed != changes {
						t.Fatalf("WriteBox gave %v, %v", changed, err)
					}
				}
			}
		}
		for n, c := range chunks {
			var fromRuns []voxel.Cell
			for cell, length := range c.Runs() {
				fromRuns = append(fromRuns, slices.Repeat([]voxel.Cell{cell}, length)...)
			}
			decoded, _ := roundTrip(t, c)
			p, sought := local(), cell()
			switch want := arrays[n]; {
			case !slices.Equal(cellsOf(c), want), !slices.Equal(fromRuns, want), !slices.Equal(cellsOf(decoded), want):
				t.Fatalf("chunk %d has the wrong cells", n)
			case c.Peek(p) != want[chunk.IndexOf(p)], c.Contains(func(c voxel.Cell) bool { return c == sought }) != slices.Contains(want, sought):
				t.Fatalf("chunk %d answers wrongly", n)
			case !c.Equal(decoded), c.Equal(chunks[0]) != slices.Equal(want, arrays[0]):
				t.Fatalf("chunk %d compares wrongly", n)
			}
		}
	})
}

func TestAChunkOfAllDifferentCellsRoundTrips(t *testing.T) {
	c := new(chunk.Chunk)
	for i := range chunk.Index(chunk.Volume) {
		c.Set(i, voxel.Cell(uint32(i)*0x9E3779B1))
	}
	if decoded, _ := roundTrip(t, c); !decoded.Equal(c) {
		t.Error("the cells changed")
	}
}

func TestAUniformChunkIsAFewBytes(t *testing.T) {
	c := chunk.New(voxel.Block(1))
	c.Set(5, voxel.Block(2))
	c.Set(5, voxel.Block(1))
	if decoded, size := roundTrip(t, c); size != 5 || decoded.MemoryBytes() > 512 {
		t.Errorf("%d bytes stored and %d in memory", size, decoded.MemoryBytes())
	}
}

func TestLocalCoordinatesAreNeverAliased(t *testing.T) {
	c := chunk.New(voxel.Block(1))
	for _, p := range []voxel.Pos{voxel.At(-1, 0, 0), voxel.At(0, 32, 0), voxel.At(0, 0, 32)} {
		poke, fill := c.Poke(p, voxel.Block(2)), c.Fill(voxel.Span(p, voxel.Pos{}), voxel.Block(2))
		if !errors.Is(poke, errs.ErrOutOfBounds) || !errors.Is(fill, errs.ErrOutOfBounds) || c.Peek(p) != voxel.Empty {
			t.Errorf("at %v: %v, %v, %v", p, poke, fill, c.Peek(p))
		}
	}
	if !c.Equal(chunk.New(voxel.Block(1))) {
		t.Error("a refused write changed the chunk")
	}
}

func TestNegativePositionsRoundDown(t *testing.T) {
	p := voxel.At(-1, -32, -33)
	if at, local := chunk.Of(p), chunk.IndexOf(p).Local(); at != (chunk.Pos{X: -1, Y: -1, Z: -2}) || local != voxel.At(31, 0, 31) || at.Origin().Add(local) != p {
		t.Errorf("%v is %v in chunk %v", p, local, at)
	}
}
