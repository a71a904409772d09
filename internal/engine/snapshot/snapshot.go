// Package snapshot reads a world at one commit, from the cache where it can and
// from its [Source] where it must.
package snapshot

import (
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A Snapshot reads what its pin sees. It belongs to one goroutine, but copies
// of it may be used by others.
type Snapshot struct {
	Cache  *cache.Cache
	Source Source
	Pin    *cache.Pin

	// Interrupt, if it is set, is asked before each listing and each read that is more than a
	// cache hit. Its error fails the read, which ends even a search that finds nothing.
	Interrupt func() error

	Hits, Misses uint64 // of Get
}

func (s *Snapshot) interrupted() error {
	if s.Interrupt == nil {
		return nil
	}
	return s.Interrupt()
}

// Get returns an item's value, or nil if it is absent.
func (s *Snapshot) Get(k item.Key) (item.Value, error) {
	if v := s.Cache.Peek(k, s.Pin); v != nil && v.Form() == cache.Loaded && !v.Poked() {
		s.Hits++
		return v.Base(), nil
	}
	value, _, err := s.load(k, false)
	return value, err
}

// load returns an item's value and its commit, and caches them. A value that the source
// shares is cached only if it is held, or if keepShared is set.
func (s *Snapshot) load(k item.Key, keepShared bool) (item.Value, uint64, error) {
	loader, _ := s.Source.(Loader)
	state, from, err := s.readWith(k, loader)
	if err != nil {
		return nil, state.Commit, err
	}
	if from == fromSource || state.Form != cache.Loaded {
		s.Misses++
	} else if s.Hits++; state.Delta.Empty() && (from == fromCache || !keepShared && !s.Cache.Held(k)) {
		return state.Value, state.Commit, nil
	}
	value, err := fold(k, state)
	// A fork keeps a few pokes as they are: each would cost it a copy of a layer.
	const fewPokes = 8
	refold := loader != nil && from == fromCache && state.Form == cache.Loaded && state.Delta.Edits().Pokes() <= fewPokes
	if err == nil && !refold {
		s.Cache.Fill(k, s.Pin, state.Commit, value)
	}
	return value, state.Commit, err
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
			stamp, err = s.Source.Stat(k)
		}
		return stamp.Commit, err
	})
	return stamp, err
}

// read returns an item with its base Loaded or Encoded, and caches nothing. If only
// the base is damaged, the result has its commit and its delta.
func (s *Snapshot) read(k item.Key) (cache.State, error) {
	state, _, err := s.readWith(k, nil)
	return state, err
}

// An origin says where an item's base was found.
type origin uint8

const (
	fromCache origin = iota
	fromSource
	fromOtherCache
)

// readWith is read, but asks loader, unless it is nil, for what the cache lacks.
func (s *Snapshot) readWith(k item.Key, loader Loader) (result cache.State, from origin, err error) {
	err = s.lookUp(k, func(state cache.State) (commit uint64, err error) {
		switch result, from = state, fromCache; {
		case state.Form == cache.Damaged:
			return state.Commit, errs.Corrupt("it was unreadable, and has since been replaced")
		case state.Form != cache.OnDisk:
			return state.Commit, nil
		case loader == nil:
			var stored item.Stored
			stored, err = s.Source.Read(k)
			result.Form, result.Payload, commit, from = cache.Encoded, stored.Payload, stored.Commit, fromSource
		default:
			var loaded Loaded
			loaded, err = loader.Load(k)
			if result.Form, result.Value, commit, from = cache.Loaded, loaded.Value, loaded.Commit, fromSource; loaded.Shared {
				from = fromOtherCache
			}
		}
		if result.Delta = state.Delta.After(commit); result.Delta.Empty() {
			result.Commit = commit
		}
		return commit, err
	})
	return result, from, err
}

// lookUp gives complete what the cache has for an item. It may read the disk, and
// returns the commit that it found. If that is too new, a checkpoint has overwritten
// the item meanwhile, and has first preserved the old one in the cache.
func (s *Snapshot) lookUp(k item.Key, complete func(cache.State) (commit uint64, err error)) error {
	if err := s.interrupted(); err != nil {
		return err
	}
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
