package terrain

import (
	"math/rand/v2"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	// CubeSize is the width of the cube that [Places.Cube] stays in.
	CubeSize = 8
	// WalkSteps is how far [Places.Walk] goes before it starts somewhere else.
	WalkSteps = 4096
)

// Places draws positions in the chunks of a world, the same ones on every run.
type Places struct {
	world *World
	rng   *rand.Rand
}

// NewPlaces returns the start of w's sequence.
func NewPlaces(w *World) *Places { return &Places{world: w, rng: rand.New(rand.NewPCG(2, 3))} }

// Scattered returns n positions from anywhere.
func (pl *Places) Scattered(n int) []voxel.Pos {
	positions := make([]voxel.Pos, n)
	for i := range positions {
		positions[i] = pl.anywhere()
	}
	return positions
}

// Distinct is [Places.Scattered] without repeats. It returns fewer if the world is too small.
func (pl *Places) Distinct(n int) []voxel.Pos {
	seen := make(map[voxel.Pos]bool, n)
	positions := make([]voxel.Pos, 0, n)
	for len(positions) < min(n, len(pl.world.Positions)*chunk.Volume/2) {
		if p := pl.anywhere(); !seen[p] {
			seen[p] = true
			positions = append(positions, p)
		}
	}
	return positions
}

// Apart returns a position in each of n different chunks, or in every chunk if there are fewer.
func (pl *Places) Apart(n int) []voxel.Pos {
	order := pl.rng.Perm(len(pl.world.Positions))
	positions := make([]voxel.Pos, min(n, len(order)))
	for i := range positions {
		positions[i] = pl.within(pl.world.Positions[order[i]])
	}
	return positions
}

// Cube returns n different positions around a point of the surface, which is
// aligned with nothing. At most CubeSize³/8 are certain to exist.
func (pl *Places) Cube(n int) []voxel.Pos {
	const half = CubeSize / 2
	corner := pl.surface().Sub(voxel.At(half, half, half))
	positions := make([]voxel.Pos, 0, n)
	for _, i := range pl.rng.Perm(CubeSize * CubeSize * CubeSize) {
		p := corner.Add(voxel.At(i%CubeSize, i/CubeSize%CubeSize, i/(CubeSize*CubeSize)))
		if len(positions) < n && pl.world.has(p) {
			positions = append(positions, p)
		}
	}
	return positions
}

// Walk returns n positions on random walks from the surface, each next to the last.
func (pl *Places) Walk(n int) []voxel.Pos {
	positions := make([]voxel.Pos, 0, n)
	for len(positions) < n {
		if len(positions)%WalkSteps == 0 {
			positions = append(positions, pl.surface())
		} else if p := positions[len(positions)-1].Add(neighbours[pl.rng.IntN(len(neighbours))]); pl.world.has(p) {
			positions = append(positions, p)
		}
	}
	return positions
}

func (pl *Places) anywhere() voxel.Pos {
	return pl.within(pl.world.Positions[pl.rng.IntN(len(pl.world.Positions))])
}

func (pl *Places) within(p chunk.Pos) voxel.Pos {
	return p.Origin().Add(chunk.Index(pl.rng.IntN(chunk.Volume)).Local())
}

// surface returns the highest block of some column, or its lowest cell if it has none.
func (pl *Places) surface() voxel.Pos {
	p := pl.anywhere()
	for pl.world.has(p.Add(up)) {
		p.Y++
	}
	for pl.world.At(p).IsAir() && pl.world.has(p.Sub(up)) {
		p.Y--
	}
	return p
}
