package store_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A keyModel is which of some numbered items exist. Each is both a record and a chunk.
type keyModel map[int]bool

const modelKeys = 400

func modelChunk(i int) chunk.Pos { return chunk.Pos{X: i / 4, Y: -(i % 4)} }

// change deletes a run of items, or creates a few.
func (m keyModel) change(r *rand.Rand, tx *store.Tx) (err error) {
	first, length, create := r.IntN(modelKeys), 1+r.IntN(60), r.IntN(2) == 0
	if create && r.IntN(4) > 0 {
		length = 1
	}
	for i := first; i < min(first+length, modelKeys) && err == nil; i++ {
		if create {
			m[i], err = true, errors.Join(tx.SetRecord(jobKey(i), i), tx.SetChunk(modelChunk(i), new(chunk.Chunk)))
		} else {
			delete(m, i)
			err = errors.Join(tx.DeleteRecord(jobKey(i)), tx.DeleteChunk(modelChunk(i)))
		}
	}
	return err
}

// check lists a random part of the items.
func (m keyModel) check(t *testing.T, r *rand.Rand, tx *store.Tx) {
	t.Helper()
	prefix := jobKey(r.IntN(modelKeys))[:len(jobKey(0))-2-r.IntN(2)]
	b := box(r.IntN(modelKeys/8)*chunk.Size, -r.IntN(4)*chunk.Size, 0, 1<<20, 1, 1)
	var keys, wantKeys []string
	var wantChunks []chunk.Pos
	for _, i := range slices.Sorted(maps.Keys(m)) {
		if strings.HasPrefix(jobKey(i), prefix) {
			wantKeys = append(wantKeys, jobKey(i))
		}
		if modelChunk(i).Origin().In(b) {
			wantChunks = append(wantChunks, modelChunk(i))
		}
	}
	for _, record := range collect(t, tx.Records(prefix)) {
		keys = append(keys, record.Key)
	}
	equal(t, "records", fmt.Sprint(keys), fmt.Sprint(wantKeys))
	equal(t, "chunks", fmt.Sprint(collect(t, tx.Chunks(b))), fmt.Sprint(wantChunks))
}

func TestListingsSkipOnlyWhatTheirCommitLacks(t *testing.T) {
	w, tap := newTapped(t, store.Options{})
	r, model := rand.New(rand.NewPCG(3, 4)), keyModel{}
	type oldView struct {
		tx      *store.Tx
		release func()
		model   keyModel
	}
	var views []oldView
	for range 120 {
		next, failing := maps.Clone(model), r.IntN(10) == 0
		if failing {
			tap.intercept(fullDisk)
		}
		err := w.Update(func(tx *store.Tx) error {
			for range 1 + r.IntN(4) {
				undone := maps.Clone(next)
				_ = tx.Savepoint(func() error {
					check(t, undone.change(r, tx))
					undone.check(t, r, tx)
					return errRollback
				})
				check(t, next.change(r, tx))
				next.check(t, r, tx)
			}
			return nil
		})
		if tap.intercept(nil); err == nil {
			model = next
		} else if !failing {
			t.Fatal(err)
		}
		switch r.IntN(12) {
		case 0:
			check(t, w.Checkpoint())
		case 1, 2:
			tx, release := holdView(w)
			t.Cleanup(release)
			if views = append(views, oldView{tx, release, model}); len(views) > 3 {
				views[0].release()
				views = views[1:]
			}
		}
		for _, v := range views {
			v.model.check(t, r, v.tx)
		}
		view(t, w, func(tx *store.Tx) { model.check(t, r, tx) })
	}
}

func TestListingsFindKeysCreatedWhileOthersList(t *testing.T) {
	w := newWorld(t, &unsynced)
	done := make(chan struct{})
	var readers sync.WaitGroup
	defer readers.Wait()
	defer close(done)
	for range 2 {
		readers.Go(func() {
			for {
				select {
				case <-done:
					return
				default:
					_ = w.View(func(tx *store.Tx) error {
						for range tx.Records("") {
							continue
						}
						return nil
					})
				}
			}
		})
	}
	r, model := rand.New(rand.NewPCG(5, 6)), keyModel{}
	for step := range 300 {
		update(t, w, func(tx *store.Tx) {
			model.check(t, r, tx)
			check(t, model.change(r, tx))
		})
		if step%100 == 0 {
			check(t, w.Checkpoint())
		}
	}
}

func TestSurfaceFollowsWritesBetweenItsDescents(t *testing.T) {
	const width, height = 3, 12 * chunk.Size
	w, r := newWorld(t, &unsynced), rand.New(rand.NewPCG(7, 8))
	surfaceOf := func(tx *store.Tx, x int) heightmap.Surface {
		var cells [height]voxel.Cell
		check(t, tx.ReadBox(box(x, 0, 0, x+1, height, 1), cells[:]))
		for y, cell := range slices.Backward(cells[:]) {
			if cell != voxel.Empty {
				return heightmap.Surface{Y: y, ID: cell.ID()}
			}
		}
		return heightmap.Surface{}
	}
	step := func(tx *store.Tx) {
		x, y := r.IntN(width), r.IntN(height)
		switch r.IntN(12) {
		case 0, 1, 2:
			check(t, tx.Poke(voxel.At(x, y, 0), stone))
		case 3:
			check(t, tx.Fill(box(0, y, 0, width, y+1, 1), dirt))
		case 4:
			check(t, tx.DeleteChunk(chunk.Of(voxel.At(0, y, 0))))
		default:
			check(t, tx.Poke(voxel.At(x, surfaceOf(tx, x).Y, 0), voxel.Empty))
		}
		for x := range width {
			wantSurface(t, tx, x, 0, surfaceOf(tx, x))
		}
	}
	for range 300 {
		update(t, w, step)
		for x := range width {
			view(t, w, func(tx *store.Tx) { wantSurface(t, tx, x, 0, surfaceOf(tx, x)) })
		}
	}
	for range 10 {
		update(t, w, func(tx *store.Tx) {
			for i := range 300 {
				if step(tx); i%50 == 0 {
					_ = tx.Savepoint(func() error { step(tx); step(tx); return errRollback })
				}
			}
		})
	}
}
