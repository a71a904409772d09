package disk

import (
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// A Version is a version of the format. Those after the first are named for the
// features that need them.
type Version uint32

const (
	// FirstVersion is the version of a new world.
	FirstVersion Version = 1
	// RingVersion has the write-ahead ring.
	RingVersion Version = 2
	// DimensionsVersion has dimensions besides the main one.
	DimensionsVersion Version = 2
	// HistoryVersion has history.
	HistoryVersion Version = 2
)

// VersionOf returns the first version that can hold an item.
func VersionOf(k item.Key) Version {
	if k.Kind() == item.Dimensions || k.Dimension() != item.Main {
		return DimensionsVersion
	}
	if k.Kind().Historic() {
		return HistoryVersion
	}
	return FirstVersion
}

// Check returns an ErrCorrupt unless v can hold an item.
func (v Version) Check(k item.Key) error {
	if VersionOf(k) > v {
		return k.Wrap(errs.Corrupt("format %d cannot hold it", v))
	}
	return nil
}

func (v Version) put(b *kv.Batch) {
	PutMeta(b, formatKey, 0, binary.BigEndian.AppendUint32(nil, uint32(v)))
}

// A Versioned is the store of an open world, with its format version. It is safe
// for concurrent use.
type Versioned struct {
	kv.Store
	raising sync.Mutex // held through a batch that raises the version, so that it never falls
	version atomic.Uint32
}

// NewVersioned returns store, whose world has the given version.
func NewVersioned(store kv.Store, version Version) *Versioned {
	s := &Versioned{Store: store}
	s.version.Store(uint32(version))
	return s
}

// Version returns the version that is stored.
func (s *Versioned) Version() Version { return Version(s.version.Load()) }

// ApplyAs applies a batch that needs a version of the format. If the world's is
// older, it rises in the same batch.
func (s *Versioned) ApplyAs(needed Version, b kv.Batch) error {
	if needed <= s.Version() {
		return s.Apply(b)
	}
	s.raising.Lock()
	defer s.raising.Unlock()
	needed = max(needed, s.Version())
	needed.put(&b)
	if err := s.Apply(b); err != nil {
		return err
	}
	s.version.Store(uint32(needed))
	return nil
}
