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
	"testing"
	"time"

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

func newClient(t *testing.T, oracle *workload.Oracle, syncInterval time.Duration) *client {
	path := filepath.Join(workload.Dir(t), "world.db")
	p := &client{t: t, oracle: oracle, path: path, options: workload.Options(syncInterval), noLeaks: watchLeaks(t, filepath.Dir(path))}
	p.recorder = record(t, path)
	t.Cleanup(func() { p.recorder.stop() })
	return p
}

// finish returns the recording of a world that is closed.
func (p *client) finish() []event {
	p.t.Helper()
	log := p.recorder.stop()
	p.noLeaks()
	d := newDisk()
	for _, e := range log {
		d.apply(e)
	}
	if string(d.cached()) != string(storetest.ReadFile(p.t, p.path)) {
		p.t.Fatal("the file was changed in a way that was not recorded")
	}
	return log
}

// promiseDurable records that a commit must outlive a power cut.
func (p *client) promiseDurable(commit uint64) {
	p.promised.commits.Oldest = max(p.promised.commits.Oldest, commit)
	p.promised.exists = p.promised.exists || commit > 0
	p.recorder.promise(p.promised)
}

// allowUpTo records the newest commit that may be found after a power cut.
func (p *client) allowUpTo(commit uint64) {
	p.promised.commits.Newest = commit
	p.recorder.promise(p.promised)
}

// checkError checks that an error was caused by the injected fault, and returns it.
func (p *client) checkError(err error) error {
	p.t.Helper()
	if h := p.recorder.faultStatus(); err != nil && (h.failedCalls == 0 || h.errno != 0 && !errors.Is(err, h.errno)) {
		p.t.Fatalf("after %d failed calls, an error that they did not cause: %v", h.failedCalls, err)
	}
	p.halted = p.halted || errors.Is(err, store.ErrOutcomeUnknown)
	return err
}

func (p *client) checkVisible() {
	p.t.Helper()
	storetest.Check(p.t, storetest.Err(p.oracle.Check(p.world, workload.Exactly(p.visible))))
}

// open opens and checks the world. It may fail only if the world had to be created.
func (p *client) open() (err error) {
	p.t.Helper()
	_, missing := os.Stat(p.path)
	failedCalls := p.recorder.faultStatus().failedCalls
	if p.world, err = store.Open(p.path, p.options); err != nil && missing != nil {
		return p.checkError(err)
	}
	storetest.Check(p.t, err)
	p.visible, err = p.oracle.Check(p.world, p.promised.commits)
	storetest.Check(p.t, err)
	p.halted, p.promised.exists = false, p.promised.exists || missing != nil
	p.allowUpTo(p.visible)
	if p.recorder.faultStatus().failedCalls == failedCalls {
		p.promiseDurable(p.visible)
	}
	return nil
}

func (p *client) commit() error {
	p.t.Helper()
	halted, before := p.halted, p.promised.commits.Newest
	p.allowUpTo(max(before, p.visible+1))
	err := p.checkError(p.world.Update(workload.Next(p.oracle.Seed)))
	if halted {
		storetest.WantErr(p.t, err, store.ErrOutcomeUnknown)
	}
	if err != nil {
		if halted || !p.halted {
			p.allowUpTo(before)
		}
		p.checkVisible()
		return err
	}
	if p.visible++; p.options.SyncInterval == 0 {
		p.promiseDurable(p.visible)
	}
	p.promiseDurable(p.world.Stats().DurableCommit)
	return nil
}

// saved records that every commit is durable, unless err says otherwise.
func (p *client) saved(err error) error {
	p.t.Helper()
	if p.checkError(err) == nil {
		p.promiseDurable(p.visible)
	}
	return err
}

func (p *client) sync() error { return p.saved(p.world.Sync()) }

func (p *client) checkpoint() error {
	return p.saved(bridge.Checkpoint(context.Background(), p.world))
}

var lastDurable = regexp.MustCompile(`(?:the last durable commit is|every commit up to) (\d+)`)

func (p *client) close() error {
	p.t.Helper()
	err := p.saved(p.world.Close())
	if p.world = nil; err == nil {
		return nil
	}
	// Unless Close names a commit, it has saved them all.
	commit := p.visible
	if m := lastDurable.FindStringSubmatch(err.Error()); m != nil {
		commit, _ = strconv.ParseUint(m[1], 10, 64)
	}
	p.promiseDurable(commit)
	return err
}

// abandon closes the world without saving it, so that it needs recovery.
func (p *client) abandon() error {
	err := errors.Join(bridge.Discard(p.world), p.world.Close())
	p.world = nil
	return p.checkError(err)
}

// compact replaces the file of a closed world.
func (p *client) compact() error {
	return p.checkError(storetest.Err(migrate.Compact(context.Background(), p.path, nil)))
}
