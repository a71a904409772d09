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
	if v, ok := s.Cache.Peek(k, s.Pin); ok {
		s.Hits++
		return v, nil
	}
	return s.miss(k, true)
}

// Fetch is Get, but returns an [item.Packed] rather than decode into a crowded cache.
func (s *Snapshot) Fetch(k item.Key) (item.Value, error) {
	if v, ok := s.Cache.Peek(k, s.Pin); ok {
		s.Hits++
		return v, nil
	}
	return s.miss(k, !s.Cache.HasFilled())
}

func (s *Snapshot) miss(k item.Key, decode bool) (item.Value, error) {
	v, err := s.locate(k, s.read)
	if err != nil {
		return nil, err
	}
	if v.Form == cache.Loaded {
		s.Hits++
		return v.Value, nil
	}
	if s.Misses++; !decode && v.Payload != nil {
		return item.Packed(v.Payload), nil
	}
	value, err := item.Decode(k.Kind(), v.Payload)
	if err != nil {
		return nil, k.Wrap(err)
	}
	s.Cache.Fill(k, s.Pin, v.Commit, value)
	return value, nil
}

// InMemory reports whether Get would find an item without reading the disk.
func (s *Snapshot) InMemory(k item.Key) bool {
	if _, ok := s.Cache.Peek(k, s.Pin); ok {
		return true
	}
	v, err := s.Cache.Find(k, s.Pin)
	return err == nil && v.Form != cache.OnDisk
}

// Version returns an item Loaded or Packed, whichever is at hand, and caches nothing.
func (s *Snapshot) Version(k item.Key) (cache.Version, error) { return s.locate(k, s.read) }

// Exists says whether an item exists, without reading its value.
func (s *Snapshot) Exists(k item.Key) (bool, error) {
	if v, ok := s.Cache.Peek(k, s.Pin); ok {
		return v != nil, nil
	}
	stamp, err := s.Stat(k)
	return stamp.Exists && err == nil, err
}

// Stat returns an item's stamp, without reading its value.
func (s *Snapshot) Stat(k item.Key) (item.Stamp, error) {
	var onDisk item.Stamp
	v, err := s.find(k, func(k item.Key) (_ cache.Version, err error) {
		onDisk, err = s.Disk.Stat(k)
		return cache.Version{Commit: onDisk.Commit, Form: cache.OnDisk}, err
	})
	if v.Form == cache.OnDisk {
		return onDisk, err
	}
	return v.Stamp(k), err
}

func (s *Snapshot) read(k item.Key) (cache.Version, error) {
	stored, err := s.Disk.Read(k)
	return cache.Version{Commit: stored.Commit, Form: cache.Encoded, Payload: stored.Payload}, err
}

func (s *Snapshot) locate(k item.Key, fromDisk func(item.Key) (cache.Version, error)) (cache.Version, error) {
	v, err := s.find(k, fromDisk)
	if v.Form == cache.Damaged {
		err = k.Wrap(errs.Corrupt("it was unreadable, and has since been replaced"))
	}
	return v, err
}

// find asks the cache and then, if need be, the disk. If a checkpoint overwrote
// the item between the two, it first preserved what the cache now has.
func (s *Snapshot) find(k item.Key, fromDisk func(item.Key) (cache.Version, error)) (cache.Version, error) {
	for range 2 {
		v, err := s.Cache.Find(k, s.Pin)
		if err != nil || v.Form != cache.OnDisk {
			return v, err
		}
		v, err = fromDisk(k)
		if revoked := s.Pin.Err(); revoked != nil {
			return cache.Version{}, revoked
		}
		if v.Commit <= s.Pin.Commit() {
			return v, k.Wrap(err)
		}
	}
	return cache.Version{}, k.Wrap(errs.Corrupt("it is from a commit that the world has not reached"))
}
