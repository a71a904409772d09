package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/internal/disk"
	"github.com/voxeldb/voxeldb/internal/errs"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
	"github.com/voxeldb/voxeldb/store"
)

// An upgrade writes a world of one format version, pending journal included,
// into an empty store in the next.
type upgrade func(ctx context.Context, from, to kv.Store) error

// upgrades[n] leads from format version n+1, so there is one fewer of them than
// schema.FormatVersion.
var upgrades []upgrade

// Upgrade brings the world at path to the current file format, one version at a
// time. It does nothing, and writes no output, if it is there already.
func Upgrade(ctx context.Context, path string, opts *Options) (*Result, error) {
	return newJob(path, opts).upgrade(ctx, upgrades, func(file string) error {
		return inspect(file, func(tx *store.Tx) error {
			_, err := tx.Digest(ctx, nil)
			return err
		})
	})
}

// upgrade runs the steps that the world needs, and then has check read the result.
func (j *job) upgrade(ctx context.Context, steps []upgrade, check func(file string) error) (*Result, error) {
	from, err := boltkv.Open(j.path, boltkv.Options{ReadOnly: j.readOnly()})
	if err != nil {
		return nil, within(j.path, err)
	}
	j.unlock = from.Close
	defer j.end()
	version, err := versionOf(from)
	switch latest := uint32(len(steps) + 1); {
	case err != nil:
		return nil, within(j.path, err)
	case version > latest:
		return nil, within(j.path, errs.NewerFormat(version, latest))
	case version == latest:
		return &j.Result, nil
	}
	if err := j.begin(); err != nil {
		return nil, err
	}
	todo := steps[version-1:]
	for n, step := range todo {
		next, err := j.upgradeOnce(ctx, step, from, version+1)
		if n > 0 {
			err = errors.Join(err, from.Close())
		}
		if n == len(todo)-1 || err != nil {
			err = errors.Join(err, closeIfOpen(next))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: upgrading from format version %d: %w", j.path, version, err)
		}
		from, version = next, version+1
		j.phase(n, len(todo))(1, 1)
	}
	if err := check(j.stage.Path(j.latest())); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrMismatch, err)
	}
	return j.publish(ctx, true)
}

func closeIfOpen(s *boltkv.Store) error {
	if s == nil {
		return nil
	}
	return s.Close()
}

// upgradeOnce returns the next file, open, even with an error.
func (j *job) upgradeOnce(ctx context.Context, step upgrade, from kv.Store, want uint32) (*boltkv.Store, error) {
	to, err := boltkv.Create(j.nextFile(), boltkv.Options{NoSync: true})
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(step(ctx, from, to), ctx.Err()); err != nil {
		return to, err
	}
	if got, err := versionOf(to); got != want {
		return to, errors.Join(fmt.Errorf("%w: it has version %d", ErrMismatch, got), err)
	}
	return to, nil
}

func versionOf(s kv.Store) (version uint32, err error) {
	err = s.View(func(r kv.Reader) error {
		version, err = disk.ReadVersion(r)
		return err
	})
	return version, err
}
