package lattice

import (
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// NotLiquid is the default [Options.Solid]. It is true of every type but those
// whose Properties have "isLiquid": true, as an imported map's water has.
func NotLiquid(t schema.BlockType) bool {
	var properties struct {
		IsLiquid bool `msgpack:"isLiquid"`
	}
	// Properties are the game's own, so those of another form are no error.
	return t.Properties == nil || t.Properties.Decode(&properties) != nil || !properties.IsLiquid
}

// solidity caches the answers of [Options.Solid] for one block table.
type solidity struct {
	rule  func(schema.BlockType) bool
	table *schema.BlockTable
	known map[voxel.BlockID]bool
}

func newSolidity(rule func(schema.BlockType) bool, table *schema.BlockTable) *solidity {
	return &solidity{rule, table, map[voxel.BlockID]bool{voxel.Air: false}}
}

func (s *solidity) of(id voxel.BlockID) bool {
	solid, known := s.known[id]
	if !known {
		t, _ := s.table.Type(id)
		solid = s.rule(t)
		s.known[id] = solid
	}
	return solid
}

// withTable returns the solidity for another table, and the ids for which it differs.
func (s *solidity) withTable(table *schema.BlockTable) (*solidity, map[voxel.BlockID]bool) {
	next, flipped := newSolidity(s.rule, table), map[voxel.BlockID]bool{}
	for id, solid := range s.known {
		if next.of(id) != solid {
			flipped[id] = true
		}
	}
	return next, flipped
}
