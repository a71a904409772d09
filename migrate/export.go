package migrate

import (
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// ExportOptions say how to export a world. Nil and the zero value are safe defaults.
type ExportOptions struct {
	// Box is the part of the world to export. Nil is all of it.
	Box *voxel.Box

	// Overwrite replaces an existing destination, unless it is a world in use.
	// Otherwise an existing one is an [io/fs.ErrExist].
	Overwrite bool

	// Progress follows the whole export. It may be nil.
	Progress store.Progress
}
