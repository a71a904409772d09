//go:build linux && (amd64 || arm64)

package faults

import (
	"errors"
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

// ringCalls is how many calls a commit to the ring makes: two writes and a sync.
const ringCalls = 3

// isRingCommit reports whether events are the calls of one commit to the ring, with
// frames of one page, and some promises.
func isRingCommit(events []event) bool {
	calls := slices.DeleteFunc(slices.Clone(events), func(e event) bool { _, is := e.(promise); return is })
	first, ok := calls[0].(wrote)
	return len(calls) == ringCalls && ok && len(first.data) == 4096 && first.data[len(first.data)/2] == 0
}

// beforeRingCommit returns a client whose next commit goes to the ring, and fits in
// half a page. No checkpoint starts by itself.
func beforeRingCommit(t *testing.T) *client {
	afterCommits := func(n int) *client {
		c := newClient(t, workload.NewOracle(*seed), workload.WAL)
		c.options.CacheBytes = 0
		for range n {
			storetest.Check(t, c.runStep(commit))
		}
		return c
	}
	// A trial run finds such a commit.
	trial := afterCommits(1)
	for n := 1; n < 100; n++ {
		start := trial.recorder.inject(fault{})
		storetest.Check(t, trial.commit())
		if end := trial.recorder.inject(fault{}); isRingCommit(trial.recorder.log[start:end]) {
			storetest.Check(t, trial.abandon())
			trial.finish()
			return afterCommits(n)
		}
	}
	t.Fatal("no commit took two writes and one sync")
	return nil
}

func TestARingCommitThatFailsIsErased(t *testing.T) {
	intercepted(t, func() {
		for n := 1; n <= ringCalls; n++ {
			t.Run(fmt.Sprint("call-", n), func(t *testing.T) {
				c := beforeRingCommit(t)
				c.recorder.inject(fault{how: once, errno: unix.EIO, partial: true, trigger: nthCall(n)})
				storetest.WantErr(t, c.commit(), unix.EIO)
				storetest.Equal(t, "the outcome is unknown", c.halted, false)
				refused := len(c.recorder.log) // closing the file syncs it, so the power must go before that
				_ = c.abandon()                // closing the file may meet the same fault
				storetest.Check(t, storetest.Err(c.oracle.CheckFile(c.path, workload.Exactly(c.visible))))
				cutAtEachSync(t, c.oracle, c.finish()[:refused], refused-1, workload.Count(0, 16))
			})
		}
	})
}

// A full disk would refuse the erasing too.
func TestARingCommitThatWroteNothingNeedsNoErasing(t *testing.T) {
	intercepted(t, func() {
		c := beforeRingCommit(t)
		c.recorder.inject(fault{how: persistently, errno: unix.ENOSPC, trigger: nthCall(1)})
		storetest.WantErr(t, c.commit(), unix.ENOSPC)
		storetest.Equal(t, "the outcome is unknown", c.halted, false)
		c.recorder.inject(fault{})
		storetest.Check(t, errors.Join(c.commit(), c.close()))
		c.finish()
	})
}

// The next process finds the commit in the kernel's cache, where no sync will save it.
func TestARingCommitThatCannotBeErasedIsSavedBeforeItIsBuiltOn(t *testing.T) {
	intercepted(t, func() {
		// On a slow disk, an Open that left the saving to its checkpoint would return first.
		slow := func(intercept.Call) bool { time.Sleep(2 * time.Millisecond); return false }
		for name, atOpen := range map[string]func(intercept.Call) bool{"by Open": slow, "by the checkpoint": nthCall(1)} {
			t.Run(name, func(t *testing.T) {
				c := beforeRingCommit(t)
				c.recorder.inject(fault{how: persistently, errno: unix.EIO, trigger: nthCall(ringCalls)})
				storetest.WantErr(t, c.commit(), store.ErrOutcomeUnknown)
				_ = c.abandon() // closing the file may meet the same fault
				start := c.recorder.inject(fault{how: once, errno: unix.EIO, trigger: atOpen})
				storetest.Check(t, errors.Join(c.runStep(checkpoint), c.runStep(closeWorld)))
				cutAtEachSync(t, c.oracle, c.finish(), start, workload.Count(0, 8))
			})
		}
	})
}

func TestCloseDoesNotCallARecoveredCommitDurableUntilItIsSaved(t *testing.T) {
	intercepted(t, func() {
		c := beforeRingCommit(t)
		c.recorder.inject(fault{how: persistently, errno: unix.EIO, trigger: nthCall(ringCalls)})
		storetest.WantErr(t, c.commit(), store.ErrOutcomeUnknown)
		_ = c.abandon() // closing the file may meet the same fault
		c.recorder.inject(fault{how: persistently, errno: unix.EIO, trigger: nthCall(1)})
		storetest.Check(t, c.open())
		storetest.WantErr(t, c.close(), unix.EIO)
		log := c.finish()
		cutAtEachSync(t, c.oracle, log, len(log)-1, 8)
	})
}

// A sync that fails loses the unsynced writes of both the ring and bbolt, so both must
// hear of it.
func TestASyncThatFailsWhileACommitRacesACheckpointIsSeenByBoth(t *testing.T) {
	intercepted(t, func() {
		r, faults := rand.New(rand.NewPCG(*seed, 0)), 0
		for i := range workload.Count(0, 8) {
			c := newClient(t, workload.NewOracle(*seed+uint64(i)), workload.WAL)
			storetest.Check(t, c.runStep(commit))
			c.recorder.inject(fault{how: once, errno: unix.EIO, trigger: syncOfTwoWriters()})
			for n := 0; n < 200 && c.recorder.faultStatus().failedCalls == 0; n++ {
				bridge.StartCheckpoint(c.world)
				_ = c.commit() // commit has checked its own error
			}
			c.recoverFromFault(r)
			_ = c.close()
			log, status := c.finish(), c.recorder.faultStatus()
			if status.failedCalls > 0 {
				faults++
				cutAtEachSync(t, c.oracle, log[:min(len(log), status.firstFailure+20)], status.firstFailure, 2)
			}
		}
		t.Logf("%d syncs failed with writes of both", faults)
	})
}

// syncOfTwoWriters returns a trigger for a sync that has both copies of a frame to
// save, and some other write too.
func syncOfTwoWriters() func(intercept.Call) bool {
	var unsynced []int64
	return func(c intercept.Call) bool {
		if c.Kind == intercept.Write {
			unsynced = append(unsynced, c.Offset)
		}
		if c.Kind != intercept.Sync {
			return false
		}
		defer func() { unsynced = nil }()
		return len(unsynced) > 2 && slices.ContainsFunc(unsynced, func(at int64) bool { return slices.Contains(unsynced, at+workload.RingBytes/2) })
	}
}
