package boltkv

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/voxeldb/voxeldb/internal/files/dirsync"
	"github.com/voxeldb/voxeldb/internal/files/stage"
)

// An initialSync is the sync that a file needs once after it has been opened; see
// [Store.SyncOpenedState]. In the zero value, none is pending.
type initialSync struct {
	mu      sync.Mutex
	pending bool
	dir     string // the file's directory: absolute, with links resolved
}

// require marks the sync of the file at path as pending.
func (i *initialSync) require(path string) {
	if target, err := stage.RealPath(path); err == nil {
		path = target
	}
	i.pending, i.dir = true, filepath.Dir(path)
}

// SyncOpenedState makes the state that the file was opened in durable, along with
// the file's directory entry. The process that wrote them may have died before its
// last sync, or seen it fail, which leaves them only in the kernel's cache.
//
// The first commit calls it, because that commit reuses pages of the previous
// state, to which a power cut could otherwise return. It changes no byte, and
// does nothing once it has succeeded.
func (s *Store) SyncOpenedState() error {
	i := &s.initialSync
	i.mu.Lock()
	defer i.mu.Unlock()
	if !i.pending {
		return nil
	}
	if err := s.syncNewestMeta(); err != nil {
		return withoutPath(err)
	}
	if err := dirsync.Sync(i.dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the file's directory: %w", withoutPath(err))
	}
	i.pending = false
	return nil
}

// syncNewestMeta writes the newest meta page again and syncs the file. The write
// is needed because Linux marks a page as clean when its sync fails, after which
// no later sync would save it.
func (s *Store) syncNewestMeta() error {
	state, _, err := readState(s.file)
	if err != nil {
		return err
	}
	page := make([]byte, state.Meta().PageSize)
	offset := int64(state.Meta().Page) * int64(len(page))
	if _, err := s.file.ReadAt(page, offset); err != nil {
		return err
	}
	if _, err := s.file.WriteAt(page, offset); err != nil {
		return err
	}
	return s.file.Sync()
}
