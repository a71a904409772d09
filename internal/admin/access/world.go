// Package access gives one interface for reading a world, and one for writing to it, whether this process opens
// the file or asks the server that has it open. It holds both the client and the
// server of the admin socket's protocol.
package access

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/internal/admin/socket"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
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

// ErrUnreachable accompanies [store.ErrLocked] when a world is in use and its admin
// socket cannot be used either.
var ErrUnreachable = errors.New("its server cannot be reached")

// ReadOptions suit one pass over a world, for which a large cache would only take memory.
func ReadOptions() store.Options { return store.Options{ReadOnly: true, CacheBytes: 32 << 20} }

// Open opens the world at path for reading or, if it is in use, finds its server.
func Open(ctx context.Context, path string) (World, error) {
	w, err := store.OpenContext(ctx, path, new(ReadOptions()))
	if err == nil {
		return local{world: w, path: path}, nil
	}
	if !errors.Is(err, store.ErrLocked) || dburl.Is(path) { // a world in a database has no socket
		return nil, err
	}
	return reachServer(ctx, path, "admin.Serve(world)")
}

// reachServer finds the server of a world in use. If it has no socket, the error advises a call.
func reachServer(ctx context.Context, path, serve string) (client, error) {
	c, err := findServer(ctx, path)
	switch {
	case err == nil:
		return c, nil
	case errors.Is(err, socket.ErrNoListener):
		err = fmt.Errorf("it has no admin socket; have it call %s from package store/admin, or stop it", serve)
	case errors.Is(err, fs.ErrPermission):
		err = fmt.Errorf("%w; run this as the user that the server runs as", err)
	case errors.Is(err, errors.ErrUnsupported):
		err = fmt.Errorf("%w; stop the server", err)
	}
	return client{}, fmt.Errorf("%s: %w, and %w: %w", path, store.ErrLocked, ErrUnreachable, err)
}
