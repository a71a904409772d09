package diff

import (
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

func (c *comparison) blockTables() error {
	changed := map[voxel.BlockID]bool{}
	for n := range math.MaxUint16 + 1 {
		id := voxel.BlockID(n)
		a, _ := c.a.blocks.Type(id)
		b, _ := c.b.blocks.Type(id)
		sameProperties, err := sameValue(a.Properties, b.Properties)
		if err != nil {
			return fmt.Errorf("properties of block %d: %w", id, err)
		}
		if sameProperties {
			a.Properties, b.Properties = nil, nil
		}
		if !a.Equal(b) {
			changed[id] = true
			c.note(&c.BlockTable, func() Difference {
				var propertiesA, propertiesB string
				if !sameProperties {
					propertiesA, propertiesB = excerpts(a.Properties, b.Properties)
				}
				return Difference{ID: new(id), A: describeType(a, propertiesA), B: describeType(b, propertiesB)}
			})
		}
	}
	c.blockNames(changed)
	return nil
}

// blockNames notes the names that resolve differently, other than those that a
// changed type already shows.
func (c *comparison) blockNames(changed map[voxel.BlockID]bool) {
	idsA, idsB := maps.Collect(c.a.blocks.Names()), maps.Collect(c.b.blocks.Names())
	resolve := func(table *schema.BlockTable, ids map[string]voxel.BlockID, name string) (meaning string, shown bool) {
		id, found := ids[name]
		if !found {
			return "", true
		}
		t, _ := table.Type(id)
		return fmt.Sprintf("id %d", id), changed[id] && t.Name == name
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(idsA)), maps.Keys(idsB))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		a, shownA := resolve(c.a.blocks, idsA, name)
		b, shownB := resolve(c.b.blocks, idsB, name)
		if a != b && (!shownA || !shownB) {
			c.note(&c.BlockTable, func() Difference { return Difference{Name: name, A: a, B: b} })
		}
	}
}

func describeType(t schema.BlockType, properties string) string {
	text := t.Name
	if c := t.Color; c != (color.RGBA{}) {
		text += fmt.Sprintf(", #%02x%02x%02x%02x", c.R, c.G, c.B, c.A)
	}
	if t.NotSurface {
		text += ", not surface"
	}
	if properties != "" {
		text += ", " + properties
	}
	return text
}
