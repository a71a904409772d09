// Package blockmatch gives the blocks of one world their ids in another. Blocks are
// matched by name, names that the other world lacks are added, and unnamed ids are kept.
package blockmatch

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Tx is the *store.Tx of an Update of the world that is written to.
type Tx interface {
	bridge.Tx
	BlockTable() (*schema.BlockTable, error)
	RegisterBlock(schema.BlockType) (voxel.BlockID, error)
}

// A Matcher serves one transaction. Every chunk must be given to [Matcher.Reserve]
// before any cell is given to [Matcher.Match].
type Matcher struct {
	tx     Tx
	source *schema.BlockTable
	ids    map[voxel.BlockID]voxel.BlockID // from the source's ids to the world's

	last, lastMatched voxel.BlockID // the pair that was used last
}

// New returns a Matcher for cells whose ids are those of source, which may be nil.
func New(tx Tx, source *schema.BlockTable) *Matcher {
	return &Matcher{tx: tx, source: source, ids: map[voxel.BlockID]voxel.BlockID{voxel.Air: voxel.Air}}
}

// Reserve keeps the unnamed ids of a chunk from being given to new names.
func (m *Matcher) Reserve(cells *chunk.Chunk) error {
	var unnamed []voxel.BlockID
	cells.Contains(func(c voxel.Cell) bool {
		if _, matched := m.ids[c.ID()]; !matched {
			if _, named := m.source.Type(c.ID()); !named {
				m.ids[c.ID()], unnamed = c.ID(), append(unnamed, c.ID())
			}
		}
		return false
	})
	if len(unnamed) == 0 {
		return nil
	}
	return bridge.NoteStored(m.tx, unnamed)
}

// Match returns a cell with the world's id in place of the source's.
func (m *Matcher) Match(cell voxel.Cell) (voxel.Cell, error) {
	if id := cell.ID(); id != m.last {
		matched, err := m.match(id)
		if err != nil {
			return cell, err
		}
		m.last, m.lastMatched = id, matched
	}
	return cell.WithID(m.lastMatched), nil
}

func (m *Matcher) match(id voxel.BlockID) (voxel.BlockID, error) {
	if matched, known := m.ids[id]; known {
		return matched, nil
	}
	blocks, err := m.tx.BlockTable()
	if err != nil {
		return 0, err
	}
	t, _ := m.source.Type(id)
	matched, known := blocks.Lookup(t.Name)
	if same, _ := blocks.Type(id); same.Name == t.Name {
		matched = id // several ids may share the name
	} else if !known {
		t.ID = 0
		if matched, err = m.tx.RegisterBlock(t); err != nil {
			return 0, err
		}
	}
	m.ids[id] = matched
	return matched, nil
}
