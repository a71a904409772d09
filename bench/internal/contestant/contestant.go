// Package contestant puts voxeldb, its peers and the floors behind one interface.
// The peers are our implementations of other systems' designs, not the products.
package contestant

import (
	"time"

	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
)

// A Store is an open world. Only ReadChunk is safe for concurrent use.
type Store interface {
	terrain.Reader
	// Put stores chunks of w in one durable batch.
	Put(w *terrain.World, positions []chunk.Pos) error
	// Load decodes chunks into the cache, on all cores.
	Load(positions []chunk.Pos) error
	// Settle brings the files to the state that they have in a long-running server.
	Settle() error
	// Apply commits edits to stored chunks as one durable batch.
	Apply(edits []terrain.Edit) error
	// Close may be called again.
	Close() error
}

// Options say how to open a Store.
type Options struct {
	Shape        schema.Shape
	CacheBytes   int64
	SyncInterval time.Duration // for voxeldb only
}

// A Kind is one way to store a world in a directory of its own.
type Kind struct {
	Name string
	// Open starts a new world if the directory is empty.
	Open func(dir string, o Options) (Store, error)
	// Compact makes a closed world as small as its engine can.
	Compact func(dir string) error
}

// Peers are what voxeldb is compared with.
var Peers = []Kind{SQLite, LevelDB, RegionFiles}
