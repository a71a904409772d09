package repair

import (
	"encoding/binary"
	"hash/maphash"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// Content counts what a world holds, in all its dimensions.
type Content struct {
	Chunks     int64 `json:"chunks"`
	Components int64 `json:"components"`
	Records    int64 `json:"records"`
	BlockTypes int64 `json:"blockTypes"`
}

func (c *Content) add(k item.Key, v item.Value) {
	if count := kinds[k.Kind()].count; count != nil {
		count(c, v)
	}
}

// A fingerprint is a hash of a set of items that does not depend on their order.
// It leaves out those that salvage rebuilds.
type fingerprint uint64

var seed = maphash.MakeSeed()

func (f *fingerprint) add(k item.Key, v item.Value) {
	if kinds[k.Kind()].rebuilt {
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
