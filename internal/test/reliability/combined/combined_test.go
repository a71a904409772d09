package combined

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/internal/test/reliability/workload"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
)

var (
	seed = flag.Int("seed", 1, "the seed of the first run; each later run has the next")
	runs = flag.Int("runs", 0, "how many runs to make")

	check = storetest.Check
)

const stepsInARun = 100

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A run is one world in a file, and the forks of it that are open.
type run struct {
	*model.Player
	t      *testing.T
	mode   workload.Mode
	dir    string
	files  int
	games  []*game        // the file's comes first
	counts map[string]int // of the steps and checks that were made, in all runs
}

// A step is something that is done to a game, with how often it is picked.
type step struct {
	name   string
	weight int
	do     func(*game)
}

var steps = []step{
	{"update", 22, (*game).play},
	{"rollback", 2, (*game).rollBack},
	{"change of dimensions", 4, (*game).changeDimensions},
	{"long View", 3, (*game).switchLongView},
	{"token move", 7, (*game).moveToken},
	{"token check", 3, (*game).checkToken},
	{"mirror check", 7, (*game).checkMirror},
	{"lattice move", 2, (*game).moveLatticeChunk},
	{"tick", 3, (*game).tick},
	{"change of history", 1, (*game).switchHistory},
	{"settling", 2, func(g *game) { check(g.t, storetest.Maintain(g.world)) }},
	{"look at the past", 5, func(g *game) { g.checkPast(g.world) }},
	{"undo", 3, (*game).undo},
	{"backup", 3, (*game).backUp},
	{"restore", 3, (*game).restore},
	{"checkpoint", 2, func(g *game) { check(g.t, bridge.Checkpoint(g.t.Context(), g.world)) }},
	{"background checkpoint", 2, func(g *game) { bridge.StartCheckpoint(g.world) }},
	{"fork", 3, (*game).fork},
	{"reopening", 1, func(g *game) { g.games[0].reopen() }},
	{"crash", 2, func(g *game) { g.games[0].crash() }},
}

func TestFeaturesTogetherAgreeWithAModel(t *testing.T) {
	var deck []step
	for _, s := range steps {
		deck = append(deck, slices.Repeat([]step{s}, s.weight)...)
	}
	counts := map[string]int{}
	for i := range workload.Count(*runs, 4) {
		n := *seed + i
		t.Run(fmt.Sprint("seed ", n), func(t *testing.T) {
			r := &run{Player: model.NewPlayer(t, uint64(n)), t: t, mode: workload.NthMode(n), dir: workload.Dir(t), counts: counts}
			r.play(deck)
		})
	}
	t.Log(counts)
}

func (r *run) play(deck []step) {
	var trace []string
	defer func() {
		if r.t.Failed() {
			r.t.Logf("in mode %s, after %q", r.mode, trace)
		}
	}()
	r.create()
	for range stepsInARun {
		i, s := r.IntN(len(r.games)+1)%len(r.games), model.Pick(r.Player, deck) // the file's game twice as often
		trace = append(trace, fmt.Sprint(s.name, " ", i))
		r.counts[s.name]++
		s.do(r.games[i])
	}
	trace = append(trace, "the end")
	for _, g := range r.games {
		for _, d := range g.dimensions {
			g.updateMirror(d)
		}
		g.checkPast(g.world)
	}
	r.games[0].reopen()
}

func (r *run) newPath() string {
	r.files++
	return filepath.Join(r.dir, fmt.Sprint(r.files))
}

// options returns those of the run's mode, with a cache of no chunks or a few, and a feed that may soon forget.
func (r *run) options() *store.Options {
	o := r.mode.Options()
	o.Shape, o.CacheBytes = schema.Shape{}, model.Pick(r.Player, []int64{1, o.CacheBytes, 1 << 20})
	o.FeedBytes = model.Pick(r.Player, []int64{0, 0, 2 << 10})
	if o.SyncInterval > 0 && r.IntN(2) == 0 {
		o.SyncInterval = time.Hour // so that a crash loses commits
	}
	return o
}

func (r *run) create() {
	o := r.options()
	o.Shape = model.Pick(r.Player, model.Shapes)
	empty := model.New(o.Shape)
	empty.Dimensions = map[string]*model.World{}
	g := &game{run: r, states: []state{{World: empty}}, acquired: chunkSet{}}
	r.games = []*game{g}
	g.start(storetest.Open(r.t, r.newPath(), o))
	g.update(func(tx *store.Tx, _ *state) {
		check(r.t, tx.SetBlockType(schema.BlockType{ID: model.Glass, Name: "glass", NotSurface: true}))
	})
	if check(r.t, g.world.Sync()); r.IntN(4) > 0 {
		g.switchHistory()
	}
}

// fork opens a fork of g or, if there are enough, closes the newest.
func (g *game) fork() {
	const mostGames = 3
	if last := len(g.games) - 1; last+1 == mostGames {
		g.games[last].close()
		g.games = g.games[:last]
		return
	}
	w, err := g.world.Fork(g.options())
	check(g.t, err)
	g.t.Cleanup(func() { _ = w.Close() })
	fork := &game{run: g.run, states: slices.Clone(g.states), acquired: maps.Clone(g.acquired)}
	fork.start(w)
	g.games = append(g.games, fork)
}

// closeForks closes them from the newest, because a fork needs its template.
func (g *game) closeForks() {
	for _, fork := range slices.Backward(g.games[1:]) {
		fork.close()
	}
	g.games = g.games[:1]
}

func (g *game) reopen() {
	g.closeForks()
	last := g.close()
	g.open(g.world.Path(), last)
}

// crash drops the file's game as it is, with its loads and checkpoints running.
func (g *game) crash() {
	g.closeForks()
	g.endLongView()
	durable := g.world.Stats().DurableCommit
	if g.mode == workload.Synced || g.mode == workload.WAL {
		storetest.View(g.t, g.world, func(tx *store.Tx) { durable = tx.Cursor().Commit })
	}
	check(g.t, errors.Join(bridge.Discard(g.world), g.world.Close()))
	g.open(g.world.Path(), durable)
}

// open goes on with a file, which must have reached a commit. It forgets those that the file lacks.
func (g *game) open(path string, durable uint64) {
	var last uint64
	storetest.Read(g.t, path, func(tx *store.Tx) { last = tx.Cursor().Commit })
	if last < durable {
		g.t.Fatalf("the file is at commit %d, but %d was durable", last, durable)
	}
	if kept := g.statesUpTo(last); len(kept) < len(g.states) {
		g.states = kept
		g.counts["return to an earlier commit"]++
	}
	for _, m := range g.mirrors {
		m.lost = m.lost || m.cursor.Commit > last
	}
	g.start(storetest.Open(g.t, path, g.options()))
}
