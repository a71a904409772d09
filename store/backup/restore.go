package backup

import (
	"context"

	"github.com/voxeldb/voxeldb/internal/backend"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/format/bulk"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/store"
)

// CheckOptions say how [Check] works. Nil is the zero value.
type CheckOptions struct {
	Progress       store.Progress // may be nil
	WithoutHistory bool           // as in [RestoreOptions]
}

// Check reads a chain, whose links may be in any order, and returns the error
// that restoring it would, or else what it holds.
func Check(ctx context.Context, links []Link, opts *CheckOptions) (Info, error) {
	o := arg.OrZero(opts)
	c, err := openWhole(links, o.WithoutHistory)
	if err != nil {
		return Info{}, err
	}
	defer c.close()
	for _, err := range c.items(ctx, past.Carried(o.WithoutHistory), o.Progress) {
		if err != nil {
			return Info{}, err
		}
	}
	return c.info(), nil
}

// RestoreOptions say how [Restore] works. Nil is the zero value.
type RestoreOptions struct {
	// Overwrite replaces an existing file, unless it is a world in use.
	// Otherwise an existing file is an [io/fs.ErrExist].
	Overwrite bool
	Progress  store.Progress // may be nil
	// WithoutHistory leaves out the chain's history, so that the world has history off. The
	// chain may then mix backups with and without it.
	WithoutHistory bool
}

// Restore makes a world at path from the newest commit of a chain, whose links
// may be in any order. The file appears only once every link has proved whole
// and the world has been read back. Incremental backups of the restored world
// lead on from the chain. It is as private as the file that the newest link names.
func Restore(ctx context.Context, links []Link, path string, opts *RestoreOptions) (Info, error) {
	if err := checkApart(ctx, path, links); err != nil {
		return Info{}, err
	}
	o := arg.OrZero(opts)
	c, err := openWhole(links, o.WithoutHistory)
	if err != nil {
		return Info{}, err
	}
	defer c.close()
	s, err := backend.Begin(ctx, path, o.Overwrite)
	if err != nil {
		return Info{}, err
	}
	defer s.Discard()
	last := c.newest()
	s.AsPrivateAs(last.name)
	world := bulk.World{Header: last.World, Epochs: last.Epochs, Head: last.Head, Horizon: c.horizon, Items: c.items(ctx, past.Carried(o.WithoutHistory), o.Progress)}
	for _, l := range c.all {
		world.Header.Version = max(world.Header.Version, l.World.Version)
	}
	if err := bulk.Publish(ctx, s, world, nil); err != nil {
		return Info{}, err
	}
	return c.info(), nil
}

// openWhole opens a chain in order to read all of it.
func openWhole(links []Link, withoutHistory bool) (*chain, error) {
	c, err := openChain(links)
	if err != nil || withoutHistory {
		return c, err
	}
	if err := c.checkHistory(); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}
