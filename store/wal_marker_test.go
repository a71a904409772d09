package store_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/internal/kv"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
)

var errRefused = errors.New("refused by the test")

// A refusingFile fails the next batch, or the next sync of the ring, when it is told to.
type refusingFile struct {
	kv.Overwriter
	refuseBatch, refuseSync bool
}

func (f *refusingFile) Apply(b kv.Batch) error {
	if f.refuseBatch {
		f.refuseBatch = false
		return errRefused
	}
	return f.Overwriter.Apply(b)
}

func (f *refusingFile) OpenValue(bucket string, key []byte) (kv.Value, error) {
	v, err := f.Overwriter.OpenValue(bucket, key)
	if v == nil {
		return nil, err
	}
	return refusingValue{v, f}, err
}

type refusingValue struct {
	kv.Value
	file *refusingFile
}

func (v refusingValue) Sync() error {
	if v.file.refuseSync {
		v.file.refuseSync = false
		return errRefused
	}
	return v.Value.Sync()
}

// setNoise commits a record that takes that many pages of a ring.
func setNoise(w *store.World, pages int) error {
	noise := make([]byte, pages*4096-2048)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it cannot fail
	return w.Update(func(tx *store.Tx) error { return tx.SetRecord("noise", noise) })
}

// changedPages returns the offsets of the pages in which two images of a file differ.
func changedPages(before, after []byte) (offsets []int) {
	for at := 0; at < len(before); at += 4096 {
		if !bytes.Equal(before[at:at+4096], after[at:at+4096]) {
			offsets = append(offsets, at)
		}
	}
	return offsets
}

// A new marker replaces the old one before the head names it. Until then only the
// ring's groups show that it is not stale, so a ring without any must keep its marker.
func TestAWALWorldSurvivesACrashBetweenAMarkerAndItsBatch(t *testing.T) {
	for name, c := range map[string]struct {
		room, commits, pages int // the first commit does not go to the ring
		checkpoint, erase    bool
		markers              int // copies that the next commit replaces
	}{
		"full":                      {room: 9, commits: 10, pages: 1, markers: 2},
		"full of one group":         {room: 1, commits: 2, pages: 1, markers: 2},
		"full and checkpointed":     {room: 9, commits: 10, pages: 1, checkpoint: true, markers: 2},
		"not full":                  {room: 9, commits: 8, pages: 3, markers: 2},
		"its last group erased":     {room: 9, commits: 8, pages: 3, erase: true, markers: 2},
		"empty":                     {room: 9, commits: 1, pages: 20},
		"empty and small":           {room: 1, commits: 1, pages: 2},
		"its only group was erased": {room: 1, commits: 1, pages: 2, erase: true},
	} {
		t.Run(name, func(t *testing.T) {
			path, f := tempPath(t), new(refusingFile)
			check(t, openAt(t, path, nil).Close())
			w, err := store.OpenWrapped(path, *withRing(c.room), 0, func(file kv.Store) kv.Store { f.Overwriter = file.(kv.Overwriter); return f })
			check(t, err)
			t.Cleanup(func() { _ = w.Close() })
			pokeRow(t, w, c.commits)
			if c.checkpoint {
				check(t, w.Checkpoint())
			}
			if f.refuseSync = c.erase; c.erase {
				wantErr(t, setNoise(w, 1), errRefused)
			}

			before := st.ReadFile(t, path)
			f.refuseBatch = true
			wantErr(t, setNoise(w, c.pages), errRefused)
			after := st.ReadFile(t, path)
			markers, torn := changedPages(before, after), slices.Clone(after)
			st.Equal(t, "markers replaced", len(markers), c.markers)
			for _, at := range markers {
				clear(torn[at : at+4096])
			}
			for _, image := range [][]byte{after, torn} {
				crashed := tempPath(t)
				check(t, os.WriteFile(crashed, image, 0o600))
				wantRow(t, openAt(t, crashed, nil), c.commits)
			}

			for n := c.commits + 1; n <= c.commits+3; n++ {
				pokeRow(t, w, 1)
				wantRow(t, openAt(t, crashedCopy(t, w), nil), n)
			}
		})
	}
}
