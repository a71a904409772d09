package terrain

import (
	"fmt"

	"github.com/voxeldb/voxeldb/bench/internal/parallel"
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Reader is a stored world. It is safe for concurrent use.
type Reader interface {
	// ReadChunk fills dst, or fails if the chunk is not stored.
	ReadChunk(p chunk.Pos, dst *Cells) error
}

// Heights is the surface of one column of chunks: x fastest, then z.
type Heights [area]heightmap.Surface

// A HeightReader is a Reader that also keeps the highest block of each column.
type HeightReader interface {
	Reader
	// ReadHeights fills dst for the column of chunks that p is in.
	ReadHeights(p chunk.Pos, dst *Heights) error
}

// Check returns an error unless r holds every cell of w as the edits leave it,
// and, if it is a [HeightReader], every height.
func (w *World) Check(r Reader, edits []Edit) error {
	type write struct {
		index chunk.Index
		cell  voxel.Cell
	}
	writes := map[chunk.Pos][]write{}
	for _, e := range edits {
		writes[chunk.Of(e.Pos)] = append(writes[chunk.Of(e.Pos)], write{chunk.IndexOf(e.Pos), e.Cell})
	}
	columns := w.Columns()
	return parallel.For(len(columns), func(n int) error {
		var heights Heights
		want, got := new(Cells), new(Cells)
		for _, p := range columns[n] {
			*want = *w.chunks[p]
			for _, e := range writes[p] {
				want[e.index] = e.cell
			}
			if err := r.ReadChunk(p, got); err != nil {
				return fmt.Errorf("chunk %v: %w", p, err)
			}
			if err := compareCells(p, got, want); err != nil {
				return err
			}
			heights.raise(p, want)
		}
		if r, ok := r.(HeightReader); ok {
			return heights.check(r, columns[n][0])
		}
		return nil
	})
}

func compareCells(p chunk.Pos, got, want *Cells) error {
	if *got == *want {
		return nil
	}
	i := chunk.Index(0)
	for got[i] == want[i] {
		i++
	}
	return fmt.Errorf("cell %v is %v, and should be %v", p.Origin().Add(i.Local()), got[i], want[i])
}

// raise accounts for a chunk that lies above all before it.
func (h *Heights) raise(p chunk.Pos, cells *Cells) {
	for i := range h {
		for y := chunk.Size - 1; y >= 0; y-- {
			if c := cells[y*area+i]; !c.IsAir() {
				h[i] = heightmap.Surface{Y: p.Origin().Y + y, ID: c.ID()}
				break
			}
		}
	}
}

func (h *Heights) check(r HeightReader, p chunk.Pos) error {
	var got Heights
	if err := r.ReadHeights(p, &got); err != nil {
		return err
	}
	for i, want := range h {
		if got[i].ID != want.ID || (want.ID != voxel.Air && got[i].Y != want.Y) {
			at := p.Origin().Add(chunk.Index(i).Local())
			return fmt.Errorf("the surface at x %d, z %d is %v, and should be %v", at.X, at.Z, got[i], want)
		}
	}
	return nil
}
