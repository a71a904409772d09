// Package contestant puts voxeldb, its peers and the floors behind one interface.
// The peers are our implementations of other systems' designs, not the products.
package contestant

import (
	"context"
	"errors"
	"time"

	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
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
	// PutColumn stores a column of a new world in one batch.
	PutColumn(c terrain.Column) error
	// Close may be called again.
	Close() error
}

// A Holder is a Store in PostgreSQL.
type Holder interface {
	Store
	// Hold decodes the chunks of a box into the cache, as when a player arrives.
	Hold(box voxel.Box) error
}

// ErrAbsent means that a Store does not have the cells that it was asked for.
var ErrAbsent = errors.New("not stored")

// A World is the Store of a version of voxeldb. All of it is safe for concurrent use.
type World interface {
	Store
	terrain.HeightReader
	Peek(p voxel.Pos) (voxel.Cell, error)
	Sync() error
	Progress() Progress
	// InView calls fn inside one View.
	InView(fn func(Summer) error) error
	// Tick plays the turns in one Update, and then fetches the changed chunks in a
	// View. It fails if it reads a wrong cell.
	Tick(t terrain.Tick) error
	// Player returns a record that Tick saved, or the zero Player.
	Player(key string) (terrain.Player, error)
}

// Progress is the part of voxeldb's statistics that workloads steer by.
type Progress struct {
	Checkpoints  uint64
	JournalBytes int64
}

// A Summer peeks at each position, and adds up the cells.
type Summer func(positions []voxel.Pos) (uint64, error)

// An Importer converts a game's own files to a world in an empty directory.
type Importer func(ctx context.Context, source, dir string) error

// Options say how to open a Store.
type Options struct {
	Shape      schema.Shape
	CacheBytes int64
	// SyncInterval is voxeldb's option. If it is set, goleveldb syncs only when it
	// closes. The other peers ignore it.
	SyncInterval time.Duration
	// WAL is voxeldb's option.
	WAL bool
	// Sparse makes ReadChunk give empty cells for what is not stored.
	Sparse bool
}

// A Kind is one way to store a world in a directory of its own. Those that use PostgreSQL
// are given the URL of a schema instead.
type Kind struct {
	Name string
	// Open starts a new world if the directory is empty.
	Open func(dir string, o Options) (Store, error)
	// Compact makes a closed world as small as its engine can.
	Compact func(dir string) error
	// ImportAnvil and ImportChunkStories are for voxeldb only.
	ImportAnvil, ImportChunkStories Importer
}

// Peers are what voxeldb is compared with.
var Peers = []Kind{SQLite, LevelDB, RegionFiles}
