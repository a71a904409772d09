package repair_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/internal/format/tail"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// A watched is a compact world whose history has segments, a run and a tail.
type watched struct {
	path    string
	last    store.Cursor
	digests map[uint64]string // at each commit of the history
}

// The commits are 1: history on, 2: the nether, 3 to 5: edits, 6: settling, and 7: an edit.
var (
	firstSegment = past.SegmentKey(item.Main.At(item.Cells, chunk.Pos{}), 3)
	onlyRun      = past.RunKey(1)
)

func newWatched(t *testing.T) (s watched) {
	w := storetest.Open(t, storetest.Path(t, "world.db"), nil)
	s.path, s.digests = storetest.Path(t, "copy.db"), map[uint64]string{}
	done := func(err error) {
		check(t, err)
		s.digests[w.Stats().LastCommit] = storetest.Digest(t, w)
	}
	done(w.Update(storetest.KeepHistory))
	nether, err := w.Dimension("nether", &store.DimensionOptions{Shape: schema.Tiny})
	done(err)
	done(w.Poke(voxel.Pos{}, stone))
	done(nether.Poke(voxel.At(1, 1, 1), stone))
	done(w.Update(setRecord("ada", "rich")))
	done(storetest.Maintain(w))
	done(w.Poke(middle.Origin(), stone))
	s.last, err = w.CopyTo(t.Context(), s.path, nil)
	check(t, err)
	return s
}

// put changes an item as no damage could: with its checksums and the index in step.
func (s watched) put(t *testing.T, k item.Key, v item.Value) {
	edit(t, s.path, true, func(tx *store.Tx) error {
		bridge.Put(tx, k, v)
		return nil
	})
}

// wantFuture checks that a world records what is done to it next.
func wantFuture(t *testing.T, w *store.World) {
	t.Helper()
	var since store.Cursor
	check(t, w.View(func(tx *store.Tx) error { since = tx.Cursor(); return nil }))
	before := storetest.Digest(t, w)
	check(t, errors.Join(w.Poke(voxel.At(2, 2, 2), stone), storetest.Maintain(w)))
	storetest.WantEdits(t, w, history.Filter{Since: since}, " (2,2,2) 0>1")
	got, err := storetest.DigestAt(w, since.Commit)
	check(t, errors.Join(err, w.Close()))
	storetest.Equal(t, "the digest before that", got, before)
	verify(t, w.Path())
}

func (s watched) wantPast(t *testing.T, w *store.World, want error) {
	t.Helper()
	for commit, digest := range s.digests {
		got, err := storetest.DigestAt(w, commit)
		if want == nil {
			check(t, err)
			storetest.Equal(t, "a past digest", got, digest)
		} else {
			storetest.WantErr(t, err, want)
		}
	}
}

func TestSalvageKeepsAWholeHistoryUnderItsCommitNumbers(t *testing.T) {
	s := newWatched(t)
	verify(t, s.path)
	w := storetest.Open(t, salvage(t, s.path), nil)
	s.wantPast(t, w, nil)
	storetest.WantEdits(t, storetest.Dimension(t, w, "nether", schema.Shape{}), history.Filter{}, " (1,1,1) 0>1")
	storetest.WantErr(t, history.ViewAt(w, s.last, func(*store.Tx) error { return nil }), store.ErrUnknownCursor)
	wantFuture(t, w)
}

func TestAnyLossInASalvagePutsAGapInTheHistory(t *testing.T) {
	for k, name := range map[item.Key]string{
		item.Named(item.Record, "ada"): `record "ada"`, firstSegment: "history", onlyRun: "history", past.TailKey: "history",
	} {
		s := newWatched(t)
		corruptItem(t, s.path, k)
		verify(t, s.path, name+": damaged")
		w := storetest.Open(t, salvage(t, s.path, name+": lost", "history: partial"), nil)
		s.wantPast(t, w, store.ErrCorrupt)
		wantFuture(t, w)
	}
}

func TestVerifyFindsPartsOfAHistoryThatDisagree(t *testing.T) {
	stray := past.EncodeSegment([]past.Op{{Origin: &past.Origin{Commit: 4}, Type: past.Create}})
	for _, c := range []struct {
		key         item.Key
		value       item.Value
		found, says string
	}{
		{firstSegment, nil, "mismatch", "commits 1 to 5 are not those that are listed"},
		{past.SegmentKey(item.Main.At(item.Cells, middle), 4), stray, "mismatch", "are not those that are listed"},
		{onlyRun, nil, "mismatch", "who changed what after commit 0 is absent"},
		{past.TailKey, nil, "mismatch", "newest edits are absent"},
		{past.TailKey, &tail.List{After: 2}, "mismatch", "start after commit 2"},
		{firstSegment, item.Bytes("junk"), "damaged", "the edits to chunk (0,0,0) from commit 3"},
	} {
		s := newWatched(t)
		s.put(t, c.key, c.value)
		if detail := verify(t, s.path, "history: "+c.found).Damage[0].Detail; !strings.Contains(detail, c.says) {
			t.Errorf("%q does not say %q", detail, c.says)
		}
		losses := map[string][]string{"damaged": {"history: lost"}}[c.found]
		s.wantPast(t, storetest.Open(t, salvage(t, s.path, append(losses, "history: partial")...), nil), store.ErrCorrupt)
	}
	s := newWatched(t)
	s.put(t, past.StateKey, nil)
	verify(t, s.path, "history: mismatch")
}

func TestAHistoryWhoseStateIsLostIsOffAfterASalvage(t *testing.T) {
	s := newWatched(t)
	corruptItem(t, s.path, past.StateKey)
	saved := salvage(t, s.path, "history: lost", "history: lost")
	s.wantPast(t, storetest.Open(t, saved, nil), history.ErrOff)
}

func TestAHistoryWhoseStateIsStaleStartsAfreshAfterASalvage(t *testing.T) {
	s, key := newWatched(t), disk.StoredKey(past.StateKey)
	var rollBack kv.Batch
	rollBack.Put(schema.BucketHistory, key, stored(t, s.path, schema.BucketHistory, key))
	use(t, s.path, false, storetest.Maintain)
	corruptItem(t, s.path, past.StateKey)
	apply(t, s.path, rollBack)
	w := storetest.Open(t, salvage(t, s.path, "history: stale", "history: lost"), nil)
	s.wantPast(t, w, history.ErrNotKept)
	wantFuture(t, w)
}

// While the state is damaged, nothing is recorded. Salvage may still find a copy of it.
func TestEditsThatADamagedHistoryMissedAreAGapAfterASalvage(t *testing.T) {
	s := newWatched(t)
	intact := corruptItem(t, s.path, past.StateKey)
	use(t, s.path, false, func(w *store.World) error { return w.Poke(voxel.At(3, 3, 3), stone) })
	check(t, os.WriteFile(s.path, slices.Concat(storetest.ReadFile(t, s.path), intact, make([]byte, pageSize-len(intact))), 0o600))
	s.wantPast(t, storetest.Open(t, salvage(t, s.path, "history: partial"), nil), store.ErrCorrupt)
}

// The rest of the purge would have recorded what the dimension held.
func TestAnUnfinishedPurgeIsAGapAfterASalvage(t *testing.T) {
	s := newWatched(t)
	s.put(t, item.DimensionsKey, new(item.DimensionTable).With(item.DimensionEntry{Number: 1, Name: "nether", Shape: schema.Tiny, Created: 2, Dropped: true}))
	s.wantPast(t, storetest.Open(t, salvage(t, s.path, "history: partial"), nil), store.ErrCorrupt)
}
