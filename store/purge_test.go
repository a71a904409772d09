package store_test

import (
	"errors"
	"testing"

	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// wideColumns is more columns of chunks than one commit of a purge deletes.
const wideColumns = 2100

func fillWide(tx *store.Tx) error { return tx.Fill(box(0, 0, 0, 32*wideColumns, 32, 32), stone) }

func purgeStep(t *testing.T, w *store.World) bool {
	t.Helper()
	more, err := w.PurgeStep()
	check(t, err)
	return more
}

// The journal does not have the deletion of heights, so replay must be able to infer it.
func TestACrashBringsBackNoHeightsOfAPurgedDimension(t *testing.T) {
	for before := 1; before <= 2; before++ {
		w, tap := newTapped(t, store.Options{})
		check(t, errors.Join(dimension(t, w, "end", nil).Update(fillWide), w.Checkpoint(), w.MarkDropped("end")))
		for step := 1; purgeStep(t, w); step++ {
			if step == before {
				check(t, w.Checkpoint())
			}
		}
		crashed := tap.crash(t, nil)
		equal(t, "items left", spatialItems(t, crashed), 0)
		view(t, dimension(t, crashed, "end", nil), func(tx *store.Tx) { wantSurface(t, tx, 32*wideColumns-1, 0, heightmap.Surface{}) })
	}
}

// A checkpoint resolves heights at its own commit, and shares the result with older Views.
func TestAViewKeepsItsSurfaceWhileItsDimensionIsPurged(t *testing.T) {
	w := newWorld(t, nil)
	end, top := dimension(t, w, "end", nil), voxel.At(0, 40, 0)
	check(t, errors.Join(end.Update(fillWide), end.Poke(top, dirt), w.Checkpoint(), end.Poke(top, voxel.Empty)))
	old, release := holdView(end)
	defer release()
	check(t, w.MarkDropped("end"))
	for purgeStep(t, w) {
		check(t, w.Checkpoint())
	}
	wantSurface(t, old, 0, 0, heightmap.Surface{Y: 31, ID: stone.ID()})
}

func TestACommitThatPurgesOnlyHeightsIsRecoveredAndFed(t *testing.T) {
	w, tap := newTapped(t, store.Options{})
	check(t, dimension(t, w, "end", nil).Update(func(tx *store.Tx) error {
		return errors.Join(fillWide(tx), tx.Fill(box(0, 0, 32, 32*wideColumns, 32, 64), stone))
	}))
	var start store.Cursor
	view(t, w, func(tx *store.Tx) { start = tx.Cursor() })
	feed, err := w.Subscribe(start)
	check(t, errors.Join(err, w.DropDimension("end"), w.Poke(voxel.Pos{}, chest)))
	wantCell(t, tap.crash(t, nil), voxel.Pos{}, chest)
	for found := true; found; {
		_, found, err = feed.Poll()
		check(t, err)
	}
	equal(t, "the feed's last commit", feed.Cursor().Commit, w.Stats().LastCommit)
}
