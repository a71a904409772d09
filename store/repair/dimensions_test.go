package repair_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/repair"
	"github.com/voxeldb/voxeldb/voxel"
)

var (
	netherShape = schema.Shape{SizeX: 256, SizeZ: 256, MinY: -64, MaxY: -10}
	// deep is in the nether, and outside the main dimension.
	deep       = chunk.Pos{Y: -2}
	deepCells  = item.Dimension(1).At(item.Cells, deep)
	afterDrop  = schema.Shape{MinY: -64, MaxY: 64}
	deepLosses = []string{`chunk (0,-2,0) in dimension "nether": lost`, `components of chunk (0,-2,0) in dimension "nether": lost`}
)

func furnish(tx *store.Tx) error {
	return errors.Join(tx.SetChunk(deep, storetest.Rough(99)), tx.SetComponent(deep.Origin(), "sign", "hot"))
}

// withNether returns a compact world that has a nether.
func withNether(t *testing.T) string {
	path := storetest.Path(t, "world.db")
	check(t, store.Build(t.Context(), path, schema.Tiny, nil, func(w *store.World) error {
		return errors.Join(w.Poke(voxel.Pos{}, stone), storetest.Dimension(t, w, "nether", netherShape).Update(furnish))
	}))
	return path
}

func putTable(entries ...item.DimensionEntry) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		table := new(item.DimensionTable)
		for _, e := range entries {
			table = table.With(e)
		}
		bridge.Put(tx, item.DimensionsKey, table)
		return nil
	}
}

// describe lists each dimension but the main one, with its shape and its chunks.
func describe(t *testing.T, path string) (text string) {
	storetest.Read(t, path, func(tx *store.Tx) {
		names, err := tx.Dimensions()
		check(t, err)
		for _, name := range names[1:] {
			in, err := tx.In(name)
			check(t, err)
			text += fmt.Sprint(name, " ", in.Shape() == schema.Shape{})
			for p, err := range in.Chunks(in.Shape().Bounds()) {
				check(t, err)
				text += " " + p.String()
			}
			text += ";"
		}
	})
	return strings.NewReplacer("true", "unbounded", "false", "bounded").Replace(text)
}

func TestEveryKindOfItemHasRules(t *testing.T) {
	_, more := item.All(item.Named(item.Kind(repair.KindCount), ""))
	storetest.Equal(t, "there are more kinds", more, false)
}

func TestEveryDimensionIsVerifiedAndSalvaged(t *testing.T) {
	for _, crash := range []bool{false, true} {
		path := withNether(t)
		use(t, path, crash, func(w *store.World) error {
			storetest.Dimension(t, w, "empty", schema.Tiny)
			return errors.Join(storetest.Dimension(t, w, "end", afterDrop).Update(furnish), w.RenameDimension("nether", "hell"))
		})
		storetest.Equal(t, "content", verify(t, path).Content, repair.Content{Chunks: 3, Components: 2})
		storetest.Equal(t, "digest", storetest.FileDigest(t, salvage(t, path)), storetest.FileDigest(t, path))
	}
}

func TestAFindingNamesItsDimension(t *testing.T) {
	path := withNether(t)
	corruptItem(t, path, deepCells)
	f := verify(t, path, `chunk (0,-2,0) in dimension "nether": damaged`).Damage[0]
	storetest.Equal(t, "covers the main dimension", f.Covers(repair.Place{Kind: repair.Chunk, Chunk: deep}), false)
	text, err := json.Marshal(f)
	check(t, err)
	storetest.Equal(t, "JSON", strings.Contains(string(text), `"dimension":"nether","chunk":[0,-2,0]`), true)
	storetest.Equal(t, "what is left", describe(t, salvage(t, path, deepLosses...)), "nether bounded;")
}

func TestVerifyComparesEachDimensionWithItself(t *testing.T) {
	path := withNether(t)
	edit(t, path, false, func(tx *store.Tx) error {
		bridge.Put(tx, deepCells, nil)
		bridge.Put(tx, item.Dimension(1).At(item.Cells, chunk.Pos{X: 1}), new(chunk.Chunk))
		bridge.Put(tx, item.Dimension(7).At(item.Cells, deep), new(chunk.Chunk))
		return nil
	})
	verify(t, path, `chunk (1,0,0) in dimension "nether": damaged`, `chunk (0,-2,0) in dimension "unnamed-7": damaged`,
		`components of chunk (0,-2,0) in dimension "nether": mismatch`, `heightmap over chunks (0,*,0) in dimension "nether": mismatch`)
}

func TestSalvageKeepsTheDimensionsOfALostTable(t *testing.T) {
	path := withNether(t)
	corruptItem(t, path, item.DimensionsKey)
	verify(t, path, "table of dimensions: damaged")
	saved := salvage(t, path, "table of dimensions: partial", `dimension "unnamed-1": partial`)
	use(t, path, false, func(w *store.World) error {
		storetest.WantErr(t, storetest.Err(w.Dimension("nether", nil)), store.ErrCorrupt)
		return w.Poke(voxel.At(1, 0, 0), stone)
	})
	storetest.Equal(t, "dimensions", describe(t, saved), "unnamed-1 unbounded (0,-2,0);")
	storetest.Read(t, saved, func(tx *store.Tx) {
		in, err := tx.In("unnamed-1")
		check(t, err)
		storetest.WantText(t, in, deep.Origin(), "sign", "hot")
	})
}

func TestSalvageFindsEveryDimensionWithoutTheIndex(t *testing.T) {
	path := withNether(t)
	digest := storetest.FileDigest(t, path)
	corrupt(t, path, schema.BucketIndex, []byte{7: 1})
	nether := repair.Place{Kind: repair.Chunk, Chunk: deep, Dimension: "nether"}
	output := storetest.Path(t, "saved.db")
	result, err := repair.Salvage(t.Context(), path, output, nil)
	check(t, err)
	storetest.Equal(t, "digest", storetest.FileDigest(t, output), digest)
	var covering []repair.Finding
	for _, f := range result.Losses {
		if f.Covers(nether) {
			covering = append(covering, f)
		}
	}
	wantFindings(t, covering, `all chunks in dimension "nether": unindexed`)
}

func TestADroppedDimensionIsNoFindingAndIsNotSalvaged(t *testing.T) {
	for name, drop := range map[string]func(*store.World) error{
		"marked": func(w *store.World) error {
			return w.Update(putTable(item.DimensionEntry{Number: 1, Name: "nether", Shape: netherShape, Created: 2, Dropped: true}))
		},
		"purged": func(w *store.World) error { return w.DropDimension("nether") },
		"replaced": func(w *store.World) error {
			return errors.Join(w.DropDimension("nether"), storetest.Dimension(t, w, "sky", schema.Tiny).Poke(voxel.Pos{}, stone))
		},
	} {
		for _, crash := range []bool{false, true} {
			t.Run(fmt.Sprint(name, "-", crash), func(t *testing.T) {
				path := withNether(t)
				corruptItem(t, path, deepCells)
				use(t, path, crash, drop)
				storetest.Equal(t, "components", verify(t, path).Components, 0)
				storetest.Equal(t, "digest", storetest.FileDigest(t, salvage(t, path)), storetest.FileDigest(t, path))
			})
		}
	}
}

// replaceNether drops the nether, and gives its number to a dimension with the same chunk and another.
func replaceNether(t *testing.T, path string) {
	use(t, path, false, func(w *store.World) error {
		check(t, w.DropDimension("nether"))
		end := storetest.Dimension(t, w, "end", afterDrop)
		return errors.Join(end.Poke(deep.Origin(), stone), end.Poke(voxel.At(0, -1, 0), stone))
	})
}

// rollBack replaces a stored value with an earlier one, and damages every copy of the present one.
func rollBack(t *testing.T, path string, k item.Key, change func(*testing.T, string)) {
	bucket, key := disk.BucketOf(k.Kind()), disk.StoredKey(k)
	var b kv.Batch
	b.Put(bucket, key, stored(t, path, bucket, key))
	change(t, path)
	compact := storetest.Path(t, "compact.db")
	use(t, path, false, func(w *store.World) error { return storetest.Err(w.CopyTo(t.Context(), compact, nil)) })
	check(t, os.Rename(compact, path))
	value := stored(t, path, bucket, key)
	apply(t, path, b)
	overwrite(t, path, func(file []byte) { copy(file, bytes.ReplaceAll(file, value, make([]byte, len(value)))) })
}

func TestSalvageNeverTakesAChunkFromAnEarlierDimensionWithItsNumber(t *testing.T) {
	path := withNether(t)
	rollBack(t, path, deepCells, replaceNether)
	saved := salvage(t, path, `chunk (0,-1,0) in dimension "end": lost`, `chunk (0,-2,0) in dimension "end": lost`)
	storetest.Equal(t, "dimensions", describe(t, saved), "end bounded;")
}

func TestSalvageWidensAStaleShapeThatCannotHoldAChunk(t *testing.T) {
	path := withNether(t)
	rollBack(t, path, item.DimensionsKey, replaceNether)
	saved := salvage(t, path, "table of dimensions: stale", `dimension "nether": partial`)
	storetest.Equal(t, "dimensions", describe(t, saved), "nether unbounded (0,-1,0) (0,-2,0);")
}
