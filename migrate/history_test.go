package migrate_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/past"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

var keeping = history.Options{MaxAge: 48 * time.Hour, MaxBytes: 1 << 20, Records: []string{"player/"}, SkipComponents: []string{"mobs"}}

const onlyEdit = " (5,5,5) 0>1"

// watchedVillage is a village with one edit in its history.
func watchedVillage(t *testing.T) string {
	w := st.Open(t, village(t), nil)
	st.Check(t, errors.Join(w.Update(func(tx *store.Tx) error { return history.Enable(tx, &keeping) }), w.Poke(voxel.At(5, 5, 5), voxel.Block(1)), w.Close()))
	return w.Path()
}

func wantHistory(t *testing.T, result *migrate.Result, err error, dropped, on bool) {
	t.Helper()
	st.Check(t, err)
	st.Equal(t, "history is dropped, and on", [2]bool{result.HistoryDropped, result.HistoryOn}, [2]bool{dropped, on})
}

func historyItems(t *testing.T, path string) (count int) {
	st.Read(t, path, func(tx *store.Tx) {
		for _, err := range bridge.SnapshotOf(tx).Keys(past.Keys) {
			st.Check(t, err)
			count++
		}
	})
	return count
}

func TestARewriteStartsHistoryAfreshAndADryRunSaysSo(t *testing.T) {
	path := watchedVillage(t)
	steps := []migrate.Step{merge, migrate.Func(func(_ context.Context, w *store.World) error { return w.Poke(voxel.At(6, 6, 6), voxel.Block(2)) })}
	for _, o := range []*migrate.Options{{DryRun: true}, nil} {
		result, err := migrate.Rewrite(t.Context(), path, o, steps...)
		wantHistory(t, result, err, true, true)
	}
	w := st.Open(t, path, nil)
	st.Check(t, w.Poke(voxel.At(7, 7, 7), voxel.Block(2)))
	st.WantEdits(t, w, history.Filter{}, " (7,7,7) 0>2")
	st.WantErr(t, st.Err(st.DigestAt(w, 1)), history.ErrNotKept)
	st.Check(t, w.View(func(tx *store.Tx) error {
		info, err := history.Stat(tx)
		st.Equal(t, "how the options differ", cmp.Diff(info.Options, keeping), "")
		return err
	}))

	result, err := migrate.Rewrite(t.Context(), village(t), nil, steps...)
	wantHistory(t, result, err, false, false)
}

func TestOpenLogsThatAMigrationDroppedTheHistory(t *testing.T) {
	var log bytes.Buffer
	o := &migrate.OpenOptions{Store: store.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}}
	w, err := migrate.Open(t.Context(), watchedVillage(t), o, migrate.Migration{Name: "merge", Steps: []migrate.Step{merge}})
	st.Check(t, err)
	st.Check(t, w.Close())
	st.Equal(t, "it is logged", strings.Contains(log.String(), "dropped its history"), true)
}

func TestCompactKeepsHistoryUnlessToldNotTo(t *testing.T) {
	path := watchedVillage(t)
	result, err := migrate.Compact(t.Context(), path, nil)
	wantHistory(t, result, err, false, true)
	w := st.Open(t, path, nil)
	st.WantEdits(t, w, history.Filter{}, onlyEdit)
	st.Check(t, w.Close())

	without := &migrate.Options{WithoutHistory: true, Output: st.Path(t, "bare.db"), Overwrite: true}
	result, err = migrate.Compact(t.Context(), path, without)
	wantHistory(t, result, err, true, false)
	st.Equal(t, "items of history", historyItems(t, without.Output), 0)
	result, err = migrate.Rewrite(t.Context(), path, without, merge)
	wantHistory(t, result, err, true, false)
	st.Equal(t, "items of history", historyItems(t, without.Output), 0)
}

func TestCompactFreesTheEditsOfAHistoryThatWasDisabled(t *testing.T) {
	w := st.Open(t, watchedVillage(t), nil)
	st.Check(t, errors.Join(w.Update(history.Disable), w.Close()))
	result, err := migrate.Compact(t.Context(), w.Path(), nil)
	wantHistory(t, result, err, false, false)
	if count := historyItems(t, w.Path()); count > 2 {
		t.Errorf("%d items of history are left, which is more than a state and an empty tail", count)
	}
}

func TestDamageToHistoryDoesNotStopARewriteThatDropsIt(t *testing.T) {
	path := watchedVillage(t)
	st.Check(t, os.WriteFile(path, bytes.ReplaceAll(st.ReadFile(t, path), []byte("OldestTime"), []byte("OldestTame")), 0o600))
	st.WantErr(t, st.Err(migrate.Compact(t.Context(), path, nil)), store.ErrCorrupt)
	result, err := migrate.Rewrite(t.Context(), path, &migrate.Options{DryRun: true}, merge)
	wantHistory(t, result, err, true, false)
	result, err = migrate.Compact(t.Context(), path, &migrate.Options{WithoutHistory: true})
	wantHistory(t, result, err, true, false)
}
