// Package boltkv is a [kv.Store] in one bbolt file.
//
// bbolt trusts its file: damage makes it panic, overflow the stack or overwrite
// live pages. So reads go through package pages, over bbolt's mapping, and
// bbolt writes only to a file whose structure has been checked.
//
// Errors do not name the file. That is left to the caller.
package boltkv

import (
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/voxeldb/voxeldb/internal/kv"
)

// Options say how to open a file. The zero value is for reading and writing.
type Options struct {
	ReadOnly    bool          // shares the file with other readers
	LockTimeout time.Duration // how long to wait for the lock; a writer also waits briefly for readers
	Overwrite   bool          // allows [Store.OpenValue], in a file that is opened for writing
	NoSync      bool          // for scratch files: neither Apply nor Close syncs
}

// A Store is an open, locked file. It is safe for concurrent use.
type Store struct {
	guarded     guardedDB
	writer      writer
	initialSync initialSync
	file        *os.File // shared with bbolt, which closes it
	overwrites  *os.File // the same file, opened again; nil without Options.Overwrite
	options     Options
	sizeAtOpen  int64
	reads       atomic.Uint32 // counts Views, to release mapped pages now and then
	written     atomic.Uint64 // bytes

	mu     sync.RWMutex // read-locked by each call in progress, so that Close waits for them
	closed bool
}

var _ kv.Overwriter = (*Store)(nil)
