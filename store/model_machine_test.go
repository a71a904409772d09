package store_test

import (
	"context"
	"flag"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/internal/test/pgtest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/postgres"
)

// A machine is a world and what it must hold at each commit.
type machine struct {
	dir    string
	files  int
	world  *store.World
	tap    *tap
	player *model.Player

	history  []*model.World // by commit
	durable  uint64         // a crash may not lose this commit
	deferred bool
	views    []heldView

	cluster *postgres.Cluster // nil unless world is in it
	name    string            // of world, in cluster

	templates []*template // of world, if it is a fork
}

type heldView struct {
	tx      *store.Tx
	release func()
}

// TestWorldAgreesWithModel runs longer with -rapid.checks=2000.
func TestWorldAgreesWithModel(t *testing.T) {
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		check(t, checks.Value.Set(fmt.Sprint(scaled(30))))
		t.Cleanup(func() { _ = checks.Value.Set(checks.DefValue) })
	}
	t.Run("files", func(t *testing.T) { runMachines(t, (*machine).createFile, false) })
	t.Run("memory", func(t *testing.T) { runMachines(t, (*machine).createInMemory, false) })
	t.Run("postgres", func(t *testing.T) {
		cluster := &postgres.Cluster{Pool: pgtest.Pool(t, pgtest.URL(t))}
		runMachines(t, func(m *machine, t *rapid.T) { m.createIn(t, cluster) }, false)
	})
	t.Run("forks", func(t *testing.T) {
		runMachines(t, func(m *machine, t *rapid.T) {
			model.Pick(m.player, []func(*rapid.T){m.createFile, m.createInMemory})(t)
			m.changeDimensions(t)
			m.update(t)
			m.update(t)
			m.fork(t)
		}, true)
	})
}

func runMachines(t *testing.T, create func(*machine, *rapid.T), forks bool) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		check(t, os.MkdirAll(dir, 0o700))
		m := &machine{dir: dir, player: model.NewPlayer(t, rapid.Uint64().Draw(t, "seed"))}
		defer func() {
			m.releaseViews()
			for _, from := range m.templates {
				_ = from.world.Close()
			}
			_, _ = m.world.Close(), os.RemoveAll(dir)
		}()
		create(m, t)
		actions := map[string]func(*rapid.T){
			"update": m.update, "update 2": m.update, "update 3": m.update, "update 4": m.update,
			"roll back": m.rollBack, "open view": m.openView, "close view": m.closeView, "read": m.read,
			"checkpoint": m.checkpoint, "reopen": m.reopen, "crash": m.crash, "copy": m.copy,
			"change dimensions": m.changeDimensions,
		}
		if forks {
			actions["fork"], actions["change template"], actions["change template 2"] = m.fork, m.changeTemplate, m.changeTemplate
		}
		t.Repeat(actions)
		view(t, m.world, func(tx *store.Tx) { m.head().Verify(t, tx) })
		m.releaseViews()
		m.closeTemplates(t)
	})
}

func (m *machine) head() *model.World { return m.history[len(m.history)-1] }

func (m *machine) newPath() string {
	m.files++
	return filepath.Join(m.dir, fmt.Sprint(m.files, ".db"))
}

func (m *machine) createFile(t *rapid.T) {
	w, err := store.Open(m.newPath(), &store.Options{Shape: rapid.SampledFrom(model.Shapes).Draw(t, "shape")})
	check(t, err)
	m.start(t, w)
	m.reopen(t)
}

func (m *machine) createInMemory(t *rapid.T) {
	w, err := store.OpenMemory(&store.Options{Shape: rapid.SampledFrom(model.Shapes).Draw(t, "shape"), CacheBytes: drawCacheBytes(t)})
	check(t, err)
	m.start(t, w)
}

func (m *machine) start(t *rapid.T, w *store.World) {
	m.world = w
	update(t, m.world, func(tx *store.Tx) {
		check(t, tx.SetBlockType(schema.BlockType{ID: model.Glass, Name: "glass", NotSurface: true}))
	})
	empty := model.New(w.Shape())
	empty.Dimensions = map[string]*model.World{}
	m.history = []*model.World{empty, empty}
}

func drawOptions(t *rapid.T) store.Options {
	return store.Options{
		CacheBytes:   drawCacheBytes(t),
		SyncInterval: rapid.SampledFrom([]time.Duration{0, time.Millisecond, time.Hour}).Draw(t, "interval"),
	}
}

func (m *machine) open(t *rapid.T, path string) {
	m.releaseViews()
	check(t, m.world.Close())
	m.closeTemplates(t)
	o := drawOptions(t)
	world, tap, err := openTapped(path, o, rapid.SampledFrom([]int64{0, 2 << 10}).Draw(t, "journal"))
	check(t, err)
	m.tap, m.cluster = tap, nil
	m.opened(world, o)
}

func (m *machine) opened(world *store.World, o store.Options) {
	m.world, m.deferred = world, o.SyncInterval > 0
	// A dimension may have been dropped but not purged, which takes further commits.
	bridge.AwaitPurge(world)
	stats := world.Stats()
	m.durable = stats.LastCommit - stats.Commits
	for m.history = m.history[:m.durable+1]; uint64(len(m.history)) <= stats.LastCommit; {
		m.history = append(m.history, m.head())
	}
}

func (m *machine) releaseViews() {
	for _, v := range m.views {
		v.release()
	}
	m.views = nil
}

func (m *machine) update(t *rapid.T) {
	next := m.head().Clone()
	update(t, m.world, func(tx *store.Tx) {
		equal(t, "commit read", tx.Cursor().Commit, uint64(len(m.history)-1))
		m.player.Play(tx, next)
	})
	m.reached(next)
}

// reached records what the world holds after its new commits. There may be several, as
// in dropping a dimension, or none: an Update that changed nothing need not commit.
func (m *machine) reached(next *model.World) {
	last := m.world.Stats().LastCommit
	for uint64(len(m.history)) < last {
		m.history = append(m.history, next)
	}
	if m.history = append(m.history[:last], next); !m.deferred {
		m.durable = last
	}
}

func (m *machine) changeDimensions(*rapid.T) { m.reached(m.player.ChangeDimensions(m.world, m.head())) }

func (m *machine) rollBack(t *rapid.T) {
	next := m.head().Clone()
	wantErr(t, m.world.Update(func(tx *store.Tx) error {
		m.player.Play(tx, next)
		next.Verify(t, tx)
		return errRollback
	}), errRollback)
}

func (m *machine) openView(t *rapid.T) {
	tx, release := holdView(m.world)
	m.views = append(m.views, heldView{tx, release})
	equal(t, "commit of a new view", tx.Cursor().Commit, uint64(len(m.history)-1))
}

func (m *machine) closeView(t *rapid.T) {
	if len(m.views) == 0 {
		return
	}
	i := m.player.IntN(len(m.views))
	v := m.views[i]
	m.history[v.tx.Cursor().Commit].Verify(t, v.tx)
	// Since the oldest open view, it must list at least what differs.
	missed := m.history[v.tx.Cursor().Commit].ChangedSince(m.history[m.views[0].tx.Cursor().Commit])
	for _, at := range collect(t, v.tx.ChunksChangedSince(m.views[0].tx.Cursor(), v.tx.Shape().Bounds())) {
		delete(missed, at)
	}
	equal(t, "changed chunks that were not listed", len(missed), 0)
	v.release()
	m.views = append(m.views[:i], m.views[i+1:]...)
}

func (m *machine) read(t *rapid.T) {
	view(t, m.world, func(tx *store.Tx) {
		for _, v := range append(m.views, heldView{tx: tx}) {
			for range 3 {
				m.player.Read(v.tx, m.history[v.tx.Cursor().Commit])
			}
		}
	})
}

func (m *machine) checkpoint(t *rapid.T) {
	check(t, m.world.Checkpoint())
	m.durable = uint64(len(m.history) - 1)
	stats := m.world.Stats()
	equal(t, "journal and dirty bytes after a checkpoint", stats.JournalBytes+stats.DirtyBytes, 0)
}

// occasionally reports whether to do something that would end the open views.
func (m *machine) occasionally() bool { return len(m.views) == 0 || m.player.IntN(4) == 0 }

func (m *machine) reopen(t *rapid.T) {
	if last := len(m.history) - 1; m.world.Path() != "" && m.occasionally() {
		if m.cluster != nil {
			m.openIn(t, m.name)
		} else {
			m.open(t, m.world.Path())
		}
		equal(t, "last commit after reopening", m.durable, uint64(last))
	}
}

// crash copies the file as it is now, or as it is part of the way through a
// checkpoint, and checks the copy. It may then go on with it.
func (m *machine) crash(t *rapid.T) {
	if m.cluster != nil {
		m.crashInCluster(t)
		return
	}
	if m.world.Path() == "" {
		return
	}
	path := m.newPath()
	check(t, m.tap.crashCopy(path))
	durable := m.durable
	if m.player.IntN(2) == 0 {
		var writes atomic.Int32
		last, tap := int32(1+m.player.IntN(2)), m.tap
		tap.intercept(func(_ kv.Batch, apply func() error) error {
			if err := apply(); err != nil || writes.Add(1) > last {
				return err
			}
			return tap.crashCopy(path)
		})
		m.checkpoint(t)
		tap.intercept(nil)
	}
	before := readFile(t, path)
	m.verifyFile(t, path, durable)
	equal(t, "a read-only open left the file alone", string(readFile(t, path)) == string(before), true)
	if m.occasionally() {
		m.open(t, path)
	}
}

func (m *machine) copy(t *rapid.T) {
	path := m.newPath()
	copied, err := m.world.CopyTo(context.Background(), path, nil)
	check(t, err)
	equal(t, "commit of the copy", copied.Commit, uint64(len(m.history)-1))
	if m.verifyFile(t, path, copied.Commit); m.player.IntN(3) == 0 && m.occasionally() && (m.world.Path() != "" || m.player.IntN(4) == 0) {
		m.open(t, path)
	}
}

func (m *machine) verifyFile(t *rapid.T, path string, oldest uint64) {
	w, err := store.Open(path, &store.Options{ReadOnly: true})
	check(t, err)
	m.verifyAndClose(t, w, oldest)
}

func (m *machine) verifyAndClose(t *rapid.T, w *store.World, oldest uint64) {
	defer func() { _ = w.Close() }()
	view(t, w, func(tx *store.Tx) {
		if tx.Cursor().Commit < oldest {
			t.Fatalf("the file is at commit %d, but %d was durable", tx.Cursor().Commit, oldest)
		}
		m.history[tx.Cursor().Commit].Verify(t, tx)
	})
}

// scaled shortens a long loop under -short, which the race detector's run uses.
func scaled(n int) int {
	if testing.Short() || bits.UintSize == 32 {
		return max(1, n/10)
	}
	return n
}
