package anvil

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/internal/base/blockname"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// A blockState is a block type as the game names it.
type blockState struct {
	block      nbt.String
	properties nbt.Compound
	first      voxel.BlockID // the lowest id that is this state: a palette must not list one twice
}

// blockStates are the states of a world's ids.
type blockStates struct {
	table *schema.BlockTable
	byID  [math.MaxUint16 + 1]*blockState // nil if the game has no name for it
	sums  nameSums
}

// newBlockStates accepts the names of mods only if the world is an imported save.
func newBlockStates(table *schema.BlockTable, imported bool) *blockStates {
	b := &blockStates{table: table, sums: slices.Repeat(nameSums{unnamedSum}, math.MaxUint16+1)}
	air := &blockState{block: airName}
	b.byID[voxel.Air], b.sums[voxel.Air] = air, 0
	known := map[string]*blockState{airName: air}
	for t := range table.All() {
		b.sums.set(t.ID, t.Name)
		s, valid := parseState(t.Name)
		if t.ID == voxel.Air || !valid || blockname.IsLegacy(t.Name) || !imported && !strings.HasPrefix(t.Name, "minecraft:") {
			continue
		}
		sorted, _ := propertyList(s.properties) // They are all strings.
		name := string(s.block) + sorted
		if known[name] == nil {
			s.first, known[name] = t.ID, s
		}
		b.byID[t.ID] = known[name]
	}
	return b
}

// unnamedSum tells an id that has no name from air, in a column's checksum.
const unnamedSum = 1 << 8

var stateSyntax = regexp.MustCompile(`^([a-z0-9_.-]+:[a-z0-9_./-]+)(?:\[(.*)\])?$`)

// parseState reverses [stateName].
func parseState(name string) (s *blockState, valid bool) {
	match := stateSyntax.FindStringSubmatch(name)
	if match == nil {
		return nil, false
	}
	s = &blockState{block: nbt.String(match[1])}
	if match[2] == "" {
		return s, true
	}
	for property := range strings.SplitSeq(match[2], ",") {
		key, value, found := strings.Cut(property, "=")
		if key = strings.TrimSpace(key); !found || key == "" {
			return nil, false
		}
		s.properties = with(s.properties, key, nbt.String(strings.TrimSpace(value)))
	}
	return s, true
}

// label names an id's block in a message.
func (b *blockStates) label(id voxel.BlockID) string {
	t, named := b.table.Type(id)
	switch {
	case !named:
		return fmt.Sprintf("id %d", id)
	case b.byID[id] != nil:
		return textio.Quote(blockname.Stateless(t.Name))
	}
	return textio.Quote(t.Name)
}

// paletteOf returns states in the form of a data version.
func paletteOf(states []*blockState, version int) nbt.List {
	allBare := !slices.ContainsFunc(states, func(s *blockState) bool { return s.properties != nil })
	list := make(nbt.List, len(states))
	for i, s := range states {
		switch {
		case version < versionBareStates && s.properties == nil:
			list[i] = nbt.Compound{field("Name", s.block)}
		case version < versionBareStates:
			list[i] = nbt.Compound{field("Name", s.block), field("Properties", s.properties)}
		case allBare:
			list[i] = s.block
		case s.properties == nil:
			list[i] = nbt.Compound{field("", s.block)} // as the game puts a string among compounds
		default:
			list[i] = nbt.Compound{field("id", s.block), field("properties", s.properties)}
		}
	}
	return list
}
