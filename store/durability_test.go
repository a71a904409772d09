package store_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func fullDisk(kv.Batch, func() error) error { return syscall.ENOSPC }

// eventually waits for something that the background is bound to do.
func eventually(t failer, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// stallFirstWrite parks the next write until resume is called, with its result.
func stallFirstWrite(p *tap) (stalled <-chan struct{}, resume func(error)) {
	arrived, result := make(chan struct{}), make(chan error)
	p.intercept(func(_ kv.Batch, apply func() error) error {
		p.intercept(nil)
		close(arrived)
		if err := <-result; err != nil {
			return err
		}
		return apply()
	})
	return arrived, func(err error) { result <- err }
}

// startUpdate returns once fn has run, with where the Update's error will arrive.
func startUpdate(w *store.World, fn func(*store.Tx) error) <-chan error {
	ran, result := make(chan struct{}), make(chan error, 1)
	go func() { result <- w.Update(func(tx *store.Tx) error { defer close(ran); return fn(tx) }) }()
	<-ran
	return result
}

func pokeAt(x int) func(*store.Tx) error {
	return func(tx *store.Tx) error { return tx.Poke(voxel.At(x, 0, 0), stone) }
}

func TestConcurrentUpdatesShareASyncAndStayUnseenUntilIt(t *testing.T) {
	w, tap := newTapped(t, store.Options{})
	stalled, resume := stallFirstWrite(tap)
	results := []<-chan error{startUpdate(w, pokeAt(0))}
	<-stalled
	for x := 1; x <= 20; x++ {
		results = append(results, startUpdate(w, pokeAt(x)))
	}
	results = append(results, startUpdate(w, func(*store.Tx) error { return nil }))
	wantCell(t, w, voxel.Pos{}, voxel.Empty)
	var writes atomic.Int32
	tap.intercept(func(_ kv.Batch, apply func() error) error { writes.Add(1); return apply() })
	resume(nil)
	for _, result := range results {
		check(t, <-result)
	}
	equal(t, "writes for twenty commits", writes.Load(), 1)
	wantCell(t, tap.crash(t, nil), voxel.At(20, 0, 0), stone)
}

func TestAFailedCommitFailsEveryUpdateThatCouldHaveReadIt(t *testing.T) {
	w, tap := newTapped(t, store.Options{})
	check(t, w.Poke(voxel.At(0, 0, 0), dirt))
	stalled, resume := stallFirstWrite(tap)
	first := startUpdate(w, pokeAt(0))
	<-stalled
	queued, reader := startUpdate(w, pokeAt(100)), startUpdate(w, func(*store.Tx) error { return nil })
	running := w.Update(func(tx *store.Tx) error {
		resume(syscall.ENOSPC)
		wantErr(t, <-first, syscall.ENOSPC)
		wantCell(t, tx, voxel.Pos{}, stone) // it still reads one consistent state
		return pokeAt(200)(tx)
	})
	wantAll(t, []error{<-queued, <-reader, running}, syscall.ENOSPC)

	m := model.New(w.Shape())
	m.Store(voxel.Pos{})[0] = dirt
	update(t, w, func(tx *store.Tx) { m.Verify(t, tx) })
	check(t, w.Poke(voxel.At(1, 0, 0), chest))
	m.Store(voxel.Pos{})[1] = chest
	equal(t, "last commit", w.Stats().LastCommit, 2)
	for _, w := range []*store.World{tap.crash(t, nil), reopen(t, w, nil)} {
		view(t, w, func(tx *store.Tx) { m.Verify(t, tx) })
	}
}

func TestAnUnknownOutcomeStopsWritesUntilReopened(t *testing.T) {
	w, tap := newTapped(t, store.Options{})
	tap.intercept(func(_ kv.Batch, apply func() error) error { return errors.Join(apply(), store.ErrOutcomeUnknown) })
	wantErr(t, w.Update(pokeAt(0)), store.ErrOutcomeUnknown)
	tap.intercept(nil)
	wantErr(t, w.Update(pokeAt(1)), store.ErrOutcomeUnknown)
	wantCell(t, w, voxel.Pos{}, voxel.Empty)
	wantErr(t, w.Close(), store.ErrOutcomeUnknown)
	w = openAt(t, w.Path(), nil)
	wantCell(t, w, voxel.Pos{}, stone)
	wantCell(t, w, voxel.At(1, 0, 0), voxel.Empty)
	check(t, w.Update(pokeAt(1)))
}

func TestAnEditThatNeverLeavesTheCacheIsSyncedAfterTheInterval(t *testing.T) {
	w, tap := newTapped(t, store.Options{SyncInterval: 5 * time.Millisecond})
	for x := range 3 {
		check(t, w.Update(pokeAt(x)))
		eventually(t, "the commit is durable", func() bool { return w.Stats().DurableCommit == uint64(x+1) })
		wantCell(t, tap.crash(t, nil), voxel.At(x, 0, 0), stone)
	}
	equal(t, "checkpoints", w.Stats().Checkpoints, 0)
}

func TestACrashKeepsEverythingBeforeSync(t *testing.T) {
	w, tap := newTapped(t, store.Options{SyncInterval: time.Hour})
	check(t, errors.Join(w.Update(pokeAt(0)), w.Sync(), w.Update(pokeAt(1))))
	wantCell(t, w, voxel.At(1, 0, 0), stone)
	crashed := tap.crash(t, nil)
	wantCell(t, crashed, voxel.At(0, 0, 0), stone)
	wantCell(t, crashed, voxel.At(1, 0, 0), voxel.Empty)
}

func TestAcknowledgedCommitsOutliveAFullDisk(t *testing.T) {
	w, tap := newTapped(t, store.Options{SyncInterval: time.Millisecond})
	check(t, w.Update(func(*store.Tx) error { return nil }))
	var attempts atomic.Int32
	tap.intercept(func(kv.Batch, func() error) error { attempts.Add(1); return syscall.ENOSPC })
	check(t, w.Update(pokeAt(0)))
	eventually(t, "the write is retried", func() bool { return attempts.Load() > 1 })
	for range 3 {
		err := w.Update(pokeAt(1))
		wantErr(t, err, store.ErrBackground)
		wantErr(t, err, syscall.ENOSPC)
	}
	wantCell(t, w, voxel.Pos{}, stone)
	tap.intercept(nil)
	eventually(t, "writes work again", func() bool { return w.Update(pokeAt(2)) == nil })
	w = reopen(t, w, nil)
	for x, want := range []voxel.Cell{stone, voxel.Empty, stone} {
		wantCell(t, w, voxel.At(x, 0, 0), want)
	}
}

func TestCloseNamesTheLastDurableCommit(t *testing.T) {
	w, tap := newTapped(t, store.Options{SyncInterval: time.Hour})
	check(t, errors.Join(w.Update(pokeAt(0)), w.Sync(), w.Update(pokeAt(1))))
	tap.intercept(fullDisk)
	err := w.Close()
	wantErr(t, err, syscall.ENOSPC)
	equal(t, err.Error(), strings.Contains(err.Error(), "the last durable commit is 1"), true)
	equal(t, "last commit", openAt(t, w.Path(), nil).Stats().LastCommit, 1)
}

func TestAFailedCheckpointSurfacesAndARetryPersistsEverything(t *testing.T) {
	w, tap := newTapped(t, store.Options{CacheBytes: 1})
	setRough(t, w, 8, 0)
	var failed atomic.Bool
	tap.intercept(func(b kv.Batch, apply func() error) error {
		if !isCommit(b) && !failed.Swap(true) {
			return syscall.EIO
		}
		return apply()
	})
	check(t, w.Update(func(tx *store.Tx) error { return tx.SetRecord("enough to start a checkpoint", noise(150<<10)) }))
	var err error
	eventually(t, "the failure surfaces", func() bool { err = w.Sync(); return err != nil })
	wantErr(t, err, store.ErrBackground)
	wantErr(t, err, syscall.EIO)
	check(t, w.Poke(voxel.At(0, 99, 0), dirt))
	view(t, reopen(t, w, nil), func(tx *store.Tx) {
		wantRough(t, tx, 8, 0)
		wantCell(t, tx, voxel.At(0, 99, 0), dirt)
	})
}

// Each slice of the checkpoint is held back until a commit has gone ahead of it.
func TestCommitsGoOnWhileThousandsOfChunksAreCheckpointed(t *testing.T) {
	chunks := scaled(5000)
	w, tap := newTapped(t, store.Options{CacheBytes: int64(chunks) * 4000}) // which they fill by more than half
	var ticks atomic.Int64
	tap.intercept(func(b kv.Batch, apply func() error) error {
		if isCommit(b) {
			return apply()
		}
		size := 0
		for _, op := range b {
			size += len(op.Value)
		}
		if size > 512<<10 {
			t.Errorf("a slice of %d bytes would stall commits", size)
		}
		return errors.Join(w.Poke(voxel.At(int(ticks.Add(1)), 0, 0), voxel.Block(99)), apply())
	})
	update(t, w, func(tx *store.Tx) {
		for i, c := 0, rough(0); i < chunks; i++ {
			check(t, tx.SetChunk(chunk.Pos{X: i / 8 % 25, Y: i % 8, Z: i / 200}, c))
		}
	})
	eventually(t, "the checkpoint ends", func() bool { return w.Stats().Checkpoints > 0 })
	tap.intercept(nil)
	equal(t, "many commits landed meanwhile", ticks.Load() > int64(chunks/250), true)
	wantCell(t, tap.crash(t, nil), voxel.At(chunks/250, 0, 0), voxel.Block(99))
}

func TestCloseWaitsForUpdatesAndLosesNone(t *testing.T) {
	for _, interval := range []time.Duration{0, time.Hour} {
		w := newWorld(t, &store.Options{SyncInterval: interval})
		var landed atomic.Int64
		var wg sync.WaitGroup
		for writer := range 8 {
			wg.Go(func() {
				for i := 0; ; i++ {
					if err := w.Update(func(tx *store.Tx) error { return tx.SetRecord(fmt.Sprint(writer, "/", i), i) }); err != nil {
						wantErr(t, err, store.ErrClosed)
						return
					}
					landed.Add(1)
				}
			})
		}
		eventually(t, "some have landed", func() bool { return landed.Load() > 50 })
		reopened := reopen(t, w, nil)
		wg.Wait()
		view(t, reopened, func(tx *store.Tx) { equal(t, "records", int64(len(collect(t, tx.Records("")))), landed.Load()) })
	}
}

func TestAnUpdateThatCloseWaitsForCanStillOpenAView(t *testing.T) {
	w, closed := newWorld(t, nil), make(chan error)
	update(t, w, func(tx *store.Tx) {
		go func() { closed <- w.Close() }()
		wantErr(t, w.Update(pokeAt(1)), store.ErrClosed) // returns once Close has begun
		wantCell(t, w, voxel.Pos{}, voxel.Empty)
		check(t, pokeAt(0)(tx))
	})
	check(t, <-closed)
	wantCell(t, openAt(t, w.Path(), nil), voxel.Pos{}, stone)
}

func TestNothingIsAcknowledgedOnAFileThatCannotBeWritten(t *testing.T) {
	w, tap := newTapped(t, store.Options{SyncInterval: time.Hour})
	tap.intercept(func(kv.Batch, func() error) error { return store.ErrCorrupt })
	wantErr(t, w.Update(pokeAt(0)), store.ErrCorrupt)
	check(t, w.Close())
}

func TestALargeCommitThatFailsLeavesNoTrace(t *testing.T) {
	w, tap := newTapped(t, store.Options{})
	stalled, resume := stallFirstWrite(tap)
	first := startUpdate(w, pokeAt(0))
	<-stalled
	wantErr(t, w.Update(func(tx *store.Tx) error {
		resume(syscall.ENOSPC)
		<-first
		return tx.Fill(box(0, 0, 0, 1600, 32, 1600), dirt)
	}), syscall.ENOSPC)
	update(t, w, func(tx *store.Tx) { model.New(w.Shape()).Verify(t, tx) })
	equal(t, "dirty bytes", w.Stats().DirtyBytes, 0)
}

func TestRecoveryNeedsLittleMoreMemoryThanWasDirty(t *testing.T) {
	w, tap := newTapped(t, store.Options{})
	update(t, w, func(tx *store.Tx) {
		for x := range 500 {
			check(t, tx.SetChunk(chunk.Pos{X: x}, new(chunk.Chunk)))
			check(t, tx.Poke(voxel.At(32*x, 0, 99), stone))
		}
	})
	if before, after := w.Stats().DirtyBytes, tap.crash(t, &store.Options{ReadOnly: true}).Stats().DirtyBytes; after > 2*before {
		t.Errorf("%d dirty bytes became %d", before, after)
	}
}
