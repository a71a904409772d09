package access

import (
	"context"
	"io"

	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/internal/mccolumn"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/voxel"
)

// An Editor is a local or served world, for writing. Each call is one transaction, which
// rolls back if its context is done before it commits.
type Editor interface {
	// Poke and Fill set unlit cells of a block, which is a name or an id.
	Poke(ctx context.Context, by Author, p voxel.Pos, block string) (Edited, error)
	Fill(ctx context.Context, by Author, b voxel.Box, block string) (Edited, error)
	// Apply makes the edits of a batch. Errors call it by name.
	Apply(ctx context.Context, by Author, name string, batch io.Reader) (Edited, error)
	Paste(ctx context.Context, by Author, schematic string, p Placement) (Edited, error)
	// RestoreBox takes the box from the chain's dimension called source.
	RestoreBox(ctx context.Context, by Author, chain []backup.Link, source string, b voxel.Box, progress store.Progress) (Restored, error)
	Undo(ctx context.Context, by Author, f inspect.Filter, force bool) (*inspect.Undone, error)
	Close() error
}

// An Author says who makes an edit, and in which dimension.
type Author struct{ Actor, Dimension string }

// A Placement says where and how a schematic is pasted.
type Placement struct {
	At          voxel.Pos         `json:"at"`
	Orientation store.Orientation `json:"orientation"`
	SkipAir     bool              `json:"skipAir"`
}

// Edited is the result of an edit.
type Edited struct {
	Commit uint64    `json:"commit"`         // the world's, afterwards
	Edits  int       `json:"edits,omitzero"` // in a batch
	Size   voxel.Pos `json:"size,omitzero"`  // of what was pasted
}

// Restored is the result of restoring a box.
type Restored struct {
	backup.Info
	// ChunkComponents are those that the world had before. A released server leaves them at 0.
	ChunkComponents mccolumn.BoxCounts `json:"chunkComponents,omitzero"`
}
