// Package access gives one interface for reading a world, whether this process opens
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
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/voxel"
)

// A World is a local or served world, for reading. Each call sees one commit, and its progress may be nil.
type World interface {
	// Cells peeks at and draws the main dimension, and counts the blocks of all.
	Cells
	// In returns the cells of one dimension. If there is none of that name, their
	// methods give [store.ErrNoDimension].
	In(dimension string) Cells
	Info(ctx context.Context) (*inspect.Summary, error)
	Digest(ctx context.Context, progress store.Progress) (Digest, error)
	// Backup writes a full backup or, if since is set, an incremental one.
	Backup(ctx context.Context, dst io.Writer, since *backup.Info, progress store.Progress) (backup.Info, error)
	Close() error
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
	w, err := store.Open(path, new(ReadOptions()))
	if err == nil {
		return local{world: w, path: path}, nil
	}
	if !errors.Is(err, store.ErrLocked) {
		return nil, err
	}
	c, err := findServer(ctx, path)
	switch {
	case err == nil:
		return c, nil
	case errors.Is(err, socket.ErrNoListener):
		err = errors.New("it has no admin socket; have it call admin.Serve(world) from package store/admin, or stop it")
	case errors.Is(err, fs.ErrPermission):
		err = fmt.Errorf("%w; run this as the user that the server runs as", err)
	case errors.Is(err, errors.ErrUnsupported):
		err = fmt.Errorf("%w; stop the server", err)
	}
	return nil, fmt.Errorf("%s: %w, and %w: %w", path, store.ErrLocked, ErrUnreachable, err)
}
