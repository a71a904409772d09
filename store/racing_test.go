package store_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// The tally is a row of stone chunks, in each of which every Update pokes the next few cells.
// So one record says what all of them must hold, and a poke that is lost stays lost.
const tallyChunks, tallyStep = 6, 20

func tallyAt(x, i int) voxel.Pos { return chunk.Index(i).Local().Add(voxel.At(32*x, 0, 0)) }

func addToTally(tx *store.Tx) error {
	var count int
	_, err := tx.Record("count", &count)
	for i := range tallyStep * tallyChunks {
		err = errors.Join(err, tx.Poke(tallyAt(i%tallyChunks, count+i/tallyChunks), dirt))
	}
	return errors.Join(err, tx.SetRecord("count", count+tallyStep))
}

// checkTally reads one chunk, a cell at a time and then whole.
func checkTally(tx *store.Tx, x int) error {
	var count int
	_, err := tx.Record("count", &count)
	last, lastErr := tx.Peek(tallyAt(x, count-1))
	next, nextErr := tx.Peek(tallyAt(x, count))
	cells, _, chunkErr := tx.Chunk(chunk.Pos{X: x})
	if err := errors.Join(err, lastErr, nextErr, chunkErr); err != nil {
		return err
	}
	for cell, run := range cells.Runs() {
		if cell == dirt && run != count || last != dirt || next != stone {
			return fmt.Errorf("chunk %d has %d of %d pokes, and peeks %v and %v at their end", x, run, count, last, next)
		}
	}
	return nil
}

func TestViewsRaceWithPokesFailuresAndCheckpoints(t *testing.T) {
	errDisk := errors.New("disk failure")
	for _, o := range []store.Options{{}, {CacheBytes: 16 << 10}, {CacheBytes: 64 << 10, SyncInterval: time.Millisecond}} {
		w, tap := newTapped(t, o)
		update(t, w, func(tx *store.Tx) {
			check(t, errors.Join(tx.Fill(box(0, 0, 0, 32*tallyChunks, 32, 32), stone), addToTally(tx)))
		})
		tap.intercept(func(_ kv.Batch, apply func() error) error {
			if rand.IntN(10) == 0 {
				return errDisk
			}
			return apply()
		})
		var done atomic.Bool
		var readers, writers sync.WaitGroup
		for range 2 {
			readers.Go(func() {
				for !done.Load() && !t.Failed() {
					if err := w.View(func(tx *store.Tx) error {
						for lag := rand.Uint64N(8); w.Stats().LastCommit < tx.Cursor().Commit+lag && !done.Load(); {
							time.Sleep(50 * time.Microsecond)
						}
						return checkTally(tx, rand.IntN(tallyChunks))
					}); err != nil {
						t.Error(err)
					}
				}
			})
			writers.Go(func() {
				for i := range 40 {
					err := w.Update(addToTally)
					if err == nil && i%20 == 19 {
						err = w.Checkpoint()
					}
					if err != nil && !errors.Is(err, errDisk) {
						t.Error(err)
					}
				}
			})
		}
		writers.Wait()
		done.Store(true)
		readers.Wait()
		tap.intercept(nil)
		if err := w.Sync(); err != nil {
			wantErr(t, err, store.ErrBackground)
		}
		for _, w := range []*store.World{w, tap.crash(t, nil)} {
			for x := range tallyChunks {
				check(t, w.View(func(tx *store.Tx) error { return checkTally(tx, x) }))
			}
		}
	}
}
