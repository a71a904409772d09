package terrain

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	// Players is how many players a game has.
	Players = 100
	// TurnEdits is how many cells a player changes in a tick.
	TurnEdits = 4
	// ArmsReach is how far from a player its edits are, along x and along z.
	ArmsReach = 3

	ticksPerStep = 4  // five blocks a second, at 20 ticks a second
	stepsPerTurn = 16 // on average, before a player picks another heading
)

// Surroundings are the 200 offsets, from the block under a player, that it peeks at in a tick.
var Surroundings = slices.Collect(voxel.Span(voxel.At(-2, -3, -2), voxel.At(2, 4, 2)).All())

// A Player is the record that a game saves for each player.
type Player struct {
	X, Y, Z  int
	Heading  int
	Health   int
	LastTick int
}

// A Turn is what one player does in a tick: it peeks, makes its edits, and is saved.
type Turn struct {
	Ground voxel.Pos // the block that it stands on
	Seen   uint64    // the sum of the cells of its Surroundings
	Edits  [TurnEdits]Edit
	Key    string
	Player Player
}

// A Tick is a turn for each player.
type Tick struct {
	Turns   []Turn
	Changed map[chunk.Pos]Edit // the last edit to each chunk
}

var (
	up       = voxel.At(0, 1, 0)
	headings = [...]voxel.Pos{{X: 1}, {X: 1, Z: 1}, {Z: 1}, {X: -1, Z: 1}, {X: -1}, {X: -1, Z: -1}, {Z: -1}, {X: 1, Z: -1}}
)

type game struct {
	*Model
	rng    *rand.Rand
	blocks []voxel.Cell // that players place
}

// Play returns n ticks in which players wander over w's surface, digging and building.
func Play(w *World, n int) []Tick {
	g := game{NewModel(w), rand.New(rand.NewPCG(6, 7)), materials(w)[1:]}
	places, turns := NewPlaces(w), make([]Turn, Players)
	for i := range turns {
		turns[i] = Turn{Ground: places.surface(), Key: fmt.Sprintf("player/%d", i), Player: Player{Heading: i % len(headings), Health: 20}}
	}
	ticks := make([]Tick, n)
	for tick := range ticks {
		changed := map[chunk.Pos]Edit{}
		for i := range turns {
			g.advance(&turns[i])
			for _, e := range turns[i].Edits {
				changed[chunk.Of(e.Pos)] = e
			}
		}
		ticks[tick] = Tick{slices.Clone(turns), changed}
	}
	return ticks
}

// advance makes t the same player's next turn.
func (g game) advance(t *Turn) {
	p := &t.Player
	if g.rng.IntN(ticksPerStep) == 0 {
		next := t.Ground.Add(headings[p.Heading])
		if g.world.has(next) {
			t.Ground = next
		}
		if t.Ground != next || g.rng.IntN(stepsPerTurn) == 0 {
			p.Heading = g.rng.IntN(len(headings))
		}
	}
	t.Ground = g.ground(t.Ground)
	p.X, p.Y, p.Z, p.LastTick = t.Ground.X, t.Ground.Y+1, t.Ground.Z, p.LastTick+1

	t.Seen = 0
	for _, offset := range Surroundings {
		t.Seen += uint64(g.At(t.Ground.Add(offset)))
	}
	for i := range t.Edits {
		t.Edits[i] = g.digOrPlace(g.ground(g.near(t.Ground)))
		g.Apply(t.Edits[i])
	}
}

// near returns a position of the world that is level with p, and within reach of it.
func (g game) near(p voxel.Pos) voxel.Pos {
	offset := func() int { return g.rng.IntN(2*ArmsReach+1) - ArmsReach }
	for {
		if q := p.Add(voxel.At(offset(), 0, offset())); g.world.has(q) {
			return q
		}
	}
}

// ground climbs or falls from p to a block with air above it, or to where the chunks end.
func (g game) ground(p voxel.Pos) voxel.Pos {
	for !g.At(p.Add(up)).IsAir() {
		p.Y++
	}
	for g.At(p).IsAir() && g.world.has(p.Sub(up)) {
		p.Y--
	}
	return p
}

func (g game) digOrPlace(ground voxel.Pos) Edit {
	block := g.blocks[g.rng.IntN(len(g.blocks))]
	switch above := ground.Add(up); {
	case g.At(ground).IsAir():
		return Edit{ground, block}
	case g.world.has(above) && g.rng.IntN(2) == 0:
		return Edit{above, block}
	}
	return Edit{ground, voxel.Empty}
}
