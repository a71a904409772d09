// Package bridge lets the packages built on store reach what it does not export.
// Package store sets these functions when it is initialised.
package bridge

import (
	"context"

	"github.com/voxeldb/voxeldb/internal/draft"
	"github.com/voxeldb/voxeldb/internal/engine"
	"github.com/voxeldb/voxeldb/internal/snapshot"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// A World is a *store.World.
type World interface{ Path() string }

// A Tx is a *store.Tx whose function is still running.
type Tx interface{ Shape() schema.Shape }

var (
	// Engine returns the engine of a world.
	Engine func(World) *engine.Engine
	// Lifetime returns a context that is done once a world has closed.
	Lifetime func(World) context.Context
	// Snapshot returns the commit that a transaction reads, without its own writes.
	Snapshot func(Tx) *snapshot.Snapshot
	// Draft returns the writes of an Update. Whoever changes items through it
	// must keep the rules that a Tx would.
	Draft func(Tx) *draft.Draft
	// NoteStored counts ids as having been stored, so that no new name gets one.
	NoteStored func(Tx, []voxel.BlockID) error
)
