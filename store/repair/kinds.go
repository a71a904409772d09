package repair

import (
	"iter"
	"slices"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/schema"
)

// A kindRules says how to verify and salvage the items of one kind.
type kindRules struct {
	name    Kind
	single  bool // findings treat all of the kind as one place
	salvage turn
	// rebuilt is set if salvage makes or changes the item, so that the new world is
	// not compared with what was recovered.
	rebuilt bool
	ifLost  string                     // what salvage makes in its place, if anything
	count   func(*Content, item.Value) // may be nil
}

// A turn is when salvage recovers a kind. Within a turn it goes in order of key,
// which puts chunks before their components.
type turn uint8

const (
	early turn = iota // writing a chunk needs it
	late
	never // it follows from other items
)

// kinds has an entry for every kind of item.
var kinds = [...]kindRules{
	item.Dimensions: {name: Dimensions, single: true, salvage: early, rebuilt: true, ifLost: "it now has the dimensions that have chunks"},
	item.Cells:      {name: Chunk, salvage: late, count: func(c *Content, _ item.Value) { c.Chunks++ }},
	item.Components: {name: Components, salvage: late, count: func(c *Content, v item.Value) {
		c.Components += int64(item.As[*components.Set](v).Len())
	}},
	item.Heights: {name: Heights, salvage: never, rebuilt: true},
	item.Record:  {name: Record, salvage: late, count: func(c *Content, _ item.Value) { c.Records++ }},
	item.Blocks: {name: BlockTable, single: true, salvage: early, count: func(c *Content, v item.Value) {
		c.BlockTypes += int64(item.As[*schema.BlockTable](v).Len())
	}},
	item.StoredIDs:   {name: StoredIDs, single: true, salvage: early, rebuilt: true, ifLost: "it now has the ids that are in the chunks"},
	item.Migration:   {name: Migration, salvage: late},
	item.HistoryTail: {name: History, single: true, salvage: late, rebuilt: true},
	item.History:     {name: History, single: true, salvage: late, rebuilt: true},
}

// itemKind returns the kind of item that has a name, if one does.
func itemKind(name Kind) (item.Kind, bool) {
	i := slices.IndexFunc(kinds[:], func(k kindRules) bool { return k.name == name })
	return item.Kind(i), i >= 0
}

// salvagedKinds yields the kinds that salvage recovers, in order.
func salvagedKinds() iter.Seq[item.Kind] {
	return func(yield func(item.Kind) bool) {
		for now := range never {
			for kind, rules := range kinds {
				if rules.salvage == now && !yield(item.Kind(kind)) {
					return
				}
			}
		}
	}
}
