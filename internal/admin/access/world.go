// Package access is what the command line can ask of a world: a [World] to read, and an [Editor] to
// write. [Local] does those things to a world that this process has open, and package remote has a
// server do them.
package access

import (
	"context"
	"io"

	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/voxel"
)

// A World is a local or served world, for reading. Each call sees one commit, and its progress may be nil.
type World interface {
	Content
	// AsOf returns the content as it was.
	AsOf(Past) Content
	Info(ctx context.Context) (*inspect.Summary, error)
	History(ctx context.Context) (inspect.History, error)
	// Log is [inspect.Log].
	Log(ctx context.Context, dimension string, f inspect.Filter, limit int, emit func(inspect.Entry) error) (more bool, err error)
	// PlanUndo is a dry run of [Editor.Undo].
	PlanUndo(ctx context.Context, dimension string, f inspect.Filter, force bool) (*inspect.Undone, error)
	Close() error
}

// Content is what can be asked about the past of a [World] as well as about its present.
type Content interface {
	// Cells peeks at and draws the main dimension, and counts the blocks of all.
	Cells
	// In returns the cells of one dimension. If there is none of that name, their
	// methods give [store.ErrNoDimension].
	In(dimension string) Cells
	Digest(ctx context.Context, progress store.Progress) (Digest, error)
	Backup(ctx context.Context, dst io.Writer, opts backup.Options) (backup.Info, error)
	// Read calls fn with a world to read, which has at least a part of this one.
	Read(ctx context.Context, p Part, fn func(*store.World) error) error
}

// Cells are what can be asked about one dimension as well as about a [World].
type Cells interface {
	// Blocks counts blocks. With unused, it lists the named types that no cell has too.
	Blocks(ctx context.Context, unused bool, progress store.Progress) (*inspect.BlockCounts, error)
	Peek(ctx context.Context, p voxel.Pos) (*inspect.Cell, error)
	Render(ctx context.Context, view View, progress store.Progress) (*store.Map, error)
}

// A View is what a map shows, as in [store.RenderOptions].
type View struct {
	Box   *voxel.Box `json:"box"`
	Scale float64    `json:"scale"`
	Below *int       `json:"below,omitzero"`
}

// A Digest is the hash of a commit's content.
type Digest struct {
	Digest string `json:"digest"`
	Commit uint64 `json:"commit"`
}

// ReadOptions suit one pass over a world, for which a large cache would only take memory.
func ReadOptions() store.Options { return store.Options{ReadOnly: true, CacheBytes: 32 << 20} }
