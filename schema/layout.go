package schema

// FormatVersion is the newest version of the file format. Every version is read
// and written. A world starts at the first, and rises only when it uses a feature
// of a later one:
//
//	1  the first
//	2  adds the write-ahead ring
const FormatVersion = 2

// The buckets of a world's file. docs/format.md describes their keys and values.
const (
	BucketMeta       = "meta"       // small and often read: version, shape, journal head, index root
	BucketCatalog    = "catalog"    // the block table, the ids ever stored, the epochs
	BucketJournal    = "journal"    // commits since the last checkpoint
	BucketRing       = "ring"       // the write-ahead ring, which holds the newest of those
	BucketAside      = "aside"      // journal entries whose target was damaged
	BucketIndex      = "index"      // the tree that lists what must exist
	BucketRegions    = "regions"    // blobs of chunks
	BucketHeightmaps = "heightmaps" // one blob for each tile
	BucketComponents = "components" // one set for each chunk
	BucketHistory    = "history"    // old values, and who replaced them
	BucketRecords    = "records"
)
