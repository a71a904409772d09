// Package workload is what the reliability tests commit, and what they expect
// to find afterwards. Batch n depends only on a seed and n, and is always commit
// n, so any process can tell what a world must hold from its commit number.
package workload

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

var (
	// Shape is the shape of the world that batches are for.
	Shape = schema.Shape{SizeX: 512, SizeZ: 512, MinY: -64, MaxY: 64}

	// area is where batches write: 16 chunks in 8 regions, on both sides of a seam.
	area = voxel.Box{Min: voxel.At(-32, -64, 224), Max: voxel.At(32, 64, 288)}
)

// glass is the one block that is not surface. Batches write the ids up to it.
const glass voxel.BlockID = 7

// A writer is a *store.Tx or a model.
type writer interface {
	Poke(voxel.Pos, voxel.Cell) error
	Fill(voxel.Box, voxel.Cell) error
	SetChunk(chunk.Pos, *chunk.Chunk) error
	DeleteChunk(chunk.Pos) error
	SetComponent(p voxel.Pos, name string, v any) error
	DeleteComponent(p voxel.Pos, name string) error
	SetChunkComponent(p chunk.Pos, name string, v any) error
	SetRecord(key string, v any) error
	DeleteRecord(key string) error
	SetBlockType(schema.BlockType) error
}

// Next returns an Update that commits the batch after the one that it reads.
func Next(seed uint64) func(*store.Tx) error {
	return func(tx *store.Tx) error { return write(tx, seed, tx.Cursor().Commit+1) }
}

func write(w writer, seed, n uint64) error {
	b := batch{rand.New(rand.NewPCG(seed, n)), w}
	err := w.SetRecord("batch", fmt.Append(nil, n))
	if n == 1 {
		err = errors.Join(err, w.SetBlockType(schema.BlockType{ID: glass, Name: "glass", NotSurface: true}))
	}
	edits := []func() error{
		b.scatter, b.scatter, b.build, b.digShaft, b.digShaft, b.setDenseChunk, b.setDenseChunk, b.deleteChunk,
		b.placeChest, b.placeChest, b.breakChest, b.markChunk, b.setRecord, b.deleteRecord,
		func() error {
			return w.SetBlockType(schema.BlockType{ID: glass + voxel.BlockID(n), Name: fmt.Sprint("block", n)})
		},
	}
	for range 2 + b.IntN(6) {
		err = errors.Join(err, edits[b.IntN(len(edits))]())
	}
	return err
}

type batch struct {
	*rand.Rand
	w writer
}

func (b batch) scatter() (err error) {
	for range 1 + b.IntN(40) {
		err = errors.Join(err, b.w.Poke(b.pos(), b.cell()))
	}
	return err
}

func (b batch) build() error { return b.w.Fill(voxel.Span(b.pos(), b.pos()), b.cell()) }

// digShaft clears a shaft from the top of the area, so that the surface drops
// into lower chunks.
func (b batch) digShaft() error {
	floor := b.pos()
	top := voxel.At(floor.X+1+b.IntN(24), area.Max.Y, floor.Z+1+b.IntN(24))
	return b.w.Fill(voxel.Box{Min: floor, Max: top}.Intersect(area), voxel.Empty)
}

func (b batch) setDenseChunk() error {
	c := chunk.New(b.cell())
	for range 600 {
		c.Set(chunk.Index(b.IntN(chunk.Volume)), b.cell())
	}
	return b.w.SetChunk(chunk.Of(b.pos()), c)
}

func (b batch) deleteChunk() error { return b.w.DeleteChunk(chunk.Of(b.pos())) }

func (b batch) placeChest() error {
	p := b.site()
	return errors.Join(b.w.Poke(p, b.cell()), b.w.SetComponent(p, b.name(), b.value()))
}

func (b batch) breakChest() error { return b.w.DeleteComponent(b.site(), b.name()) }

func (b batch) markChunk() error {
	return b.w.SetChunkComponent(chunk.Of(b.pos()), b.name(), b.value())
}

func (b batch) setRecord() error { return b.w.SetRecord("player/"+b.name(), b.value()) }

func (b batch) deleteRecord() error { return b.w.DeleteRecord("player/" + b.name()) }

func (b batch) pos() voxel.Pos {
	size := area.Size()
	return area.Min.Add(voxel.At(b.IntN(size.X), b.IntN(size.Y), b.IntN(size.Z)))
}

// site returns one of the eight cells around the corner where the regions meet.
func (b batch) site() voxel.Pos { return voxel.At(-b.IntN(2), -b.IntN(2), 256-b.IntN(2)) }

func (b batch) cell() voxel.Cell {
	return voxel.Block(voxel.BlockID(b.IntN(int(glass) + 1))).WithSunlight(uint8(b.IntN(2)))
}

func (b batch) name() string { return string(rune('a' + b.IntN(2))) }

// value returns noise. Some is large enough to take several segments, and to
// split a checkpoint into slices.
func (b batch) value() []byte {
	size := 1 + b.IntN(200)
	if b.IntN(8) == 0 {
		size = 60<<10 + b.IntN(240<<10)
	}
	v := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(b.Uint32()), byte(b.Uint32())}).Read(v) // never fails
	return v
}
