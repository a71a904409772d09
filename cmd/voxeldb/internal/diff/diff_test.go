package diff_test

import (
	"errors"
	"image/color"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/cmd/voxeldb/internal/diff"
	"github.com/voxeldb/voxeldb/components"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

var (
	chest         = voxel.At(-1, 2, 40)
	five, bigFive = components.Raw{5}, components.Raw{0xcd, 0, 5}
	longText      = strings.Repeat("a", 500)
)

func base(tx *store.Tx) error {
	return errors.Join(
		tx.SetBlockType(schema.BlockType{ID: 1, Name: "chest", Properties: five}),
		tx.Poke(chest, voxel.Block(1)), tx.SetComponent(chest, "items", five),
		tx.SetRecord("day", five), tx.SetRecord("story", longText+"x"),
	)
}

func compare(t *testing.T, a, b *store.World) *diff.Report {
	t.Helper()
	r, err := diff.Worlds(t.Context(), a, b, diff.Options{Listed: 1})
	st.Check(t, err)
	st.Equal(t, "equal, as the digests say", r.Equal, st.Digest(t, a) == st.Digest(t, b))
	return r
}

func section(count int64, first diff.Difference) diff.Section {
	return diff.Section{Count: count, First: []diff.Difference{first}}
}

func TestDifferencesAreCountedAndAgreeWithTheDigest(t *testing.T) {
	at, id := &[3]int{-1, 2, 40}, new(voxel.BlockID(1))
	a := st.Open(t, st.Make(t, nil, base), nil)
	for name, c := range map[string]struct {
		edit func(*store.Tx) error
		want diff.Report
	}{
		"other encodings and undone edits": {func(tx *store.Tx) error {
			return errors.Join(
				tx.SetBlockType(schema.BlockType{ID: 1, Name: "chest", Properties: bigFive}),
				tx.SetComponent(chest, "items", bigFive), tx.SetRecord("day", bigFive),
				tx.Poke(voxel.At(500, 0, 0), voxel.Block(9)), tx.DeleteChunk(chunk.Of(voxel.At(500, 0, 0))),
			)
		}, diff.Report{Equal: true}},
		"light": {
			func(tx *store.Tx) error { return tx.Poke(chest, voxel.Block(1).WithSunlight(3)) },
			diff.Report{Cells: section(1, diff.Difference{At: at, A: "chest (id 1)", B: "chest (id 1), sunlight 3"})},
		},
		"stored air": {
			func(tx *store.Tx) error { return tx.SetChunk(chunk.Pos{X: 900}, chunk.New(voxel.Empty)) },
			diff.Report{Chunks: section(1, diff.Difference{Chunk: &[3]int{900, 0, 0}, B: "stored"})},
		},
		"a deleted chunk": {func(tx *store.Tx) error { return tx.DeleteChunk(chunk.Of(chest)) }, diff.Report{
			Chunks:     section(1, diff.Difference{Chunk: &[3]int{-1, 0, 1}, A: "stored"}),
			Cells:      section(1, diff.Difference{At: at, A: "chest (id 1)", B: "air"}),
			Components: section(1, diff.Difference{At: at, Name: "items", A: "5"}),
		}},
		"a chunk's component": {
			func(tx *store.Tx) error { return tx.SetChunkComponent(chunk.Of(chest), "biome", nil) },
			diff.Report{Components: section(1, diff.Difference{Chunk: &[3]int{-1, 0, 1}, Name: "biome", B: "null"})},
		},
		"records": {
			func(tx *store.Tx) error {
				return errors.Join(tx.SetRecord("day", 5.0), tx.SetRecord("z", 1), tx.DeleteRecord("story"))
			},
			diff.Report{Records: section(3, diff.Difference{Name: "day", A: "5", B: "5.0"})},
		},
		"the end of a long value": {
			func(tx *store.Tx) error { return tx.SetRecord("story", longText+"y") },
			diff.Report{Records: section(1, diff.Difference{Name: "story", A: "…" + longText[:30] + `x"`, B: "…" + longText[:30] + `y"`})},
		},
		"a type": {
			func(tx *store.Tx) error {
				return tx.SetBlockType(schema.BlockType{ID: 1, Name: "chest", Color: color.RGBA{R: 1, A: 255}})
			},
			diff.Report{BlockTable: section(1, diff.Difference{ID: id, A: "chest, 5", B: "chest, #010000ff"})},
		},
		"an old name": {
			func(tx *store.Tx) error {
				return errors.Join(tx.SetBlockType(schema.BlockType{ID: 1, Name: "box"}), base(tx))
			},
			diff.Report{BlockTable: section(1, diff.Difference{Name: "box", B: "id 1"})},
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := st.Open(t, st.Path(t, "b.db"), nil)
			st.Check(t, errors.Join(b.Update(base), b.Update(c.edit)))
			if d := cmp.Diff(&c.want, compare(t, a, b), cmpopts.EquateEmpty()); d != "" {
				t.Error(d)
			}
			back := compare(t, b, a)
			st.Equal(t, "differences the other way round", back.Cells.Count+back.Components.Count+back.Records.Count,
				c.want.Cells.Count+c.want.Components.Count+c.want.Records.Count)
		})
	}
}

func TestEmptyWorldsDifferByShape(t *testing.T) {
	r := compare(t, st.Open(t, st.Path(t, "a.db"), nil), st.Open(t, st.Path(t, "b.db"), &store.Options{Shape: schema.Tiny}))
	if d := cmp.Diff(section(1, diff.Difference{A: schema.Shape{}.String(), B: schema.Tiny.String()}), r.Shape); d != "" {
		t.Error(d)
	}
}

func TestHistoryIsNoDifferenceAndNoPartOfTheProgress(t *testing.T) {
	a := st.Open(t, st.Make(t, nil, func(tx *store.Tx) error { return errors.Join(st.KeepHistory(tx), base(tx)) }), nil)
	var left int64
	r, err := diff.Worlds(t.Context(), a, st.Open(t, st.Make(t, nil, base), nil), diff.Options{Progress: func(done, total int64) { left = total - done }})
	st.Check(t, err)
	st.Equal(t, "equal", r.Equal, true)
	st.Equal(t, "steps left", left, 0)
}
