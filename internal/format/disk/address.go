package disk

import (
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/schema"
)

// An address is where an item's payload is: a frame of the blob under key, or
// segments with key as their prefix.
type address struct {
	bucket string
	key    []byte
	framed bool
	slot   uint8
}

func addressOf(k item.Key) address {
	switch k.Kind() {
	case item.Cells:
		place := k.Place()
		return address{schema.BucketRegions, partKey(k.Dimension(), place), true, place.Slot}
	case item.Components:
		place := k.Place()
		return address{bucket: schema.BucketComponents, key: append(partKey(k.Dimension(), place), place.Slot)}
	case item.Heights:
		place := k.Place()
		return address{schema.BucketHeightmaps, tileKey(k.Dimension(), place.Region), true, place.Part<<2 | place.Slot>>3}
	case item.History:
		// In a bucket of their own, a copy appends them in order, and so fills its pages.
		return address{bucket: schema.BucketHistory, key: k.Append(nil)}
	case item.Record:
		return address{bucket: schema.BucketRecords, key: []byte(k.Name())}
	}
	return address{bucket: schema.BucketCatalog, key: k.Append(nil)}
}

// tileKey is the dimension and the region's x and z.
func tileKey(d item.Dimension, r region.Pos) []byte {
	return appendCoordinate(appendCoordinate(append(make([]byte, 0, 14), byte(d)), r.X), r.Z)
}

func partKey(d item.Dimension, p item.Place) []byte {
	return append(appendCoordinate(tileKey(d, p.Region), p.Region.Y), p.Part)
}

// appendCoordinate appends a region coordinate in 24 bits that sort as it does.
func appendCoordinate(dst []byte, v int) []byte {
	v += 1 << 23
	return append(dst, byte(v>>16), byte(v>>8), byte(v))
}
