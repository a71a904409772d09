package combined

import (
	"errors"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/lattice"
)

var errRollback = errors.New("roll back")

// A game is a world or a fork, with what it must hold at each commit.
type game struct {
	*run
	world      *store.World
	states     []state // oldest first
	dimensions []*dimension
	acquired   chunkSet
	mirrors    map[uint64]*mirror // by the ID of their dimension
	chain      []link

	longView    *store.Tx // nil if none is open
	releaseView func()
}

// A state is what a world holds from one commit until the next state, but for the chunks that tokens
// generate meanwhile. Other commits, such as those that settle history, change no content.
type state struct {
	*model.World
	commit      uint64
	historyFrom uint64 // the commit that turned history on, or 0
	expires     bool   // the history has ever had a limit that it may reach
}

// A dimension is a handle, with what a game keeps on it until the world closes.
type dimension struct {
	id      uint64
	world   *store.World
	token   token
	lattice *lattice.Lattice
	physics model.Physics
}

func (g *game) statesUpTo(commit uint64) []state {
	n := len(g.states)
	for g.states[n-1].commit > commit {
		n--
	}
	return g.states[:n:n]
}

// expected returns a copy of what tx must read.
func (g *game) expected(tx *store.Tx) state {
	states := g.statesUpTo(tx.Cursor().Commit)
	s := states[len(states)-1]
	s.World, s.commit = s.Clone(), tx.Cursor().Commit
	g.addGenerated(tx, s.World)
	return s
}

// record makes s the newest state. It replaces one at the same commit.
func (g *game) record(s state) {
	if last := len(g.states) - 1; g.states[last].commit == s.commit {
		g.states = g.states[:last]
	}
	g.states = append(g.states, s)
}

// start takes over a world that has just been opened or forked, and checks it.
func (g *game) start(w *store.World) {
	g.world, g.dimensions = w, nil
	var s state
	storetest.View(g.t, w, func(tx *store.Tx) {
		s = g.expected(tx)
		s.Verify(g.t, tx)
	})
	g.states = g.statesUpTo(s.commit)
	g.openDimensions(s.World)
	g.record(s)
	for _, m := range g.mirrors {
		m.subscription = nil
	}
}

// openDimensions gives each dimension of m a handle, and most of the new ones a generator.
func (g *game) openDimensions(m *model.World) {
	g.dimensions = slices.DeleteFunc(g.dimensions, func(d *dimension) bool {
		found, _ := m.WithID(d.id)
		if found == nil {
			storetest.WantErr(g.t, d.world.View(nil), store.ErrClosed)
		}
		return found == nil
	})
	for _, name := range m.DimensionNames() {
		in, o := m.In(name), &store.DimensionOptions{MustExist: true}
		if slices.ContainsFunc(g.dimensions, func(d *dimension) bool { return d.id == in.ID }) {
			continue
		}
		if in.Generates = g.IntN(4) > 0; in.Generates {
			o.Generator = model.Generator(in.Shape)
		}
		w, err := g.world.Dimension(name, o)
		check(g.t, err)
		g.dimensions = append(g.dimensions, &dimension{in.ID, w, token{Token: w.NewToken(name)}, lattice.New(w, nil), model.Physics{}})
	}
}

// close checks the world and closes it. It returns the last commit that it saw.
func (g *game) close() (last uint64) {
	g.endLongView()
	storetest.View(g.t, g.world, func(tx *store.Tx) {
		g.expected(tx).Verify(g.t, tx)
		last = tx.Cursor().Commit
	})
	check(g.t, g.world.Close())
	return last
}

func (g *game) pickDimension() *dimension { return model.Pick(g.Player, g.dimensions) }

// in returns tx and its model in a dimension.
func (g *game) in(d *dimension, tx *store.Tx, s state) (*store.Tx, *model.World) {
	m, name := s.WithID(d.id)
	in, err := tx.In(name)
	check(g.t, err)
	return in, m
}

func actorOf(commit uint64) string { return fmt.Sprint("player ", commit) }

// update runs an Update, in which fn changes the next state as it changes the world.
func (g *game) update(fn func(tx *store.Tx, next *state)) {
	var next state
	storetest.Update(g.t, g.world, func(tx *store.Tx) {
		next = g.expected(tx)
		next.commit++
		check(g.t, tx.SetActor(actorOf(next.commit)))
		fn(tx, &next)
		// This makes the Update commit, so that the state has the right number.
		check(g.t, tx.SetRecord("actor", actorOf(next.commit)))
		next.SetRecord("actor", actorOf(next.commit))
	})
	g.record(next)
}

// apart runs fn, which makes Updates of its own, and changes the next state alike. The numbers of
// those commits are unknown, so no crash may lose them.
func (g *game) apart(fn func(next *state)) {
	var next state
	storetest.View(g.t, g.world, func(tx *store.Tx) { next = g.expected(tx) })
	fn(&next)
	storetest.View(g.t, g.world, func(tx *store.Tx) { next.commit = tx.Cursor().Commit })
	check(g.t, g.world.Sync())
	g.record(next)
}

func (g *game) play() { g.update(g.write) }

func (g *game) write(tx *store.Tx, next *state) {
	g.Play(tx, next.World)
	switch d := g.pickDimension(); g.IntN(4) {
	case 0:
		g.pokeLoaded(d, tx, *next)
	case 1:
		in, m := g.in(d, tx, *next)
		if p := g.Pos(); m.Inside(p) {
			g.setBlock(in, m, p)
		}
	}
}

func (g *game) rollBack() {
	storetest.WantErr(g.t, g.world.Update(func(tx *store.Tx) error {
		next := g.expected(tx)
		if g.write(tx, &next); g.IntN(2) == 0 {
			g.undoIn(tx, &next)
		}
		next.Verify(g.t, tx)
		return errRollback
	}), errRollback)
}

func (g *game) changeDimensions() {
	g.apart(func(next *state) {
		next.World = g.ChangeDimensions(g.world, next.World)
		g.openDimensions(next.World)
	})
}

// switchLongView opens a View that lasts over later steps, or ends the one that is open.
func (g *game) switchLongView() {
	if g.longView != nil {
		g.endLongView()
		return
	}
	g.longView, g.releaseView = storetest.HoldView(g.world)
	g.t.Cleanup(g.releaseView)
}

func (g *game) endLongView() {
	if tx := g.longView; tx != nil {
		g.expected(tx).Verify(g.t, tx)
		g.releaseView()
		g.longView = nil
	}
}
