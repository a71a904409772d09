// Package backend does for a world's path what depends on where the world lives: in a file or,
// if the path is a URL, in PostgreSQL.
//
// A new world is always written and checked as a file in a [Stage]. Only publishing it differs.
package backend

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// A Driver reaches the worlds in a database. Its errors name the world.
type Driver interface {
	// OpenWorld opens a world as store.Open does.
	OpenWorld(context.Context, dburl.URL, bridge.Options) (bridge.World, error)
	// OpenStore opens a world's store. A writer gets an empty one if the world is missing.
	OpenStore(ctx context.Context, u dburl.URL, readOnly bool) (kv.Hosted, error)
	// Watch returns a Watcher, which connects when it is first asked.
	Watch(context.Context, dburl.URL) (Watcher, error)
}

// A Watcher asks about a world without opening it. Between calls it keeps a connection, but no transaction.
type Watcher interface {
	Status(context.Context) (kv.Status, error)
	Close()
}

// Postgres is assigned by package store/postgres, so that only the programs that import that depend on pgx.
var Postgres Driver

func parse(url string) (dburl.URL, error) {
	u, err := dburl.ParseWorld(url)
	if err == nil && Postgres == nil {
		err = fmt.Errorf("%v: this program cannot reach PostgreSQL; it must import package store/postgres", u)
	}
	return u, err
}

// OpenWorld opens the world at a URL.
func OpenWorld(ctx context.Context, url string, o bridge.Options) (bridge.World, error) {
	u, err := parse(url)
	if err != nil {
		return nil, err
	}
	return Postgres.OpenWorld(ctx, u, o)
}

// Watch returns a Watcher of the world at a URL, which need not exist.
func Watch(ctx context.Context, url string) (Watcher, error) {
	u, err := parse(url)
	if err != nil {
		return nil, err
	}
	return Postgres.Watch(ctx, u)
}

// Read calls fn with one state of the store at a URL. It takes no lease.
func Read[T any](ctx context.Context, url string, fn func(kv.Hosted) (T, error)) (result T, err error) {
	u, err := parse(url)
	if err != nil {
		return result, err
	}
	s, err := Postgres.OpenStore(ctx, u, true)
	if err != nil {
		return result, err
	}
	result, err = fn(s)
	if err = errors.Join(err, s.Close()); err != nil {
		err = fmt.Errorf("%v: %w", u, err)
	}
	return result, err
}

// Size returns the bytes that the world at path takes, without a database's own overhead.
func Size(ctx context.Context, path string) (int64, error) {
	if dburl.Is(path) {
		return Read(ctx, path, kv.Hosted.Size)
	}
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// Exists reports whether a regular file or a database's world is known to be at path.
func Exists(ctx context.Context, path string) bool {
	if dburl.Is(path) {
		found, _ := Read(ctx, path, func(kv.Hosted) (bool, error) { return true, nil })
		return found
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// CheckApart is [stage.CheckApart] for paths that may be URLs. The servers say whether two
// URLs lead to one world.
func CheckApart(ctx context.Context, dest string, sources ...string) error {
	if !dburl.Is(dest) {
		return stage.CheckApart(dest, sources...)
	}
	to, err := parse(dest)
	if err != nil {
		return err
	}
	for _, source := range sources {
		if from, _ := dburl.Parse(source); from.World == to.World {
			if err := checkIdentity(ctx, dest, from.String(), func() (string, error) { return Read(ctx, source, kv.Hosted.Identity) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// CheckApartFrom is [CheckApart] for a source that is open.
func CheckApartFrom(ctx context.Context, dest string, w bridge.World) error {
	if host := bridge.HostOf(w); host != nil && dburl.Is(dest) {
		return checkIdentity(ctx, dest, bridge.Describe(w), host.Identity)
	}
	return CheckApart(ctx, dest, bridge.FileOf(w))
}

func checkIdentity(ctx context.Context, dest, source string, identity func() (string, error)) error {
	written, err := Read(ctx, dest, kv.Hosted.Identity)
	var read string
	if err == nil {
		read, err = identity()
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err == nil && read == written:
		return stage.OccupiedError(fmt.Sprintf("%s is the same as %s, which is being read; choose another destination", dburl.Redact(dest), source))
	}
	return err
}
