package terrain

import (
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestEveryEditChangesABlock(t *testing.T) {
	w := Generate(1, 1)
	places, now := NewPlaces(w), map[voxel.Pos]voxel.Cell{}
	for _, e := range NewEditor(w).Edit(slices.Concat(places.Walk(10000), places.Scattered(10000), places.Cube(64))) {
		old, found := now[e.Pos]
		if !found {
			old = w.At(e.Pos)
		}
		if old.ID() == e.Cell.ID() {
			t.Fatalf("%v already is block %d", e.Pos, old.ID())
		}
		now[e.Pos] = e.Cell
	}
}

func TestPlayersDigAndPlaceWithinReach(t *testing.T) {
	w := Generate(2, 1)
	model, ticks := NewModel(w), Play(w, 50)
	for _, tick := range ticks {
		for _, turn := range tick.Turns {
			for _, e := range turn.Edits {
				if model.At(e.Pos).IsAir() == e.Cell.IsAir() {
					t.Fatalf("%v neither digs nor places", e)
				}
				if d := e.Pos.Sub(turn.Ground); max(d.X, -d.X, d.Z, -d.Z) > ArmsReach {
					t.Fatalf("%v is out of reach from %v", e, turn.Ground)
				}
				model.Apply(e)
			}
		}
	}
	if first, last := ticks[0].Turns[0].Ground, ticks[len(ticks)-1].Turns[0].Ground; first.X == last.X && first.Z == last.Z {
		t.Errorf("a player stayed at %v", first)
	}
}

func TestTilesDoNotOverlap(t *testing.T) {
	w := Generate(2, 1)
	if got, want := len(w.Tile(10).Positions), 10*len(w.Positions); got != want {
		t.Errorf("%d chunks, want %d", got, want)
	}
}

type unedited struct{ *World }

func (u unedited) ReadChunk(p chunk.Pos, dst *Cells) error {
	*dst = *u.Chunk(p)
	return nil
}

func TestCheckNoticesALostEdit(t *testing.T) {
	w := Generate(1, 1)
	if err := w.Check(unedited{w}, nil); err != nil {
		t.Error(err)
	}
	if w.Check(unedited{w}, NewEditor(w).Edit(NewPlaces(w).Scattered(1))) == nil {
		t.Error("a store that lost an edit passed")
	}
}
