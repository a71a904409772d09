package region

import "github.com/voxeldb/voxeldb/chunk"

// A Place is where a chunk is stored. A region is 16 blobs, its parts, of 2×8×2
// chunks each: large enough to fill disk pages, and small enough that saving
// one chunk rewrites little else.
type Place struct {
	Region Pos
	Part   uint8 // the blob, from 0 to 15
	Slot   uint8 // the chunk's frame in it, from 0 to 31
}

// PlaceOf returns the place of the chunk at p.
func PlaceOf(p chunk.Pos) Place {
	x, y, z := uint8(p.X&mask), uint8(p.Y&mask), uint8(p.Z&mask)
	return Place{Of(p), x>>1<<2 | z>>1, x&1<<4 | z&1<<3 | y}
}

// Chunk returns the chunk that is stored at p.
func (p Place) Chunk() chunk.Pos {
	return chunk.Pos{
		X: p.Region.X<<shift | int(p.Part>>2&3<<1|p.Slot>>4&1),
		Y: p.Region.Y<<shift | int(p.Slot&mask),
		Z: p.Region.Z<<shift | int(p.Part&3<<1|p.Slot>>3&1),
	}
}
