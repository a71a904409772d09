package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestTheSavedArenaLacksOnlyTheWinnersGold(t *testing.T) {
	path := filepath.Join(t.TempDir(), "winner.db")
	var out strings.Builder
	if err := run(t.Context(), 100, path, &out); err != nil {
		t.Fatal(err)
	}
	var winner, score int
	if _, err := fmt.Sscanf(out.String(), "round %d of 100 won with %d gold", &winner, &score); err != nil || score == 0 {
		t.Fatalf("%v, in %q", err, &out)
	}
	saved, err := store.Open(path, &store.Options{ReadOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	recorded, cells := 0, make([]voxel.Cell, floor.Volume())
	err = saved.View(func(tx *store.Tx) error {
		_, err := tx.Record("score", &recorded)
		return errors.Join(err, tx.ReadBox(floor, cells))
	})
	if err := errors.Join(err, saved.Close()); err != nil {
		t.Fatal(err)
	}
	missing := nuggets
	for _, c := range cells {
		if c.ID() == gold {
			missing--
		}
	}
	if recorded != score || missing != score {
		t.Errorf("round %d scored %d, but its arena records %d and lacks %d gold", winner, score, recorded, missing)
	}
}
