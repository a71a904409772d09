package history_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// The model's world is four chunks in each dimension, on both sides of a seam. It keeps no
// history of the component "mob", nor of the records that do not start with "player/".
var (
	modelShape   = schema.Shape{SizeX: 256, SizeZ: 256, MaxY: 64}
	modelChunks  = []chunk.Pos{{X: 0}, {X: 0, Y: 1}, {X: 7}, {X: 7, Y: 1}}
	modelOptions = history.Options{Records: []string{"player/"}, SkipComponents: []string{"mob"}}
)

func generate(_ context.Context, c *store.NewChunk) error {
	if err := c.Cells.Fill(box(0, 0, 0, 32, 1, 2), stone); err != nil {
		return err
	}
	return c.SetChunkComponent("sign", "generated")
}

// A place is a cell, a chunk's own components, or a record.
type place struct {
	dimension uint64 // the commit that created it, which no other dimension shares
	pos       voxel.Pos
	whole     bool
	record    string
	deletion  bool // it stands for the deleting of the chunk at pos
}

// contents are what edits change in one dimension, and the records.
type contents struct {
	chunks map[chunk.Pos]*chunk.Chunk
	values map[place]map[string]string // components by name, or a record under its key
}

func contentsOf(t testing.TB, tx *store.Tx, dimension uint64) contents {
	c := contents{map[chunk.Pos]*chunk.Chunk{}, map[place]map[string]string{}}
	for _, p := range modelChunks {
		cells, found, err := tx.Chunk(p)
		if check(t, err); found {
			c.chunks[p] = cells
		}
	}
	for _, v := range collect(t, tx.Components(modelShape.Bounds())) {
		c.set(place{dimension: dimension, pos: v.Pos}, v.Name, v.Value)
	}
	for _, v := range collect(t, tx.ChunkComponents(modelShape.Bounds())) {
		c.set(place{dimension: dimension, pos: v.Pos.Origin(), whole: true}, v.Name, v.Value)
	}
	for _, r := range collect(t, tx.Records("player/")) {
		c.set(place{record: r.Key}, r.Key, r.Value)
	}
	return c
}

func (c contents) set(at place, name string, value components.Raw) {
	if name == "mob" {
		return
	}
	if c.values[at] == nil {
		c.values[at] = map[string]string{}
	}
	c.values[at][name] = string(value)
}

// A content is what a place has.
type content struct {
	cell   voxel.Cell
	values map[string]string
}

func (c contents) at(p place) content {
	result := content{values: c.values[p]}
	if cells := c.chunks[chunk.Of(p.pos)]; cells != nil && !p.whole && p.record == "" {
		result.cell = cells.At(chunk.IndexOf(p.pos))
	}
	return result
}

// same ignores light.
func (c content) same(d content) bool {
	return c.cell.ID() == d.cell.ID() && c.cell.Meta() == d.cell.Meta() && maps.Equal(c.values, d.values)
}

// differences returns the places that differ in any way.
func differences(dimension uint64, a, b contents) (places []place) {
	found := map[place]bool{}
	for _, p := range modelChunks {
		var before, after [chunk.Volume]voxel.Cell
		if x, y := a.chunks[p], b.chunks[p]; x == y || x != nil && y != nil && x.Equal(y) {
			continue
		}
		for cells, from := range map[*[chunk.Volume]voxel.Cell]*chunk.Chunk{&before: a.chunks[p], &after: b.chunks[p]} {
			if from != nil {
				from.Read(0, cells[:])
			}
		}
		for i := range before {
			if before[i] != after[i] {
				found[place{dimension: dimension, pos: p.Origin().Add(chunk.Index(i).Local())}] = true
			}
		}
	}
	for _, values := range []map[place]map[string]string{a.values, b.values} {
		for at := range values {
			if !maps.Equal(a.values[at], b.values[at]) {
				found[at] = true
			}
		}
	}
	return slices.Collect(maps.Keys(found))
}

// describe returns all that the ordinary Tx says of a world, except what history does not keep.
func describe(t testing.TB, tx *store.Tx) string {
	var out strings.Builder
	for _, name := range must(tx.Dimensions())(t) {
		in := must(tx.In(name))(t)
		c := contentsOf(t, in, 0)
		fmt.Fprintf(&out, "dimension %q: chunks %v\nvalues %v\n", name, collect(t, in.Chunks(modelShape.Bounds())), c.values)
		for _, p := range modelChunks {
			fmt.Fprintf(&out, "chunk %v %v:", p, must(in.HasChunk(p))(t))
			if c.chunks[p] != nil {
				for cell, n := range c.chunks[p].Runs() {
					fmt.Fprintf(&out, " %x*%d", uint32(cell), n)
				}
			}
			out.WriteByte('\n')
		}
		for p := range box(-4, 0, 0, 4, 1, 3).All() {
			fmt.Fprint(&out, must(in.Surface(p.X, p.Z))(t), must(in.Peek(p.Add(voxel.At(0, 31, 0))))(t))
		}
		_, found, err := in.Tile(heightmap.Pos{})
		check(t, err)
		fmt.Fprintln(&out, found, !found || len(collect(t, in.Tiles(modelShape.Bounds()))) == 1)
	}
	out.Write(bytes.TrimSpace(fmt.Appendln(nil, slices.Collect(must(tx.BlockTable())(t).All()))))
	return out.String()
}
