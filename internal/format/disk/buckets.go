package disk

import "github.com/voxeldb/voxeldb/schema"

// Buckets lists every bucket that a world may have.
var Buckets = []string{
	schema.BucketMeta, schema.BucketCatalog, schema.BucketJournal, schema.BucketRing, schema.BucketAside, schema.BucketIndex,
	schema.BucketRegions, schema.BucketHeightmaps, schema.BucketComponents, schema.BucketRecords, schema.BucketHistory,
}
