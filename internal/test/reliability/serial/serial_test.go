package serial

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/test/reliability/workload"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/store/history"
)

var (
	seed      = flag.Uint64("seed", 1, "the seed of the transactions")
	histories = flag.Int("histories", 0, "how many histories to check")
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A race is one world and its concurrent clients. The world is closed while they
// are still using it.
type race struct {
	schedule
	t       *testing.T
	world   *store.World
	stopped atomic.Bool
	backups atomic.Int64
}

// A client makes one call to the world.
type client func(*rand.Rand) error

var errRollback = errors.New("roll back")

func (c *race) update(r *rand.Rand) error {
	var x *transaction
	end := c.begin()
	err := c.world.Update(func(tx *store.Tx) (err error) {
		if x, err = start(tx); err != nil {
			return err
		}
		for range 1 + r.IntN(6) {
			if at := register(r.IntN(registers)); r.IntN(2) == 0 {
				err = errors.Join(err, x.get(tx, at))
			} else {
				err = errors.Join(err, x.set(tx, at, value(r.IntN(tallest+1)*min(1, r.IntN(6)))))
			}
		}
		if err == nil && r.IntN(8) == 0 {
			return errRollback
		}
		// The record makes it a commit even if its other writes changed nothing.
		x.committed = slices.ContainsFunc(x.accesses, func(a access) bool { return a.write })
		if x.committed {
			err = errors.Join(err, tx.SetRecord("commit", x.read+1))
		}
		return err
	})
	if x != nil {
		x.committed = x.committed && err == nil
		end(x)
	}
	if errors.Is(err, errRollback) {
		return nil
	}
	return err
}

// view reads some registers in the View that open gives, calling pause before each.
func (c *race) view(r *rand.Rand, open func(func(*store.Tx) error) error, pause func()) error {
	var x *transaction
	end := c.begin()
	err := open(func(tx *store.Tx) (err error) {
		if x, err = start(tx); err != nil {
			return err
		}
		for _, at := range r.Perm(registers)[:1+r.IntN(registers)] {
			pause()
			if err := x.get(tx, register(at)); err != nil {
				return err
			}
		}
		return nil
	})
	if x != nil {
		end(x)
	}
	return err
}

// await waits until the world's figures satisfy done, or the race is over.
func (c *race) await(done func(store.Stats) bool) {
	for !c.stopped.Load() && !done(c.world.Stats()) {
		time.Sleep(100 * time.Microsecond)
	}
}

func (c *race) awaitCommits(n uint64) {
	goal := c.world.Stats().LastCommit + n
	c.await(func(s store.Stats) bool { return s.LastCommit >= goal })
}

func (c *race) quickView(r *rand.Rand) error {
	defer time.Sleep(time.Duration(r.IntN(200)) * time.Microsecond)
	return c.view(r, c.world.View, runtime.Gosched)
}

// slowView stays open while checkpoints overwrite the values that it has yet to read.
func (c *race) slowView(r *rand.Rand) error {
	return c.view(r, c.world.View, func() { c.awaitCommits(uint64(r.IntN(8))) })
}

// pastView notes the newest commit, and reads it from history once others have followed.
func (c *race) pastView(r *rand.Rand) error {
	return c.view(r, func(read func(*store.Tx) error) error {
		var at store.Cursor
		if err := c.world.View(func(tx *store.Tx) error { at = tx.Cursor(); return nil }); err != nil {
			return err
		}
		c.awaitCommits(uint64(r.IntN(20)))
		return history.ViewAt(c.world, at, read)
	}, func() { c.awaitCommits(uint64(r.IntN(2))) })
}

func (c *race) maintain(r *rand.Rand) error {
	c.awaitCommits(uint64(1 + r.IntN(30)))
	return errors.Join(storetest.Maintain(c.world), bridge.CheckOpen(c.world))
}

func (c *race) checkpoint(r *rand.Rand) error {
	c.awaitCommits(uint64(1 + r.IntN(30)))
	switch r.IntN(3) {
	case 0:
		return c.world.Sync()
	case 1:
		bridge.StartCheckpoint(c.world)
		return bridge.CheckOpen(c.world)
	}
	return bridge.Checkpoint(c.t.Context(), c.world)
}

// backUp takes a backup or a copy, which counts as a read of every register.
func (c *race) backUp(r *rand.Rand) (err error) {
	path, x := c.world.Path()+".copy", new(transaction)
	o := &backup.RestoreOptions{Overwrite: true}
	slowly := func(_, _ int64) { c.awaitCommits(uint64(r.IntN(3) / 2)) }
	var stream bytes.Buffer
	end := c.begin()
	if r.IntN(2) == 0 {
		_, err = c.world.CopyTo(c.t.Context(), path, &store.WriteOptions{Overwrite: true, Progress: slowly})
	} else {
		_, err = backup.Write(c.t.Context(), c.world, &stream, &backup.Options{Progress: slowly})
	}
	if err != nil {
		return err
	}
	end(x)
	c.backups.Add(1)
	if stream.Len() > 0 {
		_, err = backup.Restore(c.t.Context(), []backup.Link{{Name: "stream", Reader: &stream}}, path, o)
	}
	return errors.Join(err, x.readFile(path))
}

func (x *transaction) readFile(path string) error {
	w, err := store.Open(path, &store.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	return errors.Join(w.View(func(tx *store.Tx) (err error) {
		x.read, err = commitOf(tx)
		for r := range register(registers) {
			err = errors.Join(err, x.get(tx, r))
		}
		return err
	}), w.Close())
}

func (c *race) run(seed uint64) {
	clients := []client{c.update, c.update, c.update, c.quickView, c.quickView, c.slowView, c.slowView, c.checkpoint, c.backUp}
	if seed%5 < 3 {
		storetest.Check(c.t, errors.Join(storetest.Err(c.world.Dimension(nether, nil)),
			c.world.Update(func(tx *store.Tx) error { return history.Enable(tx, &history.Options{Records: []string{""}}) }), c.world.Sync()))
		clients = append(clients, c.pastView, c.maintain)
	}
	var wg sync.WaitGroup
	for i, call := range clients {
		wg.Go(func() {
			r := rand.New(rand.NewPCG(seed, uint64(i)))
			var err error
			for err == nil {
				err = call(r)
			}
			if c.stopped.Store(true); !errors.Is(err, store.ErrClosed) {
				c.t.Errorf("client %d: %v", i, err)
			}
		})
	}
	c.awaitCommits(uint64(workload.Count(0, 100+int(seed%100))))
	err := c.world.Close()
	wg.Wait()
	storetest.Check(c.t, err)

	x, end := new(transaction), c.begin()
	storetest.Check(c.t, x.readFile(c.world.Path()))
	end(x)
}

func TestConcurrentTransactionsAreStrictlySerializable(t *testing.T) {
	var transactions, backups, checkpoints int
	count := max(len(workload.Modes), workload.Count(*histories, 16))
	for i := range count {
		seed, mode := *seed+uint64(i), workload.NthMode(i)
		passed := t.Run(fmt.Sprint(mode, "-", seed), func(t *testing.T) {
			o := mode.Options()
			o.Shape, o.CacheBytes = schema.Shape{}, []int64{1, 64 << 10, 4 << 20}[i/len(workload.Modes)%3]
			c := &race{t: t, world: storetest.Open(t, filepath.Join(workload.Dir(t), "world.db"), o)}
			c.run(seed)
			if !c.strictlySerializable() {
				t.Fatalf("no order explains these %d transactions", len(c.operations))
			}
			transactions, backups = transactions+len(c.operations), backups+int(c.backups.Load())
			checkpoints += int(c.world.Stats().Checkpoints)
		})
		if !passed {
			return
		}
	}
	t.Logf("%d histories of %d transactions, with %d backups and %d checkpoints", count, transactions, backups, checkpoints)
}
