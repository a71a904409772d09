package chunkstories_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/test/testworlds"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestRealWorlds(t *testing.T) {
	for _, world := range testworlds.Of(t, "chunkstories") {
		t.Run(world.Name, func(t *testing.T) {
			w, report := imported(t, world.Path, nil)
			equal(t, "blocks and chunks", [2]int64{report.Blocks, report.Chunks}, [2]int64{world.Blocks, world.Chunks})
			dir, _ := exported(t, w, nil)
			again, _ := imported(t, dir, nil)
			check(t, w.View(func(tx *store.Tx) error {
				equal(t, "counts", countBlocks(t, tx), world.Counts)
				compareSummaries(t, tx, world.Path, dir)
				return again.View(func(other *store.Tx) error { compareChunks(t, tx, other); return nil })
			}))
		})
	}
}

func countBlocks(t *testing.T, tx *store.Tx) map[string]int64 {
	var byID [1 << 16]int64
	for at, err := range tx.Chunks(tx.Shape().Bounds()) {
		check(t, err)
		c, _, err := tx.Chunk(at)
		check(t, err)
		for cell, n := range c.Runs() {
			byID[cell.ID()] += int64(n)
		}
	}
	found := map[string]int64{}
	for id, n := range byID {
		if id != 0 && n > 0 {
			found[strconv.Itoa(id)] = n
		}
	}
	return found
}

func compareChunks(t *testing.T, tx, other *store.Tx) {
	for at, err := range tx.Chunks(tx.Shape().Bounds()) {
		check(t, err)
		want, _, err := tx.Chunk(at)
		check(t, err)
		if got, found, err := other.Chunk(at); err != nil || !found || !got.Equal(want) {
			t.Fatalf("chunk %v changed on its way out and back: %v", at, err)
		}
	}
}

// compareSummaries allows the game's heightmaps one kind of difference: a stale
// entry, which names air above the column's true top. Exported ones get none.
func compareSummaries(t *testing.T, tx *store.Tx, source, export string) {
	const size = heightmap.TileSize
	var columns, stale int
	for at, err := range tx.Tiles(tx.Shape().Bounds()) {
		check(t, err)
		tile, _, err := tx.Tile(at)
		check(t, err)
		read := func(world, pattern string) [2][]int32 {
			return readHeightmap(t, string(must(os.ReadFile(filepath.Join(world, fmt.Sprintf(pattern, at.X, at.Z))))))
		}
		game, written := read(source, "summaries/%d.%d.sum"), read(export, "heightmaps/%d.%d.heightmap")
		for i := range size * size {
			want := tile.At(i/size, i%size)
			surface := func(arrays [2][]int32) heightmap.Surface {
				return heightmap.Surface{Y: int(arrays[0][i]), ID: voxel.BlockID(arrays[1][i])}
			}
			if got := surface(written); got != want {
				t.Fatalf("tile %v, column %d: exported %v, want %v", at, i, got, want)
			}
			columns++
			switch got := surface(game); {
			case got == want:
			case got.ID == voxel.Air && got.Y > want.Y:
				stale++
			default:
				t.Fatalf("tile %v, column %d: the game has %v, and the world %v", at, i, got, want)
			}
		}
	}
	t.Logf("%d of %d columns are stale in the game's heightmaps", stale, columns)
	if columns == 0 || stale > columns/1000 {
		t.Error("too few columns agree")
	}
}
