package combined

import (
	"errors"

	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
)

// A mirror is a copy of a dimension that reads only what the feed says has changed. It outlives
// the opening of the world.
type mirror struct {
	*model.World
	cursor       store.Cursor
	subscription *store.Subscription // nil once the world has closed
	lost         bool                // the world no longer has the cursor's commit
	// A restored world keeps no tombstones, so it may refuse a cursor from before its backup.
	beforeRestore bool
}

func (g *game) checkMirror() { g.updateMirror(g.pickDimension()) }

func (g *game) updateMirror(d *dimension) {
	if g.mirrors == nil {
		g.mirrors = map[uint64]*mirror{}
	}
	storetest.View(g.t, d.world, func(tx *store.Tx) {
		m := g.mirrors[d.id]
		if m != nil && m.lost {
			storetest.WantErr(g.t, storetest.Err(d.world.Subscribe(m.cursor)), store.ErrUnknownCursor)
		}
		if m == nil || m.lost || m.beforeRestore && refuses(tx, m.cursor) {
			g.mirrors[d.id] = &mirror{World: model.Read(g.t, tx), cursor: tx.Cursor()}
			return
		}
		g.follow(d, m, tx)
		m.cursor, m.beforeRestore = tx.Cursor(), false
		m.Verify(g.t, tx)
	})
}

func refuses(tx *store.Tx, since store.Cursor) bool {
	for _, err := range tx.RecordsChangedSince(since, "") {
		return errors.Is(err, store.ErrUnknownCursor)
	}
	return false
}

// follow brings a mirror up to the commit that tx reads.
func (g *game) follow(d *dimension, m *mirror, tx *store.Tx) {
	if m.subscription == nil {
		var err error
		m.subscription, err = d.world.Subscribe(m.cursor)
		check(g.t, err)
	}
	for m.subscription.Cursor().Commit < tx.Cursor().Commit {
		change, found, err := m.subscription.Poll()
		if errors.Is(err, store.ErrBehind) {
			m.CatchUp(g.t, tx, m.subscription.Cursor())
			m.subscription = nil
			g.counts["mirror that fell behind"]++
			return
		}
		check(g.t, err)
		storetest.Equal(g.t, "the feed has a commit that a View sees", found, true)
		m.Follow(g.t, tx, change)
	}
}
