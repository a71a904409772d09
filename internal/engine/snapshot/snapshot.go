// Package snapshot reads a world at one commit, from the cache where it can and
// from disk where it must.
package snapshot

import (
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A Snapshot reads what its pin sees. It belongs to one goroutine, but copies
// of it may be used by others.
type Snapshot struct {
	Cache *cache.Cache
	Disk  *disk.Items
	Pin   *cache.Pin

	Hits, Misses uint64 // of Get
}

// Get returns an item's value, or nil if it is absent.
func (s *Snapshot) Get(k item.Key) (item.Value, error) {
	if v := s.Cache.Peek(k, s.Pin); v != nil && v.Form() == cache.Loaded && !v.Poked() {
		s.Hits++
		return v.Base(), nil
	}
	state, err := s.read(k)
	if err != nil {
		return nil, err
	}
	if state.Form != cache.Loaded {
		s.Misses++
	} else if s.Hits++; state.Delta.Empty() {
		return state.Value, nil
	}
	value, err := fold(k, state)
	if err == nil {
		s.Cache.Fill(k, s.Pin, state.Commit, value)
	}
	return value, err
}

// fold applies a state's delta to its base, which is Loaded or Encoded.
func fold(k item.Key, state cache.State) (value item.Value, err error) {
	if value = state.Value; state.Form != cache.Loaded {
		value, err = item.Decode(k.Kind(), state.Payload)
	} else if !state.Delta.Empty() {
		value = item.Clone(k.Kind(), value)
	}
	if err == nil && !state.Delta.Empty() {
		value, err = state.Delta.Edits().Apply(k.Kind(), value)
	}
	return value, k.Wrap(err)
}

// Summary returns an item's value or, if that has been evicted, perhaps only its summary.
func (s *Snapshot) Summary(k item.Key) (item.Value, *item.Summary, error) {
	switch v := s.Cache.Peek(k, s.Pin); {
	case v == nil:
	case v.Form() == cache.Loaded:
		s.Hits++
		return v.Base(), nil, nil
	case v.Summary() != nil:
		s.Hits++
		return nil, v.Summary(), nil
	}
	value, err := s.Get(k)
	return value, nil, err
}

// version returns the version that s sees.
func (s *Snapshot) version(k item.Key) (*cache.Version, error) {
	if v := s.Cache.Peek(k, s.Pin); v != nil {
		return v, nil
	}
	return s.Cache.Find(k, s.Pin)
}

// InMemory reports whether Get would find an item without reading the disk.
func (s *Snapshot) InMemory(k item.Key) bool {
	v, err := s.version(k)
	return err == nil && v.Form() != cache.OnDisk
}

// Exists says whether an item exists, without reading its value.
func (s *Snapshot) Exists(k item.Key) (bool, error) {
	if v := s.Cache.Peek(k, s.Pin); v != nil && v.Form() == cache.Loaded {
		return v.Base() != nil, nil
	}
	stamp, err := s.Stat(k)
	return stamp.Exists && err == nil, err
}

// Stat returns an item's stamp, without reading its value.
func (s *Snapshot) Stat(k item.Key) (stamp item.Stamp, err error) {
	err = s.lookUp(k, func(state cache.State) (_ uint64, err error) {
		if state.Known() {
			stamp = state.Stamp(k)
		} else {
			stamp, err = s.Disk.Stat(k)
		}
		return stamp.Commit, err
	})
	return stamp, err
}

// read returns an item with its base Loaded or Encoded, and caches nothing. If only
// the base is damaged, the result has its commit and its delta.
func (s *Snapshot) read(k item.Key) (result cache.State, err error) {
	err = s.lookUp(k, func(state cache.State) (uint64, error) {
		switch result = state; state.Form {
		case cache.Damaged:
			return state.Commit, errs.Corrupt("it was unreadable, and has since been replaced")
		case cache.OnDisk:
			stored, err := s.Disk.Read(k)
			result.Form, result.Payload, result.Delta = cache.Encoded, stored.Payload, state.Delta.After(stored.Commit)
			if result.Delta.Empty() {
				result.Commit = stored.Commit
			}
			return stored.Commit, err
		}
		return state.Commit, nil
	})
	return result, err
}

// lookUp gives complete what the cache has for an item. It may read the disk, and
// returns the commit that it found. If that is too new, a checkpoint has overwritten
// the item meanwhile, and has first preserved the old one in the cache.
func (s *Snapshot) lookUp(k item.Key, complete func(cache.State) (commit uint64, err error)) error {
	for range 2 {
		v, err := s.Cache.Find(k, s.Pin)
		if err != nil {
			return err
		}
		commit, err := complete(v.At(s.Pin))
		if revoked := s.Pin.Err(); revoked != nil {
			return revoked
		}
		if commit <= s.Pin.Commit() {
			return k.Wrap(err)
		}
	}
	return k.Wrap(errs.Corrupt("it is from a commit that the world has not reached"))
}
