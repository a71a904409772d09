package boltkv

import (
	"fmt"
	"sync"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// A writer holds the state of writing. Its lock lets one Apply run at a time.
type writer struct {
	mu      sync.Mutex
	check   structureCheck
	wrote   bool  // a commit was attempted
	failure error // once set, every Apply returns it
}

// Apply implements [kv.Store]. A batch that changes nothing commits nothing.
//
// The first Apply, even of an empty batch, waits for the structure check. If
// that found damage, every Apply returns it as [errs.ErrCorrupt], because a
// write could spread it. Reads go on.
func (s *Store) Apply(b kv.Batch) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	switch {
	case s.closed:
		return errs.ErrClosed
	case s.options.ReadOnly:
		return errs.ErrReadOnly
	}
	w := &s.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure != nil {
		return w.failure
	}
	if err := w.check.allowWrite(); err != nil || len(b) == 0 {
		return err
	}
	return s.commit(b)
}

func (s *Store) commit(b kv.Batch) error {
	tx, err := s.guarded.begin(true)
	if err != nil {
		return err
	}
	defer s.guarded.end(tx)

	id, attempted, metaPage := uint64(tx.ID()), false, tx.DB().Info().PageSize
	panicked, err := guard(func() error {
		changed, err := write(tx, b)
		if err != nil || !changed {
			return err
		}
		if err := s.SyncOpenedState(); err != nil {
			return err
		}
		attempted, s.writer.wrote = true, true
		return tx.Commit()
	})
	if err == nil {
		if attempted {
			s.guarded.committed.Store(id)
			stats := tx.Stats()
			s.written.Add(uint64(stats.GetPageAlloc()) + uint64(metaPage))
		}
		return nil
	}
	err = withoutPath(err)
	switch {
	case attempted && s.mayHaveLanded(id):
		err = fmt.Errorf("%w: %w", errs.ErrOutcomeUnknown, err)
		s.writer.failure = err
	case panicked:
		s.writer.failure = err // bbolt's freelist may now be wrong
	}
	return err
}

// mayHaveLanded reports whether the failed commit id got as far as its meta
// page. Until then it has written only to free pages.
func (s *Store) mayHaveLanded(id uint64) bool {
	state, _, err := readState(s.file)
	return err != nil || state.Meta().TxID >= id
}
