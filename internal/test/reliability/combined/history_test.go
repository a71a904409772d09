package combined

import (
	"errors"

	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
)

// switchHistory turns history on, changes its limit, or turns it off.
func (g *game) switchHistory() {
	g.update(func(tx *store.Tx, next *state) {
		if next.historyFrom != 0 && g.IntN(3) == 0 {
			check(g.t, history.Disable(tx))
			next.historyFrom, next.expires = 0, false
			return
		}
		o := &history.Options{Records: []string{""}, MaxBytes: model.Pick(g.Player, []int64{0, 0, 256 << 10})}
		check(g.t, history.Enable(tx, o))
		if next.expires = next.expires || o.MaxBytes != 0; next.historyFrom == 0 {
			next.historyFrom = next.commit
		}
	})
}

// pickPast returns one of the last states up to the commit that tx reads, if the history has any.
func (g *game) pickPast(tx *store.Tx, among int) (then state, at store.Cursor, found bool) {
	states := g.statesUpTo(tx.Cursor().Commit)
	now := states[len(states)-1]
	then = states[len(states)-1-g.IntN(min(among, len(states)))]
	info, err := history.Stat(tx)
	if now.historyFrom == 0 {
		storetest.WantErr(g.t, err, history.ErrOff)
		return state{}, at, false
	}
	if check(g.t, err); !now.expires && info.Oldest.Commit > now.historyFrom {
		g.t.Fatalf("history starts at commit %d, but was turned on by %d", info.Oldest.Commit, now.historyFrom)
	}
	if then.commit < max(info.Oldest.Commit, now.historyFrom) {
		return state{}, at, false
	}
	at, err = history.CursorOf(tx, then.commit)
	check(g.t, err)
	return then, at, true
}

// checkPast checks an earlier commit of the game's world or of one restored from it, and the edits since.
func (g *game) checkPast(w *store.World) {
	storetest.View(g.t, w, func(tx *store.Tx) {
		now := g.expected(tx)
		name := model.Pick(g.Player, now.DimensionNames())
		then, at, found := g.pickPast(tx, model.Pick(g.Player, []int{4, 12, stepsInARun}))
		if !found {
			return
		}
		err := history.ViewAt(w, at, func(past *store.Tx) error {
			then = g.expected(past)
			then.Verify(g.t, past)
			return nil
		})
		if now.expires && errors.Is(err, history.ErrNotKept) {
			return // it has expired since tx began
		}
		check(g.t, err)
		g.counts["past commit compared"]++
		in, err := tx.In(name)
		check(g.t, err)
		if before, _ := then.WithID(now.In(name).ID); before != nil {
			now.In(name).VerifyEdits(g.t, in, at, before, func(e history.Edit) {
				if e.Actor != "" && e.Actor != actorOf(e.Cursor.Commit) {
					g.t.Fatalf("the edit %+v has the wrong actor", e)
				}
			})
		}
	})
}

func (g *game) undo() {
	g.update(func(tx *store.Tx, next *state) {
		if g.IntN(2) == 0 {
			g.write(tx, next) // which the undo reverts too
		}
		g.undoIn(tx, next)
	})
}

// undoIn undoes everything in one dimension since a recent commit.
func (g *game) undoIn(tx *store.Tx, next *state) {
	d := g.pickDimension()
	then, at, found := g.pickPast(tx, 5)
	if !found {
		return
	}
	if before, _ := then.WithID(d.id); before != nil {
		in, m := g.in(d, tx, *next)
		check(g.t, storetest.Err(history.Undo(in, history.Filter{Since: at, Records: []string{""}}, &history.UndoOptions{Force: true})))
		m.FollowUndo(g.t, in, before)
		g.counts["undo compared"]++
	}
}
