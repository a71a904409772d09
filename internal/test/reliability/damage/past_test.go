package damage

import (
	"errors"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/store/repair"
)

// A kept is what the history of an intact world has.
type kept struct {
	oldest, newest uint64
	edits          []string
}

// editsUpTo lists the edits to every record, and to a line of cells through many chunks.
func editsUpTo(tx *store.Tx, commit uint64) (edits []string, _ error) {
	until, err := history.CursorOf(tx, commit)
	if err != nil {
		return nil, err
	}
	for e, err := range history.Edits(tx, history.Filter{Box: new(storetest.Box(8, -64, 8, 10, 320, 10)), Records: []string{""}, Until: until}) {
		if err != nil {
			return edits, err
		}
		if e.Record != nil {
			edits = append(edits, fmt.Sprintf("%d %s %s %.40x %.40x", e.Cursor.Commit, e.Actor, e.Record.Name, e.Record.Before, e.Record.After))
		} else {
			edits = append(edits, fmt.Sprint(e.Cursor.Commit, e.Actor, e.Pos, e.Before, e.After, e.Components))
		}
	}
	return edits, nil
}

func keptIn(w *store.World) (k *kept, err error) {
	err = w.View(func(tx *store.Tx) error {
		info, err := history.Stat(tx)
		if err == nil {
			k = &kept{oldest: info.Oldest.Commit, newest: tx.Cursor().Commit}
			k.edits, err = editsUpTo(tx, k.newest)
		}
		return err
	})
	if errors.Is(err, history.ErrOff) {
		err = nil
	}
	return k, err
}

// readPast checks that the edits, and the world at a few commits, are right or else an error.
// It returns the errors.
func (tr trial) readPast(w *store.World) (failures []error) {
	if tr.kept == nil {
		return nil
	}
	failed := func(err error) bool {
		if tr.tally["reads of the past"]++; err != nil {
			tr.tally["reads of the past: refused"]++
			failures = append(failures, err)
		}
		return err != nil
	}
	storetest.Check(tr, w.View(func(now *store.Tx) error {
		info, err := history.Stat(now)
		if failed(err) {
			return nil
		}
		if info.Oldest.Commit > tr.kept.oldest {
			failed(history.ErrNotKept)
		} else if edits, err := editsUpTo(now, tr.kept.newest); !failed(err) && !slices.Equal(edits, tr.kept.edits) {
			tr.Fatalf("%d edits were misread in silence, as %d", len(tr.kept.edits), len(edits))
		}
		for _, commit := range []uint64{tr.kept.oldest, tr.kept.oldest + tr.Uint64N(1+tr.kept.newest-tr.kept.oldest)} {
			if at, err := history.CursorOf(now, commit); !failed(err) {
				failed(history.ViewAt(w, at, func(then *store.Tx) error { return tr.comparePast(then, commit, failed) }))
			}
		}
		return nil
	}))
	return failures
}

func (tr trial) comparePast(then *store.Tx, commit uint64, failed func(error) bool) error {
	// History does not keep these two.
	places := slices.DeleteFunc(slices.Clone(tr.places), func(p repair.Place) bool { return p.Kind == repair.StoredIDs || p.Kind == repair.Migration })
	got, err := observeIn(then, places)
	for p, a := range got {
		if !failed(a.err) && a.hash != tr.byCommit[commit][p].hash {
			tr.Fatalf("%v at commit %d was misread in silence (as absent: %t)", p, commit, a.hash == 0)
		}
	}
	return err
}

// readDamagedPast is readPast for a damaged file, and reports whether any read failed.
func (tr trial) readDamagedPast() bool {
	w := storetest.Open(tr, tr.path, &store.Options{ReadOnly: true})
	failures := tr.readPast(w)
	for _, err := range failures {
		storetest.WantErr(tr, err, store.ErrCorrupt)
	}
	storetest.Check(tr, w.Close())
	return failures != nil
}

func isHistory(f repair.Finding) bool { return f.Kind == repair.History }

// onlyHistory reports whether nothing but the history is damaged.
func onlyHistory(report *repair.Report) bool {
	return report.DamageTotal == int64(len(report.Damage)) && !slices.ContainsFunc(report.Damage, func(f repair.Finding) bool { return !isHistory(f) })
}
