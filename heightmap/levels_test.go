package heightmap_test

import (
	"math/rand/v2"
	"testing"

	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestEachLevelHoldsTheHighestColumnItCovers(t *testing.T) {
	var tile heightmap.Tile
	dice := rand.New(rand.NewPCG(1, 2))
	// Heights are distinct and all below zero, where "none" must not win.
	for i, y := range dice.Perm(5000) {
		tile.Set(dice.IntN(256), dice.IntN(200), heightmap.Surface{Y: -1 - y, ID: voxel.BlockID(1 + i)})
	}
	levels := tile.Levels()
	for level := range heightmap.MaxLevel + 1 {
		side := heightmap.TileSize >> level
		want := make([]heightmap.Surface, side*side)
		for z := range heightmap.TileSize {
			for x := range heightmap.TileSize {
				s, top := tile.At(x, z), &want[z>>level*side+x>>level]
				if s.ID != voxel.Air && (top.ID == voxel.Air || s.Y > top.Y) {
					*top = s
				}
			}
		}
		for i, want := range want {
			if got := levels.At(level, i%side, i/side); got != want {
				t.Fatalf("level %d at %d,%d is %v, want %v", level, i%side, i/side, got, want)
			}
		}
	}
}

func TestLevelsBreakTiesAndIgnoreLaterChanges(t *testing.T) {
	var tile heightmap.Tile
	first := heightmap.Surface{Y: 5, ID: 9}
	tile.Set(1, 0, first)
	tile.Set(0, 1, heightmap.Surface{Y: 5, ID: 2})
	levels := tile.Levels()
	tile.Set(1, 0, heightmap.Surface{Y: 99, ID: 3})
	if fine, top := levels.At(0, 1, 0), levels.At(heightmap.MaxLevel, 0, 0); fine != first || top != first {
		t.Errorf("got %v and %v, want %v", fine, top, first)
	}
	for _, at := range [][3]int{{-1, 0, 0}, {9, 0, 0}, {8, 1, 0}, {0, -1, 1}, {1, 0, 128}} {
		if got := levels.At(at[0], at[1], at[2]); got != (heightmap.Surface{}) {
			t.Errorf("At%v = %v, want none", at, got)
		}
	}
}

func TestChunkRangeCoversOneChunkColumn(t *testing.T) {
	var tile heightmap.Tile
	low, high := heightmap.Surface{Y: -9, ID: 1}, heightmap.Surface{Y: -2, ID: 2}
	tile.Set(32, 64, heightmap.Surface{Y: -5, ID: 3})
	tile.Set(40, 70, low)
	tile.Set(63, 95, high)
	tile.Set(64, 95, heightmap.Surface{Y: 100, ID: 4})
	if gotLow, gotHigh, found := tile.ChunkRange(1, 2); gotLow != low || gotHigh != high || !found {
		t.Errorf("got %v, %v, %v, want %v, %v", gotLow, gotHigh, found, low, high)
	}
	for _, at := range [][2]int{{0, 0}, {-1, 2}, {8, 2}} {
		if _, _, found := tile.ChunkRange(at[0], at[1]); found {
			t.Errorf("found a surface over %v", at)
		}
	}
}
