package anvil

import (
	"fmt"

	"github.com/voxeldb/voxeldb/store"
)

// The limits on input, all inclusive. Package nbt has two more.
const (
	maxDocumentBytes     = 64 << 20  // of one column or level.dat, compressed or not
	maxZippedRegionBytes = 512 << 20 // of a region file that a zip has compressed
	maxPalette           = 1 << 16   // entries of one palette
	maxBiomeCells        = 1 << 14   // of one column, 4096 blocks high
	maxRegion            = 1<<22 - 1 // the last whose blocks have 32-bit coordinates

	minSectionY, maxSectionY = -128, 127
)

var errDocumentSize = fmt.Errorf("%w: more than %d MiB once decompressed", store.ErrTooLarge, maxDocumentBytes>>20)
