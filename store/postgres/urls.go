package postgres

import (
	"context"
	"fmt"

	"github.com/voxeldb/voxeldb/internal/backend"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/pgkv"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
)

func init() { backend.Postgres = driver{} }

// driver lets the other packages take a URL as a world's path.
type driver struct{}

func (driver) OpenWorld(ctx context.Context, u dburl.URL, o bridge.Options) (bridge.World, error) {
	w, err := Open(ctx, u.Database, u.World, o.(*store.Options))
	if err != nil {
		return nil, err
	}
	return w, nil
}

func (driver) OpenStore(ctx context.Context, u dburl.URL, readOnly bool) (kv.Hosted, error) {
	const valueBytes = 16 << 20
	c, err := Connect(ctx, u.Database)
	if err != nil {
		return nil, err
	}
	var s *pgkv.Store
	err = c.do(u.World, func(k pgkv.Cluster) (err error) {
		s, err = k.Open(ctx, u.World, pgkv.Options{ReadOnly: readOnly, CacheBytes: valueBytes, ReadAhead: schema.BucketJournal})
		return err
	})
	if err != nil {
		c.Pool.Close()
		return nil, err
	}
	return closingStore{s, c.Pool.Close}, nil
}

func (driver) Watch(ctx context.Context, u dburl.URL) (backend.Watcher, error) {
	c, err := Connect(ctx, u.Database)
	if err != nil {
		return nil, err
	}
	return watcher{c, u.World}, nil
}

type watcher struct {
	cluster *Cluster
	name    string
}

func (w watcher) Status(ctx context.Context) (s kv.Status, err error) {
	err = w.cluster.do(w.name, func(k pgkv.Cluster) (err error) {
		s, err = k.Status(ctx, w.name)
		return err
	})
	if s.Locked != nil {
		s.Locked = fmt.Errorf("%.2000s: %w", w.cluster.path(w.name), s.Locked)
	}
	return s, err
}

func (w watcher) Close() { w.cluster.Pool.Close() }
