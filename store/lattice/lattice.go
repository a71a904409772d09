package lattice

import (
	"iter"

	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// Options configure a lattice. Nil and the zero value are the defaults.
type Options struct {
	// Solid says which blocks get colliders: by default, [NotLiquid]. It is never
	// asked about air, and an id without a type comes with only its ID set. Its
	// answers are kept until the block table changes. It must not call Tick.
	Solid func(schema.BlockType) bool
}

// A Lattice is a world as 16³ chunks. It is safe for concurrent use, and needs
// no closing. Several may share a world; each has its own colliders, and sees
// the others' edits as it sees the store's.
type Lattice struct {
	world   *store.World
	handles handles
	bodies  bodies
	ticker  ticker
}

// New returns a lattice over an open world, which may be read-only. It reads nothing.
func New(w *store.World, opts *Options) *Lattice {
	l := &Lattice{world: w}
	l.ticker.solid = NotLiquid
	if opts != nil && opts.Solid != nil {
		l.ticker.solid = opts.Solid
	}
	l.SimulateOnly(w.Shape().Bounds())
	return l
}

func (l *Lattice) update(fn func(Tx) error) error {
	return l.world.Update(func(tx *store.Tx) error { return fn(In(tx)) })
}

// view returns what fn reads in a View.
func view[T any](l *Lattice, fn func(Tx) (T, error)) (v T, err error) {
	err = l.world.View(func(tx *store.Tx) error {
		v, err = fn(In(tx))
		return err
	})
	return v, err
}

// Block is [Tx.Block] in a View of its own.
func (l *Lattice) Block(g Global) (Block, error) {
	return view(l, func(tx Tx) (Block, error) { return tx.Block(g) })
}

// HasBlock is [Tx.HasBlock] in a View of its own.
func (l *Lattice) HasBlock(g Global) (bool, error) {
	return view(l, func(tx Tx) (bool, error) { return tx.HasBlock(g) })
}

// SetBlock is [Tx.SetBlock] in an Update of its own. Many are far cheaper in one.
func (l *Lattice) SetBlock(g Global, b Block) error {
	return l.update(func(tx Tx) error { return tx.SetBlock(g, b) })
}

// HasChunk is [Tx.HasChunk] in a View of its own.
func (l *Lattice) HasChunk(g Global) (bool, error) {
	return view(l, func(tx Tx) (bool, error) { return tx.HasChunk(g) })
}

// Chunk returns the spawned chunk that holds g, if there is one. While a chunk
// stays spawned, it is the same *Chunk every time.
func (l *Lattice) Chunk(g Global) (c *Chunk, found bool, err error) {
	l.handles.mu.Lock()
	defer l.handles.mu.Unlock()
	if found, err = l.HasChunk(g); err != nil || !found {
		return nil, false, err
	}
	o := Global(l.world.Shape().Wrap(voxel.Pos(g))).Origin()
	if c, _ = l.handles.find(l, o); c == nil {
		c = new(Chunk)
		l.handles.bind(l, o, c)
	}
	return c, true, nil
}

// Chunks lists the chunks that were spawned when the loop began and still are
// when their turn comes, so the loop may despawn them. It reads every stored
// chunk, one at a time. An error ends the list.
func (l *Lattice) Chunks() iter.Seq2[*Chunk, error] {
	return func(yield func(*Chunk, error) bool) {
		err := l.world.View(func(tx *store.Tx) error {
			for o, err := range In(tx).Origins() {
				if err != nil {
					return err
				}
				c, found, err := l.Chunk(Global(o))
				if err != nil || found && !yield(c, nil) {
					return err
				}
			}
			return nil
		})
		if err != nil {
			yield(nil, err)
		}
	}
}

// Clear deletes every chunk of the world, with its components, in one
// transaction. Records and the block table stay. Each [Chunk] that was spawned
// is left despawned and empty: despawn it first to keep its blocks.
func (l *Lattice) Clear() error {
	return l.transition(nil, func(tx Tx) (func(), error) {
		before := tx.store.Cursor().Commit
		return func() {
			l.handles.unbindAll(l)
			l.bodies.markAllDespawned(before)
		}, tx.deleteChunks()
	})
}
