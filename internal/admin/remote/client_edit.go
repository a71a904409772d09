package remote

import (
	"context"
	"io"
	"os"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/voxel"
)

// edit is [call] for a route that writes. Upload, which may be nil, writes the request's data.
func edit[T any](ctx context.Context, c client, by access.Author, req request, upload func(io.Writer) error) (T, error) {
	req.Actor, req.Dimension, req.upload = inspect.Exact(by.Actor), inspect.Exact(by.Dimension), upload
	return call[T](ctx, c, req, io.Discard, nil)
}

func (c client) Poke(ctx context.Context, by access.Author, p voxel.Pos, block string) (access.Edited, error) {
	return edit[access.Edited](ctx, c, by, request{Route: pokeRoute, At: p, Block: inspect.Exact(block)}, nil)
}

func (c client) Fill(ctx context.Context, by access.Author, b voxel.Box, block string) (access.Edited, error) {
	return edit[access.Edited](ctx, c, by, request{Route: fillRoute, Box: b, Block: inspect.Exact(block)}, nil)
}

func (c client) Apply(ctx context.Context, by access.Author, name string, batch io.Reader) (access.Edited, error) {
	return edit[access.Edited](ctx, c, by, request{Route: applyRoute, Name: name}, func(dst io.Writer) error {
		_, err := io.Copy(dst, batch)
		return err
	})
}

func (c client) Paste(ctx context.Context, by access.Author, schematic string, p access.Placement) (access.Edited, error) {
	return edit[access.Edited](ctx, c, by, request{Route: pasteRoute, Name: schematic, Placement: p}, func(dst io.Writer) error {
		file, err := os.Open(schematic)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }() // Closing an input loses nothing.
		_, err = io.Copy(dst, file)
		return err
	})
}

// RestoreBox reads the chain here, and sends only the columns of the box.
func (c client) RestoreBox(ctx context.Context, by access.Author, chain []backup.Link, source string, b voxel.Box, progress store.Progress) (access.Restored, error) {
	req := request{Route: restoreRoute, Box: b, Source: inspect.Exact(source)}
	for _, l := range chain {
		req.Name = dburl.Redact(l.Name)
	}
	return edit[access.Restored](ctx, c, by, req, func(dst io.Writer) error {
		return access.Part{Dimension: &req.Source, Box: &b, NoRecords: true}.WriteFromChain(ctx, dst, chain, progress)
	})
}

func (c client) Undo(ctx context.Context, by access.Author, f inspect.Filter, force bool) (*inspect.Undone, error) {
	return edit[*inspect.Undone](ctx, c, by, request{Route: undoRoute, Filter: f, Force: force}, nil)
}
