//go:build linux && (amd64 || arm64)

package faults

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/test/reliability/child"
	"github.com/voxeldb/voxeldb/internal/test/reliability/intercept"
	"github.com/voxeldb/voxeldb/internal/test/reliability/workload"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/store"
)

var seed = flag.Uint64("seed", 1, "the seed of the batches, faults and images")

// intercepted runs a test in a process whose system calls can be recorded.
func intercepted(t *testing.T, fn func()) {
	t.Helper()
	child.Isolate(t, func() {
		if err := intercept.Start(); err != nil {
			t.Skipf("cannot intercept system calls: %v", err)
		}
		fn()
	})
}

// A client uses one world as a game would, whatever its disk does. It fails the
// test as soon as the world breaks a guarantee, and records what it was promised.
type client struct {
	t        *testing.T
	oracle   *workload.Oracle
	path     string
	options  *store.Options
	recorder *recorder
	noLeaks  func()

	world    *store.World // nil while it is closed
	visible  uint64       // the commit that a View must see
	promised promise
	halted   bool // the open world has returned ErrOutcomeUnknown
}

func newClient(t *testing.T, oracle *workload.Oracle, mode workload.Mode) *client {
	path := filepath.Join(workload.Dir(t), "world.db")
	c := &client{t: t, oracle: oracle, path: path, options: mode.Options(), noLeaks: watchLeaks(t, filepath.Dir(path))}
	c.recorder = record(t, path)
	t.Cleanup(func() { c.recorder.stop() })
	return c
}

// finish returns the recording of a world that is closed.
func (c *client) finish() []event {
	c.t.Helper()
	log := c.recorder.stop()
	c.noLeaks()
	d := newDisk()
	for _, e := range log {
		d.apply(e)
	}
	if string(d.cached()) != string(storetest.ReadFile(c.t, c.path)) {
		c.t.Fatal("the file was changed in a way that was not recorded")
	}
	return log
}

// promiseDurable records that a commit must outlive a power cut.
func (c *client) promiseDurable(commit uint64) {
	c.promised.commits.Oldest = max(c.promised.commits.Oldest, commit)
	c.promised.exists = c.promised.exists || commit > 0
	c.recorder.promise(c.promised)
}

// allowUpTo records the newest commit that may be found after a power cut.
func (c *client) allowUpTo(commit uint64) {
	c.promised.commits.Newest = commit
	c.recorder.promise(c.promised)
}

// checkError checks that an error was caused by the injected fault, and returns it.
func (c *client) checkError(err error) error {
	c.t.Helper()
	if h := c.recorder.faultStatus(); err != nil && (h.failedCalls == 0 || h.errno != 0 && !errors.Is(err, h.errno)) {
		c.t.Fatalf("after %d failed calls, an error that they did not cause: %v", h.failedCalls, err)
	}
	c.halted = c.halted || errors.Is(err, store.ErrOutcomeUnknown)
	return err
}

func (c *client) checkVisible() {
	c.t.Helper()
	storetest.Check(c.t, storetest.Err(c.oracle.Check(c.world, workload.Exactly(c.visible))))
}

// open opens and checks the world. It may fail only if the world had to be created.
func (c *client) open() (err error) {
	c.t.Helper()
	_, missing := os.Stat(c.path)
	c.recorder.forgetDescriptors()
	failedCalls := c.recorder.faultStatus().failedCalls
	if c.world, err = store.Open(c.path, c.options); err != nil && missing != nil {
		return c.checkError(err)
	}
	storetest.Check(c.t, err)
	if c.recorder.faultStatus().failedCalls == failedCalls {
		c.promiseDurable(c.world.Stats().LastCommit) // before the checkpoint that Open starts has saved it too
	}
	c.visible, err = c.oracle.Check(c.world, c.promised.commits)
	storetest.Check(c.t, err)
	c.halted, c.promised.exists = false, c.promised.exists || missing != nil
	// Until Open has had a write succeed, the ring may have a commit on disk that it lacks
	// in the kernel's cache.
	settled := c.recorder.faultStatus().failedCalls == failedCalls
	if settled || !c.options.WAL {
		c.allowUpTo(c.visible)
	}
	if settled {
		c.promiseDurable(c.visible)
	}
	return nil
}

func (c *client) commit() error {
	c.t.Helper()
	halted, before := c.halted, c.promised.commits.Newest
	c.allowUpTo(max(before, c.visible+1))
	err := c.checkError(c.world.Update(workload.Next(c.oracle.Seed)))
	if halted {
		storetest.WantErr(c.t, err, store.ErrOutcomeUnknown)
	}
	if err != nil {
		if halted || !c.halted {
			c.allowUpTo(before)
		}
		c.checkVisible()
		return err
	}
	if c.visible++; c.options.SyncInterval == 0 {
		c.promiseDurable(c.visible)
	}
	c.promiseDurable(c.world.Stats().DurableCommit)
	return nil
}

// saved records that every commit is durable, unless err says otherwise.
func (c *client) saved(err error) error {
	c.t.Helper()
	if c.checkError(err) == nil {
		c.promiseDurable(c.visible)
	}
	return err
}

func (c *client) sync() error { return c.saved(c.world.Sync()) }

func (c *client) checkpoint() error {
	return c.saved(bridge.Checkpoint(context.Background(), c.world))
}

var lastDurable = regexp.MustCompile(`(?:the last durable commit is|every commit up to) (\d+)`)

func (c *client) close() error {
	c.t.Helper()
	err := c.saved(c.world.Close())
	if c.world = nil; err == nil {
		return nil
	}
	if strings.Contains(err.Error(), "that Open recovered could not be saved") {
		return err
	}
	// Unless Close names a commit, it has saved them all.
	commit := c.visible
	if m := lastDurable.FindStringSubmatch(err.Error()); m != nil {
		commit, _ = strconv.ParseUint(m[1], 10, 64)
	}
	c.promiseDurable(commit)
	return err
}

// abandon closes the world without saving it, so that it needs recovery.
func (c *client) abandon() error {
	err := errors.Join(bridge.Discard(c.world), c.world.Close())
	c.world = nil
	return c.checkError(err)
}

// compact replaces the file of a closed world.
func (c *client) compact() error {
	return c.checkError(storetest.Err(migrate.Compact(context.Background(), c.path, nil)))
}
