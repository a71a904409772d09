package backend

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/internal/format/bulk"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
)

// A Stage is a private directory in which to write a world's file, and the means to publish
// that atomically. The methods are those of [stage.Stage].
type Stage interface {
	bulk.Stage
	// Size returns what [Size] would once the file at Path(name) is published.
	Size(name string) (int64, error)
	Unlocked() error
	KeepOriginal() (string, error)
	AsPrivateAs(source string)
	Discard()
}

// Begin is [stage.Begin] for a path that may be a URL. It then holds that world's lease until
// Discard, and ctx also bounds Publish.
func Begin(ctx context.Context, dest string, overwrite bool) (Stage, error) {
	if !dburl.Is(dest) {
		return inFolder(stage.Begin(dest, overwrite))
	}
	u, err := parse(dest)
	if err != nil {
		return nil, err
	}
	host, err := Postgres.OpenStore(ctx, u, false)
	if err != nil {
		return nil, err
	}
	if !host.Empty() && !overwrite {
		return nil, errors.Join(stage.PathError("create", dest, fs.ErrExist), host.Close())
	}
	s, err := inDatabase(ctx, u, host, func() { _ = host.Close() }) // a lease lapses by itself
	if err != nil {
		return nil, errors.Join(err, host.Close())
	}
	return s, nil
}

// BeginDryRun is [Begin] for a Stage that must not be published. It refuses the same
// destinations, but takes no lease and writes nothing to a database.
func BeginDryRun(ctx context.Context, dest string, overwrite bool) (Stage, error) {
	if !dburl.Is(dest) {
		return Begin(ctx, dest, overwrite)
	}
	u, err := parse(dest)
	if err != nil {
		return nil, err
	}
	watcher, err := Postgres.Watch(ctx, u)
	if err != nil {
		return nil, err
	}
	defer watcher.Close()
	switch status, err := watcher.Status(ctx); {
	case err != nil:
		return nil, err
	case status.Locked != nil:
		return nil, status.Locked
	case status.Version != "" && !overwrite:
		return nil, stage.PathError("create", dest, fs.ErrExist)
	}
	return inDatabase(ctx, u, nil, func() {})
}

// BeginReplace is [stage.BeginReplace] for the world at a path that may be a URL.
func BeginReplace(ctx context.Context, dest string, w bridge.World) (Stage, error) {
	if !dburl.Is(dest) {
		return inFolder(stage.BeginReplace(dest))
	}
	u, err := parse(dest)
	if err != nil {
		return nil, err
	}
	return inDatabase(ctx, u, bridge.HostOf(w), func() {})
}

type fileStage struct{ *stage.Stage }

func inFolder(s *stage.Stage, err error) (Stage, error) {
	if err != nil {
		return nil, err
	}
	return fileStage{s}, nil
}

func (s fileStage) Size(name string) (int64, error) { return Size(context.Background(), s.Path(name)) }

// A databaseStage is in the system's temporary directory, and publishes a file by uploading it.
type databaseStage struct {
	*stage.Temporary
	ctx     context.Context
	url     dburl.URL
	host    kv.Hosted // the destination's writer, unless this is a dry run
	release func()
	keepAs  string
}

func inDatabase(ctx context.Context, u dburl.URL, host kv.Hosted, release func()) (Stage, error) {
	dir, err := stage.NewTemporary()
	if err != nil {
		return nil, fmt.Errorf("%v is prepared in a temporary folder, which TMPDIR chooses: %w", u, err)
	}
	return &databaseStage{Temporary: dir, ctx: ctx, url: u, host: host, release: release}, nil
}

func (s *databaseStage) Dest() string { return s.url.String() }

// AsPrivateAs does nothing, because the database's grants decide who reads a world.
func (*databaseStage) AsPrivateAs(string) {}

// Unlocked does nothing, because a world in a database is replaced while its lease is held.
func (*databaseStage) Unlocked() error { return nil }

func (s *databaseStage) Discard() {
	s.Remove()
	s.release()
}

// KeepOriginal only chooses the name, which the original gets in the transaction that replaces it.
func (s *databaseStage) KeepOriginal() (string, error) {
	for n, kept := 1, s.url; ; n++ {
		kept.World = fmt.Sprintf("%s.%d.bak", s.url.World, n)
		if taken, err := s.host.NameTaken(kept.World); err != nil {
			return "", stage.PathError("keep a backup of", s.Dest(), err)
		} else if !taken {
			s.keepAs = kept.World
			return kept.String(), nil
		}
	}
}

func (s *databaseStage) Size(name string) (size int64, err error) {
	err = s.withFile(name, func(file kv.Store) error {
		return eachValue(s.ctx, file, func(op kv.Op) error {
			size += int64(len(op.Key) + len(op.Value))
			return nil
		})
	})
	return size, err
}

func (s *databaseStage) Publish(name string) error {
	err := s.withFile(name, func(file kv.Store) error {
		return s.host.Replace(s.ctx, s.keepAs, func(hidden kv.Store) error { return upload(s.ctx, hidden, file) })
	})
	if err != nil {
		return fmt.Errorf("writing %v: %w", s.url, err)
	}
	return nil
}

func (s *databaseStage) withFile(name string, fn func(kv.Store) error) error {
	file, err := boltkv.Open(s.Path(name), boltkv.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // nothing was written
	return fn(file)
}
