package hytopia

import (
	"fmt"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/voxel"
)

const format = "hytopia"

// The top-level keys that the format defines.
const (
	keyTypes    = "blockTypes"
	keyBlocks   = "blocks"
	keyEntities = "entities"
)

// The records and components for what cells and the block table cannot hold. With
// them, a world holds the map's whole JSON value.
const (
	outlineRecord = "hytopia/map"
	entityPrefix  = "hytopia/entity/" // then the entity's key, as written
	otherPrefix   = "hytopia/key/"    // then any other top-level key, or one that is null

	fieldsComponent   = "hytopia/block"    // of a cell: the fields of its object that it cannot hold
	spellingComponent = "hytopia/spelling" // of a chunk: the indexes of the cells with each spelling
)

// An outline is the record from which an export rebuilds a map's structure. It lists
// the format's keys that the map has, since an empty one leaves no other trace.
type outline struct {
	Keys []string `msgpack:"keys"`

	// Types is the blockTypes array. An entry is an id, which stands for its type
	// in the block table, or else the object as written.
	Types []components.Raw `msgpack:"blockTypes"`

	// Untyped are the ids that the map used without a type. A game may register
	// those in code.
	Untyped []voxel.BlockID `msgpack:"untyped"`
}

// defaultName is the name given to an id that has none.
func defaultName(id voxel.BlockID) string { return fmt.Sprintf("block_%d", id) }
