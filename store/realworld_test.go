package store_test

import (
	"math/rand/v2"
	"testing"

	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/internal/test/testworlds"
	"github.com/voxeldb/voxeldb/migrate/hytopia"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestScatteredEditsToARealMapSurviveAReopenAndABackup(t *testing.T) {
	for _, sample := range testworlds.Of(t, "hytopia") {
		path := tempPath(t)
		check(t, errOf(hytopia.Import(t.Context(), sample.Path, path, nil)))
		editAndCompare(t, openAt(t, path, nil))
	}
}

func TestScatteredEditsSurviveAReopenAndABackup(t *testing.T) {
	w := newWorld(t, nil)
	setRough(t, w, 3, 0)
	editAndCompare(t, w)
}

func editAndCompare(t *testing.T, w *store.World) {
	m, r := model.New(w.Shape()), rand.New(rand.NewPCG(1, 1))
	view(t, w, func(tx *store.Tx) {
		for _, at := range collect(t, tx.Chunks(w.Shape().Bounds())) {
			check(t, tx.ReadBox(at.Box(), m.Store(at.Origin())[:]))
		}
	})
	for range 100 {
		update(t, w, func(tx *store.Tx) {
			for range 1000 {
				p, cell := voxel.At(r.IntN(160)-80, r.IntN(50)-10, r.IntN(160)-80), voxel.Block(voxel.BlockID(r.IntN(4)))
				check(t, tx.Poke(p, cell))
				m.Write(voxel.Span(p, p), func(voxel.Pos) voxel.Cell { return cell }, true)
			}
		})
	}
	backup := tempPath(t)
	check(t, errOf(w.CopyTo(t.Context(), backup, nil)))
	for _, w := range []*store.World{reopen(t, w, nil), openAt(t, backup, nil)} {
		view(t, w, func(tx *store.Tx) { m.VerifyCells(t, tx) })
	}
}
