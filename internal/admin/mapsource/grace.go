package mapsource

import (
	"context"
	"sync"
	"time"
)

// A game locks its file before it opens its admin socket, and may close the socket first.
const (
	socketGrace = 3 * time.Second
	socketRetry = 50 * time.Millisecond
)

// A grace lets queries wait for a game that cannot be reached. They share one wait, so
// that a game with no socket does not delay each of them.
type grace struct {
	mu          sync.Mutex
	first, last time.Time // of the failures in a row
}

// wait records a failure. If it is worth trying again, it pauses and returns true.
func (g *grace) wait(ctx context.Context) bool {
	g.mu.Lock()
	now := time.Now()
	if now.Sub(g.last) > socketGrace { // Another game may have the file by now.
		g.first = now
	}
	g.last = now
	over := now.Sub(g.first) >= socketGrace
	g.mu.Unlock()
	if over {
		return false
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(socketRetry):
		return true
	}
}

// reset gives the next failure the whole wait.
func (g *grace) reset() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.last = time.Time{}
}
