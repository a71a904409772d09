package migrate

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"hash/maphash"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A summary counts content and sums a hash of each cell, component and record with
// its place. The order and the chunk grid make no difference, so what a pass
// writes can be compared with what the new world holds, however it was moved.
type summary struct {
	Count
	Hash uint64
}

// Tags keep values of different kinds from having the same hash.
const (
	cellComponentTag byte = iota
	chunkComponentTag
	recordTag
	blockTableTag
	dimensionTag
)

var seed = maphash.MakeSeed()

// axisWeight hashes one coordinate. The result is odd, so no product of weights is 0.
func axisWeight(axis byte, v int) uint64 { return maphash.Comparable(seed, [2]int{int(axis), v}) | 1 }

func hashCell(cell voxel.Cell) uint64 {
	h := uint64(cell) * 0x9E3779B97F4A7C15
	return h ^ h>>29
}

// addCells adds the cells in a local box of a chunk that is moved to origin. It
// returns how many blocks are then inside the shape, and how many outside.
func (s *summary) addCells(c *chunk.Chunk, local voxel.Box, origin voxel.Pos, shape schema.Shape) (inside, outside int64) {
	// A cell's weight is the product of its three axis weights, which are 0 outside the shape.
	var xs, ys, zs [chunk.Size]uint64
	for i := range chunk.Size {
		p := shape.Wrap(origin.Add(voxel.At(i, i, i)))
		if shape.Contains(voxel.At(p.X, shape.MinY, 0)) {
			xs[i] = axisWeight('x', p.X)
		}
		if shape.Contains(voxel.At(0, p.Y, 0)) {
			ys[i] = axisWeight('y', p.Y)
		}
		if shape.Contains(voxel.At(0, shape.MinY, p.Z)) {
			zs[i] = axisWeight('z', p.Z)
		}
	}
	var row [chunk.Size]voxel.Cell
	for y := local.Min.Y; y < local.Max.Y; y++ {
		for z := local.Min.Z; z < local.Max.Z; z++ {
			c.Read(chunk.IndexOf(voxel.At(0, y, z)), row[:])
			for x := local.Min.X; x < local.Max.X; x++ {
				weight := xs[x] * ys[y] * zs[z]
				switch s.Hash += weight * hashCell(row[x]); {
				case row[x].IsAir():
				case weight == 0:
					outside++
				default:
					inside++
				}
			}
		}
	}
	s.Blocks += inside
	return inside, outside
}

func (s *summary) removeCell(shape schema.Shape, p voxel.Pos, cell voxel.Cell) {
	if cell == voxel.Empty {
		return
	}
	p = shape.Wrap(p)
	if s.Hash -= axisWeight('x', p.X) * axisWeight('y', p.Y) * axisWeight('z', p.Z) * hashCell(cell); !cell.IsAir() {
		s.Blocks--
	}
}

func (s *summary) addValue(tag byte, p voxel.Pos, name string, value []byte) {
	var h maphash.Hash
	h.SetSeed(seed)
	head := wire.AppendBytes([]byte{tag}, name)
	for _, v := range [...]int{p.X, p.Y, p.Z} {
		head = binary.AppendVarint(head, int64(v))
	}
	_, _ = h.Write(head)
	_, _ = h.Write(value)
	s.Hash += h.Sum64()
}

func (s *summary) addComponent(tag byte, p voxel.Pos, name string, value []byte) {
	s.Components++
	s.addValue(tag, p, name, value)
}

func (s *summary) removeComponent(tag byte, p voxel.Pos, name string, value []byte) {
	var removed summary
	removed.addComponent(tag, p, name, value)
	s.Components--
	s.Hash -= removed.Hash
}

func (s *summary) addRecord(r store.Record) {
	s.Records++
	s.addValue(recordTag, voxel.Pos{}, r.Key, r.Value)
}

func (s *summary) addBlocks(table *schema.BlockTable) {
	encoded, _ := table.AppendBinary(nil)
	s.addValue(blockTableTag, voxel.Pos{}, "", encoded)
}

// addDimension hashes a dimension's content with its name, so that content in the wrong
// dimension, or an empty dimension that is missing, changes the sum.
func (s *summary) addDimension(name string, shape schema.Shape, content summary) {
	s.add(content.Count)
	s.addValue(dimensionTag, voxel.Pos{}, name, binary.BigEndian.AppendUint64(item.AppendShape(nil, shape), content.Hash))
}

func countBlocks(c *chunk.Chunk) (blocks int64) {
	for cell, n := range c.Runs() {
		if !cell.IsAir() {
			blocks += int64(n)
		}
	}
	return blocks
}

// check returns ErrMismatch unless s is the summary of w.
func (s summary) check(ctx context.Context, w *store.World, progress store.Progress) error {
	got, err := summarize(ctx, w, s.Chunks, progress)
	if err == nil && got != s {
		err = fmt.Errorf("%w: it has %+v, not %+v", ErrMismatch, got, s)
	}
	return err
}

func (s summary) checkFile(ctx context.Context, path string, progress store.Progress) error {
	w, err := openReadOnly(path)
	if err != nil {
		return err
	}
	return cmp.Or(s.check(ctx, w, progress), w.Close())
}

// summarize reads a whole world. The number of chunks is the total for progress, or 0
// if it is unknown.
func summarize(ctx context.Context, w *store.World, chunks int64, progress store.Progress) (s summary, err error) {
	err = w.View(func(tx *store.Tx) error {
		names, err := tx.Dimensions()
		if err != nil {
			return err
		}
		var done int64
		for _, name := range names {
			in, err := tx.In(name)
			if err != nil {
				return err
			}
			content, err := summarizeDimension(ctx, in, func() { done++; progress(done, chunks) })
			if err != nil {
				return err
			}
			s.addDimension(name, in.Shape(), content)
		}
		var failure error
		for r, err := range tx.Records("") {
			s.addRecord(r)
			failure = cmp.Or(failure, err)
		}
		blocks, err := tx.BlockTable()
		s.addBlocks(blocks)
		return cmp.Or(failure, err, ctx.Err())
	})
	return s, err
}

// summarizeDimension reads the chunks and components of a dimension, and calls step for each chunk.
func summarizeDimension(ctx context.Context, tx *store.Tx, step func()) (s summary, failure error) {
	everything := tx.Shape().Bounds()
	for at, err := range tx.Chunks(everything) {
		c, _, readErr := tx.Chunk(at)
		if err := cmp.Or(err, readErr, ctx.Err()); err != nil {
			return s, err
		}
		s.addCells(c, chunk.Bounds(), at.Origin(), tx.Shape())
		s.Chunks++
		step()
	}
	for c, err := range tx.Components(everything) {
		s.addComponent(cellComponentTag, c.Pos, c.Name, c.Value)
		failure = cmp.Or(failure, err)
	}
	for c, err := range tx.ChunkComponents(everything) {
		s.addComponent(chunkComponentTag, voxel.Pos(c.Pos), c.Name, c.Value)
		failure = cmp.Or(failure, err)
	}
	return s, failure
}
