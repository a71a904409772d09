package webmap

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/internal/base/parallel"
)

// A gate limits how many requests run at once, and how many wait. Polls and the pointer have
// a gate of their own, so that they never wait for tiles.
type gate struct {
	running chan struct{}
	entered atomic.Int32
}

const mostWaiting = 256

var errBusy = errors.New("the map has too many requests waiting")

func newGate(slots int) *gate { return &gate{running: make(chan struct{}, slots)} }

// workers leaves at least half of the cores to a game.
func workers() int { return max(parallel.Workers()/2, 1) }

// run calls fn in its turn, unless ctx is done first.
func (g *gate) run(ctx context.Context, fn func() (response, error)) (response, error) {
	defer g.entered.Add(-1)
	if int(g.entered.Add(1)) > cap(g.running)+mostWaiting {
		return response{}, errBusy
	}
	select {
	case g.running <- struct{}{}:
		defer func() { <-g.running }()
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return response{}, err
	}
	return fn()
}
