package inspect

import (
	"cmp"
	"context"
	"math"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// BlockCounts says what a world's cells hold.
type BlockCounts struct {
	Blocks     int64       `json:"blocks"`     // cells that are not air
	Types      []TypeCount `json:"types"`      // in order of id, without air
	Components int64       `json:"components"` // cell components only
}

// A TypeCount says how many cells have one block id.
type TypeCount struct {
	ID    voxel.BlockID `json:"id"`
	Name  string        `json:"name"` // empty if the id has none
	Count int64         `json:"count"`
}

// Blocks counts the blocks and cell components of w. With unused, it also lists the
// named types that no cell has. Progress may be nil.
func Blocks(ctx context.Context, w *store.World, unused bool, progress store.Progress) (*BlockCounts, error) {
	c := &BlockCounts{Types: []TypeCount{}}
	err := w.View(func(tx *store.Tx) error {
		table, err := tx.BlockTable()
		if err != nil {
			return err
		}
		counts, err := countCells(ctx, tx, progress)
		if err != nil {
			return err
		}
		for id, count := range counts {
			if t, named := table.Type(voxel.BlockID(id)); t.ID != voxel.Air && (count > 0 || named && unused) {
				c.Types = append(c.Types, TypeCount{t.ID, t.Name, count})
				c.Blocks += count
			}
		}
		for _, err := range tx.Components(tx.Shape().Bounds()) {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			c.Components++
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// countCells returns the number of stored cells of each id.
func countCells(ctx context.Context, tx *store.Tx, progress store.Progress) ([]int64, error) {
	chunks := tx.Chunks(tx.Shape().Bounds())
	var done, total int64
	if progress != nil {
		for _, err := range chunks {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			total++
		}
	}
	counts := make([]int64, math.MaxUint16+1)
	for p, err := range chunks {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		c, _, err := tx.Chunk(p)
		if err != nil {
			return nil, err
		}
		for cell, n := range c.Runs() {
			counts[cell.ID()] += int64(n)
		}
		if done++; progress != nil {
			progress(done, total)
		}
	}
	return counts, nil
}
