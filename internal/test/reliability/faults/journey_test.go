//go:build linux && (amd64 || arm64)

package faults

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/test/reliability/workload"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
)

// A traveller is a client that takes the steps of a journey or a chronicle. Its visible commit, and
// those that it is promised, count steps.
type traveller struct {
	*client
	work workload.Stepped
}

// step takes a step, and may then save or leave the world.
func (c traveller) step(r *rand.Rand) (err error) {
	if c.world == nil {
		c.recorder.forgetDescriptors()
		if c.world, err = store.Open(c.path, c.options); err != nil {
			return err
		}
		c.visible, err = c.work.Check(c.world, c.promised.commits)
		storetest.Check(c.t, err)
	}
	c.allowUpTo(max(c.promised.commits.Newest, c.visible+1))
	if err := c.work.Step(c.world); err != nil {
		storetest.Check(c.t, storetest.Err(c.work.Check(c.world, workload.Exactly(c.visible))))
		return err
	}
	if c.visible++; c.options.SyncInterval == 0 {
		c.promiseDurable(c.visible)
	}
	switch r.IntN(8) {
	case 0:
		return c.checkpoint()
	case 1:
		bridge.StartCheckpoint(c.world)
	case 2, 3:
		return c.sync()
	case 4:
		return c.abandon()
	}
	return nil
}

// travel returns the recording of a workload. After an error it repairs the disk, and
// opens the world again.
func travel(t *testing.T, r *rand.Rand, work workload.Stepped, mode workload.Mode, f fault) ([]event, *recorder) {
	const steps = 13
	c := traveller{newClient(t, nil, mode), work}
	c.options = work.Options(mode)
	c.recorder.inject(f)
	for range steps {
		if c.checkError(c.step(r)) != nil {
			if c.world != nil {
				_ = c.abandon() // it has checked its own error
			}
			c.recorder.inject(fault{})
		}
	}
	if c.world != nil {
		_ = c.abandon()
	}
	log := c.finish()
	storetest.Check(t, storetest.Err(c.work.CheckFile(c.path, c.promised.commits)))
	return log, c.recorder
}

func journey(seed uint64) workload.Stepped { return workload.NewJourney(seed) }

func chronicle(seed uint64) workload.Stepped { return workload.NewChronicle(seed) }

func TestAJourneyIsAtOneStepAfterAPowerCut(t *testing.T) { cutSteps(t, journey, 25) }

func TestAChronicleKeepsItsHistoryThroughAPowerCut(t *testing.T) { cutSteps(t, chronicle, 8) }

func TestAnyCallOfAJourneyMayFail(t *testing.T) { failSteps(t, journey, 16, 150) }

func TestAnyCallOfAChronicleMayFail(t *testing.T) { failSteps(t, chronicle, 4, 400) }

func cutSteps(t *testing.T, newWork func(seed uint64) workload.Stepped, imagesPerWorld int) {
	intercepted(t, func() {
		var count tally
		for i := range max(len(workload.Modes), *images/imagesPerWorld) {
			// A world's files and recording are kept until its test ends.
			passed := t.Run(fmt.Sprint(workload.NthMode(i), "-", i), func(t *testing.T) {
				r := rand.New(rand.NewPCG(*seed, uint64(i)))
				work := newWork(*seed + uint64(i))
				log, _ := travel(t, r, work, workload.NthMode(i), fault{})
				count.cutPower(t, r, work, log, someCuts(r, log, 0, workload.Count(0, imagesPerWorld)))
			})
			if !passed {
				return
			}
		}
		t.Log(count)
	})
}

// failSteps fails one of the first calls of each of several runs.
func failSteps(t *testing.T, newWork func(seed uint64) workload.Stepped, runs, calls int) {
	intercepted(t, func() {
		var faults int
		var count tally
		r := rand.New(rand.NewPCG(*seed, 0))
		for i := range workload.Count(*lifetimes*200, runs) {
			mode, how, n := workload.NthMode(i), []failure{once, persistently, fatally}[i%3], 1+r.IntN(calls)
			t.Run(fmt.Sprint(mode, "-", how, "-call-", n), func(t *testing.T) {
				work := newWork(*seed + uint64(i))
				log, recorder := travel(t, r, work, mode, fault{how, unix.EIO, r.IntN(2) == 0, nthCall(n)})
				status := recorder.faultStatus()
				faults += min(1, status.failedCalls)
				count.cutPower(t, r, work, log, someCuts(r, log, min(status.firstFailure, len(log)-1), 2))
			})
		}
		t.Logf("%d faults, then %v", faults, count)
	})
}
