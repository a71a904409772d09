package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
	"github.com/voxeldb/voxeldb/store"
)

// An upgrade writes a world of one format version, pending journal included,
// into an empty store in the next. It returns the digest of what it read, which
// is the same in every format.
type upgrade func(ctx context.Context, from, to kv.Store) (digest string, err error)

// upgrades[0] leads from format version 1 to 2, upgrades[1] from 2 to 3, and so on
// up to schema.FormatVersion.
var upgrades []upgrade

// Upgrade brings the world at path to the current file format, one version at a
// time. If it is there already it is left alone, and [Options.Output] gets a copy
// as from [Compact].
func Upgrade(ctx context.Context, path string, opts *Options) (*Result, error) {
	j := newJob(path, opts)
	result, err := j.upgrade(ctx, upgrades, func(file string) (digest string, err error) {
		err = viewFile(file, func(tx *store.Tx) error {
			digest, err = tx.Digest(ctx, nil)
			return err
		})
		return digest, err
	})
	if err == nil && !result.Rewritten && !j.inPlace() {
		return Compact(ctx, path, opts)
	}
	return result, err
}

// upgrade runs the steps that the world needs, and checks that the result has
// the digest that the first of them read.
func (j *job) upgrade(ctx context.Context, steps []upgrade, digestOf func(file string) (string, error)) (*Result, error) {
	from, err := boltkv.Open(j.path, boltkv.Options{ReadOnly: j.readOnly()})
	if err != nil {
		return nil, within(j.path, err)
	}
	j.holdLock(from.Close)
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
	todo, want := steps[version-1:], ""
	for n, step := range todo {
		next, digest, err := j.upgradeOnce(ctx, step, from, version+1)
		want = cmp.Or(want, digest)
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
	if got, err := digestOf(j.stage.Path(j.latest())); err != nil || got != want {
		return nil, errors.Join(fmt.Errorf("%w: its digest is %q, not %q", ErrMismatch, got, want), err)
	}
	return j.publish(ctx, true)
}

func closeIfOpen(s *boltkv.Store) error {
	if s == nil {
		return nil
	}
	return s.Close()
}

// upgradeOnce runs one step into the next file. The caller must close that file if
// it is not nil, even after an error.
func (j *job) upgradeOnce(ctx context.Context, step upgrade, from kv.Store, want uint32) (to *boltkv.Store, digest string, err error) {
	if to, err = boltkv.Create(j.nextFile(), boltkv.Options{NoSync: true}); err != nil {
		return nil, "", err
	}
	digest, err = step(ctx, from, to)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return to, "", err
	}
	if got, err := versionOf(to); got != want {
		return to, "", errors.Join(fmt.Errorf("%w: it has version %d", ErrMismatch, got), err)
	}
	return to, digest, nil
}

func versionOf(s kv.Store) (version uint32, err error) {
	err = s.View(func(r kv.Reader) error {
		version, err = disk.ReadVersion(r)
		return err
	})
	return version, err
}
