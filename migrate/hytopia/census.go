package hytopia

import (
	"fmt"
	"math"

	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// maxGameID is the highest id that HYTOPIA's engine can hold.
const maxGameID = 255

// A census counts what an import has stored, and the oddities that it has met.
type census struct {
	cells                       [math.MaxUint16 + 1]int64 // by id
	chunks, components, records int64

	fractions, badRotations, repeats, repeatedRecords tally
	repeatedIDs, nameless, sharedNames                tally
}

// A tally counts one oddity, and keeps an example.
type tally struct {
	count   int64
	example string
}

func (t *tally) add(example string) {
	if t.count++; t.count == 1 {
		t.example = example
	}
}

// note adds to r what t has counted, if anything.
func (t tally) note(r *migrate.Report, text string) {
	switch {
	case t.count == 1:
		r.Notes = append(r.Notes, fmt.Sprintf("%s: %s", text, t.example))
	case t.count > 1:
		r.Notes = append(r.Notes, fmt.Sprintf("%s: %s and %d more", text, t.example, t.count-1))
	}
}

func idText(id voxel.BlockID) string { return fmt.Sprintf("id %d", id) }

// complete fills in the counts and notes of r, once tx sees the whole world.
func (c *census) complete(r *migrate.Report, tx *store.Tx) error {
	table, err := tx.BlockTable()
	if err != nil {
		return err
	}
	var untyped, high tally
	for i, count := range c.cells[:] {
		id := voxel.BlockID(i)
		if count == 0 || id == voxel.Air {
			continue
		}
		r.Blocks += count
		if _, found := table.Type(id); !found {
			untyped.add(idText(id))
		}
		if id > maxGameID {
			high.add(idText(id))
		}
	}
	r.Chunks, r.BlockTypes, r.Components = c.chunks, int64(table.Len()), c.components
	r.Records = c.records + 1 // the outline

	r.Notes = []string{}
	c.fractions.note(r, "block positions with fractions were cut toward zero, as in the game")
	c.badRotations.note(r, "blocks with a rotation outside 0 to 23 are unrotated, as in the game")
	c.repeats.note(r, "positions that are given more than once have their last block")
	c.repeatedRecords.note(r, "records whose key is given more than once have their last value")
	c.repeatedIDs.note(r, "ids that are declared more than once have their last type")
	c.nameless.note(r, "types without a usable name are named after their id")
	c.sharedNames.note(r, "names that several ids share resolve to the first of them")
	untyped.note(r, "ids that are used but have no type are kept, unnamed")
	high.note(r, "ids above 255 are kept, though the game cannot load them")
	return nil
}
