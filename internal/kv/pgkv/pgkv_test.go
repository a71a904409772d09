package pgkv_test

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/kvtest"
	"github.com/voxeldb/voxeldb/internal/kv/pgkv"
	"github.com/voxeldb/voxeldb/internal/test/pgtest"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
)

func TestConformance(t *testing.T) {
	cluster := pgkv.Cluster{Pool: pgtest.Pool(t, pgtest.URL(t)), Holder: "test", Lease: time.Minute, Retry: time.Minute}
	kvtest.Run(t, func(t *testing.T) kvtest.Subject {
		name := rand.Text()
		open := func(readOnly bool) kv.Store {
			s, err := cluster.Open(t.Context(), name, pgkv.Options{ReadOnly: readOnly, CacheBytes: 64 << 10, Preload: "a", ReadAhead: "a"})
			storetest.Check(t, err)
			return s
		}
		s := open(false)
		storetest.Check(t, s.Apply(kv.Batch{{Bucket: "none", Key: []byte("k")}})) // from now on it exists
		return kvtest.Subject{Store: s, Remote: true, Reopen: func() kv.Store { return open(false) }, ReopenReadOnly: func() kv.Store { return open(true) }}
	})
}

func TestPrefetchFetchesNoMoreThanTheCacheHolds(t *testing.T) {
	const cacheBytes, values = 256 << 10, 100
	proxy := pgtest.NewProxy(t, pgtest.URL(t))
	cluster := pgkv.Cluster{Pool: pgtest.Pool(t, proxy.URL), Holder: "test", Lease: time.Minute, Retry: time.Minute}
	s, err := cluster.Open(t.Context(), "w", pgkv.Options{CacheBytes: cacheBytes})
	storetest.Check(t, err)
	defer func() { _ = s.Close() }()
	var b kv.Batch
	for i := range byte(values) {
		b.Put("a", []byte{i}, make([]byte, cacheBytes/8))
	}
	storetest.Check(t, s.Apply(b))
	found := 0
	readAll := func(r kv.Reader) {
		found = 0
		for _, op := range b {
			if value, _ := r.Get("a", op.Key); len(value) == len(op.Value) {
				found++
			}
		}
	}
	if s.Prefetch(readAll); proxy.Answered.Load() > 2*cacheBytes {
		t.Errorf("%d bytes were fetched for a cache of %d", proxy.Answered.Load(), cacheBytes)
	}
	storetest.Check(t, s.View(func(r kv.Reader) error { readAll(r); return nil }))
	storetest.Equal(t, "values", found, values)
}
