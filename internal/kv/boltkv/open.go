package boltkv

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"runtime"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/files/flock"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv/pages"
)

const (
	pageSize = pages.DefaultPageSize

	// allocSize is the step in which the file grows. Each step costs a sync.
	allocSize = 1 << 20
)

// initialMapSize is how much of a writable file is mapped at first. Until the file
// outgrows it, bbolt never has to map it again, which would stall readers. It is
// a variable so that a test can force remappings.
var initialMapSize = 256 << 20

// errLockLost means that someone else locked the file while its lock was being handed to
// bbolt. That can happen only on Windows.
var errLockLost = fmt.Errorf("%w", errs.ErrLocked)

// Open opens an existing file, and changes nothing in it. It fails with
// [io/fs.ErrNotExist], with [errs.ErrLocked], with [errs.ErrNotWorld] if the
// file is not a bbolt database, and with [errs.ErrCorrupt] if it is truncated or
// a meta page or the freelist's header is damaged.
//
// Unless it is read-only, the Store then checks the file's structure in the
// background; see [Store.Apply].
//
// A file may have no freelist, as after "bbolt surgery freelist abandon". A
// writable Open then checks the structure before it returns, and fails if that
// is damaged. The freelist is rebuilt in memory, and the first commit stores it.
func Open(path string, o Options) (*Store, error) {
	began, timeout := time.Now(), o.LockTimeout
	for {
		s, err := tryOpen(path, o)
		waited := time.Since(began)
		if !errors.Is(err, errLockLost) || waited >= max(timeout, flock.ReaderWait) {
			return s, err
		}
		o.LockTimeout = max(timeout-waited, 0)
	}
}

func tryOpen(path string, o Options) (*Store, error) {
	// Opening a pipe could block, and a directory's error varies with the mode.
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, withoutPath(err)
	case info.IsDir():
		return nil, fmt.Errorf("%w: it is a directory", errs.ErrNotWorld)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%w: it is not a regular file", errs.ErrNotWorld)
	}
	flag, mode := os.O_RDWR, flock.ExclusiveAfterReaders
	if o.ReadOnly {
		flag, mode = os.O_RDONLY, flock.Shared
	}
	f, err := flock.Open(path, flag, mode, o.LockTimeout)
	if err != nil {
		return nil, withoutPath(err)
	}
	state, size, err := validate(f, o)
	if err != nil {
		_ = flock.Close(f)
		return nil, err
	}
	s, err := start(f, o)
	if err != nil {
		return nil, err
	}
	if runtime.GOOS == "windows" {
		// The file was unlocked for a moment, so another writer may have outdated state.
		if now, _, err := readState(f); err != nil || now.Meta().TxID != state.Meta().TxID {
			_ = s.Close() // nothing was written
			return nil, cmp.Or(err, errLockLost)
		}
	}
	s.sizeAtOpen = size
	if o.Overwrite && !o.ReadOnly {
		if s.overwrites, err = reopen(f); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	s.guarded.committed.Store(state.Meta().TxID)
	if !o.ReadOnly && state.Meta().HasFreelist() {
		s.writer.check.start(state.Check)
	}
	if !o.ReadOnly && !o.NoSync {
		s.initialSync.require(path)
	}
	return s, nil
}

// Create makes an empty store at path, which must not exist. It does not sync
// the directory, and a crash can leave half a file, so path should be in a
// staging directory.
func Create(path string, o Options) (*Store, error) {
	if o.ReadOnly {
		return nil, errs.ErrReadOnly
	}
	f, err := flock.Open(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, flock.Exclusive, o.LockTimeout)
	if err != nil {
		return nil, withoutPath(err)
	}
	s, err := start(f, o)
	if err != nil {
		_ = os.Remove(path)
		return nil, err
	}
	return s, nil
}

// validate checks everything that bbolt reads while it opens f. It returns the
// newest state in f, and f's size.
func validate(f *os.File, o Options) (*pages.File, int64, error) {
	state, size, err := readState(f)
	switch {
	case err != nil:
	case state.Meta().HasFreelist():
		err = state.CheckFreelistHeader()
	case !o.ReadOnly:
		// bbolt finds the free pages by walking every tree. It does so on a goroutine
		// of its own, where a panic caused by damage could not be recovered.
		err = state.Check(context.Background())
	}
	return state, size, err
}

// readState returns the newest state in f, read without a mapping, and f's size.
func readState(f *os.File) (*pages.File, int64, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, 0, withoutPath(err)
	}
	state, err := pages.Open(pathlessReader{f}, info.Size())
	return state, info.Size(), err
}

// start hands the locked file f to bbolt. On failure f is closed.
func start(f *os.File, o Options) (*Store, error) {
	options := bolt.Options{
		OpenFile:     func(string, int, os.FileMode) (*os.File, error) { return f, nil },
		Timeout:      time.Nanosecond, // 0 would wait forever
		ReadOnly:     o.ReadOnly,
		PageSize:     pageSize,
		FreelistType: bolt.FreelistMapType,
		NoStatistics: true,
		NoSync:       o.NoSync,
		NoGrowSync:   o.NoSync,
		// Otherwise bbolt would write a missing freelist at once, before the caller
		// can tell whether the file is a world. This is turned off again below.
		NoFreelistSync: true,
	}
	if runtime.GOOS == "windows" {
		// bbolt locks f again, which here conflicts even with f's own lock.
		// Nobody can replace the file in the gap, because it is open. The file
		// grows to the size of its mapping, so that is left small.
		_ = flock.Unlock(f)
	} else if bits.UintSize == 64 && !o.ReadOnly {
		options.InitialMmapSize = initialMapSize
	}
	var db *bolt.DB
	_, err := guard(func() (err error) {
		db, err = bolt.Open(f.Name(), 0, &options)
		return err
	})
	if err != nil {
		_ = flock.Close(f) // bbolt has done so, unless it panicked
		if errors.Is(err, bolterrors.ErrTimeout) {
			return nil, errLockLost
		}
		return nil, withoutPath(err)
	}
	db.AllocSize = allocSize
	db.NoFreelistSync = false
	return &Store{guarded: guardedDB{db: db}, file: f, options: o}, nil
}
