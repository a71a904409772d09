package remote

import (
	"context"
	"io"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// dimensionClient is the [access.Cells] of one dimension of a world that a server has open.
type dimensionClient struct {
	client client
	name   inspect.Exact
}

func (c client) In(dimension string) access.Cells {
	return dimensionClient{c, inspect.Exact(dimension)}
}

func (d dimensionClient) Blocks(ctx context.Context, unused bool, progress store.Progress) (*inspect.BlockCounts, error) {
	req := request{Route: dimensionBlocksRoute, Dimension: d.name, Unused: unused}
	return call[*inspect.BlockCounts](ctx, d.client, req, io.Discard, progress)
}

func (d dimensionClient) Peek(ctx context.Context, p voxel.Pos) (*inspect.Cell, error) {
	return call[*inspect.Cell](ctx, d.client, request{Route: dimensionPeekRoute, Dimension: d.name, At: p}, io.Discard, nil)
}

func (d dimensionClient) Render(ctx context.Context, view access.View, progress store.Progress) (*store.Map, error) {
	return d.client.render(ctx, request{Route: dimensionRenderRoute, Dimension: d.name, View: view}, progress)
}
