//go:build linux && (amd64 || arm64)

package faults

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/test/reliability/intercept"
	"github.com/voxeldb/voxeldb/internal/test/reliability/workload"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
)

var lifetimes = flag.Int("lifetimes", 0, "how many workloads to fail every call of, in each way; 0 samples one")

// failCall runs the lifetime script with a fault at its nth call, and then cuts
// the power at a few moments from there on. It reports whether there was such a call.
func failCall(t *testing.T, oracle *workload.Oracle, mode workload.Mode, how failure, n int, count *tally) bool {
	r := rand.New(rand.NewPCG(oracle.Seed, uint64(n)))
	c := newClient(t, oracle, mode)
	c.recorder.inject(fault{how, []unix.Errno{unix.EIO, unix.ENOSPC}[r.IntN(2)], r.IntN(2) == 0, nthCall(n)})
	script := lifetime
	if c.options.WAL {
		script = slices.Concat(fillRing, lifetime)
	}
	c.runScript(r, script)
	log, h := c.finish(), c.recorder.faultStatus()
	storetest.Check(t, storetest.Err(oracle.CheckFile(c.path, c.promised.commits)))
	storetest.Equal(t, "files left", fmt.Sprint(storetest.Beside(t, c.path)), "[world.db]")
	if h.failedCalls == 0 {
		return false
	}
	const eventsAfterFailure = 60
	count.cutPower(t, r, oracle, log, someCuts(r, log[:min(len(log), h.firstFailure+eventsAfterFailure)], h.firstFailure, 3))
	return true
}

func failEachCall(t *testing.T, how failure) {
	var faults int
	var count tally
	for i := range max(1, *lifetimes) {
		oracle := workload.NewOracle(*seed + uint64(i))
		r := rand.New(rand.NewPCG(oracle.Seed, uint64(len(how))))
		stride := func() int {
			if *lifetimes > 0 {
				return 1
			}
			return 1 + r.IntN(400/workload.Count(0, 7))
		}
		for _, mode := range workload.Modes {
			for n, triggered := stride(), true; triggered; n += stride() {
				name := fmt.Sprint(mode, "-", oracle.Seed, "-call-", n)
				if !t.Run(name, func(t *testing.T) { triggered = failCall(t, oracle, mode, how, n, &count) }) {
					return
				}
				if triggered {
					faults++
				}
			}
		}
	}
	t.Logf("%d faults, then %v", faults, count)
}

func TestAnyCallMayFailOnce(t *testing.T) { intercepted(t, func() { failEachCall(t, once) }) }

func TestTheDiskMayStopWorkingAtAnyCall(t *testing.T) {
	intercepted(t, func() { failEachCall(t, persistently) })
}

func TestTheProcessMayDieAtAnyCallAndThePowerGoLater(t *testing.T) {
	intercepted(t, func() { failEachCall(t, fatally) })
}

// eventually waits for something that the background is bound to do.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestAFailedCheckpointSurfacesAndARetryPersistsEverything(t *testing.T) {
	intercepted(t, func() {
		for _, kind := range []intercept.Kind{intercept.Write, intercept.Sync} {
			c := newClient(t, workload.NewOracle(*seed), workload.Synced)
			// A large cache keeps every edit dirty, and the journal starts the
			// checkpoint when the world is opened again.
			c.options.CacheBytes = 0
			for range 5 {
				storetest.Check(t, c.runStep(commit))
			}
			storetest.Check(t, c.abandon())
			const firstDataPage = 2 * 4096
			storing := false
			c.recorder.inject(fault{how: once, errno: unix.ENOSPC, trigger: func(c intercept.Call) bool {
				storing = storing || c.Offset >= firstDataPage
				return storing && c.Kind == kind
			}})
			storetest.Check(t, c.open())

			var err error
			eventually(t, "the failure surfaces", func() bool { err = c.sync(); return err != nil })
			storetest.WantErr(t, err, store.ErrBackground)
			storetest.WantErr(t, err, unix.ENOSPC)
			c.checkVisible()
			eventually(t, "it is retried", func() bool { return c.world.Stats().Checkpoints > 0 })
			state, err := bridge.Disk(c.world).State()
			storetest.Check(t, errors.Join(err, c.abandon()))
			storetest.Equal(t, "the commit that needs no journal", state.Checkpoint, 5)
			log := c.finish()
			cutAtEachSync(t, c.oracle, log, len(log)-1, 1)
		}
	})
}
