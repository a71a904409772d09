package access

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// dimensionClient is the [Cells] of one dimension of a world that a server has open.
type dimensionClient struct {
	client client
	name   []byte
}

func (c client) In(dimension string) Cells { return dimensionClient{c, []byte(dimension)} }

func (d dimensionClient) Blocks(ctx context.Context, unused bool, progress store.Progress) (*inspect.BlockCounts, error) {
	req := request{Route: dimensionBlocksRoute, Dimension: d.name, Unused: unused}
	counts, err := call[*inspect.BlockCounts](ctx, d.client, req, io.Discard, progress)
	return counts, d.explain(err)
}

func (d dimensionClient) Peek(ctx context.Context, p voxel.Pos) (*inspect.Cell, error) {
	cell, err := call[*inspect.Cell](ctx, d.client, request{Route: dimensionPeekRoute, Dimension: d.name, At: p}, io.Discard, nil)
	return cell, d.explain(err)
}

func (d dimensionClient) Render(ctx context.Context, view View, progress store.Progress) (*store.Map, error) {
	m, err := d.client.render(ctx, request{Route: dimensionRenderRoute, Dimension: d.name, View: view}, progress)
	return m, d.explain(err)
}

// explain replaces the error of a server that does not know the route.
func (d dimensionClient) explain(err error) error {
	if errors.Is(err, errors.ErrUnsupported) {
		return fmt.Errorf("%s: %w: its server's voxeldb has no dimensions; upgrade the server", d.client.path, errors.ErrUnsupported)
	}
	return err
}
