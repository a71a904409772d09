//go:build linux && (amd64 || arm64)

package faults

import (
	"math/rand/v2"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
)

// A step is one thing that a client does. All but compact open the world first.
type step uint8

const (
	commit step = iota
	flush
	checkpoint
	closeWorld
	abandon
	compact
)

// lifetime takes a world through creation, recovery and each other step.
var lifetime = []step{commit, commit, flush, checkpoint, commit, flush, abandon, commit, compact, commit, closeWorld}

func randomScript(r *rand.Rand, steps int) (script []step) {
	choices := []step{commit, commit, commit, commit, commit, commit, commit, flush, flush, checkpoint, closeWorld, abandon, compact}
	for range steps {
		script = append(script, choices[r.IntN(len(choices))])
	}
	return append(script, commit, closeWorld)
}

func (p *client) runStep(s step) error {
	if p.world == nil {
		if err := p.open(); err != nil {
			return err
		}
	}
	switch s {
	case commit:
		return p.commit()
	case flush:
		return p.sync()
	case checkpoint:
		return p.checkpoint()
	case abandon:
		return p.abandon()
	}
	if err := p.close(); err != nil || s == closeWorld {
		return err
	}
	return p.compact()
}

// runScript runs each step, and recovers from the fault if one occurs. It leaves the
// world closed.
func (p *client) runScript(r *rand.Rand, script []step) {
	for _, s := range script {
		if p.runStep(s) != nil || p.recorder.faultStatus().failing {
			p.recoverFromFault(r)
		}
	}
	if p.world != nil {
		_ = p.close() // close has checked its own error
	}
}

// recoverFromFault goes on using a world whose disk has failed, then repairs the disk and
// checks that writes work again.
func (p *client) recoverFromFault(r *rand.Rand) {
	p.t.Helper()
	switch h := p.recorder.faultStatus(); {
	case p.world == nil:
	case h.how == fatally:
		_ = p.abandon()
	case h.failing || p.halted:
		_, _ = p.commit(), p.sync()
		if r.IntN(2) == 0 {
			_, _ = p.close(), p.open()
		}
	}
	p.recorder.inject(fault{})
	// Each of the two background writers may have a failure yet to report, and
	// one more may already be waiting.
	const reports = 3
	for failures := 0; ; failures++ {
		if p.world != nil && p.halted {
			_, _ = p.commit(), p.close()
		}
		err := p.runStep(commit)
		if err == nil {
			return
		}
		if failures == reports {
			storetest.Check(p.t, err)
		}
	}
}
