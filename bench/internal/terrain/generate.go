package terrain

import (
	"math"
	"math/rand/v2"

	"github.com/voxeldb/voxeldb/bench/internal/parallel"
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	bedrock voxel.BlockID = iota + 1
	slate
	stone
	dirt
	grass
	sand
	water
	lava
	trunk
	leaves
	plant
	firstDeposit
)

const (
	columnChunks = 5
	height       = columnChunks * chunk.Size
	area         = chunk.Size * chunk.Size
	lavaLevel    = 10
	slateLevel   = 60
	seaLevel     = 122
)

// deposits are the ores and rocks that replace stone: how many in a column of
// chunks, of about how many cells, and below what height.
var deposits = []struct{ count, cells, below int }{
	{14, 500, 125}, {14, 500, 125}, {14, 500, 125}, {12, 400, 60}, {20, 200, 125}, {14, 200, 125},
	{80, 20, 135}, {70, 10, 120}, {50, 14, 110}, {20, 8, 70}, {30, 8, 40}, {14, 6, 70}, {14, 5, 30},
}

// Generate returns hills, seas and trees over caves and ores, lit by the sun and
// by lava: width × depth columns of five chunks. It always gives the same cells.
func Generate(width, depth int) *World {
	columns := make([]*column, width*depth)
	_ = parallel.For(len(columns), func(i int) error { // cannot fail
		c := &column{at: chunk.Pos{X: i%width - width/2, Z: i/width - depth/2}, rng: rand.New(rand.NewPCG(1, uint64(i)))}
		c.raise()
		c.deposit()
		c.carve()
		c.grow()
		c.light()
		columns[i] = c
		return nil
	})
	chunks := map[chunk.Pos]*Cells{}
	for _, c := range columns {
		for y := range columnChunks {
			chunks[chunk.Pos{X: c.at.X, Y: y, Z: c.at.Z}] = (*Cells)(c.cells[y*chunk.Volume:])
		}
	}
	w := newWorld(schema.Shape{}, chunks)
	w.Names = map[voxel.BlockID]string{water: "water"}
	return w
}

// A column is chunks above each other while they are generated.
type column struct {
	at     chunk.Pos
	rng    *rand.Rand
	ground [area]int
	cells  [height * area]voxel.Cell
}

var columnBox = voxel.Box{Max: voxel.At(chunk.Size, height, chunk.Size)}

func (c *column) cell(p voxel.Pos) *voxel.Cell { return &c.cells[p.Y*area+p.Z*chunk.Size+p.X] }

// place returns the world coordinates of the i'th cell of a layer.
func (c *column) place(i int) (x, z float64) {
	return float64(c.at.X*chunk.Size + i%chunk.Size), float64(c.at.Z*chunk.Size + i/chunk.Size)
}

func (c *column) raise() {
	for i := range area {
		x, z := c.place(i)
		top := seaLevel + 5 + int(16*noise(1).at(x/90, 0, z/90)+6*noise(2).at(x/28, 0, z/28)+2*noise(3).at(x/9, 0, z/9))
		c.ground[i] = top
		floor, deep := c.rng.IntN(4), slateLevel+c.rng.IntN(6)
		for y := range max(top, seaLevel) + 1 {
			id := grass
			switch {
			case y <= floor:
				id = bedrock
			case y < deep:
				id = slate
			case y < top-3:
				id = stone
			case y > top:
				id = water
			case top <= seaLevel+1:
				id = sand
			case y < top:
				id = dirt
			}
			c.cells[y*area+i] = voxel.Block(id)
		}
	}
}

func (c *column) deposit() {
	for kind, d := range deposits {
		for range d.count {
			centre := voxel.At(c.rng.IntN(chunk.Size), c.rng.IntN(d.below), c.rng.IntN(chunk.Size))
			radius := math.Cbrt(float64(d.cells)/4) * (0.7 + 0.6*c.rng.Float64())
			r := int(radius) + 1
			for p := range voxel.Span(voxel.At(-r, -r, -r), voxel.At(r, r, r)).Add(centre).Intersect(columnBox).All() {
				o := p.Sub(centre)
				inside := float64(o.X*o.X+2*o.Y*o.Y+o.Z*o.Z) < radius*radius+c.rng.Float64()*2
				if id := c.cell(p).ID(); inside && (id == stone || id == slate) {
					*c.cell(p) = voxel.Block(firstDeposit + 2*voxel.BlockID(kind) + id - slate)
				}
			}
		}
	}
}

// carve digs tunnels where two fields are both near zero, and caverns where one is high.
func (c *column) carve() {
	for i, top := range c.ground {
		x, z := c.place(i)
		if top <= seaLevel+1 {
			top -= 6
		}
		for y := 4; y <= top; y++ {
			v := float64(y)
			a := noise(4).at(x/30, v/20, z/30)
			if (a > 0.68 && y < 100) || (math.Abs(a) < 0.1 && math.Abs(noise(5).at(x/26, v/16, z/26)) < 0.1) {
				c.cells[y*area+i] = voxel.Empty
				if y < lavaLevel {
					c.cells[y*area+i] = voxel.Block(lava)
				}
			}
		}
	}
}

func (c *column) grow() {
	for i, top := range c.ground {
		foot := voxel.At(i%chunk.Size, top+1, i/chunk.Size)
		if c.cells[top*area+i].ID() != grass {
			continue
		}
		switch roll := c.rng.IntN(120); {
		case roll == 0:
			c.tree(foot)
		case roll < 16:
			*c.cell(foot) = voxel.Block(plant).WithMeta(uint8(roll % 3))
		}
	}
}

func (c *column) tree(foot voxel.Pos) {
	tall := 4 + c.rng.IntN(3)
	for p := range voxel.Span(voxel.At(-2, tall-2, -2), voxel.At(2, tall+1, 2)).Add(foot).Intersect(columnBox).All() {
		o := p.Sub(foot)
		if far := o.X*o.X + o.Z*o.Z + (o.Y-tall+1)*(o.Y-tall+1); far < 7+c.rng.IntN(2) && c.cell(p).IsAir() {
			*c.cell(p) = voxel.Block(leaves).WithMeta(uint8(far / 2))
		}
	}
	for p := range voxel.Span(foot, foot.Add(voxel.At(0, tall-1, 0))).Intersect(columnBox).All() {
		*c.cell(p) = voxel.Block(trunk)
	}
}
