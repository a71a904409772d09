package hytopia

import (
	"cmp"
	"iter"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// boxesOf cuts the part of a world to export at its seams. A box as wide as the
// world can touch one chunk at both ends, and would list it only once.
func boxesOf(shape schema.Shape, box *voxel.Box) ([]voxel.Box, error) {
	if box == nil {
		return []voxel.Box{shape.Bounds()}, nil
	}
	// A map's coordinates have 32 bits, even where the world wraps.
	spans, err := space.Split(shape, box.Intersect(schema.Shape{}.Bounds()))
	var boxes []voxel.Box
	for _, span := range spans {
		boxes = append(boxes, span.Box.Add(span.Shift))
	}
	return boxes, err
}

// A chunkPart is the part of one chunk that is exported.
type chunkPart struct {
	origin voxel.Pos
	local  voxel.Box
	cells  *chunk.Chunk // Empty outside local

	ofCells []store.Component
	ofChunk []store.ChunkComponent
}

func (e *exporter) chunkParts(withComponents bool) iter.Seq2[*chunkPart, error] {
	return func(yield func(*chunkPart, error) bool) {
		for _, box := range e.boxes {
			for at, err := range e.tx.Chunks(box) {
				var p *chunkPart
				if err == nil {
					p, err = readChunkPart(e.tx, at, box.Intersect(at.Box()), withComponents)
				}
				if !yield(p, err) || err != nil {
					return
				}
			}
		}
	}
}

func readChunkPart(tx *store.Tx, at chunk.Pos, box voxel.Box, withComponents bool) (p *chunkPart, err error) {
	p = &chunkPart{origin: at.Origin(), local: box.Sub(at.Origin())}
	if p.cells, _, err = tx.Chunk(at); err != nil {
		return nil, err
	}
	if err := crop(p.cells, p.local); err != nil || !withComponents {
		return p, err
	}
	var ofCells, ofChunk error
	p.ofCells, ofCells = collect(tx.Components(box))
	p.ofChunk, ofChunk = collect(tx.ChunkComponents(box))
	return p, cmp.Or(ofCells, ofChunk)
}

func collect[T any](seq iter.Seq2[T, error]) (list []T, err error) {
	for v, err := range seq {
		if err != nil {
			return nil, err
		}
		list = append(list, v)
	}
	return list, nil
}

// crop empties the cells of c that are outside keep.
func crop(c *chunk.Chunk, keep voxel.Box) error {
	const n = chunk.Size
	for _, outside := range []voxel.Box{
		{Max: voxel.At(keep.Min.X, n, n)}, {Min: voxel.At(keep.Max.X, 0, 0), Max: voxel.At(n, n, n)},
		{Max: voxel.At(n, keep.Min.Y, n)}, {Min: voxel.At(0, keep.Max.Y, 0), Max: voxel.At(n, n, n)},
		{Max: voxel.At(n, n, keep.Min.Z)}, {Min: voxel.At(0, 0, keep.Max.Z), Max: voxel.At(n, n, n)},
	} {
		if err := c.Fill(outside, voxel.Empty); err != nil {
			return err
		}
	}
	return nil
}

// idsOf returns the ids in p, but for air.
func idsOf(p *chunkPart) (ids []voxel.BlockID, _ error) {
	for cell := range p.cells.Runs() {
		if cell.IsAir() {
			continue
		}
		if i, found := slices.BinarySearch(ids, cell.ID()); !found {
			ids = slices.Insert(ids, i, cell.ID())
		}
	}
	return ids, nil
}
