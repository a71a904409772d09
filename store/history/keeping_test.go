package history_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestAWorldStaysFormat1UntilHistoryIsEnabled(t *testing.T) {
	w := storetest.Open(t, storetest.Path(t, "world.db"), nil)
	format := func() (version int) {
		check(t, w.Close())
		w = storetest.Open(t, w.Path(), nil)
		view(t, w, func(tx *store.Tx) { version = int(bridge.SnapshotOf(tx).Export().Header.Version) })
		return version
	}
	poke(t, w, "ada", here, stone)
	check(t, w.Update(history.Disable))
	wantErr(t, w.Update(func(tx *store.Tx) error { return errors.Join(history.Enable(tx, nil), errRollBack) }), errRollBack)
	poke(t, w, "ada", here, dirt)
	wantErr(t, storetest.Err(history.ForgetActor(t.Context(), w, "ada")), history.ErrOff)
	wantErr(t, history.ViewAt(w, cursorOf(t, w), nil), history.ErrOff)
	wantErr(t, editsErr(w, history.Filter{}), history.ErrOff)
	storetest.Equal(t, "format without history", format(), 1)
	enable(t, w, nil)
	storetest.Equal(t, "format with history", format(), 2)
}

func TestEnablingAgainWritesNothing(t *testing.T) {
	w := newWorld(t, new(clock), &history.Options{Records: []string{"a", "b"}})
	before := cursorOf(t, w)
	enable(t, w, &history.Options{Records: []string{"b", "a", "b"}, MaxBytes: 1 << 30})
	storetest.Equal(t, "last commit", cursorOf(t, w), before)
}

func TestBadOptionsAndActorsAreRefused(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	before := cursorOf(t, w)
	check(t, w.Update(func(tx *store.Tx) error {
		for _, o := range []history.Options{{MaxAge: -1}, {MaxBytes: -1}, {MaxBytes: 1000}, {Records: []string{strings.Repeat("x", 1<<20)}}} {
			if history.Enable(tx, &o) == nil {
				t.Errorf("%.80v was accepted", o)
			}
		}
		wantErr(t, tx.SetActor(strings.Repeat("x", 2000)), store.ErrTooLarge)
		return nil
	}))
	storetest.Equal(t, "last commit", cursorOf(t, w), before)
	wantErr(t, w.View(history.Disable), store.ErrReadOnly)
}

func TestTheFileLevelsOffWhileOneCellIsToggled(t *testing.T) {
	const maxBytes = 64 << 10
	w := newWorld(t, new(clock), &history.Options{MaxBytes: maxBytes})
	first, random := cursorOf(t, w), rand.New(rand.NewPCG(1, 2))
	// Each round writes history of about twice the limit.
	fileAfter := func(rounds int) int64 {
		for i := range 40 * rounds {
			act(t, w, "piston", func(tx *store.Tx) (err error) {
				for range 400 {
					err = errors.Join(err, tx.Poke(here, voxel.Cell(random.Uint32()).WithID(1)))
				}
				return err
			})
			if maintain(t, w); i%8 == 0 {
				check(t, bridge.Checkpoint(t.Context(), w))
			}
			if bytes := infoOf(t, w).Bytes; bytes > maxBytes {
				t.Fatalf("history takes %d bytes", bytes)
			}
		}
		return must(os.Stat(w.Path()))(t).Size()
	}
	if early, late := fileAfter(2), fileAfter(10); late > early {
		t.Errorf("the file grew from %d bytes to %d", early, late)
	}
	wantErr(t, history.ViewAt(w, first, nil), history.ErrNotKept)
	if edits := editsOf(t, w, history.Filter{Light: true}); len(edits) < 2000 {
		t.Errorf("only %d edits were kept", len(edits))
	}
}

func TestHistoryExpiresByAgeWithNobodyWriting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := must(store.OpenMemory(nil))(t)
		defer func() { check(t, w.Close()) }()
		enable(t, w, &history.Options{MaxAge: time.Hour})
		poke(t, w, "ada", here, stone)
		time.Sleep(59 * time.Minute)
		wantActors(t, w, history.Filter{}, "ada")
		time.Sleep(3 * time.Minute)
		wantActors(t, w, history.Filter{})
		storetest.Equal(t, "segments", len(keysOf(t, w, past.Segments)), 0)
	})
}

func TestDisablingFreesEverything(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	// More segments than one commit of the sweep deletes.
	act(t, w, "ada", func(tx *store.Tx) (err error) {
		for i := range 2500 {
			err = errors.Join(err, tx.Poke(voxel.At(0, 32*i, 0), stone))
		}
		return err
	})
	maintain(t, w)
	check(t, w.Update(history.Disable))
	check(t, w.Close())
	w = storetest.Open(t, w.Path(), nil)
	maintain(t, w)
	storetest.Equal(t, "items of history", len(keysOf(t, w, item.Range(item.All).From(past.TailKey))), 0)
	wantErr(t, editsErr(w, history.Filter{}), history.ErrOff)
}

func TestHistoryStartsAfreshAfterItWasDisabled(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	old := poke(t, w, "ada", here, stone)
	maintain(t, w)
	restart := act(t, w, "bob", func(tx *store.Tx) error {
		return errors.Join(tx.Poke(here, dirt), history.Disable(tx), tx.Poke(here, chest), history.Enable(tx, nil))
	})
	poke(t, w, "eve", here, tnt)
	for range 2 {
		wantActors(t, w, history.Filter{}, "eve")
		wantErr(t, history.ViewAt(w, old, nil), history.ErrNotKept)
		wantCellAt(t, w, restart, here, chest)
		maintain(t, w)
	}
	storetest.Equal(t, "segments", len(keysOf(t, w, past.Segments)), 1)
}

// However well such values compress, a segment is decoded whole.
func TestSegmentsOfLargeValuesStaySmall(t *testing.T) {
	w := newWorld(t, new(clock), &history.Options{Records: []string{""}})
	value := make([]byte, 1<<20)
	const versions = 8
	for i := range versions {
		value[i]++
		act(t, w, "ada", func(tx *store.Tx) error { return tx.SetRecord("map", value) })
		maintain(t, w)
	}
	storetest.Equal(t, "segments", len(keysOf(t, w, past.Segments)), versions)
}

func TestTimesNeverGoBack(t *testing.T) {
	c := new(clock)
	w := newWorld(t, c, nil)
	c.advance(time.Hour)
	latest := c.now()
	poke(t, w, "ada", here, stone)
	c.advance(-2 * time.Hour)
	poke(t, w, "ada", here, dirt)
	check(t, w.Close())
	w = storetest.Open(t, w.Path(), c.options(store.Options{}))
	poke(t, w, "ada", here, chest)
	edits := editsOf(t, w, history.Filter{})
	if len(edits) != 3 || slices.ContainsFunc(edits, func(e history.Edit) bool { return !e.Time.Equal(latest) }) {
		t.Errorf("got %+v, want three edits at %v", edits, latest)
	}
}

func TestAForgottenActorLeavesAnonymousEdits(t *testing.T) {
	w := newWorld(t, new(clock), nil)
	poke(t, w, "mallory", here, tnt)
	undo(t, w, "ada", byMallory, nil)
	for _, want := range []bool{true, false} {
		storetest.Equal(t, "found", must(history.ForgetActor(t.Context(), w, "mallory"))(t), want)
	}
	wantActors(t, w, history.Filter{}, "ada", "")
	view(t, w, func(tx *store.Tx) { storetest.Equal(t, "actors", fmt.Sprint(must(history.Actors(tx))(t)), "[ada]") })
}

func TestThePastIsExactWhileHistoryIsMaintainedRestartedAndClosed(t *testing.T) {
	for _, interval := range []time.Duration{0, time.Millisecond} {
		t.Run(fmt.Sprint(interval), func(t *testing.T) {
			w := storetest.Open(t, storetest.Path(t, "world.db"), &store.Options{CacheBytes: 1, SyncInterval: interval})
			options := &history.Options{MaxBytes: 64 << 10, Records: []string{""}}
			enable(t, w, options)
			var states sync.Map // by commit: the count that it left
			var reads atomic.Int64
			var workers sync.WaitGroup
			repeat := func(step func() error) {
				workers.Go(func() {
					for err := error(nil); !errors.Is(err, store.ErrClosed); time.Sleep(time.Millisecond) {
						if err = step(); err != nil && !errors.Is(err, store.ErrClosed) && !errors.Is(err, history.ErrOff) && !errors.Is(err, history.ErrNotKept) {
							t.Error(err)
							return
						}
					}
				})
			}
			keeper := must(bridge.KeeperOf(w))(t)
			repeat(func() error { return keeper.Maintain(t.Context()) })
			repeat(func() error { return bridge.Checkpoint(t.Context(), w) })
			repeat(func() error { return storetest.Err(history.RenameActor(t.Context(), w, "ada", "bob")) })
			repeat(func() error { return compareWithCount(w, &states, &reads) })
			for n := 1; !t.Failed() && (n < 80 || reads.Load() < 10); n++ {
				switch n % 30 {
				case 27:
					check(t, w.Update(history.Disable))
				case 29:
					enable(t, w, options)
				}
				act(t, w, "ada", func(tx *store.Tx) error {
					states.Store(tx.Cursor().Commit+1, n)
					return writeCount(tx, n)
				})
			}
			check(t, w.Close())
			workers.Wait()
		})
	}
}

// writeCount writes n to a record, and to cells in several chunks.
func writeCount(tx *store.Tx, n int) error {
	err := tx.SetRecord("count", n)
	for p := range box(0, 0, 0, 4, 1, 64).All() {
		err = errors.Join(err, tx.Poke(voxel.At(32*p.X, 0, p.Z), voxel.Block(voxel.BlockID(n))))
	}
	return err
}

// compareWithCount reads one of the commits that writeCount has made, unless that is yet to be seen.
func compareWithCount(w *store.World, states *sync.Map, reads *atomic.Int64) error {
	var at store.Cursor
	err := w.View(func(tx *store.Tx) error {
		info, err := history.Stat(tx)
		if err == nil {
			at, err = history.CursorOf(tx, info.Oldest.Commit+rand.Uint64N(tx.Cursor().Commit-info.Oldest.Commit+1))
		}
		return err
	})
	want, known := states.Load(at.Commit)
	if err != nil || !known {
		return err
	}
	return history.ViewAt(w, at, func(tx *store.Tx) error {
		var count int
		_, err := tx.Record("count", &count)
		for x := 0; x < 128 && err == nil; x += 32 {
			var cell voxel.Cell
			if cell, err = tx.Peek(voxel.At(x, 0, 63)); err == nil && (count != want || int(cell.ID()) != count) {
				return fmt.Errorf("commit %v has count %d and %v, not %d", at, count, cell, want)
			}
		}
		reads.Add(1)
		return err
	})
}
