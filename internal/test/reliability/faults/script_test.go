//go:build linux && (amd64 || arm64)

package faults

import (
	"math/rand/v2"
	"slices"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
)

// A step is one thing that a client does. All but compact open the world first.
type step uint8

const (
	commit step = iota
	flush
	checkpoint
	startCheckpoint // and go on while it runs
	closeWorld
	abandon
	compact
)

// lifetime takes a world through creation, recovery and each other step.
var lifetime = []step{commit, commit, flush, checkpoint, commit, flush, abandon, commit, compact, commit, closeWorld}

// fillRing, in front of lifetime, fills the ring while a checkpoint runs.
var fillRing = slices.Concat([]step{commit, flush, commit, flush, startCheckpoint}, slices.Repeat([]step{commit, flush}, 6))

func randomScript(r *rand.Rand, steps int) (script []step) {
	choices := []step{commit, commit, commit, commit, commit, commit, commit, flush, flush, checkpoint, startCheckpoint, startCheckpoint, closeWorld, abandon, compact}
	for range steps {
		script = append(script, choices[r.IntN(len(choices))])
	}
	return append(script, commit, closeWorld)
}

func (c *client) runStep(s step) error {
	if c.world == nil {
		if err := c.open(); err != nil {
			return err
		}
	}
	switch s {
	case commit:
		return c.commit()
	case flush:
		return c.sync()
	case checkpoint:
		return c.checkpoint()
	case startCheckpoint:
		bridge.StartCheckpoint(c.world)
		return nil
	case abandon:
		return c.abandon()
	}
	if err := c.close(); err != nil || s == closeWorld {
		return err
	}
	return c.compact()
}

// runScript runs each step, and recovers from the fault if one occurs. It leaves the
// world closed.
func (c *client) runScript(r *rand.Rand, script []step) {
	for _, s := range script {
		if c.runStep(s) != nil || c.recorder.faultStatus().failing {
			c.recoverFromFault(r)
		}
	}
	if c.world != nil {
		_ = c.close() // close has checked its own error
	}
}

// recoverFromFault goes on using a world whose disk has failed, then repairs the disk and
// checks that writes work again.
func (c *client) recoverFromFault(r *rand.Rand) {
	c.t.Helper()
	switch h := c.recorder.faultStatus(); {
	case c.world == nil:
	case h.how == fatally:
		_ = c.abandon()
	case h.failing || c.halted:
		_, _ = c.commit(), c.sync()
		if r.IntN(2) == 0 {
			_, _ = c.close(), c.open()
		}
	}
	c.recorder.inject(fault{})
	// Each of the two background writers may have a failure yet to report, and
	// one more may already be waiting. So may one for each of the file's two descriptors.
	const reports = 5
	for failures := 0; ; failures++ {
		if c.world != nil && c.halted {
			_, _ = c.commit(), c.close()
		}
		err := c.runStep(commit)
		if err == nil {
			return
		}
		if failures == reports {
			storetest.Check(c.t, err)
		}
	}
}
