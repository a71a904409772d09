package boltkv

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/voxeldb/voxeldb/internal/files/dirsync"
)

// An inheritance is the state that a file was opened in, which may be only in
// the kernel's cache. The zero value needs no settling.
type inheritance struct {
	mu        sync.Mutex
	unsettled bool
	dir       string // absolute, with links resolved
}

func (i *inheritance) start(path string) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	dir := filepath.Dir(path)
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	i.unsettled, i.dir = true, dir
}

// Settle makes the state that the file was opened in durable, and the file's
// name too. Their writer may have died before its last sync, or seen it fail.
// The first commit does this anyway, because it reuses pages of the state before,
// which a power cut would otherwise bring back. It changes no byte.
func (s *Store) Settle() error {
	i := &s.inherited
	i.mu.Lock()
	defer i.mu.Unlock()
	if !i.unsettled {
		return nil
	}
	if err := s.syncNewestMeta(); err != nil {
		return withoutPath(err)
	}
	if err := dirsync.Sync(i.dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the file's directory: %w", withoutPath(err))
	}
	i.unsettled = false
	return nil
}

// syncNewestMeta writes the page again first: after a failed sync Linux counts
// it as clean, and no later sync would save it.
func (s *Store) syncNewestMeta() error {
	state, _, err := readState(s.file)
	if err != nil {
		return err
	}
	page := make([]byte, state.Meta().PageSize)
	offset := int64(state.Meta().TxID%2) * int64(len(page))
	if _, err := s.file.ReadAt(page, offset); err != nil {
		return err
	}
	if _, err := s.file.WriteAt(page, offset); err != nil {
		return err
	}
	return s.file.Sync()
}
