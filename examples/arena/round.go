package main

import (
	"math/rand/v2"

	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	stone voxel.BlockID = 1
	gold  voxel.BlockID = 2

	width, depth = 96, 4 // of the arena's floor
	nuggets      = 4000
	ticks        = 20
	digsPerTick  = 25
)

var floor = voxel.Box{Max: voxel.At(width, depth, width)}

// buildArena lays a stone floor with gold hidden in it.
func buildArena(tx *store.Tx) error {
	for _, t := range []schema.BlockType{{ID: stone, Name: "stone"}, {ID: gold, Name: "gold"}} {
		if err := tx.SetBlockType(t); err != nil {
			return err
		}
	}
	if err := tx.Fill(floor, voxel.Block(stone)); err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(0, 0))
	for _, i := range random.Perm(width * width * depth)[:nuggets] {
		if err := tx.Poke(voxel.At(i%width, i/(width*width), i/width%width), voxel.Block(gold)); err != nil {
			return err
		}
	}
	return nil
}

// A round is one player digging at random, in a world that no other round sees.
type round struct {
	number int
	world  *store.World
	score  int
}

func (r *round) play() error {
	random := rand.New(rand.NewPCG(uint64(r.number), 0))
	for range ticks {
		if err := r.world.Update(func(tx *store.Tx) error { return r.tick(tx, random) }); err != nil {
			return err
		}
	}
	return nil
}

// tick digs out the top blocks of some columns, and keeps the score in a record.
func (r *round) tick(tx *store.Tx, random *rand.Rand) error {
	for range digsPerTick {
		x, z := random.IntN(width), random.IntN(width)
		top, err := tx.Surface(x, z)
		if err != nil {
			return err
		}
		if top.ID == gold {
			r.score++
		}
		if err := tx.Poke(voxel.At(x, top.Y, z), voxel.Empty); err != nil {
			return err
		}
	}
	return tx.SetRecord("score", r.score)
}
