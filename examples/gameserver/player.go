package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	speed      = 0.3 // blocks a tick
	viewRange  = 32
	carryLimit = 32
)

// playerState is what a player's record holds.
type playerState struct {
	X, Z, Heading float64
	Dug, Carried  int
}

type chestContents struct {
	Owner  string
	Blocks int
}

type player struct {
	playerState
	key   string
	token *store.Token
	view  *store.Load
	in    chunk.Pos // the chunk that the player was in when view was requested
}

func loadPlayer(tx *store.Tx, world *store.World, n int) (*player, error) {
	p := &player{key: fmt.Sprintf("player/%03d", n)}
	p.token = world.NewToken(p.key)
	found, err := tx.Record(p.key, &p.playerState)
	if !found {
		p.X, p.Z, p.Heading = rand.Float64()*float64(shape.SizeX), rand.Float64()*float64(shape.SizeZ), rand.Float64()*2*math.Pi
	}
	return p, err
}

// column returns the player's column. It needs no wrapping, since the world accepts any x and z.
func (p *player) column() voxel.Pos { return voxel.At(int(math.Floor(p.X)), 0, int(math.Floor(p.Z))) }

// holdTerrain keeps the terrain around the player in memory.
func (p *player) holdTerrain() (err error) {
	if in := chunk.Of(p.column()); p.view == nil || in != p.in {
		around := voxel.Box{Min: voxel.At(-viewRange, 0, -viewRange), Max: voxel.At(chunk.Size+viewRange, shape.MaxY, chunk.Size+viewRange)}
		if p.view, err = p.token.HoldBox(around.Add(in.Origin())); err != nil {
			return err
		}
		p.in = in
	}
	_, err = p.view.Poll()
	return err
}

var errBlocked = errors.New("something is in the way")

// act is one tick of a player. The record and the blocks change in one
// transaction, so no crash can lose or duplicate what was dug.
func (p *player) act(tx *store.Tx) error {
	if err := tx.SetActor(p.key); err != nil {
		return err
	}
	p.Heading += rand.NormFloat64() / 20
	p.X, p.Z = p.X+speed*math.Cos(p.Heading), p.Z+speed*math.Sin(p.Heading)
	if err := p.holdTerrain(); err != nil {
		return err
	}
	if rand.IntN(4) == 0 {
		next := p.playerState
		switch err := tx.Savepoint(func() error { return p.dig(tx, &next) }); {
		case err == nil:
			p.playerState = next
		case !errors.Is(err, errBlocked):
			return err
		}
	}
	return tx.SetRecord(p.key, p.playerState)
}

// dig takes the block underfoot. At the carry limit, it leaves a chest in the hole.
func (p *player) dig(tx *store.Tx, s *playerState) error {
	at := p.column()
	if _, loaded, err := tx.PeekLoaded(at); !loaded {
		return err // The terrain here has not loaded yet, so skip this dig.
	}
	top, err := tx.Surface(at.X, at.Z)
	if err != nil {
		return err
	}
	at.Y = top.Y
	if loaded, err := tx.PokeLoaded(at, voxel.Empty.WithSunlight(voxel.MaxLight)); !loaded {
		return err
	}
	if top.ID == chest || top.ID == lava || top.ID == voxel.Air {
		return errBlocked // The savepoint restores the block and its components.
	}
	s.Dug++
	if s.Carried++; s.Carried < carryLimit {
		return nil
	}
	s.Carried = 0
	return errors.Join(tx.Poke(at, voxel.Block(chest)), tx.SetComponent(at, "chest", chestContents{p.key, carryLimit}))
}
