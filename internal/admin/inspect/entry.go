package inspect

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// An Entry is one line of a log: an edit, a fill, or a burst of edits by one actor.
type Entry struct {
	Actor       string    `json:"actor"`
	Time        time.Time `json:"time"` // of its newest edit, as Commit is
	FirstTime   time.Time `json:"firstTime"`
	Commit      uint64    `json:"commit"`
	FirstCommit uint64    `json:"firstCommit"`
	Edits       int64     `json:"edits"`
	Undo        bool      `json:"undo"`

	*Extent    `msgpack:",noinline"` // nil for a record
	Blocks     []BlockChange         `json:"blocks,omitempty"`     // the commonest, in that order
	Components []ValueChange         `json:"components,omitempty"` // the first few
	Record     *ValueChange          `json:"record,omitempty"`
}

// A BlockChange counts the edits from one block to another. The two are the same if only
// meta or components changed.
type BlockChange struct {
	Before *Block `json:"before"` // nil if it was damaged
	After  Block  `json:"after"`
	Count  int64  `json:"count"`
}

// A Block is an id and its name, which is empty if it has none.
type Block struct {
	ID   voxel.BlockID `json:"id"`
	Name string        `json:"name"`
}

// A ValueChange is a change to a component or a record. It has the values, with null for
// none, only if they are small and the entry is a single edit.
type ValueChange struct {
	Name   string          `json:"name"`
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
}

// These bound the size of an entry, however many edits it has.
const (
	mostCounted    = 256 // pairs of blocks
	mostListed     = 8   // pairs of blocks, and components
	mostValueBytes = 4 << 10
)

// A burst collects the edits of an entry, from the newest.
type burst struct {
	Entry
	box   voxel.Box
	pairs map[blockPair]int64
}

type blockPair struct {
	before, after voxel.BlockID
	unknown       bool // before is
}

func newBurst(e history.Edit) *burst {
	b := &burst{Entry: Entry{Actor: e.Actor, Time: e.Time, Commit: e.Cursor.Commit, Undo: e.Undo}, pairs: map[blockPair]int64{}}
	if e.Record != nil {
		b.Record = new(valueChange(*e.Record))
	}
	for _, c := range e.Components[:min(len(e.Components), mostListed)] {
		b.Components = append(b.Components, valueChange(c))
	}
	b.add(e)
	return b
}

func valueChange(v history.ValueEdit) ValueChange {
	if len(v.Before)+len(v.After) > mostValueBytes {
		return ValueChange{Name: v.Name}
	}
	asJSON := func(value components.Raw) json.RawMessage {
		if len(value) == 0 {
			return json.RawMessage("null")
		}
		encoded, _ := value.MarshalJSON() // A value that has no JSON is left out.
		return encoded
	}
	return ValueChange{v.Name, asJSON(v.Before), asJSON(v.After)}
}

// PlaceOf returns the cells of an edit, and how many it counts for.
func PlaceOf(e history.Edit) (box voxel.Box, edits int64) {
	switch {
	case e.Record != nil:
		return voxel.Box{}, 1
	case e.Fold != nil:
		return e.Fold.Box, int64(e.Fold.Cells)
	case e.WholeChunk:
		return chunk.Bounds().Add(e.Pos), 1
	}
	return voxel.Span(e.Pos, e.Pos), 1
}

func (b *burst) add(e history.Edit) {
	box, edits := PlaceOf(e)
	b.box, b.Edits, b.FirstTime, b.FirstCommit = b.box.Union(box), b.Edits+edits, e.Time, e.Cursor.Commit
	pair := blockPair{e.Before.ID(), e.After.ID(), e.Unknown}
	if e.Record == nil && !e.WholeChunk && (len(b.pairs) < mostCounted || b.pairs[pair] > 0) {
		b.pairs[pair] += edits
	}
	for _, c := range e.Components {
		if len(b.Components) < mostListed && !slices.ContainsFunc(b.Components, func(v ValueChange) bool { return v.Name == c.Name }) {
			b.Components = append(b.Components, ValueChange{Name: c.Name})
		}
	}
}

// entry ends b, and names its blocks.
func (b *burst) entry(table *schema.BlockTable) Entry {
	if !b.box.Empty() {
		b.Extent = b.with(b.box)
	}
	pairs := slices.SortedFunc(maps.Keys(b.pairs), func(p, q blockPair) int {
		return cmp.Or(cmp.Compare(b.pairs[q], b.pairs[p]), cmp.Compare(p.before, q.before), cmp.Compare(p.after, q.after))
	})
	for _, p := range pairs[:min(len(pairs), mostListed)] {
		change := BlockChange{After: Block{p.after, NameOf(table, p.after)}, Count: b.pairs[p]}
		if !p.unknown {
			change.Before = &Block{p.before, NameOf(table, p.before)}
		}
		b.Blocks = append(b.Blocks, change)
	}
	if b.Edits > 1 {
		for i, c := range b.Components {
			b.Components[i] = ValueChange{Name: c.Name}
		}
		if b.Record != nil {
			b.Record = &ValueChange{Name: b.Record.Name}
		}
	}
	return b.Entry
}
