package main

import (
	"context"
	"errors"
	"math"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	stone voxel.BlockID = 1 + iota
	dirt
	grass
	ore
	chest
	ash
	lava
)

func registerBlocks(tx *store.Tx) (err error) {
	for id, name := range map[voxel.BlockID]string{stone: "stone", dirt: "dirt", grass: "grass", ore: "iron ore", chest: "chest", ash: "ash", lava: "lava"} {
		_, failure := tx.RegisterBlock(schema.BlockType{ID: id, Name: name})
		err = errors.Join(err, failure)
	}
	return err
}

// groundAt returns the height of the hills, whose waves fit the wrapped world.
func groundAt(x, z int) int {
	wave := func(v, crests int) float64 { return math.Sin(2 * math.Pi * float64(v*crests) / float64(shape.SizeX)) }
	return 56 + int(16*wave(x, 9)*wave(z, 7)+5*wave(x+z, 41)+2*wave(x-2*z, 97))
}

func generate(_ context.Context, c *store.NewChunk) error {
	origin := c.Pos.Origin()
	var ground [chunk.Size * chunk.Size]int
	for i := range ground {
		ground[i] = groundAt(origin.X+i%chunk.Size, origin.Z+i/chunk.Size)
	}
	var layer [len(ground)]voxel.Cell
	for y := range chunk.Size {
		for i := range layer {
			layer[i] = cellAt(ground[i]-origin.Y-y, origin.X*31+origin.Z*17+y*len(layer)+i)
		}
		c.Cells.Write(chunk.IndexOf(voxel.At(0, y, 0)), layer[:])
	}
	return nil
}

func cellAt(depth, seed int) voxel.Cell {
	switch {
	case depth < 0:
		return voxel.Empty.WithSunlight(voxel.MaxLight)
	case depth == 0:
		return voxel.Block(grass)
	case depth < 4:
		return voxel.Block(dirt)
	case uint32(seed*seed)*2654435761>>24 == 0:
		return voxel.Block(ore)
	}
	return voxel.Block(stone)
}
