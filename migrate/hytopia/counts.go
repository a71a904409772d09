package hytopia

import (
	"fmt"

	"github.com/voxeldb/voxeldb/migrate/internal/report"
)

// counts are what an export has written, made up and left behind.
type counts struct {
	blocks, rotated, fields int64
	named, textured         report.Examples

	lit, meta, cellComponents, chunkComponents int64
	records, entities                          int64
	unusedTypes, properties, looks             int64
}

// add takes the counts of one piece.
func (c *counts) add(piece counts) {
	c.blocks += piece.blocks
	c.rotated += piece.rotated
	c.fields += piece.fields
	c.lit += piece.lit
	c.meta += piece.meta
	c.cellComponents += piece.cellComponents
	c.chunkComponents += piece.chunkComponents
}

// complete fills in r, with one skip for each kind of thing that was left behind.
func (c *counts) complete(r *report.Builder, world string, imported bool) {
	r.Blocks, r.Components = c.blocks, c.fields
	r.NoteList("unnamed ids are named after their id", c.named)
	r.NoteList("types without a textureUri have one made from their name, for the game to supply", c.textured)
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
		{"colours and surface flags, of types", c.looks},
	} {
		if left.count > 0 {
			r.Skip(world, fmt.Sprintf("%s: %d", left.what, left.count))
		}
	}
}
