package backup

import (
	"context"
	"iter"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

func init() {
	bridge.ReadChain = func(ctx context.Context, from []bridge.Link, progress func(done, total int64), fn func(bridge.Commit) error) error {
		links := make([]Link, len(from))
		for i, l := range from {
			links[i] = Link(l)
		}
		c, err := openChain(links)
		if err != nil {
			return err
		}
		defer c.close()
		header := c.newest().Header
		header.Incremental, header.Since = false, 0
		items := func(keys item.Range) iter.Seq2[item.Stored, error] { return c.items(ctx, keys, progress) }
		return fn(bridge.Commit{Header: header, Layout: c.layout, Items: items})
	}
}
