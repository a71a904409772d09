package migrate

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"hash/maphash"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A tally counts content and sums a hash of each cell, component and record with
// its place. The order and the chunk grid make no difference, so what a pass
// sends can be compared with what the new world holds, however it was moved.
type tally struct {
	Count
	Hash uint64
}

var seed = maphash.MakeSeed()

// mix returns a hash that is odd, so that no product of them is 0.
func mix(axis byte, v int) uint64 { return maphash.Comparable(seed, [2]int{int(axis), v}) | 1 }

func hashCell(cell voxel.Cell) uint64 {
	h := uint64(cell) * 0x9E3779B97F4A7C15
	return h ^ h>>29
}

// addCells adds those in a local box of a chunk whose origin lands at origin. It
// returns how many blocks are then inside the shape, and how many outside.
func (t *tally) addCells(c *chunk.Chunk, local voxel.Box, origin voxel.Pos, shape schema.Shape) (inside, outside int64) {
	// A cell's weight is a product of one for each axis: 0 outside the shape.
	var xs, ys, zs [chunk.Size]uint64
	for i := range chunk.Size {
		p := shape.Wrap(origin.Add(voxel.At(i, i, i)))
		if shape.Contains(voxel.At(p.X, shape.MinY, 0)) {
			xs[i] = mix('x', p.X)
		}
		if shape.Contains(voxel.At(0, p.Y, 0)) {
			ys[i] = mix('y', p.Y)
		}
		if shape.Contains(voxel.At(0, shape.MinY, p.Z)) {
			zs[i] = mix('z', p.Z)
		}
	}
	var row [chunk.Size]voxel.Cell
	for y := local.Min.Y; y < local.Max.Y; y++ {
		for z := local.Min.Z; z < local.Max.Z; z++ {
			c.Read(chunk.IndexOf(voxel.At(0, y, z)), row[:])
			for x := local.Min.X; x < local.Max.X; x++ {
				weight := xs[x] * ys[y] * zs[z]
				switch t.Hash += weight * hashCell(row[x]); {
				case row[x].IsAir():
				case weight == 0:
					outside++
				default:
					inside++
				}
			}
		}
	}
	t.Blocks += inside
	return inside, outside
}

func (t *tally) removeCell(shape schema.Shape, p voxel.Pos, cell voxel.Cell) {
	if cell == voxel.Empty {
		return
	}
	p = shape.Wrap(p)
	if t.Hash -= mix('x', p.X) * mix('y', p.Y) * mix('z', p.Z) * hashCell(cell); !cell.IsAir() {
		t.Blocks--
	}
}

func (t *tally) addValue(tag byte, p voxel.Pos, name string, value []byte) {
	var h maphash.Hash
	h.SetSeed(seed)
	head := wire.AppendBytes([]byte{tag}, name)
	for _, v := range [...]int{p.X, p.Y, p.Z} {
		head = binary.AppendVarint(head, int64(v))
	}
	_, _ = h.Write(head)
	_, _ = h.Write(value)
	t.Hash += h.Sum64()
}

func (t *tally) addComponent(tag byte, p voxel.Pos, name string, value []byte) {
	t.Components++
	t.addValue(tag, p, name, value)
}

func (t *tally) addRecord(r store.Record) {
	t.Records++
	t.addValue('r', voxel.Pos{}, r.Key, r.Value)
}

func (t *tally) addBlocks(table *schema.BlockTable) {
	encoded, _ := table.AppendBinary(nil)
	t.addValue('b', voxel.Pos{}, "", encoded)
}

func countBlocks(c *chunk.Chunk) (blocks int64) {
	for cell, n := range c.Runs() {
		if !cell.IsAir() {
			blocks += int64(n)
		}
	}
	return blocks
}

// check returns ErrMismatch unless t is the tally of w.
func (t tally) check(ctx context.Context, w *store.World, progress store.Progress) error {
	got, err := tallyOf(ctx, w, t.Chunks, progress)
	if err == nil && got != t {
		err = fmt.Errorf("%w: it has %+v, not %+v", ErrMismatch, got, t)
	}
	return err
}

func (t tally) checkFile(ctx context.Context, path string, progress store.Progress) error {
	w, err := openReadOnly(path)
	if err != nil {
		return err
	}
	return cmp.Or(t.check(ctx, w, progress), w.Close())
}

// tallyOf reads a whole world, which is expected to have so many chunks.
func tallyOf(ctx context.Context, w *store.World, chunks int64, progress store.Progress) (t tally, err error) {
	err = w.View(func(tx *store.Tx) error {
		everything := tx.Shape().Bounds()
		for at, err := range tx.Chunks(everything) {
			c, _, readErr := tx.Chunk(at)
			if err := cmp.Or(err, readErr, ctx.Err()); err != nil {
				return err
			}
			t.addCells(c, chunk.Bounds(), at.Origin(), tx.Shape())
			t.Chunks++
			progress(t.Chunks, chunks)
		}
		var failure error
		for c, err := range tx.Components(everything) {
			t.addComponent('c', c.Pos, c.Name, c.Value)
			failure = cmp.Or(failure, err)
		}
		for c, err := range tx.ChunkComponents(everything) {
			t.addComponent('k', voxel.Pos(c.Pos), c.Name, c.Value)
			failure = cmp.Or(failure, err)
		}
		for r, err := range tx.Records("") {
			t.addRecord(r)
			failure = cmp.Or(failure, err)
		}
		blocks, err := tx.BlockTable()
		t.addBlocks(blocks)
		return cmp.Or(failure, err, ctx.Err())
	})
	return t, err
}
