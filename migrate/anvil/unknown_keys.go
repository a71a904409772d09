package anvil

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
)

var (
	// harmlessKey matches the keys in which mods and servers keep light and biomes.
	harmlessKey = regexp.MustCompile(`(?i)light|lumi|colou?r|biome`)
	// blocksKey matches the keys that are named like a part of the blocks.
	blocksKey = regexp.MustCompile(`(?i)block|palette|state|^(add|data|meta)`)

	// supersededKeys are those of older layouts, which the game ignores beside a newer one.
	supersededKeys = []string{"Blocks", "Add", "Data", "Palette", "BlockStates"}
	// entryKeys are those that [stateName] reads.
	entryKeys = []string{"Name", "Properties", "id", "properties", ""}
)

// appendEntryKeys adds the unknown keys of a palette's entry to those of its section.
func appendEntryKeys(unknown nbt.Compound, entry nbt.Value) nbt.Compound {
	c, _ := entry.(nbt.Compound)
	for _, f := range c {
		if !slices.Contains(entryKeys, f.Name) {
			unknown = append(unknown, nbt.Field{Name: "palette." + f.Name, Value: f.Value})
		}
	}
	return unknown
}

// leaveOutSectionKeys accounts for the keys that were not read from the section s at y.
// One that may change what the blocks are is damage, once for each column. The others
// only get a note.
func (c *column) leaveOutSectionKeys(y int, s *section, unknown nbt.Compound) {
	for _, f := range unknown {
		key := textio.Quote(f.Name)
		superseded := s.palette != nil && slices.Contains(supersededKeys, f.Name)
		switch {
		case superseded || !mayChangeBlocks(f):
			c.stats.leaveOut("section key " + key)
		case len(c.doubtfulKeys) < maxNames && !slices.Contains(c.doubtfulKeys, f.Name):
			c.doubtfulKeys = append(c.doubtfulKeys, f.Name)
			c.damage = append(c.damage, fmt.Errorf("section %d: the unknown key %s may change what the blocks are: %w", y, key, errors.ErrUnsupported))
		}
	}
}

// mayChangeBlocks reports whether an unknown key holds something, and either is named
// like a part of the blocks or has room for a bit for each cell.
func mayChangeBlocks(f nbt.Field) bool {
	if harmlessKey.MatchString(f.Name) {
		return false
	}
	bytes, blank := measure(f.Value)
	return !blank && (blocksKey.MatchString(f.Name) || bytes >= sectionCells/8)
}

// measure returns roughly how many bytes v holds, and whether they are all zero.
func measure(v nbt.Value) (bytes int, blank bool) {
	blank = true
	add := func(part nbt.Value) {
		n, partBlank := measure(part)
		bytes, blank = bytes+n, blank && partBlank
	}
	switch v := v.(type) {
	case nbt.ByteArray:
		return len(v), allZero(v)
	case nbt.IntArray:
		return 4 * len(v), allZero(v)
	case nbt.LongArray:
		return 8 * len(v), allZero(v)
	case nbt.String:
		return 1, v == ""
	case nbt.List:
		for _, item := range v {
			add(item)
		}
	case nbt.Compound:
		for _, f := range v {
			add(f.Value)
		}
	default:
		n, ok := integer(v)
		return 1, ok && n == 0
	}
	return bytes, blank
}

func allZero[T byte | int32 | int64](a []T) bool {
	return !slices.ContainsFunc(a, func(n T) bool { return n != 0 })
}
