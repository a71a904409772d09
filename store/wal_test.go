package store_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// withRing returns the options for a ring that is full after that many small commits.
func withRing(commits int) *store.Options {
	o := &store.Options{WAL: true}
	bridge.SetRingBytes(o, 2*4096*(1+commits))
	return o
}

// pokeRow makes n commits. Commit i sets the cell at x = i to stone.
func pokeRow(t testing.TB, w *store.World, n int) {
	t.Helper()
	for range n {
		check(t, w.Poke(voxel.At(int(w.Stats().LastCommit)+1, 0, 0), stone))
	}
}

// wantRow checks that w has exactly the first n commits of pokeRow.
func wantRow(t testing.TB, w *store.World, n int) {
	t.Helper()
	st.Equal(t, "the last commit", w.Stats().LastCommit, uint64(n))
	check(t, w.View(func(tx *store.Tx) error {
		for x := 1; x <= n; x++ {
			st.WantCell(t, tx, voxel.At(x, 0, 0), stone)
		}
		st.WantCell(t, tx, voxel.At(n+1, 0, 0), voxel.Empty)
		return nil
	}))
}

// crashedCopy returns the path of a copy of what killing an idle w would leave.
func crashedCopy(t testing.TB, w *store.World) string {
	path := tempPath(t)
	check(t, os.WriteFile(path, st.ReadFile(t, w.Path()), 0o600))
	return path
}

// A watchedFile counts the batches that reach a file, and can hold them up.
type watchedFile struct {
	kv.Overwriter
	batches, groups atomic.Int64
	before          atomic.Pointer[func()]
}

func (f *watchedFile) Apply(b kv.Batch) error {
	if before := f.before.Swap(nil); before != nil {
		(*before)()
	}
	f.batches.Add(1)
	for _, op := range b {
		if op.Bucket == schema.BucketJournal && op.Value != nil {
			f.groups.Add(1)
		}
	}
	return f.Overwriter.Apply(b)
}

func openWatched(t testing.TB, o *store.Options) (*store.World, *watchedFile) {
	path, f := tempPath(t), new(watchedFile)
	check(t, openAt(t, path, nil).Close())
	w, err := store.OpenWrapped(path, *o, 0, func(file kv.Store) kv.Store { f.Overwriter = file.(kv.Overwriter); return f })
	check(t, err)
	t.Cleanup(func() { _ = w.Close() })
	return w, f
}

// Without a bbolt transaction, there is no freelist to rewrite either.
func TestWALCommitsTakeATransactionOnlyWhenTheRingIsFull(t *testing.T) {
	w, f := openWatched(t, withRing(9))
	pokeRow(t, w, 30)
	st.Equal(t, "batches", f.batches.Load(), 3)
	st.Equal(t, "groups moved to the bucket", f.groups.Load(), 21)
	wantRow(t, openAt(t, crashedCopy(t, w), nil), 30)
}

func TestAFullRingDoesNotSpillWhatACheckpointHasStored(t *testing.T) {
	w, f := openWatched(t, withRing(9))
	pokeRow(t, w, 8)
	check(t, w.Checkpoint())
	pokeRow(t, w, 2)
	wantRow(t, openAt(t, crashedCopy(t, w), nil), 10)
	pokeRow(t, w, 1)
	st.Equal(t, "groups moved to the bucket", f.groups.Load(), 1+3)
	wantRow(t, openAt(t, crashedCopy(t, w), nil), 11)
}

func TestAWALCommitDoesNotWaitForACheckpointsBatch(t *testing.T) {
	w, f := openWatched(t, withRing(9))
	pokeRow(t, w, 2)
	writing, resume := make(chan struct{}), make(chan struct{})
	f.before.Store(new(func() { close(writing); <-resume }))
	bridge.StartCheckpoint(w)
	<-writing
	pokeRow(t, w, 3)
	close(resume)
	check(t, w.Checkpoint())
	wantRow(t, openAt(t, crashedCopy(t, w), nil), 5)
}

func TestACommitTooLargeForTheRingKeepsItsPlaceInOrder(t *testing.T) {
	w, big := newWorld(t, &store.Options{WAL: true}), make([]byte, 300<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(big) // it cannot fail
	for _, value := range [][]byte{{1}, {2}, big, {3}, big[1:], big[2:], {4}} {
		update(t, w, func(tx *store.Tx) { check(t, tx.SetRecord("key", value)) })
		st.Equal(t, "digest", st.FileDigest(t, crashedCopy(t, w)), st.Digest(t, w))
	}
}

func TestAWorldWithARingOpensInEveryMode(t *testing.T) {
	w := newWorld(t, withRing(9))
	pokeRow(t, w, 15)
	paths := map[string]string{"crashed": crashedCopy(t, w), "closed": w.Path()}
	check(t, w.Close())
	for state, original := range paths {
		for mode, o := range map[string]*store.Options{
			"plain": {}, "the same ring": withRing(9), "another ring": withRing(2),
			"interval": {WAL: true, SyncInterval: time.Hour}, "read-only": {ReadOnly: true, WAL: true},
		} {
			t.Run(state+", "+mode, func(t *testing.T) {
				path, before := tempPath(t), st.ReadFile(t, original)
				check(t, os.WriteFile(path, before, 0o600))
				w := openAt(t, path, o)
				wantRow(t, w, 15)
				if o.ReadOnly {
					check(t, w.Close())
					st.Equal(t, "the file is unchanged", bytes.Equal(st.ReadFile(t, path), before), true)
					return
				}
				for range 6 {
					pokeRow(t, w, 1)
					check(t, w.Sync())
				}
				check(t, bridge.Discard(w))
				wantRow(t, openAt(t, path, nil), 21)
			})
		}
	}
}

// A ringImage is the file of a crashed world, whose commit 1 is in the bucket and whose
// commits 2 to 5 are in the ring.
type ringImage struct {
	data  []byte
	pages [6][]int // the offsets of the two copies of each commit, and of the marker at 0
}

func newRingImage(t *testing.T) (m ringImage) {
	const commits = 9
	w := newWorld(t, withRing(commits))
	pokeRow(t, w, 1)
	before := st.ReadFile(t, w.Path())
	pokeRow(t, w, 4)
	m.data = st.ReadFile(t, w.Path())
	first := 0
	for m.data[first] == before[first] {
		first++
	}
	for i, commit := range []int{0, 2, 3, 4, 5} {
		at := (first/4096 + i - 1) * 4096
		m.pages[commit] = []int{at, at + 4096*(1+commits)}
	}
	return m
}

// open opens the image with a bit flipped in each of the given pages.
func (m ringImage) open(t *testing.T, pages ...int) (*store.World, error) {
	path, data := tempPath(t), bytes.Clone(m.data)
	for _, at := range pages {
		data[at+45] ^= 1
	}
	check(t, os.WriteFile(path, data, 0o600))
	w, err := store.Open(path, nil)
	if err == nil {
		t.Cleanup(func() { _ = w.Close() })
	}
	return w, err
}

func TestOneCopyOfEachCommitInTheRingIsEnough(t *testing.T) {
	m := newRingImage(t)
	for half := range 2 {
		w, err := m.open(t, m.pages[0][half], m.pages[2][half], m.pages[3][1-half], m.pages[4][half], m.pages[5][half])
		check(t, err)
		wantRow(t, w, 5)
	}
}

func TestAGapInTheRingIsCorruptButALostEndIsATornWrite(t *testing.T) {
	m := newRingImage(t)
	for commit := 2; commit < 5; commit++ {
		_, err := m.open(t, m.pages[commit]...)
		if !errors.Is(err, store.ErrCorrupt) || !strings.Contains(err.Error(), fmt.Sprint("commit ", commit)) {
			t.Errorf("without commit %d: got %v", commit, err)
		}
	}
	w, err := m.open(t, m.pages[5]...)
	check(t, err)
	wantRow(t, w, 4)
	wantErr(t, st.Err(m.open(t, slices.Concat(m.pages[:]...)...)), store.ErrCorrupt)
}

func TestRingFramesOfAnotherWorldOrGenerationAreIgnored(t *testing.T) {
	const worldAt, generationAt, lengthAt, payloadAt = 0, 16, 40, 44
	for _, field := range []int{worldAt, generationAt} {
		m := newRingImage(t)
		for _, at := range m.pages[5] {
			frame := m.data[at:][:payloadAt+binary.BigEndian.Uint32(m.data[at+lengthAt:])]
			frame[field] ^= 1
			binary.BigEndian.PutUint32(m.data[at+len(frame):], seal.Sum(frame))
		}
		w, err := m.open(t)
		check(t, err)
		wantRow(t, w, 4)
	}
}

// A commit whose outcome was unknown may stay on disk after the next Open has gone on without it.
func TestARingThatIsNotInUseMayHoldTheNextCommit(t *testing.T) {
	m := newRingImage(t)
	w, err := m.open(t, slices.Concat(m.pages[2:]...)...)
	check(t, err)
	check(t, w.Close())
	data := st.ReadFile(t, w.Path())
	for _, at := range m.pages[2] {
		copy(data[at:at+4096], m.data[at:])
	}
	w, err = ringImage{data: data}.open(t)
	check(t, err)
	wantRow(t, w, 1)
}

func TestAClosedWorldDependsOnNothingInItsRing(t *testing.T) {
	w := newWorld(t, withRing(9))
	pokeRow(t, w, 5)
	check(t, w.Close())
	file, err := boltkv.Open(w.Path(), boltkv.Options{})
	check(t, err)
	var b kv.Batch
	b.Put(schema.BucketRing, []byte("ring"), []byte("anything"))
	check(t, errors.Join(file.Apply(b), file.Close()))

	w = openAt(t, w.Path(), withRing(9))
	pokeRow(t, w, 3)
	wantRow(t, openAt(t, crashedCopy(t, w), nil), 8)
}

// If the disk loses the write of bbolt's newest meta page, the file is intact but one
// transaction old. That transaction may have named the generation of many later commits.
func TestARingGenerationThatTheHeadHasLostIsCorrupt(t *testing.T) {
	for name, prepare := range map[string]func(*testing.T, *store.World) *store.World{
		"after a full ring": func(t *testing.T, w *store.World) *store.World { check(t, w.Checkpoint()); return w },
		"after Close": func(t *testing.T, w *store.World) *store.World {
			check(t, w.Close())
			return openAt(t, w.Path(), withRing(9))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, withRing(9))
			pokeRow(t, w, 10)
			w = prepare(t, w)
			metaPages := st.ReadFile(t, w.Path())[:2*4096]
			pokeRow(t, w, 4)
			path, data := tempPath(t), st.ReadFile(t, w.Path())
			copy(data, metaPages)
			check(t, os.WriteFile(path, data, 0o600))
			for _, o := range []*store.Options{nil, {ReadOnly: true}, withRing(9)} {
				if w, err := store.Open(path, o); err == nil {
					t.Errorf("it opened at commit %d of 14", w.Stats().LastCommit)
					check(t, w.Close())
				} else {
					wantErr(t, err, store.ErrCorrupt)
				}
			}
		})
	}
}
