package boltkv

import (
	"runtime/debug"
	"unsafe"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv/pages"
)

// View implements [kv.Store]. It can see a batch just before its Apply returns.
//
// If the disk fails or the file shrinks, touching a slice from the Reader is a
// memory fault. On fn's own goroutine that ends fn, and View returns
// [errs.ErrCorrupt]. Any other panic in fn passes through.
func (s *Store) View(fn func(kv.Reader) error) error {
	return s.view(func(state *pages.File, _ []byte) error { return fn(state) })
}

// view is [Store.View] with the state's pages, and the mapping that they are in.
func (s *Store) view(fn func(state *pages.File, mapping []byte) error) (err error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.closed {
		return errs.ErrClosed
	}
	// The transaction keeps the mapping in place and its pages from being reused.
	tx, err := s.guarded.begin(false)
	if err != nil {
		return err
	}
	defer s.guarded.end(tx)

	info := *s.guarded.db.Info()
	meta := pages.Meta{
		PageSize: info.PageSize,
		Root:     pages.ID(tx.Cursor().Bucket().Root()),
		End:      pages.ID(tx.Size() / int64(info.PageSize)),
		TxID:     uint64(tx.ID()),
		Page:     pages.ID(tx.ID() % 2),
	}
	// The address is outside Go's heap, so it was safe in a uintptr.
	data := unsafe.Slice(*(**byte)(unsafe.Pointer(&info.Data)), tx.Size())

	// Mapped pages that have been read count as the process's resident memory.
	// Releasing them now and then keeps that from growing to the size of the file.
	const smallFile, readsBetweenReleases = 16 << 20, 1024
	if len(data) > smallFile && s.reads.Add(1)%readsBetweenReleases == 0 {
		releasePages(data)
	}

	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		r := recover()
		if r == nil {
			return
		}
		fault, ok := r.(interface{ Addr() uintptr })
		if !ok || fault.Addr()-info.Data >= uintptr(len(data)) {
			panic(r)
		}
		err = errs.Corrupt("page %d: cannot be read: the disk failed or the file was truncated",
			(fault.Addr()-info.Data)/uintptr(info.PageSize))
	}()
	return fn(pages.Mapped(data, meta), data)
}
