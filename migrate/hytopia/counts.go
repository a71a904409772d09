package hytopia

import (
	"fmt"

	"github.com/voxeldb/voxeldb/migrate/internal/report"
)

// counts are what an export has written, generated and left out.
type counts struct {
	blocks, rotated, fields int64
	named, textured         report.Examples

	lit, meta, cellComponents, chunkComponents int64
	records, entities                          int64
	unusedTypes, properties, appearance        int64
}

// add adds the counts of one chunkPart.
func (c *counts) add(part counts) {
	c.blocks += part.blocks
	c.rotated += part.rotated
	c.fields += part.fields
	c.lit += part.lit
	c.meta += part.meta
	c.cellComponents += part.cellComponents
	c.chunkComponents += part.chunkComponents
}

// complete fills in r, with one skip for each kind of thing that was left behind.
func (c *counts) complete(r *report.Builder, world string, imported bool) {
	r.Blocks, r.Components = c.blocks, c.fields
	r.NoteList("unnamed ids are named after their id", c.named)
	r.NoteList("types without a textureUri have the nearest of the game's default textures", c.textured)
	if c.rotated > 0 && !imported {
		r.Notef("blocks whose meta, from 1 to %d, became their rotation: %d", maxRotation, c.rotated)
	}
	for _, left := range []struct {
		what  string
		count int64
	}{
		{"light, of cells", c.lit},
		{"meta that is no rotation, of cells", c.meta},
		{"components of cells", c.cellComponents},
		{"components of chunks", c.chunkComponents},
		{"records", c.records},
		{"entities outside the box", c.entities},
		{"unused types, for lack of ids", c.unusedTypes},
		{"properties that are not a map, of types", c.properties},
		{"colours and surface flags, of types", c.appearance},
	} {
		if left.count > 0 {
			r.Skip(world, fmt.Sprintf("%s: %d", left.what, left.count))
		}
	}
}
