package serial

import (
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A register is one place in the world that holds a value. Each has a region of
// its own, and successive registers store their value in different forms.
type register int

const registers = 18

// A value of 0 is absence, which is how every register starts.
type value uint16

type form int

const (
	wholeChunk form = iota // replaced without being loaded, and large enough to fill the cache
	oneCell
	row // poked, so that its delta soon outgrows its cells, and read as a whole chunk
	component
	record
	height // of a pillar that is written as cells and read as a surface
	forms
)

func (r register) form() form { return form(r) % forms }

func (r register) pos() voxel.Pos { return voxel.At(256*int(r), 0, 0) }

// nether is the dimension that some worlds have. Those keep history too.
const nether = "nether"

// in returns tx in the register's dimension. One register of each form is in the nether, if there is one.
func (r register) in(tx *store.Tx) (*store.Tx, error) {
	if r >= register(forms) {
		return tx, nil
	}
	in, err := tx.In(nether)
	if errors.Is(err, store.ErrNoDimension) {
		return tx, nil
	}
	return in, err
}

// commitOf returns how many Updates of registers came before what tx reads. That is its
// commit, unless history makes commits of its own.
func commitOf(tx *store.Tx) (commit uint64, err error) {
	if _, err = tx.In(nether); errors.Is(err, store.ErrNoDimension) {
		return tx.Cursor().Commit, nil
	} else if err == nil {
		_, err = tx.Record("commit", &commit)
	}
	return commit, err
}

// tallest is the highest value, and so the height of a pillar.
const tallest = 200

// rowCells is as many pokes as a commit can make without copying their chunk.
const rowCells = 31

var terrain = storetest.Rough(1)

func (r register) write(tx *store.Tx, v value) error {
	tx, err := r.in(tx)
	if err != nil {
		return err
	}
	p, block := r.pos(), voxel.Block(voxel.BlockID(v))
	switch r.form() {
	case wholeChunk:
		if v == 0 {
			return tx.DeleteChunk(chunk.Of(p))
		}
		c := terrain.Clone()
		c.Set(0, block)
		return tx.SetChunk(chunk.Of(p), c)
	case oneCell:
		return tx.Poke(p, block)
	case row:
		for x := range rowCells {
			err = errors.Join(err, tx.Poke(p.Add(voxel.At(x, 0, 0)), block))
		}
		return err
	case component:
		if v == 0 {
			return tx.DeleteComponent(p, "value")
		}
		return tx.SetComponent(p, "value", v)
	case record:
		if v == 0 {
			return tx.DeleteRecord(fmt.Sprint(r))
		}
		return tx.SetRecord(fmt.Sprint(r), v)
	default:
		pillar := func(height int) voxel.Box { return voxel.Box{Min: p, Max: p.Add(voxel.At(1, height, 1))} }
		return errors.Join(tx.Fill(pillar(tallest), voxel.Empty), tx.Fill(pillar(int(v)), block))
	}
}

func (r register) read(tx *store.Tx) (v value, err error) {
	if tx, err = r.in(tx); err != nil {
		return 0, err
	}
	switch r.form() {
	case wholeChunk, oneCell:
		cell, err := tx.Peek(r.pos())
		return value(cell.ID()), err
	case row:
		c, found, err := tx.Chunk(chunk.Of(r.pos()))
		if !found {
			return 0, err
		}
		if first, last := c.At(0), c.At(rowCells-1); first != last {
			err = fmt.Errorf("the row of register %d starts with %v and ends with %v", r, first, last)
		}
		return value(c.At(0).ID()), err
	case component:
		_, err = tx.Component(r.pos(), "value", &v)
	case record:
		_, err = tx.Record(fmt.Sprint(r), &v)
	default:
		top, err := tx.Surface(r.pos().X, 0)
		if top.ID != voxel.Air && top.Y != int(top.ID)-1 {
			err = errors.Join(err, fmt.Errorf("the pillar of register %d ends in block %d at y=%d", r, top.ID, top.Y))
		}
		return value(top.ID), err
	}
	return v, err
}
