package workload

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/voxeldb/voxeldb/bench/internal/adapter"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
)

func (s *Suite) historyUndo() ([]report.Row, error) {
	const making = "making them"
	log := s.referenceLog()
	grief := log.Grief
	var r results
	var err error
	if s.runs(defaultMode) {
		err = s.withGrief(func(clean, griefed string) (err error) {
			r, err = s.race(entrant{making, func(f figures) error {
				return s.afterReference(clean, grief.Edits, func(server *adapter.Server) error {
					return timeAs(making, f, func() error { return server.Commit(log.End, terrain.Griefer, grief.Edits) })
				})
			}}, entrant{defaultMode, func(f figures) error {
				return s.afterReference(griefed, slices.Concat(grief.Edits, grief.Undone()), func(server *adapter.Server) error {
					return timeAs(defaultMode, f, func() error { return undoGriefer(server.World, len(grief.Edits)) })
				})
			}})
			return err
		})
	}
	return []report.Row{{
		Name: "history/undo", Title: fmt.Sprintf("Undoing %d edits", len(grief.Edits)),
		Series: r[cost], Rivals: []string{making}, Target: report.AtMost(5),
		Method: fmt.Sprintf("After the reference workload, a griefer digs and builds near the players' homes as they do, in %d commits. "+
			"The time is of one durable Update that undoes that actor, against one that makes the same edits with history on. "+
			"Both start after `Open`, with the edited chunks cached.", len(grief.Bursts)),
	}}, err
}

func timeAs(name string, f figures, fn func() error) error {
	return profiled(name, func() (err error) {
		f[cost], err = measure(fn)
		return err
	})
}

func undoGriefer(w *store.World, edits int) error {
	return w.Update(func(tx *store.Tx) error {
		if err := tx.SetActor("moderator"); err != nil {
			return err
		}
		undone, err := history.Undo(tx, history.Filter{Actor: terrain.Griefer}, nil)
		if err == nil && (undone.Edits != edits || undone.Conflicted > 0) {
			err = fmt.Errorf("undid %d of %d edits, with %d conflicts", undone.Edits, edits, undone.Conflicted)
		}
		return err
	})
}

// withGrief calls fn with the reference world before and after the griefer's commits.
func (s *Suite) withGrief(fn func(clean, griefed string) error) error {
	clean, err := s.playedReference(defaultMode, liveCadence)
	if err != nil {
		return err
	}
	log := s.referenceLog()
	return s.inCopyOf(clean, func(griefed string) error {
		err := profiled(setup, func() error {
			return withServer(griefed, log, store.Options{SyncInterval: time.Second}, func(server *adapter.Server) error { return server.Play(s.ctx, log.Grief) })
		})
		if err != nil {
			return err
		}
		return fn(clean, griefed)
	})
}

// afterReference calls fn on a copy of a world in which the reference workload has been
// played. The copy must end up with the further edits, whose chunks start cached.
func (s *Suite) afterReference(source string, edits []terrain.Edit, fn func(*adapter.Server) error) error {
	log := s.referenceLog()
	edited := editedColumns(log.World, edits)
	return s.inCopyOf(source, func(dir string) error {
		err := withServer(dir, log, store.Options{}, func(server *adapter.Server) error {
			if err := errors.Join(server.Settle(), server.Load(edited.Positions)); err != nil {
				return err
			}
			return fn(server)
		})
		if err != nil {
			return err
		}
		return s.check(voxelDB, dir, edited, slices.Concat(log.Edits, edits))
	})
}
