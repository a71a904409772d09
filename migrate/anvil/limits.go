package anvil

// The limits on input, all inclusive. Packages nbt and mca have two more each.
const (
	maxPalette    = 1 << 16   // entries of one palette
	maxBiomeCells = 1 << 14   // of one column, 4096 blocks high
	maxRegion     = 1<<22 - 1 // the last whose blocks have 32-bit coordinates

	minSectionY, maxSectionY = -128, 127
)
