package schema_test

import (
	"math"
	"testing"

	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestPresetsAreChunkStoriesSizes(t *testing.T) {
	for i, name := range []string{"tiny", "SMALL", "Medium", "big", "large", "verylarge", "huge"} {
		if got, ok := schema.Preset(name); !ok || got != (schema.Shape{SizeX: 1024 << i, SizeZ: 1024 << i, MaxY: 1024}) {
			t.Errorf("%s is %v", name, got)
		}
	}
	if _, ok := schema.Preset("vast"); ok {
		t.Error("an unknown name is a preset")
	}
}

func TestWrapAndOffsetCrossTheSeam(t *testing.T) {
	s := schema.Shape{SizeX: 768}
	if got := s.Wrap(voxel.At(-1, -1, -1)); got != voxel.At(767, -1, -1) {
		t.Errorf("wrapped to %v", got)
	}
	for _, c := range []struct{ from, to, want int }{{760, 2, 10}, {2, 760, -10}, {0, 384, -384}, {5, 5 + 3*768, 0}, {math.MinInt, math.MinInt + 7, 7}} {
		if got := s.Offset(voxel.At(c.from, 1, 0), voxel.At(c.to, 0, 9000)); got != voxel.At(c.want, -1, 9000) {
			t.Errorf("from x=%d to %d is %v", c.from, c.to, got)
		}
	}
}

func TestClipKeepsWhatCanBeWritten(t *testing.T) {
	got := schema.Tiny.Clip(voxel.Box{Min: voxel.At(-10, -5, 7), Max: voxel.At(5000, 2000, 9)})
	if want := (voxel.Box{Min: voxel.At(-10, 0, 7), Max: voxel.At(1014, 1024, 9)}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := schema.Tiny.Clip(voxel.Span(voxel.At(0, -9, 0), voxel.At(0, -1, 0))); !got.Empty() {
		t.Errorf("a box below the world became %v", got)
	}
}

func TestInvalidShapesAreRefused(t *testing.T) {
	for _, s := range []schema.Shape{{SizeX: 255}, {SizeZ: -256}, {SizeX: schema.MaxSize + 256}, {MinY: 1}, {MinY: 3, MaxY: 3}} {
		if s.Validate() == nil {
			t.Errorf("%+v is valid", s)
		}
	}
}
