package lattice

import (
	"fmt"

	"github.com/voxeldb/voxeldb/voxel"
)

// A State is a stage in the life of a chunk. Simulated implies spawned, so the
// test for being in a world is s >= Spawned.
type State uint8

// The states, in the order in which a chunk reaches them.
const (
	Despawned State = iota // its blocks are in no world
	Spawned                // its blocks are in a world
	Simulated              // and a Tick has built its colliders
)

// String returns "despawned", "spawned" or "simulated".
func (s State) String() string {
	if s > Simulated {
		return fmt.Sprintf("State(%d)", s)
	}
	return [...]string{"despawned", "spawned", "simulated"}[s]
}

// State returns the stage that c is at.
func (c *Chunk) State() (State, error) {
	at, b, err := c.status()
	switch {
	case at == nil:
		return Despawned, err
	case b == nil:
		return Spawned, nil
	}
	return Simulated, nil
}

// Origin returns where c is spawned, if it is.
func (c *Chunk) Origin() (o Origin, spawned bool, err error) {
	at, _, err := c.status()
	if at == nil {
		return Origin{}, false, err
	}
	return at.origin, true, nil
}

// Colliders returns the [Body.Boxes] of c as of the last [Lattice.Tick]: none
// unless it is simulated.
func (c *Chunk) Colliders() ([]voxel.Box, error) {
	_, b, err := c.status()
	if b == nil {
		return nil, err
	}
	return unpack(b.boxes), nil
}

// status returns the place of c if it is spawned, and its body if it is simulated.
func (c *Chunk) status() (*place, *body, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	at := c.place.Load()
	if at == nil {
		return nil, nil, nil
	}
	if spawned, err := at.lattice.HasChunk(Global(at.origin)); err != nil || !spawned {
		return nil, nil, err
	}
	return at, at.lattice.bodies.current(at.origin), nil
}

// Spawn moves the cells and components of c into the world of l, at an origin
// that has no spawned chunk, in one transaction. They replace the light and the
// components of the air that was there, and whatever the world's generator makes
// for that spot. The origin and the world need not be those that c came from.
//
// The errors are [ErrSpawned], [ErrOccupied], [ErrInvalid], and
// store.ErrOutOfBounds if the chunk, or a block or component, would be outside.
func (c *Chunk) Spawn(l *Lattice, o Origin) error {
	if l == nil {
		return fmt.Errorf("lattice: a nil lattice is %w: make one with New", ErrInvalid)
	}
	if err := o.Validate(); err != nil {
		return err
	}
	return l.transition(c, func(tx Tx) (func(), error) {
		o := tx.wrap(o)
		if err := c.checkDespawned(l, tx); err != nil {
			return nil, err
		}
		if err := tx.checkVacant(o); err != nil {
			return nil, err
		}
		// Mark first, because that write runs the generator, whose components must then be replaced.
		if err := tx.mark(o, true); err != nil {
			return nil, err
		}
		return func() {
			c.content = content{}
			l.handles.bind(l, o, c)
		}, tx.replace(o, c.content)
	})
}

// checkDespawned returns [ErrSpawned] if c is in any world. It must be called in a
// transition of l, whose transaction is tx.
func (c *Chunk) checkDespawned(l *Lattice, tx Tx) error {
	at := c.place.Load()
	if at == nil {
		return nil
	}
	hasChunk := at.lattice.HasChunk
	if at.lattice.world == l.world {
		hasChunk = tx.HasChunk
	}
	if spawned, err := hasChunk(Global(at.origin)); err != nil || !spawned {
		return err
	}
	return fmt.Errorf("lattice: the chunk is %w at %v: despawn it first", ErrSpawned, at.origin)
}

func (tx Tx) checkVacant(o Origin) error {
	if tx.store.Shape().Clip(o.box()).Empty() {
		return tx.outside("chunk", voxel.Pos(o))
	}
	if spawned, err := tx.isSpawned(o); err != nil || !spawned {
		return err
	}
	return fmt.Errorf("lattice: origin %v is %w: despawn the chunk that is there first", o, ErrOccupied)
}

// Despawn moves the cells of c, and their components, out of the world and into
// c, in one transaction. They keep their light, their whole meta and ids above
// 255. The rest of the 32³ chunk is untouched, and it stays stored, so that no
// generator fills the gap. A despawned chunk is [ErrNotSpawned].
func (c *Chunk) Despawn() error {
	notSpawned := func() error {
		return fmt.Errorf("lattice: the chunk is %w, so there is nothing to despawn", ErrNotSpawned)
	}
	c.mu.RLock()
	at := c.place.Load()
	c.mu.RUnlock()
	if at == nil {
		return notSpawned()
	}
	l, o := at.lattice, at.origin
	return l.transition(c, func(tx Tx) (func(), error) {
		spawned, err := tx.isSpawned(o)
		if err != nil {
			return nil, err
		}
		if !spawned || c.place.Load() != at {
			return nil, notSpawned()
		}
		taken, err := tx.content(o)
		if err != nil {
			return nil, err
		}
		if err := tx.replace(o, content{}); err != nil {
			return nil, err
		}
		before := tx.store.Cursor().Commit
		return func() {
			c.content = taken
			l.handles.unbind(l, o)
			l.bodies.markDespawned(o, before)
		}, tx.mark(o, false)
	})
}

// transition runs write in an Update and then, only if that commits, the function
// that write returned. It locks the handles and c, which may be nil, until both
// have finished, so that no reader sees them disagree with the world.
func (l *Lattice) transition(c *Chunk, write func(Tx) (apply func(), err error)) error {
	var apply func()
	locked := false
	defer func() {
		if locked {
			if c != nil {
				c.mu.Unlock()
			}
			l.handles.mu.Unlock()
		}
	}()
	err := l.update(func(tx Tx) (err error) {
		l.handles.mu.Lock()
		if c != nil {
			c.mu.Lock()
		}
		locked = true
		apply, err = write(tx)
		return err
	})
	if err == nil {
		apply()
	}
	return err
}
