package item

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/region"
)

// A Place is where a chunk is stored. A region is 16 blobs, its parts, of 2×8×2
// chunks each: large enough to fill disk pages, and small enough that saving
// one chunk rewrites little else.
type Place struct {
	Region region.Pos
	Part   uint8 // the blob, from 0 to 15
	Slot   uint8 // the chunk's frame in it, from 0 to 31
}

// Chunk returns the chunk that is stored at p.
func (p Place) Chunk() chunk.Pos {
	return chunk.Pos{
		X: p.Region.X*region.Chunks | int(p.Part>>2&3<<1|p.Slot>>4&1),
		Y: p.Region.Y*region.Chunks | int(p.Slot&7),
		Z: p.Region.Z*region.Chunks | int(p.Part&3<<1|p.Slot>>3&1),
	}
}
