package feed

import (
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// pokesIn returns a commit that pokes each chunk of a box of chunks, and sets a record.
func pokesIn(chunks voxel.Box) (rec journal.Record) {
	for p := range chunks.All() {
		rec = rec.Append(journal.Entry{Key: item.Main.At(item.Cells, chunk.Pos(p)), Edits: journal.Edits{}.Poke(0, voxel.Block(1))})
	}
	return rec.AppendReplace(item.Named(item.Record, "player"), nil)
}

func touching(t *testing.T, f *Feed, commit uint64, rec journal.Record, spans []space.Span) (chunks []chunk.Pos) {
	for e, err := range f.Touching(commit, rec, spans) {
		if err != nil {
			t.Fatal(err)
		}
		chunks = append(chunks, e.Key.Pos())
	}
	return chunks
}

func TestSubscribersShareOneIndexAndGetOnlyTheirChunks(t *testing.T) {
	shape, written := schema.Shape{SizeX: 1024, SizeZ: 1024}, voxel.Span(voxel.At(0, -10, 0), voxel.At(31, 9, 31))
	f, rec := New(8<<20, 0), pokesIn(written)
	f.Publish(rec)
	var shared *place
	for _, b := range []voxel.Box{
		voxel.Span(voxel.At(40, -70, 100), voxel.At(130, 20, 170)),
		voxel.Span(voxel.At(-40, 300, -1), voxel.At(40, 400, 0)), // across both seams
		voxel.Span(voxel.At(5, 0, 0), voxel.At(1028, 0, 0)),      // touches one chunk twice
		voxel.Span(voxel.At(0, 5000, 0), voxel.At(99, 5001, 99)),
	} {
		spans, err := space.Split(shape, b)
		if err != nil {
			t.Fatal(err)
		}
		var want []chunk.Pos
		for p := range written.All() {
			if slices.ContainsFunc(spans, func(s space.Span) bool { return s.Touches(chunk.Pos(p)) }) {
				want = append(want, chunk.Pos(p))
			}
		}
		if got := touching(t, f, 1, rec, spans); !slices.Equal(got, want) {
			t.Errorf("box %v: got %d entries, want %d in the commit's order", b, len(got), len(want))
		}
		if shared != nil && shared != &f.indexes[1].places[0] {
			t.Error("the commit was indexed again")
		}
		shared = &f.indexes[1].places[0]
	}
}

func TestIndexesCountTowardsTheCapacity(t *testing.T) {
	const capacity = 256 << 10
	f, rec := New(capacity, 0), pokesIn(voxel.Span(voxel.At(0, 0, 0), voxel.At(9, 9, 9)))
	for commit := uint64(1); commit <= 100; commit++ {
		f.Publish(rec)
		held := len(f.records) * cap(rec)
		for _, ix := range f.indexes {
			held += 16 * len(ix.places)
		}
		if held > capacity || commit > 50 && held < capacity/2 {
			t.Fatalf("after commit %d the feed holds %d bytes of %d", commit, held, capacity)
		}
		touching(t, f, commit, rec, nil)
		touching(t, f, 1, rec, nil) // which is soon forgotten
	}
}
