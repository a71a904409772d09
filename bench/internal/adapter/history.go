package adapter

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
)

// EditsPerActor is how many edits of a batch each actor makes, in a world of [WithHistory].
const EditsPerActor = 10

// WithHistory returns voxeldb with history on. Each player is the actor of its turn in a
// tick, and the players take turns in a batch.
func WithHistory(name string) contestant.Kind {
	k := Kind(name)
	k.Open = func(dir string, o contestant.Options) (contestant.Store, error) {
		st, err := open(dir, o)
		if err != nil {
			return nil, err
		}
		w := recorded{world: st.(world)}
		for n := range terrain.Players {
			w.actors = append(w.actors, fmt.Sprintf("player/%d", n))
		}
		if err := w.Update(func(tx *store.Tx) error { return history.Enable(tx, nil) }); err != nil {
			return nil, errors.Join(err, w.Close())
		}
		return w, nil
	}
	return k
}

type recorded struct {
	world
	actors []string
}

// Apply implements [contestant.Store].
func (w recorded) Apply(edits []terrain.Edit) error {
	return w.Update(func(tx *store.Tx) error {
		n := 0
		for part := range slices.Chunk(edits, EditsPerActor) {
			if err := pokeAs(tx, w.actors[n%len(w.actors)], part); err != nil {
				return err
			}
			n++
		}
		return nil
	})
}

func pokeAs(tx *store.Tx, actor string, edits []terrain.Edit) error {
	if err := tx.SetActor(actor); err != nil {
		return err
	}
	return Poke(tx, edits)
}

// Tick implements [contestant.World].
func (w recorded) Tick(t terrain.Tick) error {
	return w.tick(t, func(tx *store.Tx, turn *terrain.Turn) error {
		if err := tx.SetActor(turn.Key); err != nil {
			return err
		}
		return takeTurn(tx, turn)
	})
}

// Sync implements [contestant.World]. It first settles the tail, so that a run pays for all of that.
func (w recorded) Sync() error { return errors.Join(settleTail(w.World), w.World.Sync()) }

func settleTail(w *store.World) error {
	keeper, err := bridge.KeeperOf(w)
	if err != nil {
		return err
	}
	return keeper.Maintain(context.Background())
}

// CheckStart returns an error unless the oldest commit in the history of a closed world
// has the cells of want.
func CheckStart(dir string, want *terrain.World) error {
	w, err := store.Open(WorldFile(dir), &store.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	info, err := statHistory(w)
	var past *store.World
	if err == nil {
		past, err = history.WorldAt(w, info.Oldest, &history.WorldAtOptions{NotKept: history.LeaveOut})
	}
	if err == nil {
		err = errors.Join(want.Check(world{World: past}, nil), past.Close())
	}
	if err != nil {
		err = fmt.Errorf("at the start of the history: %w", err)
	}
	return errors.Join(err, w.Close())
}

func statHistory(w *store.World) (info history.Info, err error) {
	err = w.View(func(tx *store.Tx) error {
		info, err = history.Stat(tx)
		return err
	})
	return info, err
}
