package adapter

import (
	"fmt"

	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/store"
)

// Tick implements [contestant.World].
func (w world) Tick(t terrain.Tick) error { return w.tick(t, takeTurn) }

func (w world) tick(t terrain.Tick, take func(*store.Tx, *terrain.Turn) error) error {
	err := w.Update(func(tx *store.Tx) error {
		for i := range t.Turns {
			if err := take(tx, &t.Turns[i]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return w.View(func(tx *store.Tx) error {
		for p, last := range t.Changed {
			c, err := storedChunk(tx, p)
			if err != nil {
				return err
			}
			if got := c.At(chunk.IndexOf(last.Pos)); got != last.Cell {
				return fmt.Errorf("cell %v of a fetched chunk is %v, and should be %v", last.Pos, got, last.Cell)
			}
		}
		return nil
	})
}

func takeTurn(tx *store.Tx, t *terrain.Turn) error {
	seen, err := sum(tx, t.Ground, terrain.Surroundings)
	if err != nil {
		return err
	}
	if seen != t.Seen {
		return fmt.Errorf("peeks around %v gave the wrong cells", t.Ground)
	}
	if err := Poke(tx, t.Edits[:]); err != nil {
		return err
	}
	return tx.SetRecord(t.Key, &t.Player)
}

// Player implements [contestant.World].
func (w world) Player(key string) (p terrain.Player, err error) {
	err = w.View(func(tx *store.Tx) error {
		_, err := tx.Record(key, &p)
		return err
	})
	return p, err
}
