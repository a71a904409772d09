package schema

// FormatVersion is the version of the file format that this package writes.
// The versions so far:
//
//	1  the first
const FormatVersion = 1

// The buckets of a world's file. docs/format.md describes their keys and values.
const (
	BucketMeta       = "meta"       // small and often read: version, shape, journal head, index root
	BucketCatalog    = "catalog"    // the block table, the ids ever stored, the epochs
	BucketJournal    = "journal"    // commits since the last checkpoint
	BucketAside      = "aside"      // journal entries whose target was damaged
	BucketIndex      = "index"      // the tree that lists what must exist
	BucketRegions    = "regions"    // blobs of chunks
	BucketHeightmaps = "heightmaps" // one blob for each tile
	BucketComponents = "components" // one set for each chunk
	BucketRecords    = "records"
)
