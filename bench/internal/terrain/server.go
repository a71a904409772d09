package terrain

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/voxeldb/voxeldb/voxel"
)

// The reference workload for history, which bench/README.md describes.
const (
	communityPlayers = 200
	communityOnline  = 20
	communityWidth   = 10_000
	blockTypes       = 300
	shortestVisit    = 50
	longestVisit     = 1000
	longestBurst     = 8
	homeSpread       = 48 // the standard deviation along each axis that gives a mean distance of 60

	secondsPerEdit  = 30 * 24 * 60 * 60 / 1e6
	secondsPerBurst = secondsPerEdit * (1 + longestBurst) / 2
)

// LogStart is when every [Log] starts, in Unix seconds.
const LogStart = 1_800_000_000

// Griefer is the actor of [Log.Grief].
const Griefer = "griefer"

// A Server says how much of the reference workload to play.
type Server struct {
	Span time.Duration
	// Communities is how many sets of players there are, each in an area of its own. What
	// one does depends on neither the others nor the span.
	Communities int
	// GrieferEdits is how many edits a griefer then makes near the homes of the first.
	GrieferEdits int
}

// Play returns what the players do on the terrain of w, repeated in every direction.
func (s Server) Play(w *World) *Log {
	land := newLand(w)
	log := &Log{End: LogStart + int64(s.Span.Seconds())}
	communities := make([]*community, s.Communities)
	for n := range communities {
		communities[n] = newCommunity(land, n)
	}
	for n := range s.Communities * communityPlayers {
		log.Actors = append(log.Actors, fmt.Sprintf("player%d", n))
	}
	for {
		c := slices.MinFunc(communities, func(a, b *community) int { return cmp.Compare(a.due, b.due) })
		if c.due >= s.Span.Seconds() {
			break
		}
		c.burst(log, &c.visits[c.rng.IntN(communityOnline)], longestBurst)
	}

	grief, c := &Log{Actors: []string{Griefer}}, communities[0]
	for v := new(visit); len(grief.Edits) < s.GrieferEdits; {
		c.burst(grief, v, s.GrieferEdits-len(grief.Edits))
		grief.Bursts[len(grief.Bursts)-1].Actor = 0
	}
	log.Grief, log.World = grief, land.edited()
	return log
}

// A community is players with their homes.
type community struct {
	*land
	rng         *rand.Rand
	firstPlayer int
	homes       [communityPlayers]voxel.Pos
	visits      [communityOnline]visit
	due         float64 // the time of the next burst, in seconds from the start
}

// A visit is one player digging, or building with four blocks.
type visit struct {
	player, editsLeft int
	at                voxel.Pos
	digs              bool
	blocks            [4]voxel.BlockID
}

func newCommunity(l *land, n int) *community {
	c := &community{land: l, rng: rand.New(rand.NewPCG(8, uint64(n))), firstPlayer: n * communityPlayers, due: 1}
	const margin = 500 // keeps the visits inside the area
	for i := range c.homes {
		c.homes[i] = voxel.At(n*communityWidth+margin+c.rng.IntN(communityWidth-2*margin), 0, margin+c.rng.IntN(communityWidth-2*margin))
	}
	return c
}

// burst adds the next few edits of a visit to a log, or those of a new visit if it is over.
func (c *community) burst(log *Log, v *visit, most int) {
	for v.editsLeft == 0 || !c.step(v) {
		*v = c.newVisit()
	}
	b := Burst{Actor: c.firstPlayer + v.player, Second: LogStart + int64(c.due), From: len(log.Edits)}
	for left := min(1+c.rng.IntN(longestBurst), most, v.editsLeft); ; {
		before, _ := c.at(v.at)
		e := Edit{v.at, c.cellFor(v)}
		c.set(e.Pos, e.Cell)
		log.Edits, log.Before = append(log.Edits, e), append(log.Before, before)
		v.editsLeft--
		if left--; left == 0 || !c.step(v) {
			break
		}
	}
	b.To = len(log.Edits)
	log.Bursts = append(log.Bursts, b)
	c.due += c.rng.ExpFloat64() * secondsPerBurst
}

func (c *community) newVisit() visit {
	v := visit{editsLeft: shortestVisit + c.rng.IntN(longestVisit-shortestVisit+1), digs: c.rng.IntN(10) >= 4}
	// Rejection sampling gives each player a weight of 1/rank.
	for v.player = c.rng.IntN(communityPlayers); c.rng.IntN(v.player+1) != 0; {
		v.player = c.rng.IntN(communityPlayers)
	}
	offset := func() int { return int(math.Round(c.rng.NormFloat64() * homeSpread)) }
	v.at = c.surface(c.homes[v.player].X+offset(), c.homes[v.player].Z+offset())
	for i := range v.blocks {
		v.blocks[i] = voxel.BlockID(1 + c.rng.IntN(blockTypes))
	}
	return v
}

// step moves to a random neighbour that can be dug or built in. If there is none, a digger
// goes down to the next block and a builder up to the next air. It fails at the world's edge.
func (c *community) step(v *visit) bool {
	order := neighbours
	for n := len(order); n > 0; n-- {
		i := c.rng.IntN(n)
		p := v.at.Add(order[i])
		if cell, inside := c.at(p); inside && cell.IsAir() != v.digs {
			v.at = p
			return true
		}
		order[i] = order[n-1]
	}
	direction := up
	if v.digs {
		direction = voxel.Pos{}.Sub(up)
	}
	for {
		v.at = v.at.Add(direction)
		if cell, inside := c.at(v.at); !inside || cell.IsAir() != v.digs {
			return inside
		}
	}
}

func (c *community) cellFor(v *visit) voxel.Cell {
	if v.digs {
		return voxel.Empty
	}
	i, _ := slices.BinarySearch([]int{70, 85, 95}, 1+c.rng.IntN(100))
	return voxel.Block(v.blocks[i])
}
