package main

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	radius   = 96
	seaY     = 20
	villageY = 25
)

// A builder places blocks by name, and remembers what went wrong.
type builder struct {
	tx  *store.Tx
	err error
}

// fill sets the box between two corners. The first use of a name gives it an id,
// which it keeps for the life of the world.
func (b *builder) fill(from, to voxel.Pos, name string) {
	if b.err == nil {
		id, err := b.tx.RegisterBlock(schema.BlockType{Name: name})
		b.err = errors.Join(err, b.tx.Fill(voxel.Span(from, to), voxel.Block(id)))
	}
}

func buildIsland(tx *store.Tx) error {
	b := &builder{tx: tx}
	b.fill(voxel.At(-radius, 0, -radius), voxel.At(radius-1, seaY, radius-1), "water")
	dice := rand.New(rand.NewPCG(1, 2))
	for x := -radius; x < radius; x++ {
		for z := -radius; z < radius; z++ {
			top := voxel.At(x, height(x, z), z)
			b.fill(voxel.At(x, 0, z), top, "stone")
			b.fill(top, top, ground(top.Y))
			if ground(top.Y) == "grass" && x*x+z*z > 16*16 && dice.IntN(60) == 0 {
				b.tree(top, 4+dice.IntN(3))
			}
		}
	}
	b.cabin(voxel.At(-3, villageY, 0))
	return b.err
}

// height is a dome with waves on it, a mountain, and a level clearing in the middle.
func height(column, row int) int {
	x, z := float64(column), float64(row)
	bump := func(cx, cz, width float64) float64 { return math.Exp(-math.Pow(math.Hypot(x-cx, z-cz)/width, 2)) }
	waves := 2*math.Sin(x/13+2*math.Sin(z/19)) + 2*math.Cos(z/11+math.Sin(x/9)) + 0.7*math.Sin(x/4+z/5)
	y := 7 + 27*bump(0, 0, 78) + waves + (28+2*waves)*bump(-30, -34, 22)
	clearing := min(1.6*bump(0, 0, 18), 1)
	return int(math.Round(y + (villageY-y)*clearing))
}

func ground(y int) string {
	switch {
	case y <= seaY+2:
		return "sand"
	case y <= 35:
		return "grass"
	case y <= 46:
		return "stone"
	}
	return "snow"
}

func (b *builder) tree(root voxel.Pos, height int) {
	top := root.Add(voxel.At(0, height, 0))
	b.fill(top.Add(voxel.At(-2, -1, -1)), top.Add(voxel.At(2, 0, 1)), "leaves")
	b.fill(top.Add(voxel.At(-1, -1, -2)), top.Add(voxel.At(1, 0, 2)), "leaves")
	b.fill(top.Add(voxel.At(-1, 1, -1)), top.Add(voxel.At(1, 1, 1)), "leaves")
	b.fill(root.Add(voxel.At(0, 1, 0)), top, "log")
}

func (b *builder) cabin(floor voxel.Pos) {
	b.fill(floor.Add(voxel.At(-3, 0, -4)), floor.Add(voxel.At(3, 3, 4)), "planks")
	b.fill(floor.Add(voxel.At(-2, 1, -3)), floor.Add(voxel.At(2, 3, 3)), "air")
	b.fill(floor.Add(voxel.At(3, 1, 0)), floor.Add(voxel.At(3, 2, 0)), "air")
	for step := range 5 {
		b.fill(floor.Add(voxel.At(step-4, 4+step, -5)), floor.Add(voxel.At(4-step, 4+step, 5)), "roof")
	}
}
