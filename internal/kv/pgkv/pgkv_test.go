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
		return kvtest.Subject{Store: s, Reopen: func() kv.Store { return open(false) }, ReopenReadOnly: func() kv.Store { return open(true) }}
	})
}
