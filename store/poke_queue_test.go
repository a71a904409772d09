package store_test

import (
	"errors"
	"testing"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// warmUp pokes the first chunks often enough that later pokes to them are queued.
func warmUp(t *testing.T, w *store.World, chunks int) {
	t.Helper()
	for i := range 3 {
		update(t, w, func(tx *store.Tx) { bury(t, tx, chunks, i) })
	}
}

func TestPokesThatSucceededCommitAlthoughTheyFillTheTransaction(t *testing.T) {
	const chunks = 5
	w := newWorld(t, nil)
	setRough(t, w, chunks, 0)
	update(t, w, func(tx *store.Tx) {
		for x := range chunks {
			check(t, errors.Join(tx.SetComponent(underground(x, 9), "sign", 1), tx.SetComponent(underground(x, 10), "huge", make([]byte, 7<<20))))
		}
	})
	w = reopen(t, w, &store.Options{TxBytes: 24 << 20})
	warmUp(t, w, chunks)
	var poked []voxel.Pos
	update(t, w, func(tx *store.Tx) {
		for x := range chunks { // removing a sign counts all of its chunk's components
			if err := tx.Poke(underground(x, 9), voxel.Block(50)); err == nil {
				poked = append(poked, underground(x, 9))
			} else {
				wantErr(t, err, store.ErrTooLarge)
			}
		}
	})
	equal(t, "most pokes fitted", len(poked) >= 3, true)
	for _, p := range poked {
		wantCell(t, w, p, voxel.Block(50))
	}
}

func TestAQueuedPokeThatFailsCostsItsSavepointOrElseItsUpdate(t *testing.T) {
	const chunks = 120
	for _, inSavepoint := range []bool{true, false} {
		w, _ := crowded(t, chunks, store.Options{})
		w, tap := tapWorld(t, w, store.Options{CacheBytes: 1 << 20})
		warmUp(t, w, 4)
		check(t, w.Checkpoint())
		err := w.Update(func(tx *store.Tx) error {
			check(t, tx.SetRecord("kept", 1))
			pokeAndLoseChunks := func() error {
				bury(t, tx, 4, 9)
				for i := range 3 * (chunks - 4) { // evicts the four
					check(t, errOf(w.Peek(underground(4+i%(chunks-4), 0))))
				}
				damageRegions(t, tap)
				return nil
			}
			if !inSavepoint {
				return pokeAndLoseChunks()
			}
			wantErr(t, tx.Savepoint(pokeAndLoseChunks), store.ErrCorrupt)
			return nil
		})
		if inSavepoint {
			check(t, err)
		} else {
			wantErr(t, err, store.ErrCorrupt)
		}
		view(t, w, func(tx *store.Tx) {
			found, err := tx.Record("kept", new(int))
			check(t, err)
			equal(t, "the record was committed", found, inSavepoint)
		})
	}
}
