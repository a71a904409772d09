package item_test

import (
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestARegionIsSixteenPartsOfThirtyTwoChunks(t *testing.T) {
	want, parts := region.Pos{X: -1, Y: 0, Z: 2}, map[uint8]voxel.Box{}
	for p := range (voxel.Box{Min: voxel.At(-8, 0, 16), Max: voxel.At(0, 8, 24)}).All() {
		place := item.Main.At(item.Cells, chunk.Pos(p)).Place()
		if place.Region != want || place.Slot >= 32 || place.Chunk() != chunk.Pos(p) || !chunk.Pos(p).Box().In(want.Box()) {
			t.Fatalf("chunk %v is at %+v", p, place)
		}
		parts[place.Part] = parts[place.Part].Union(voxel.Span(p, p))
	}
	for part := range uint8(16) {
		if size := parts[part].Size(); size != voxel.At(2, 8, 2) {
			t.Errorf("part %d measures %v", part, size)
		}
	}
}
