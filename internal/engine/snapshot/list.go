package snapshot

import (
	"cmp"
	"iter"

	"github.com/voxeldb/voxeldb/internal/engine/gaps"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// Keys yields, in order, the items in keys that exist. An error ends it.
func (s *Snapshot) Keys(keys item.Range) iter.Seq2[item.Key, error] {
	stamps := func(keys item.Range) iter.Seq2[item.Stamp, error] { return s.stamps(index.Query{Keys: keys}) }
	return gaps.Keys(keys, stamps, func() gaps.Recorder { return s.Cache.RecordGaps(s.Pin) })
}

// Changes yields, in order, the items in keys that were written or deleted
// after a commit. Deletions below the horizon may be missing. An error ends it.
func (s *Snapshot) Changes(keys item.Range, since uint64) iter.Seq2[item.Stamp, error] {
	return func(yield func(item.Stamp, error) bool) {
		for stamp, err := range s.stamps(index.Query{Keys: keys, Since: since}) {
			if (err != nil || stamp.Commit > since) && !yield(stamp, err) {
				return
			}
		}
	}
}

// stamps yields what s sees of the items that a query selects, and of every dirty one
// in its range. So it includes those that only a later commit has created.
func (s *Snapshot) stamps(query index.Query) iter.Seq2[item.Stamp, error] {
	return func(yield func(item.Stamp, error) bool) {
		// Many callers want only the first few, so pages start small.
		const firstPage, largestPage = 8, 512
		q := query
		for size, more := firstPage, true; more; size = min(4*size, largestPage) {
			var page []item.Stamp
			var err error
			page, more, err = s.page(&q, size)
			for _, stamp := range page {
				if !yield(stamp, nil) {
					return
				}
			}
			if err != nil {
				yield(item.Stamp{}, err)
				return
			}
		}
	}
}

// Horizon returns the commit up to which deletions may be missing from lists that
// have ended. It can rise while one runs.
func (s *Snapshot) Horizon() (uint64, error) {
	horizon, err := s.Source.Horizon()
	return horizon, cmp.Or(s.Pin.Err(), err)
}

// page merges the next dirty items with the next stored ones, and advances q.
// The cache is asked first: an item that a checkpoint saves meanwhile then shows
// up in both lists, rather than in neither.
func (s *Snapshot) page(q *index.Query, size int) (page []item.Stamp, more bool, err error) {
	if err := s.interrupted(); err != nil {
		return nil, false, err
	}
	dirty, err := s.Cache.Dirty(s.Pin, q.Keys, q.From, size)
	if err != nil {
		return nil, false, err
	}
	stored, diskErr := s.Source.List(*q, size)
	if err := s.Pin.Err(); err != nil {
		return nil, false, err
	}
	// Nothing is known beyond the end of a list that was cut short.
	dirtyCut, storedCut := len(dirty) == size, len(stored) == size || diskErr != nil
	for (len(dirty) > 0 || !dirtyCut) && (len(stored) > 0 || !storedCut) && len(dirty)+len(stored) > 0 {
		var stamp item.Stamp
		if len(stored) > 0 && (len(dirty) == 0 || stored[0].Key.Compare(dirty[0].Key) <= 0) {
			stamp, stored = stored[0], stored[1:]
		} else {
			stamp.Key = dirty[0].Key
		}
		if len(dirty) > 0 && dirty[0].Key == stamp.Key {
			if dirty[0].Known() {
				stamp = dirty[0].Stamp(stamp.Key)
			} else {
				stamp.Commit = s.Pin.Commit() + 1 // unknown: the index may have been filtered by Since
			}
			dirty = dirty[1:]
		}
		if stamp.Commit > s.Pin.Commit() {
			if stamp, err = s.Stat(stamp.Key); err != nil {
				return page, false, err
			}
		}
		page, q.From = append(page, stamp), stamp.Key.Next()
	}
	if len(stored) == 0 && diskErr != nil {
		return page, false, diskErr
	}
	return page, dirtyCut || storedCut, nil
}
