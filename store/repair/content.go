package repair

import (
	"encoding/binary"
	"hash/maphash"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/schema"
)

// Content counts what a world holds.
type Content struct {
	Chunks     int64 `json:"chunks"`
	Components int64 `json:"components"`
	Records    int64 `json:"records"`
	BlockTypes int64 `json:"blockTypes"`
}

func (c *Content) add(k item.Key, v item.Value) {
	switch k.Kind() {
	case item.Cells:
		c.Chunks++
	case item.Components:
		c.Components += int64(item.As[*components.Set](v).Len())
	case item.Record:
		c.Records++
	case item.Blocks:
		c.BlockTypes += int64(item.As[*schema.BlockTable](v).Len())
	}
}

// A fingerprint is a hash of a set of items that does not depend on their order.
// It leaves out heights and stored ids, which are derived from the chunks.
type fingerprint uint64

var seed = maphash.MakeSeed()

func (f *fingerprint) add(k item.Key, v item.Value) {
	if k.Kind() == item.Heights || k.Kind() == item.StoredIDs {
		return
	}
	data := k.Append(nil)
	if cells, ok := v.(*chunk.Chunk); ok {
		for cell, n := range cells.Runs() {
			data = binary.LittleEndian.AppendUint64(data, uint64(cell)<<32|uint64(n))
		}
	} else {
		data, _ = v.AppendBinary(data) // no item's encoder fails
	}
	*f += fingerprint(maphash.Bytes(seed, data))
}
