package hytopia

import (
	"fmt"
	"math"

	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// maxGameID is the highest id that HYTOPIA's engine can hold.
const maxGameID = 255

// stats counts the cells that an import has stored, and the unusual input that the
// report's notes describe.
type stats struct {
	cells [math.MaxUint16 + 1]int64 // by id

	fractions, badRotations, repeats, repeatedRecords report.Examples
	repeatedIDs, nameless, sharedNames, untyped       report.Examples
}

func idText(id voxel.BlockID) string { return fmt.Sprintf("id %d", id) }

func (m *importer) Summarize(*schema.BlockTable) {
	c, r := &m.stats, m.job.Report
	var high report.Examples
	for i, count := range c.cells[:] {
		id := voxel.BlockID(i)
		if count == 0 || id == voxel.Air {
			continue
		}
		r.Blocks += count
		if id > maxGameID {
			high.Add(idText(id))
		}
	}
	r.NoteList("block positions with fractions were cut toward zero, as in the game", c.fractions)
	r.NoteList("blocks with a rotation outside 0 to 23 are unrotated, as in the game", c.badRotations)
	r.NoteList("positions that are given more than once have their last block", c.repeats)
	r.NoteList("records whose key is given more than once have their last value", c.repeatedRecords)
	r.NoteList("ids that are declared more than once have their last type", c.repeatedIDs)
	r.NoteList("types without a usable name are named after their id", c.nameless)
	r.NoteList("names that several ids share resolve to the first of them", c.sharedNames)
	r.NoteList("ids that are used but have no type are kept, unnamed", c.untyped)
	r.NoteList("ids above 255 are kept, though the game cannot load them", high)
	if m.job.Source.IsDir() {
		r.Notef("only %s was read: a world holds no textures or models", m.src)
	}
}
