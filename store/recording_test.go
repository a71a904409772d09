package store_test

import (
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestHistoryHasExactlyTheCommitsThatSucceededOnADiskThatKeepsFillingUp(t *testing.T) {
	w, file := newTapped(t, store.Options{CacheBytes: 1})
	update(t, w, func(tx *store.Tx) { check(t, history.Enable(tx, nil)) })
	keeper, err := bridge.KeeperOf(w)
	check(t, err)
	file.intercept(func(_ kv.Batch, apply func() error) error {
		if rand.IntN(5) == 0 {
			return syscall.ENOSPC
		}
		return apply()
	})

	// Each commit adds one to the cell's id.
	var p voxel.Pos
	var succeeded atomic.Int64
	var writers sync.WaitGroup
	for range 3 {
		writers.Go(func() {
			for i := 0; succeeded.Load() < 100; i++ {
				err := w.Update(func(tx *store.Tx) error {
					cell, err := tx.Peek(p)
					return errors.Join(err, tx.Poke(p, voxel.Block(cell.ID()+1)))
				})
				if err == nil {
					succeeded.Add(1)
				} else if !errors.Is(err, syscall.ENOSPC) {
					t.Error(err)
					return
				}
				if i%5 == 0 {
					_ = keeper.Maintain(t.Context()) // these fail too
					_ = w.Checkpoint()
				}
			}
		})
	}
	writers.Wait()

	for _, w := range []*store.World{w, file.crash(t, nil)} {
		view(t, w, func(tx *store.Tx) {
			edits := collect(t, history.Edits(tx, history.Filter{}))
			equal(t, "edits", len(edits), int(succeeded.Load()))
			for i, e := range edits {
				equal(t, "id", int(e.After.ID()), len(edits)-i)
				check(t, history.ViewAt(w, e.Cursor, func(then *store.Tx) error { wantCell(t, then, p, e.After); return nil }))
			}
		})
	}
}
