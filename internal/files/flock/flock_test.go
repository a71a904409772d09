package flock_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/files/flock"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
)

var must = storetest.Check

func hold(t *testing.T, path string, mode flock.Mode) *os.File {
	t.Helper()
	f, err := flock.Open(path, os.O_RDWR|os.O_CREATE, mode, 0)
	must(t, err)
	t.Cleanup(func() { _ = flock.Close(f) })
	return f
}

func TestOnlySharedLocksCoexist(t *testing.T) {
	modes := []flock.Mode{flock.Shared, flock.Exclusive}
	for _, first := range modes {
		for _, second := range modes {
			path := filepath.Join(t.TempDir(), "f")
			hold(t, path, first)
			f, err := flock.Open(path, os.O_RDWR, second, 0)
			if first == flock.Shared && second == flock.Shared {
				must(t, err)
				must(t, flock.Close(f))
			} else if !errors.Is(err, errs.ErrLocked) {
				t.Errorf("mode %d after %d: %v, want ErrLocked", second, first, err)
			}
		}
	}
}

func TestLockIsTheOneThatBboltTakes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	db, err := bolt.Open(path, 0o666, nil)
	must(t, err)
	if _, err := flock.Open(path, os.O_RDONLY, flock.Shared, 0); !errors.Is(err, errs.ErrLocked) {
		t.Errorf("Open = %v, want ErrLocked", err)
	}
	must(t, db.Close())
	hold(t, path, flock.Shared)
	if _, err := bolt.Open(path, 0o666, &bolt.Options{Timeout: 1}); !errors.Is(err, bolterrors.ErrTimeout) {
		t.Errorf("bolt.Open = %v, want ErrTimeout", err)
	}
}

func TestWaitEndsAtTheTimeout(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	hold(t, path, flock.Exclusive)
	synctest.Test(t, func(t *testing.T) {
		for _, timeout := range []time.Duration{0, 125 * time.Millisecond} {
			start := time.Now()
			_, err := flock.Open(path, os.O_RDWR, flock.Exclusive, timeout)
			if waited := time.Since(start); !errors.Is(err, errs.ErrLocked) || waited != timeout {
				t.Errorf("%v after %v on the fake clock, want ErrLocked after %v", err, waited, timeout)
			}
		}
	})
}

func TestAWriterWaitsForReadersButNotForAWriter(t *testing.T) {
	for _, c := range []struct {
		holder        flock.Mode
		timeout, want time.Duration
	}{
		{flock.Shared, 0, 3 * time.Second},
		{flock.Shared, time.Second, 3 * time.Second},
		{flock.Shared, 4 * time.Second, 4 * time.Second},
		{flock.ExclusiveAfterReaders, 0, 0},
		{flock.ExclusiveAfterReaders, time.Second, time.Second},
	} {
		path := filepath.Join(t.TempDir(), "f")
		hold(t, path, c.holder)
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			_, err := flock.Open(path, os.O_RDWR, flock.ExclusiveAfterReaders, c.timeout)
			if waited := time.Since(start); !errors.Is(err, errs.ErrLocked) || waited != c.want {
				t.Errorf("%+v: %v after %v on the fake clock, want ErrLocked", c, err, waited)
			}
		})
	}
}

func TestOneOfTwoWaitingWritersGetsAShortGapBetweenReaders(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	reader := hold(t, path, flock.Shared)
	synctest.Test(t, func(t *testing.T) {
		results := make(chan error, 2)
		for range cap(results) {
			go func() {
				f, err := flock.Open(path, os.O_RDWR, flock.ExclusiveAfterReaders, 0)
				if err == nil {
					t.Cleanup(func() { _ = flock.Close(f) })
				}
				results <- err
			}()
			time.Sleep(100 * time.Microsecond) // so that they take turns
		}
		time.Sleep(2503 * time.Millisecond)
		must(t, flock.Close(hold(t, path, flock.Shared))) // waiting writers keep no reader out
		must(t, flock.Close(reader))
		time.Sleep(2 * time.Millisecond)
		if len(results) != 2 {
			t.Errorf("%d writers have an answer after the gap, want 2", len(results))
		}
		if first, second := <-results, <-results; first != nil || !errors.Is(second, errs.ErrLocked) {
			t.Errorf("the writers got %v and %v, want the lock and ErrLocked", first, second)
		}
	})
}

func TestWaiterGetsTheFileThatReplacedTheLockedOne(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be replaced")
	}
	path := filepath.Join(t.TempDir(), "f")
	old := hold(t, path, flock.Exclusive)
	must(t, os.WriteFile(path+".new", []byte("new"), 0o666))
	synctest.Test(t, func(t *testing.T) {
		go func() {
			synctest.Wait() // until Open has the old file and waits for its lock
			if err := errors.Join(os.Rename(path+".new", path), flock.Close(old)); err != nil {
				t.Error(err)
			}
		}()
		f, err := flock.Open(path, os.O_RDWR, flock.Exclusive, time.Second)
		must(t, err)
		if got, err := io.ReadAll(f); string(got) != "new" {
			t.Errorf("read %q, %v; want new", got, err)
		}
		must(t, flock.Close(f))
	})
}
