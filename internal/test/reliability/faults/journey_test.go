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

// A traveller is a client that takes the steps of a journey. Its visible commit, and
// those that it is promised, count steps.
type traveller struct {
	*client
	journey workload.Journey
}

// step takes a step, and may then save or leave the world.
func (c traveller) step(r *rand.Rand) (err error) {
	if c.world == nil {
		c.recorder.forgetDescriptors()
		if c.world, err = store.Open(c.path, c.options); err != nil {
			return err
		}
		c.visible, err = c.journey.Check(c.world, c.promised.commits)
		storetest.Check(c.t, err)
	}
	c.allowUpTo(max(c.promised.commits.Newest, c.visible+1))
	if err := c.journey.Step(c.world); err != nil {
		storetest.Check(c.t, storetest.Err(c.journey.Check(c.world, workload.Exactly(c.visible))))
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

// travel returns the recording of a journey. After an error it repairs the disk, and
// opens the world again.
func travel(t *testing.T, r *rand.Rand, mode workload.Mode, f fault) ([]event, *recorder) {
	const steps = 13
	c := traveller{client: newClient(t, nil, mode)}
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
	storetest.Check(t, storetest.Err(c.journey.CheckFile(c.path, c.promised.commits)))
	return log, c.recorder
}

func TestAJourneyIsAtOneStepAfterAPowerCut(t *testing.T) {
	intercepted(t, func() {
		const imagesPerWorld = 25
		var count tally
		for i := range max(len(workload.Modes), workload.Count(*images, 100)/imagesPerWorld) {
			r := rand.New(rand.NewPCG(*seed, uint64(i)))
			log, _ := travel(t, r, workload.NthMode(i), fault{})
			count.cutPower(t, r, workload.Journey{}, log, someCuts(r, log, 0, workload.Count(0, imagesPerWorld)))
		}
		t.Log(count)
	})
}

func TestAnyCallOfAJourneyMayFail(t *testing.T) {
	intercepted(t, func() {
		var count tally
		r := rand.New(rand.NewPCG(*seed, 0))
		for i := range workload.Count(*lifetimes*200, 16) {
			mode, how, n := workload.NthMode(i), []failure{once, persistently, fatally}[i%3], 1+r.IntN(150)
			t.Run(fmt.Sprint(mode, "-", how, "-call-", n), func(t *testing.T) {
				log, recorder := travel(t, r, mode, fault{how, unix.EIO, r.IntN(2) == 0, nthCall(n)})
				count.cutPower(t, r, workload.Journey{}, log, someCuts(r, log, min(recorder.faultStatus().firstFailure, len(log)-1), 2))
			})
		}
		t.Log(count)
	})
}
