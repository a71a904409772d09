package access

import (
	"cmp"
	"context"
	"io"
	"iter"

	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/stream"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Part is what a command needs of a world, so that only that crosses the socket. It
// always has the block table and the table of dimensions, and never the history. The zero
// value is all the content.
type Part struct {
	Dimension *inspect.Exact `json:"dimension,omitzero"` // nil for all
	Box       *voxel.Box     `json:"box,omitzero"`       // of Dimension; nil for all of it
	NoRecords bool           `json:"noRecords,omitzero"`
}

// keys has whole columns of chunks, so that the heights stay true. For a dimension that
// is missing or a box that is too wide it has no chunks, and whoever uses the part reports that.
func (p Part) keys(layout item.Layout) item.Range {
	if p.Dimension == nil {
		return item.World
	}
	ranges := []item.Range{item.OfKind(item.Dimensions), item.OfKind(item.Blocks), item.OfKind(item.StoredIDs), item.OfKind(item.Migration)}
	if !p.NoRecords {
		ranges = append(ranges, item.OfKind(item.Record))
	}
	if d, found := layout.Named(string(*p.Dimension)); found {
		world := d.Shape.Bounds()
		columns := *cmp.Or(p.Box, &world)
		columns.Min.Y, columns.Max.Y = world.Min.Y, world.Max.Y
		spans, _ := space.Split(d.Shape, columns)
		for _, span := range spans {
			ranges = append(ranges, span.Keys(d.Number, item.Cells), span.Keys(d.Number, item.Components), span.Keys(d.Number, item.Heights))
		}
	}
	return item.Union(ranges)
}

// write writes p of a commit as a full backup. That passes for the whole world, so it must not be kept.
// Horizon returns the commit up to which c has forgotten its deletions.
func (p Part) write(ctx context.Context, dst io.Writer, c bridge.Commit, horizon func() (uint64, error)) error {
	out := stream.NewWriter(dst, c.Header)
	var newestDeletion uint64
	for it, err := range c.Items(p.keys(c.Layout)) {
		if err = cmp.Or(err, ctx.Err()); err == nil && it.Payload != nil {
			err = out.Item(it)
		} else {
			newestDeletion = max(newestDeletion, it.Commit)
		}
		if err != nil {
			return err
		}
	}
	forgotten, err := horizon()
	if err == nil {
		_, err = out.Finish(min(max(forgotten, newestDeletion), c.Header.Head))
	}
	return err
}

// Write writes p of the newest commit of w, as a full backup that must not be kept.
func (p Part) Write(ctx context.Context, dst io.Writer, w *store.World) error {
	return w.View(func(tx *store.Tx) error {
		snap := bridge.SnapshotOf(tx)
		table, err := snap.Get(item.DimensionsKey)
		if err != nil {
			return err
		}
		world := snap.Export()
		return p.write(ctx, dst, bridge.Commit{
			Header: stream.Header{World: world.Header, Epochs: world.Epochs.UpTo(world.Head), Head: world.Head},
			Layout: item.Layout{Shape: world.Header.Shape, Table: item.As[*item.DimensionTable](table)},
			Items:  func(keys item.Range) iter.Seq2[item.Stored, error] { return snap.ExportChanges(keys, 0) },
		}, world.Horizon)
	})
}

// WriteFromChain is [Part.Write] for the newest commit of a chain of backups.
func (p Part) WriteFromChain(ctx context.Context, dst io.Writer, chain []backup.Link, progress store.Progress) error {
	links := make([]bridge.Link, len(chain))
	for i, l := range chain {
		links[i] = bridge.Link(l)
	}
	return bridge.ReadChain(ctx, links, progress, func(c bridge.Commit) error {
		return p.write(ctx, dst, c, func() (uint64, error) { return c.Header.Head, nil })
	})
}
