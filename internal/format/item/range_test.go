package item_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/ordered"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/voxel"
)

var (
	coordinates = rapid.OneOf(rapid.IntRange(-10, 10), rapid.SampledFrom([]int{math.MinInt32 / 32, math.MaxInt32 / 32}))
	positions   = rapid.Custom(func(t *rapid.T) voxel.Pos {
		return voxel.At(coordinates.Draw(t, "x"), coordinates.Draw(t, "y"), coordinates.Draw(t, "z"))
	})
	keys = rapid.OneOf(
		rapid.Map(positions, func(p voxel.Pos) item.Key { return item.Main.At(item.Cells, chunk.Pos(p)) }),
		rapid.Map(positions, func(p voxel.Pos) item.Key { return item.Main.At(item.Components, chunk.Pos(p)) }),
		rapid.Map(rapid.StringN(1, 3, 9), func(s string) item.Key { return item.Named(item.Record, s) }),
	)
)

func TestKeysSortAsTheirBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := keys.Draw(t, "a"), keys.Draw(t, "b")
		if parsed, ok := item.ParseKey(a.Append(nil)); !ok || parsed != a || a.Compare(b) != bytes.Compare(a.Append(nil), b.Append(nil)) {
			t.Fatalf("%v and %v", a, b)
		}
	})
}

func TestWithinSelectsExactlyABox(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b, all := voxel.Span(positions.Draw(t, "a"), positions.Draw(t, "b")), rapid.SliceOfN(keys, 200, 600).Draw(t, "keys")
		var set ordered.Set[item.Key]
		for _, k := range all {
			set.Add(k)
		}
		gone := all[:100]
		for _, k := range gone {
			set.Delete(k)
		}
		want := slices.DeleteFunc(slices.Clone(all), func(k item.Key) bool {
			return k.Kind() != item.Cells || !voxel.Pos(k.Pos()).In(b) || slices.Contains(gone, k)
		})
		slices.SortFunc(want, item.Key.Compare)
		got := slices.Collect(item.Main.Within(item.Cells, chunk.Pos(b.Min), chunk.Pos(b.Max.Sub(voxel.At(1, 1, 1)))).Select(&set, item.Key{}))
		if !slices.Equal(got, slices.Compact(want)) {
			t.Fatalf("in %v: got %v, want %v", b, got, want)
		}
	})
}
