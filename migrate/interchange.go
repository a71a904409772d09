package migrate

import (
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// ImportOptions say how to import a world. Nil and the zero value are safe defaults.
type ImportOptions struct {
	// Overwrite replaces an existing file, unless it is a world in use.
	// Otherwise an existing file is an [io/fs.ErrExist].
	Overwrite bool

	// SkipDamaged goes on past what would be a [DamageError], and lists it in
	// [Report.Skipped]. If no block is left, the import fails with the first damage.
	SkipDamaged bool

	// Progress follows the whole import, from reading to publishing. It may be nil.
	Progress store.Progress
}

// ExportOptions say how to export a world. Nil and the zero value are safe defaults.
type ExportOptions struct {
	// Box is the part of the world to export. Nil is all of it.
	Box *voxel.Box

	// OneDimension leaves out the other dimensions, in a format that could hold them.
	// So does a Box, and so does exporting a dimension other than the main one.
	OneDimension bool

	// Overwrite replaces an existing destination, unless it is a world in use.
	// Otherwise an existing one is an [io/fs.ErrExist].
	Overwrite bool

	// Progress follows the whole export. It may be nil.
	Progress store.Progress
}

// MaxSkipped is the most entries that [Report.Skipped] holds.
const MaxSkipped = 100

// A Report says what an import or an export carried over, and what it left out.
type Report struct {
	Format     string `json:"format"`     // the name of the format's package
	Blocks     int64  `json:"blocks"`     // cells that are not air
	Chunks     int64  `json:"chunks"`     // stored chunks
	BlockTypes int64  `json:"blockTypes"` // entries of the block table
	Components int64  `json:"components"` // of cells
	Records    int64  `json:"records"`

	Notes        []string `json:"notes"`        // what is worth knowing about what came over
	Skipped      []Skip   `json:"skipped"`      // the first MaxSkipped things that did not
	SkippedTotal int64    `json:"skippedTotal"` // how many did not, listed or not
}

// A Skip is a part of the source that did not come over.
type Skip struct {
	Place string `json:"place"` // the file, and where in it
	Cause string `json:"cause"`
}

// A DamageError is a part of the source that is malformed or beyond a limit, and
// that [ImportOptions.SkipDamaged] would skip.
type DamageError struct {
	Place string // the file, and where in it
	Err   error  // the cause; beyond a limit, it matches [store.ErrTooLarge]
}

func (e *DamageError) Error() string { return e.Place + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *DamageError) Unwrap() error { return e.Err }
