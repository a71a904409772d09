package main

import (
	"fmt"
	"io"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// The actors other than the players.
const (
	griefer   = "griefer"
	moderator = "moderator"
)

// grief burns the ground around a player. Blocks become ash, which can still be dug.
// Chests become lava, and what they held is lost.
func grief(tx *store.Tx, victim *player) error {
	if err := tx.SetActor(griefer); err != nil {
		return err
	}
	for at := range voxel.Span(voxel.At(-1, 0, -1), voxel.At(1, 0, 1)).Add(victim.column()).All() {
		if err := burn(tx, at); err != nil {
			return err
		}
	}
	return nil
}

func burn(tx *store.Tx, at voxel.Pos) error {
	if _, loaded, err := tx.PeekLoaded(at); !loaded {
		return err
	}
	top, err := tx.Surface(at.X, at.Z)
	if err != nil || top.ID == voxel.Air || top.ID == lava {
		return err
	}
	burnt := ash
	if top.ID == chest {
		burnt = lava
	}
	_, err = tx.PokeLoaded(voxel.At(at.X, top.Y, at.Z), voxel.Block(burnt))
	return err
}

// undoGriefer restores the ground, and the chests with their contents. Where a player
// has dug since, it leaves the hole.
func undoGriefer(world *store.World, out io.Writer) (report history.Report, err error) {
	err = world.Update(func(tx *store.Tx) error {
		if err := tx.SetActor(moderator); err != nil {
			return err
		}
		report, err = history.Undo(tx, history.Filter{Actor: griefer}, nil)
		return err
	})
	if err == nil {
		_, err = fmt.Fprintf(out, "undid %d edits by the griefer, and kept the players' later work in %d cells\n", report.Edits, report.Conflicted)
	}
	return report, err
}
