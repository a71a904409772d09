package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/voxel"
)

// client is a [access.World] and an [access.Editor] that a server has open.
type client struct {
	path     string       // as it was given
	resolved string       // from stage.RealPath
	past     *access.Past // set by AsOf
}

func (c client) Info(ctx context.Context) (*inspect.Summary, error) {
	s, err := call[inspect.Summary](ctx, c, request{Route: infoRoute}, io.Discard, nil)
	if s.Path = c.path; s.Dimensions == nil { // The server is older than dimensions, so its world has only one.
		s.Dimensions = []inspect.Dimension{{Shape: s.Shape, Chunks: s.Chunks, Regions: s.Regions, Extent: s.Extent}}
	}
	return &s, err
}

func (c client) Blocks(ctx context.Context, unused bool, progress store.Progress) (*inspect.BlockCounts, error) {
	return call[*inspect.BlockCounts](ctx, c, request{Route: blocksRoute, Unused: unused}, io.Discard, progress)
}

func (c client) Peek(ctx context.Context, p voxel.Pos) (*inspect.Cell, error) {
	return call[*inspect.Cell](ctx, c, request{Route: peekRoute, At: p}, io.Discard, nil)
}

func (c client) Render(ctx context.Context, view access.View, progress store.Progress) (*store.Map, error) {
	return c.render(ctx, request{Route: renderRoute, View: view}, progress)
}

func (c client) render(ctx context.Context, req request, progress store.Progress) (*store.Map, error) {
	if req.View.Below != nil {
		req.Route = renderBelowRoute
	}
	var pixels bytes.Buffer
	m, err := call[mapResult](ctx, c, req, &pixels, progress)
	if err != nil {
		return nil, err
	}
	img := &image.NRGBA{Pix: pixels.Bytes(), Stride: 4 * m.Width, Rect: image.Rect(0, 0, m.Width, m.Height)}
	if m.Width < 0 || img.Stride*m.Height != len(img.Pix) {
		return nil, fmt.Errorf("%s: %w: the map is not of the size that it gave", c.path, errProtocol)
	}
	return &store.Map{Image: img, Box: m.Box, Scale: m.Scale}, nil
}

func (c client) Digest(ctx context.Context, progress store.Progress) (access.Digest, error) {
	return call[access.Digest](ctx, c, request{Route: digestRoute}, io.Discard, progress)
}

func (c client) Backup(ctx context.Context, dst io.Writer, opts backup.Options) (backup.Info, error) {
	req := request{Route: backupRoute, Since: opts.Since}
	if opts.WithoutHistory {
		req.Route = bareBackupRoute
	}
	return call[backup.Info](ctx, c, req, dst, opts.Progress)
}

func (client) Close() error { return nil }

// Read restores the part to a temporary file. The file is deleted as soon as it is open, so
// that a command which is killed later leaves nothing behind.
func (c client) Read(ctx context.Context, p access.Part, fn func(*store.World) error) error {
	dir, err := os.MkdirTemp("", "voxeldb-")
	if err != nil {
		return err
	}
	var w *store.World
	path, opts := filepath.Join(dir, "part.db"), new(access.ReadOptions())
	bridge.SetAlias(opts, c.path)
	_, err = access.RestorePiped(ctx, c.path, path, nil, func(dst io.Writer) error {
		_, err := call[struct{}](ctx, c, request{Route: partRoute, Part: p}, dst, nil)
		return err
	})
	if err == nil {
		w, err = store.Open(path, opts)
	}
	_ = os.RemoveAll(dir) // The system clears its temporary files in the end.
	if err != nil {
		return err
	}
	return errors.Join(fn(w), w.Close())
}
