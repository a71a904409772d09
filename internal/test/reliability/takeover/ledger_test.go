//go:build unix

package takeover_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

var check, wantErr = storetest.Check, storetest.WantErr

// Each commit takes the next number, and signs that number's cell in every dimension with its writer's id.
func cellOf(n int) voxel.Pos { return voxel.At(n%7*100, n%5*20, n/35) }

func sign(w *store.World, writer voxel.BlockID) (n int, err error) {
	err = w.Update(func(tx *store.Tx) error {
		if _, err := tx.Record("next", &n); err != nil {
			return err
		}
		// This read may have to ask the server, and must never see a successor's commit.
		if cell, err := tx.Peek(cellOf(n)); err != nil || cell != voxel.Empty {
			return errors.Join(err, fmt.Errorf("cell %d is already %v", n, cell))
		}
		all, err := dimensionsOf(tx)
		err = errors.Join(err, tx.SetActor(fmt.Sprint(writer)))
		for _, tx := range all {
			err = errors.Join(err, tx.Poke(cellOf(n), voxel.Block(writer)))
		}
		return errors.Join(err, tx.SetRecord("next", n+1))
	})
	return n, err
}

func dimensionsOf(tx *store.Tx) (all []*store.Tx, _ error) {
	names, err := tx.Dimensions()
	for _, name := range names {
		in, err := tx.In(name)
		if err != nil {
			return nil, err
		}
		all = append(all, in)
	}
	return all, err
}

// A ledger is the model: the writer to whom each number was acknowledged.
type ledger map[int]voxel.BlockID

func (l ledger) acknowledge(t *testing.T, n int, writer voxel.BlockID) {
	t.Helper()
	if other, taken := l[n]; taken {
		t.Fatalf("commit %d was acknowledged to writers %d and %d", n, other, writer)
	}
	l[n] = writer
}

func (l ledger) sign(t *testing.T, w *store.World, writer voxel.BlockID, commits int) {
	t.Helper()
	for range commits {
		n, err := sign(w, writer)
		check(t, err)
		l.acknowledge(t, n, writer)
	}
}

// verify checks that a world has every acknowledged commit, and only whole ones. It returns how many it has.
func (l ledger) verify(t *testing.T, w *store.World) (next int) {
	t.Helper()
	check(t, w.View(func(tx *store.Tx) error {
		check(t, storetest.Err(tx.Record("next", &next)))
		all, err := dimensionsOf(tx)
		check(t, err)
		for _, tx := range all {
			for n := range next + 50 {
				cell, err := tx.Peek(cellOf(n))
				check(t, err)
				if writer, acknowledged := l[n]; (cell != voxel.Empty) != (n < next) || acknowledged && cell.ID() != writer {
					t.Fatalf("after %d commits cell %d is %v; it was acknowledged to writer %d", next, n, cell, writer)
				}
			}
		}
		return nil
	}))
	for n := range l {
		if n >= next {
			t.Fatalf("commit %d was acknowledged, but the world has only %d", n, next)
		}
	}
	return next
}

// verifyHistory checks that each dimension has one edit for each of a world's commits, by
// the writer whose id is in its cell.
func verifyHistory(t *testing.T, w *store.World, commits int) {
	t.Helper()
	check(t, w.View(func(tx *store.Tx) error {
		all, err := dimensionsOf(tx)
		for _, tx := range all {
			n := commits
			for e, err := range history.Edits(tx, history.Filter{}) {
				check(t, err)
				n--
				cell, err := tx.Peek(cellOf(n))
				check(t, err)
				if e.Pos != cellOf(n) || e.Before != voxel.Empty || e.After != cell || e.Actor != fmt.Sprint(cell.ID()) {
					t.Fatalf("cell %d is %v, but its edit is %+v", n, cell, e)
				}
			}
			storetest.Equal(t, "commits without an edit", n, 0)
		}
		return err
	}))
}
