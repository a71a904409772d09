package combined

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/store/repair"
)

// A link is a backup in a game's chain.
type link struct {
	path string
	info backup.Info
}

// backUp adds an incremental backup to the chain, or starts a new chain.
func (g *game) backUp() {
	o := new(backup.Options)
	if len(g.chain) > 0 && g.IntN(6) > 0 {
		o.Since = &g.chain[len(g.chain)-1].info
	} else {
		g.chain = nil
	}
	path := g.newPath()
	info, err := backup.WriteFile(g.t.Context(), g.world, path, o)
	check(g.t, err)
	g.chain = append(g.chain, link{path, info})
}

// restore checks the world that the chain restores. It may then take a chunk from
// the chain, or go on with that world.
func (g *game) restore() {
	if len(g.chain) == 0 || g.IntN(2) == 0 {
		g.backUp()
	}
	var links []backup.Link
	for _, l := range g.chain {
		links = append(links, backup.Link{Name: l.path})
	}
	path, last := g.newPath(), g.chain[len(g.chain)-1].info.Cursor
	check(g.t, storetest.Err(backup.Restore(g.t.Context(), links, path, nil)))
	report, err := repair.Verify(g.t.Context(), path, nil)
	if check(g.t, err); report.DamageTotal > 0 {
		g.t.Fatalf("verify finds %v", report.Damage)
	}
	var then state
	w := storetest.Open(g.t, path, &store.Options{ReadOnly: true, CacheBytes: g.options().CacheBytes})
	storetest.View(g.t, w, func(tx *store.Tx) {
		storetest.Equal(g.t, "the restored commit", tx.Cursor(), last)
		then = g.expected(tx)
		then.Verify(g.t, tx)
	})
	g.checkPast(w)
	check(g.t, w.Close())

	switch n := g.IntN(4); {
	case n < 2:
		g.restoreChunk(links, then.World)
	case n == 2 && g == g.games[0]:
		g.closeForks()
		g.close()
		g.open(path, last.Commit)
		for _, m := range g.mirrors {
			m.beforeRestore = true
		}
	}
}

func (g *game) restoreChunk(links []backup.Link, then *model.World) {
	d, p := g.pickDimension(), g.Pos()
	source, name := then.WithID(d.id)
	if source == nil || !source.InsideBox(chunk.Of(p).Box()) {
		return
	}
	g.apart(func(next *state) {
		check(g.t, storetest.Err(backup.RestoreBox(g.t.Context(), links, d.world, chunk.Of(p).Box(), &backup.RestoreBoxOptions{SourceDimension: &name})))
		m, _ := next.WithID(d.id)
		m.CopyChunk(source, chunk.Of(m.Shape.Wrap(p)))
	})
}
