package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// tick makes the writes of tick n. They depend only on n and on the world, and lie on both
// sides of its seam. Any six ticks in a row make every kind of write.
func tick(tx *store.Tx, n int) error {
	r := rand.New(rand.NewPCG(uint64(n), 0))
	place := func() voxel.Pos { return voxel.At(r.IntN(96)-48, r.IntN(64)-16, r.IntN(96)-48) }
	box := func() voxel.Box {
		p := place()
		return voxel.Box{Min: p, Max: p.Add(voxel.At(1+r.IntN(20), 1+r.IntN(20), 1+r.IntN(20)))}
	}
	cell := func() voxel.Cell {
		return voxel.Block(voxel.BlockID(r.IntN(6))).WithMeta(uint8(r.IntN(3))).WithSunlight(uint8(r.IntN(16)))
	}

	var errs []error
	do := func(results ...error) { errs = append(errs, results...) }
	if n == 1 {
		do(tx.SetBlockType(schema.BlockType{ID: 2, Name: "glass", NotSurface: true}))
	}
	for range 40 {
		do(tx.Poke(place(), cell()))
	}
	switch somewhere := (chunk.Pos{X: r.IntN(4) - 2, Y: r.IntN(2), Z: r.IntN(4) - 2}); n % 6 {
	case 1:
		_, err := tx.RegisterBlock(schema.BlockType{Name: fmt.Sprint("block ", n)})
		do(err, tx.Fill(box(), cell()))
	case 2:
		b := box()
		cells := make([]voxel.Cell, b.Volume())
		for i := range cells {
			cells[i] = cell()
		}
		do(tx.WriteBox(b, cells))
	case 3:
		do(tx.SetChunk(somewhere, chunk.New(cell())), tx.SetChunkComponent(somewhere, "biome", n))
	case 4:
		clipboard, err := tx.Copy(box())
		if err != nil {
			return err
		}
		do(tx.Paste(clipboard, place(), nil))
	case 5:
		do(tx.DeleteChunk(somewhere), tx.DeleteRecord(fmt.Sprint("player/", r.IntN(5))))
	case 0:
		do(tx.Fill(box(), voxel.Block(voxel.Air)))
	}

	chest := voxel.At(n%4, 90, 0)
	do(
		tx.Retype(chest, voxel.Block(voxel.BlockID(3+n%3))),
		tx.SetComponent(chest, fmt.Sprint("slot ", n%5), map[string]any{"item": "gold", "count": n}),
		tx.DeleteComponent(chest, fmt.Sprint("slot ", r.IntN(5))),
		tx.SetRecord(fmt.Sprint("player/", n%5), map[string]any{"seen": time.Unix(int64(n), 0), "health": r.Float64()}),
		tx.SetRecord("tick", n),
	)
	return errors.Join(errs...)
}
