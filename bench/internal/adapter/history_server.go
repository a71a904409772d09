package adapter

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
)

// A Cadence says how often background work is done, in simulated time. Zero leaves it to
// voxeldb, which goes by sizes and by the real clock.
type Cadence struct{ Settle, Checkpoint time.Duration }

// A Server is a world on a simulated clock. It is a [contestant.History].
type Server struct {
	world
	now                   atomic.Int64 // in Unix seconds
	cadence               Cadence
	settled, checkpointed int64
}

// OpenServer opens the world in dir, with its clock at a second.
func OpenServer(dir string, o store.Options, c Cadence, second int64) (*Server, error) {
	s := &Server{cadence: c, settled: second, checkpointed: second}
	s.now.Store(second)
	bridge.SetClock(&o, func() time.Time { return time.Unix(s.now.Load(), 0) })
	var err error
	s.World, err = store.Open(WorldFile(dir), &o)
	return s, err
}

// Enable turns history on.
func (s *Server) Enable(o *history.Options) error {
	return s.Update(func(tx *store.Tx) error { return history.Enable(tx, o) })
}

// Commit does the background work that is due by a second, and then makes an actor's edits.
func (s *Server) Commit(second int64, actor string, edits []terrain.Edit) error {
	s.now.Store(second)
	if isDue(&s.settled, s.cadence.Settle, second) {
		if err := settleTail(s.World); err != nil {
			return err
		}
	}
	if isDue(&s.checkpointed, s.cadence.Checkpoint, second) {
		if err := errors.Join(s.Sync(), bridge.Checkpoint(context.Background(), s.World)); err != nil {
			return err
		}
	}
	return s.Update(func(tx *store.Tx) error { return pokeAs(tx, actor, edits) })
}

func isDue(last *int64, every time.Duration, now int64) bool {
	due := every > 0 && now-*last >= int64(every/time.Second)
	if due {
		*last = now
	}
	return due
}

// Play commits each burst of a log at its time.
func (s *Server) Play(ctx context.Context, log *terrain.Log) error {
	for _, b := range log.Bursts {
		if err := errors.Join(ctx.Err(), s.Commit(b.Second, log.Actors[b.Actor], log.Edits[b.From:b.To])); err != nil {
			return err
		}
	}
	return nil
}

// Find implements [contestant.History].
func (s *Server) Find(dst []terrain.Change, q terrain.Lookup) ([]terrain.Change, error) {
	err := s.View(func(tx *store.Tx) (err error) {
		f := history.Filter{Actor: q.Actor}
		if q.Actor == "" {
			f.Box = &q.Box
		} else if f.Since, err = history.CursorAt(tx, time.Unix(q.After, 0)); err != nil {
			return err
		}
		for e, err := range history.Edits(tx, f) {
			if err != nil {
				return err
			}
			dst = append(dst, terrain.Change{Actor: e.Actor, Second: e.Time.Unix(), Pos: e.Pos, Before: e.Before.ID(), After: e.After.ID()})
		}
		return nil
	})
	return dst, err
}
