package backup_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/internal/format/tail"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/store/repair"
	"github.com/voxeldb/voxeldb/voxel"
)

func takeWithoutHistory(t *testing.T, w *store.World, since *taken) (b *taken, err error) {
	b, o := &taken{path: st.Path(t, "without"), digest: st.Digest(t, w)}, &backup.Options{WithoutHistory: true}
	if since != nil {
		o.Since = &since.Info
	}
	b.Info, err = backup.WriteFile(t.Context(), w, b.path, o)
	return b, err
}

// openSound opens a world that must pass Verify.
func openSound(t *testing.T, path string) *store.World {
	t.Helper()
	report, err := repair.Verify(t.Context(), path, nil)
	if st.Check(t, err); report.DamageTotal > 0 {
		t.Fatal(report.Damage)
	}
	return st.Open(t, path, nil)
}

func wantNoHistory(t *testing.T, path, digest string) {
	t.Helper()
	w := openSound(t, path)
	st.Equal(t, "digest", st.Digest(t, w), digest)
	st.WantErr(t, st.Err(st.Edits(w, history.Filter{})), history.ErrOff)
}

func TestAChainCarriesHistoryFromWhenItWasEnabled(t *testing.T) {
	r, w := rand.New(rand.NewPCG(1, 2)), newWorld(t, nil)
	st.Check(t, w.Update(churn(r)))
	chain := []*taken{take(t, w, "format 1", nil)}
	next := func(want backup.History) {
		chain = append(chain, take(t, w, "next", chain[len(chain)-1]))
		st.Equal(t, "history", chain[len(chain)-1].History, want)
	}
	st.Check(t, bridge.RaiseFormat(w, 2))
	next(backup.HistoryNone)
	st.Check(t, w.Update(st.KeepHistory))
	digests := map[uint64]string{}
	for i := range 6 {
		// Every third link has only the settling of the history, and the others have a tail.
		if i%3 == 2 {
			st.Check(t, st.Maintain(w))
		} else {
			st.Check(t, w.Update(churn(r)))
		}
		digests[w.Stats().LastCommit] = st.Digest(t, w)
		next(backup.HistoryKept)
		restored := openSound(t, restore(t, linksOf(chain...)))
		for commit, want := range digests {
			got, err := st.DigestAt(restored, commit)
			st.Check(t, err)
			st.Equal(t, "a past digest", got, want)
		}
	}
	st.Check(t, errors.Join(w.Update(history.Disable), st.Maintain(w)))
	next(backup.HistoryNone)
	wantNoHistory(t, restore(t, linksOf(chain...)), st.Digest(t, w))
}

func TestAChainDoesNotMixLinksWithAndWithoutHistory(t *testing.T) {
	r, w := rand.New(rand.NewPCG(1, 2)), newWorld(t, nil)
	before := take(t, w, "before", nil)
	st.Check(t, errors.Join(w.Update(st.KeepHistory), w.Update(churn(r)), st.Maintain(w)))
	with, bare := take(t, w, "with", before), st.Path(t, "bare.db")
	without, err := takeWithoutHistory(t, w, before)
	st.Check(t, errors.Join(err, st.Err(w.CopyTo(t.Context(), bare, &store.WriteOptions{WithoutHistory: true})), w.Update(churn(r))))
	st.Equal(t, "history", without.History, backup.HistoryOmitted)

	st.WantErr(t, st.Err(takeWithoutHistory(t, w, with)), backup.ErrMixedHistory)
	bareInfo, err := backup.Stat(bare)
	st.Check(t, err)
	for _, since := range []*backup.Info{&without.Info, &bareInfo} {
		st.WantErr(t, st.Err(backup.Write(t.Context(), w, new(bytes.Buffer), &backup.Options{Since: since})), backup.ErrMixedHistory)
	}

	nextWith := take(t, w, "next", with)
	nextWithout, err := takeWithoutHistory(t, w, without)
	st.Check(t, err)
	wantNoHistory(t, restore(t, linksOf(before, without, nextWithout)), nextWithout.digest)
	for _, mixed := range [][]*taken{{before, with, nextWithout}, {before, without, nextWith}, {{path: bare}, nextWith}} {
		wantRefused(t, linksOf(mixed...), backup.ErrMixedHistory, mixed[len(mixed)-1].path)
		path := st.Path(t, "restored.db")
		st.Check(t, st.Err(backup.Restore(t.Context(), linksOf(mixed...), path, &backup.RestoreOptions{WithoutHistory: true})))
		wantNoHistory(t, path, nextWith.digest)
	}
}

// Such a copy has no deletions to tell the chain that the history has gone.
func TestAChainDropsTheHistoryThatACopyLeftOut(t *testing.T) {
	r, w, path := rand.New(rand.NewPCG(1, 2)), newWorld(t, nil), st.Path(t, "bare.db")
	st.Check(t, errors.Join(w.Update(st.KeepHistory), w.Update(churn(r)), st.Maintain(w)))
	full := take(t, w, "full", nil)
	st.Check(t, st.Err(w.CopyTo(t.Context(), path, &store.WriteOptions{WithoutHistory: true})))
	bare := openSound(t, path)
	st.Check(t, bare.Update(churn(r)))
	wantNoHistory(t, restore(t, linksOf(full, take(t, bare, "next", full))), st.Digest(t, bare))

	st.Check(t, errors.Join(bare.Update(st.KeepHistory), bare.Poke(voxel.At(7, 7, 7), stone), st.Maintain(bare)))
	st.WantEdits(t, openSound(t, restore(t, linksOf(full, take(t, bare, "again", full)))), history.Filter{}, " (7,7,7) 0>1")
}

func TestACheckFindsHistoryThatDoesNotDecode(t *testing.T) {
	badTail := new(tail.List)
	badTail.Add(tail.Commit{Number: 2, Ops: []byte{0x7F}})
	for k, v := range map[item.Key]item.Value{past.SegmentKey(item.Named(item.Record, "a"), 1): item.Bytes("junk"), past.RunKey(9): item.Bytes("junk"), past.TailKey: badTail} {
		w := newWorld(t, nil)
		st.Check(t, errors.Join(w.Update(st.KeepHistory), w.Update(func(tx *store.Tx) error {
			bridge.Put(tx, k, v)
			return nil
		})))
		wantRefused(t, linksOf(take(t, w, "full", nil)), store.ErrCorrupt, "history")
	}
}

func TestDamageToHistoryStopsOnlyTheCopiesThatHaveIt(t *testing.T) {
	path := st.Make(t, nil, func(tx *store.Tx) error { return errors.Join(st.KeepHistory(tx), tx.Poke(voxel.Pos{}, stone)) })
	st.Check(t, os.WriteFile(path, bytes.ReplaceAll(st.ReadFile(t, path), []byte("OldestTime"), []byte("OldestTame")), 0o600))
	w, copied := st.Open(t, path, &store.Options{ReadOnly: true}), st.Path(t, "copy.db")
	st.WantErr(t, st.Err(backup.Write(t.Context(), w, new(bytes.Buffer), nil)), store.ErrCorrupt)
	st.WantErr(t, st.Err(w.CopyTo(t.Context(), copied, nil)), store.ErrCorrupt)
	wantRefused(t, backup.Files(path), store.ErrCorrupt, "history")

	b, err := takeWithoutHistory(t, w, nil)
	st.Check(t, errors.Join(err, st.Err(w.CopyTo(t.Context(), copied, &store.WriteOptions{WithoutHistory: true}))))
	wantNoHistory(t, restore(t, linksOf(b)), b.digest)
	wantNoHistory(t, copied, b.digest)
	other := newWorld(t, nil)
	st.Check(t, st.Err(backup.RestoreBox(t.Context(), backup.Files(path), other, st.Box(0, 0, 0, 1, 1, 1), nil)))
	st.Equal(t, "digest", st.Digest(t, other), b.digest)
}

func TestProgressEndsAtItsTotalWithAndWithoutHistory(t *testing.T) {
	w := newWorld(t, nil)
	st.Check(t, errors.Join(w.Update(st.KeepHistory), w.Poke(voxel.Pos{}, stone), st.Maintain(w)))
	var done, total int64
	progress := func(d, t int64) { done, total = d, t }
	ended := func(err error) {
		t.Helper()
		if st.Check(t, err); done == 0 || done != total {
			t.Errorf("progress ended at %d of %d", done, total)
		}
		done = 0
	}
	for _, without := range []bool{false, true} {
		ended(st.Err(backup.Write(t.Context(), w, new(bytes.Buffer), &backup.Options{WithoutHistory: without, Progress: progress})))
		ended(st.Err(w.CopyTo(t.Context(), st.Path(t, "copy.db"), &store.WriteOptions{WithoutHistory: without, Progress: progress})))
	}
	ended(w.View(func(tx *store.Tx) error {
		return st.Err(tx.Digest(t.Context(), &store.DigestOptions{Progress: progress}))
	}))
}

func TestARestoredBoxIsInTheHistoryAsWhatItChanged(t *testing.T) {
	robbed, safe, broken, signed := voxel.At(1, 1, 1), voxel.At(2, 2, 2), voxel.At(3, 3, 3), voxel.At(4, 4, 4)
	for _, box := range []voxel.Box{chunk.Bounds(), st.Box(0, 0, 0, 9, 9, 9)} {
		w := st.Open(t, st.Make(t, nil, func(tx *store.Tx) error {
			err := errors.Join(tx.Fill(chunk.Bounds(), stone), tx.SetChunkComponent(chunk.Pos{}, "biome", "plain"), st.KeepHistory(tx))
			for _, p := range []voxel.Pos{robbed, safe, broken} {
				err = errors.Join(err, tx.Poke(p, chest), tx.SetComponent(p, "items", "gold"))
			}
			return err
		}), nil)
		full := take(t, w, "full", nil)
		st.Check(t, w.Update(func(tx *store.Tx) error {
			return errors.Join(tx.SetComponent(robbed, "items", "none"), tx.Poke(broken, stone), tx.SetComponent(broken, "text", "ha"), tx.SetComponent(signed, "text", "ha"))
		}))
		griefed := st.Digest(t, w)
		for range 2 { // the second changes nothing
			st.Check(t, st.Err(backup.RestoreBox(t.Context(), linksOf(full), w, box, &backup.RestoreBoxOptions{Actor: "op"})))
			st.WantEdits(t, w, history.Filter{Actor: "op"}, "op (1,1,1) 9>9 +items", "op (3,3,3) 1>9 -text", "op (3,3,3) 9>9 +items", "op (4,4,4) 1>1 -text")
		}
		st.Equal(t, "digest", st.Digest(t, w), full.digest)
		st.Check(t, w.Update(func(tx *store.Tx) error { return st.Err(history.Undo(tx, history.Filter{Actor: "op"}, nil)) }))
		st.Equal(t, "digest after undoing the restore", st.Digest(t, w), griefed)
	}
}
