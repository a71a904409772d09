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

	OtherNames []string `json:"otherNames,omitempty"` // that resolve to the id too
}

// Blocks counts the blocks and cell components of some dimensions. With unused, it also
// lists the named types that none of their cells has. Progress may be nil.
func Blocks(ctx context.Context, tx *store.Tx, dimensions []string, unused bool, progress store.Progress) (*BlockCounts, error) {
	table, err := tx.BlockTable()
	if err != nil {
		return nil, err
	}
	t := tally{ctx: ctx, progress: progress, cells: make([]int64, math.MaxUint16+1)}
	for _, count := range []func(*store.Tx) error{t.countChunks, t.countCells, t.countComponents} {
		for _, name := range dimensions {
			in, err := tx.In(name)
			if err == nil {
				err = count(in)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	otherNames := map[voxel.BlockID][]string{}
	for name, id := range table.Names() {
		if t, _ := table.Type(id); t.Name != name {
			otherNames[id] = append(otherNames[id], name)
		}
	}
	c := &BlockCounts{Types: []TypeCount{}, Components: t.components}
	for id, count := range t.cells {
		if t, named := table.Type(voxel.BlockID(id)); t.ID != voxel.Air && (count > 0 || named && unused) {
			c.Types = append(c.Types, TypeCount{t.ID, t.Name, count, otherNames[t.ID]})
			c.Blocks += count
		}
	}
	return c, nil
}

// A tally adds up the content of dimensions.
type tally struct {
	ctx         context.Context
	progress    store.Progress
	done, total int64   // in chunks
	cells       []int64 // the number that are stored, by id
	components  int64
}

// countChunks finds the total for progress.
func (t *tally) countChunks(tx *store.Tx) error {
	if t.progress == nil {
		return nil
	}
	for _, err := range tx.Chunks(tx.Shape().Bounds()) {
		if err := cmp.Or(err, t.ctx.Err()); err != nil {
			return err
		}
		t.total++
	}
	return nil
}

func (t *tally) countCells(tx *store.Tx) error {
	for p, err := range tx.Chunks(tx.Shape().Bounds()) {
		if err := cmp.Or(err, t.ctx.Err()); err != nil {
			return err
		}
		c, _, err := tx.Chunk(p)
		if err != nil {
			return err
		}
		for cell, n := range c.Runs() {
			t.cells[cell.ID()] += int64(n)
		}
		if t.done++; t.progress != nil {
			t.progress(t.done, t.total)
		}
	}
	return nil
}

func (t *tally) countComponents(tx *store.Tx) error {
	for _, err := range tx.Components(tx.Shape().Bounds()) {
		if err := cmp.Or(err, t.ctx.Err()); err != nil {
			return err
		}
		t.components++
	}
	return nil
}
