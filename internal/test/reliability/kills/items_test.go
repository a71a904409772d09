package kills

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/test/reliability/child"
	"github.com/voxeldb/voxeldb/internal/test/reliability/workload"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

var chest = voxel.Block(9)

// route is where a diamond is after each commit, in a cycle: in a chest at some x,
// or with the player. The chest crosses a chunk's border, a region's and the seam.
var route = []int{withPlayer, 31, 32, withPlayer, 255, 256, withPlayer, 511, 0}

const withPlayer = -1

func locationAt(commit uint64) int { return route[commit%uint64(len(route))] }

func moveDiamond(tx *store.Tx) error {
	from, to := locationAt(tx.Cursor().Commit), locationAt(tx.Cursor().Commit+1)
	// Terrain elsewhere evicts the chests, and keeps checkpoints running.
	err := tx.SetChunk(chunk.Pos{X: int(tx.Cursor().Commit % 16), Z: 1}, storetest.Rough(tx.Cursor().Commit))
	if from == withPlayer {
		err = errors.Join(err, tx.DeleteRecord("player"))
	} else {
		err = errors.Join(err, tx.Poke(voxel.At(from, 0, 0), voxel.Empty))
	}
	if to == withPlayer {
		return errors.Join(err, tx.SetRecord("player", "diamond"))
	}
	return errors.Join(err, tx.Poke(voxel.At(to, 0, 0), chest), tx.SetComponent(voxel.At(to, 0, 0), "items", "diamond"))
}

// keepMovingDiamond moves the diamond for ever. Its arguments are the path and the mode.
func keepMovingDiamond(args []string) error {
	w, err := store.Open(args[0], workload.Mode(args[1]).Options())
	for err == nil {
		err = w.Update(moveDiamond)
		if w.Stats().DurableCommit > 0 {
			fmt.Println("moved")
		}
	}
	return err
}

func TestAnItemThatMovesBetweenChestsAndAPlayerIsNeverDuplicatedOrLost(t *testing.T) {
	for _, mode := range workload.Modes {
		r, path := rand.New(rand.NewPCG(*seed, 0)), filepath.Join(workload.Dir(t), "world.db")
		for range workload.Count(0, 8) {
			p := child.Start(t, "trader", path, string(mode))
			for range 1 + r.IntN(12) {
				p.Line()
			}
			pause(r)
			p.Kill()
			storetest.Read(t, path, func(tx *store.Tx) { wantOneDiamond(t, tx) })
		}
	}
}

func wantOneDiamond(t *testing.T, tx *store.Tx) {
	t.Helper()
	for _, x := range route {
		cell, want := voxel.Empty, ""
		if x == locationAt(tx.Cursor().Commit) {
			cell, want = chest, "diamond"
		}
		if x == withPlayer {
			var held string
			storetest.Check(t, storetest.Err(tx.Record("player", &held)))
			storetest.Equal(t, "the player's item", held, want)
			continue
		}
		storetest.WantCell(t, tx, voxel.At(x, 0, 0), cell)
		storetest.WantText(t, tx, voxel.At(x, 0, 0), "items", want)
	}
}

// editHeldChunk edits a chunk that a token holds, and then only watches. Its
// argument is the path.
func editHeldChunk(args []string) error {
	w, err := store.Open(args[0], &store.Options{SyncInterval: 20 * time.Millisecond})
	if err != nil {
		return err
	}
	if _, err := w.NewToken("player").AcquireChunk(chunk.Pos{}); err != nil {
		return err
	}
	for x := range 3 {
		if err := w.Poke(voxel.At(x, 0, 0), chest); err != nil {
			return err
		}
		for w.Stats().DurableCommit <= uint64(x) {
			time.Sleep(time.Millisecond)
		}
	}
	fmt.Println("checkpoints:", w.Stats().Checkpoints)
	return nil
}

func TestAnEditToAHeldChunkSurvivesAKillAfterTheSyncInterval(t *testing.T) {
	path := filepath.Join(workload.Dir(t), "world.db")
	p := child.Start(t, "holder", path)
	line := p.Line()
	p.Kill()
	storetest.Equal(t, "what else could have saved it", line, "checkpoints: 0")
	storetest.Read(t, path, func(tx *store.Tx) {
		for x := range 3 {
			storetest.WantCell(t, tx, voxel.At(x, 0, 0), chest)
		}
	})
}
