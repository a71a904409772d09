// Package bridge gives the packages built on store the few operations that store
// does not export. Go has no friend packages, so store assigns these functions
// when it is initialised.
package bridge

import (
	"context"
	"image/color"
	"iter"

	"github.com/voxeldb/voxeldb/internal/format/bulk"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/picture"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// A World is a *store.World.
type World interface{ Path() string }

// An Options is a *store.Options, which has no exported method to name it by.
type Options any

// A Tx is a *store.Tx whose function is still running.
type Tx interface{ Shape() schema.Shape }

// A Snapshot reads the items of one commit. Package snapshot documents the
// methods, except Export.
type Snapshot interface {
	item.Reader
	Stat(item.Key) (item.Stamp, error)
	Changes(keys item.Range, since uint64) iter.Seq2[item.Stamp, error]
	Horizon() (uint64, error)
	ExportChanges(keys item.Range, since uint64) iter.Seq2[item.Stored, error]
	Migrations() ([]string, error)
	Stepper(ctx context.Context, keys item.Range, since uint64, steps int64, progress func(done, total int64)) (func(), error)
	// Export describes the whole commit, for writing to another file.
	Export() bulk.World
}

// A Viewer is a *surface.Viewer.
type Viewer interface {
	Look(ctx context.Context, heights item.Key) (*picture.Patch, error)
}

// MapColors returns the colour that each block has on a map.
var MapColors func(*schema.BlockTable) func(voxel.BlockID) color.RGBA

// Operations on a transaction.
var (
	// SnapshotOf returns the commit that a transaction reads, without its own writes.
	SnapshotOf func(Tx) Snapshot
	// Put replaces an item in an Update, or deletes it if the value is nil. The
	// caller must keep heights, components and the stored ids consistent. History does not
	// record it, so it is only for filling a new world.
	Put func(Tx, item.Key, item.Value)
	// DimensionOf returns the number of the dimension that a transaction is in.
	DimensionOf func(Tx) item.Dimension
	// NoteStored counts ids as having been stored, so that no new name gets one.
	NoteStored func(Tx, []voxel.BlockID) error
	// Interrupt makes the reads of a View fail once a context is done, unless they are cache hits.
	Interrupt func(context.Context, Tx)
	// ViewerOf returns what finds the columns that a map shows, as surface.NewViewer does.
	ViewerOf func(tx Tx, blocks *schema.BlockTable, below *int, depths bool) Viewer
)

// Operations on a world.
var (
	// Newest returns the newest commit, which stays readable until the world closes.
	Newest func(World) Snapshot
	// CheckOptions returns the error that opening any world with some options would.
	CheckOptions func(Options) error
	// OpenOn opens the world in a store, which it takes over, and closes if it fails. The name is its Path.
	OpenOn func(s kv.Store, name string, o Options) (World, error)
	// Describe names a world in a message: its path, or what it is if it has none.
	Describe func(World) string
	// FileOf returns the file that a world reads, which a fork shares with its template, or
	// "" if there is none. What is written from the world must spare it, and be as private.
	FileOf func(World) string
	// HostOf returns the store that a world, or else its template, has in a database, or nil.
	HostOf func(World) kv.Hosted
	// SetAlias makes a temporary copy that is opened with these options go by its original's path.
	SetAlias func(Options, string)
	// CheckOpen returns ErrClosed if a world has closed.
	CheckOpen func(World) error
	// Lifetime returns a context that is done once a world has closed, or its dimension
	// has been dropped.
	Lifetime func(World) context.Context
	// TrySync makes the commits so far durable if it can. A failure is left for the
	// world's next Update, Sync or Close to report.
	TrySync func(World)
	// RaiseFormat gives a world at least a version of the format. A rewrite calls it
	// with the version of its source.
	RaiseFormat func(World, disk.Version) error
	// AwaitPurge waits until a world that has just been opened has freed the space of the
	// dimensions that were dropped before.
	AwaitPurge func(World)
	// TxBytes returns the memory that one Update may take.
	TxBytes func(World) int64
)

// Operations for the reliability tests.
var (
	// Checkpoint runs a checkpoint, and waits for it.
	Checkpoint func(context.Context, World) error
	// StartCheckpoint starts one in the background, where it races Updates.
	StartCheckpoint func(World)
	// Discard closes a world's file without saving anything, as a crash would.
	Discard func(World) error
	// SetRingBytes changes the size of the ring that WAL asks for, so that it fills sooner.
	SetRingBytes func(Options, int)
	// Disk returns the items as they are stored, without the cache or the journal.
	Disk func(World) *disk.Items
)
