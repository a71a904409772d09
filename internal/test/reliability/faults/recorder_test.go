//go:build linux && (amd64 || arm64)

package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/voxeldb/voxeldb/internal/test/reliability/intercept"
	"github.com/voxeldb/voxeldb/internal/test/reliability/workload"
)

// An inode identifies a file, whatever its name. Zero is no file.
type inode uint64

// A descriptor is an open file.
type descriptor struct {
	fd   int
	file inode
}

// An event is one of the types below.
type event any

type (
	wrote struct {
		file   inode
		offset int64
		data   []byte
	}
	resized struct {
		file inode
		size int64
	}
	synced          struct{ file inode }
	syncFailed      struct{ file inode }
	renamed         struct{ file inode } // the world's path now names it
	syncedDirectory struct{}

	// A promise is what the world has guaranteed to its user. It holds until the
	// next promise.
	promise struct {
		exists  bool
		commits workload.Range
	}
)

// A failure is how a disk fails.
type failure string

const (
	once         failure = "once"
	persistently failure = "persistently"
	// fatally is the death of the process: no later call reaches the kernel,
	// which still has the unsynced writes.
	fatally failure = "fatally"
)

// A fault is a failure to inject at the first call for which trigger returns true.
type fault struct {
	how     failure
	errno   unix.Errno
	partial bool // the write that fails stores half of its data
	trigger func(intercept.Call) bool
}

// nthCall returns a trigger for the nth call, counting from 1.
func nthCall(n int) func(intercept.Call) bool {
	return func(intercept.Call) bool { n--; return n == 0 }
}

// A recorder logs what happens to the files around one world, and injects faults.
type recorder struct {
	t    *testing.T
	path string

	mu    sync.Mutex
	log   []event
	named inode
	held  map[inode]int // descriptors kept open, so that no inode number is reused
	// unreported has an entry for each descriptor that has been used: the error, if any,
	// of a sync that has since failed on another descriptor of the same file. As on
	// Linux, its own next sync returns that.
	unreported   map[descriptor]unix.Errno
	fault        fault
	failing      bool
	failedCalls  int
	firstFailure int // the number of events before the first failed call
}

func record(t *testing.T, path string) *recorder {
	r := &recorder{t: t, path: path, held: map[inode]int{}, unreported: map[descriptor]unix.Errno{}}
	intercept.Handle(r.handle)
	return r
}

// stop ends the recording, and returns it.
func (r *recorder) stop() []event {
	intercept.Handle(intercept.Call.Do)
	for _, fd := range r.held {
		_ = unix.Close(fd) // nothing was written
	}
	clear(r.held)
	return slices.Clip(r.log)
}

// promise logs p in order with the calls.
func (r *recorder) promise(p promise) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.log = append(r.log, p)
}

// forgetDescriptors is for when all have been closed, as their numbers are used again.
func (r *recorder) forgetDescriptors() {
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.unreported)
}

// inject replaces the fault, and returns the number of events so far. The zero
// fault repairs the disk.
func (r *recorder) inject(f fault) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fault, r.failing = f, false
	return len(r.log)
}

// A faultStatus is what a recorder has seen of its faults.
type faultStatus struct {
	fault
	failing      bool // every call fails now
	failedCalls  int
	firstFailure int
}

func (r *recorder) faultStatus() faultStatus {
	r.mu.Lock()
	defer r.mu.Unlock()
	return faultStatus{r.fault, r.failing, r.failedCalls, r.firstFailure}
}

func (r *recorder) handle(c intercept.Call) unix.Errno {
	r.mu.Lock()
	defer r.mu.Unlock()
	triggered := r.fault.trigger != nil && r.fault.trigger(c)
	if !triggered && !r.failing {
		return r.do(c)
	}
	if r.failedCalls++; r.failedCalls == 1 {
		r.firstFailure = len(r.log)
	}
	r.failing, r.fault.trigger = r.fault.how != once, nil
	switch {
	case c.Kind == intercept.Sync && r.fault.how != fatally:
		failed := descriptor{c.FD, r.identify(c.FD)}
		r.log = append(r.log, syncFailed{failed.file})
		for d := range r.unreported {
			if d.file == failed.file {
				r.unreported[d] = r.fault.errno
			}
		}
		r.unreported[failed] = 0
	case c.Kind == intercept.Write && triggered && r.fault.partial:
		c.Size = c.Size / 2 &^ (sectorSize - 1)
		_ = r.do(c) // it fails either way
	}
	return r.fault.errno
}

func (r *recorder) do(c intercept.Call) unix.Errno {
	if errno := c.Do(); errno != 0 {
		return errno
	}
	if file := inodeAt(r.path); file != r.named {
		r.named, r.log = file, append(r.log, renamed{file})
	}
	if c.Kind == intercept.Name {
		return 0
	}
	file := r.identify(c.FD)
	d := descriptor{c.FD, file}
	errno := r.unreported[d]
	r.unreported[d] = errno
	switch {
	case c.Kind == intercept.Write:
		data := make([]byte, c.Size)
		if n, err := unix.Pread(r.held[file], data, c.Offset); n != len(data) {
			r.t.Errorf("read back %d of %d bytes: %v", n, len(data), err)
		}
		r.log = append(r.log, wrote{file, c.Offset, data})
	case c.Kind == intercept.Truncate:
		r.log = append(r.log, resized{file, c.Size})
	case file == inodeAt(filepath.Dir(r.path)):
		r.log = append(r.log, syncedDirectory{})
	default:
		r.log, r.unreported[d] = append(r.log, synced{file}), 0
		return errno
	}
	return 0
}

func (r *recorder) identify(fd int) inode {
	path := fmt.Sprint("/proc/self/fd/", fd)
	file := inodeAt(path)
	if _, found := r.held[file]; !found {
		// Unlike a duplicate, this does not share the file's lock.
		held, err := unix.Open(path, os.O_RDONLY, 0)
		if err != nil {
			r.t.Errorf("%s: %v", path, err)
		}
		r.held[file] = held
	}
	return file
}

func inodeAt(path string) inode {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return 0
	}
	return inode(stat.Ino)
}
