package voxel_test

import (
	"math"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/voxel"
)

func TestCellFieldsHaveTheirOwnBits(t *testing.T) {
	c := voxel.Block(0x1234).WithSunlight(5).WithBlocklight(6).WithMeta(0x78)
	if c != 0x78651234 || c.ID() != 0x1234 || c.Sunlight() != 5 || c.Blocklight() != 6 || c.Meta() != 0x78 {
		t.Errorf("got %#x: %v", uint32(c), c)
	}
	if got := c.WithSunlight(16).WithBlocklight(255); got != 0x78FF1234 {
		t.Errorf("light is not capped: %#x", uint32(got))
	}
	if air := c.WithID(voxel.Air); !air.IsAir() || air != 0x78650000 || c.IsAir() {
		t.Errorf("lit air is %v", air)
	}
}

func TestBoxesAreHalfOpen(t *testing.T) {
	b := voxel.Span(voxel.At(1, 0, -1), voxel.At(0, 1, 0))
	want := []voxel.Pos{{Z: -1}, {X: 1, Z: -1}, {}, {X: 1}, {Y: 1, Z: -1}, {X: 1, Y: 1, Z: -1}, {Y: 1}, {X: 1, Y: 1}}
	if got := slices.Collect(b.All()); !slices.Equal(got, want) || b.Volume() != 8 || b.Max.In(b) {
		t.Errorf("%v holds %v", b, got)
	}
	for i, p := range want {
		if b.Index(p) != i || !p.In(b) {
			t.Errorf("%v has index %d, want %d", p, b.Index(p), i)
		}
	}
	beside := b.Add(voxel.At(2, 0, 0))
	if both := b.Union(beside); b.Intersect(beside) != (voxel.Box{}) || both.Volume() != 16 || !b.In(both) || both.In(b) {
		t.Errorf("%v and %v overlap, or their union is not %v", b, beside, both)
	}
}

func TestVolumeSaturates(t *testing.T) {
	widest := voxel.Span(voxel.At(math.MinInt, 0, 0), voxel.At(math.MaxInt, 0, 0))
	cube := voxel.Box{Max: voxel.At(1<<30, 1<<30, 1<<30)}
	inverted := voxel.Box{Min: voxel.At(1, 1, 0), Max: voxel.At(0, 0, 1)}
	if widest.Volume() != math.MaxInt || cube.Volume() != math.MaxInt || inverted.Volume() != 0 {
		t.Errorf("volumes are %d, %d and %d", widest.Volume(), cube.Volume(), inverted.Volume())
	}
}
