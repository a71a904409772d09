package snapshot

import (
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A Source has the items that a Snapshot's cache lacks. That of a world in a file is
// its disk.Items. It is safe for concurrent use.
type Source interface {
	// Read returns an item, whose payload is nil if it is absent. If only its payload is
	// damaged, the result has its commit.
	Read(item.Key) (item.Stored, error)
	// Stat returns an item's stamp, without reading its value.
	Stat(item.Key) (item.Stamp, error)
	// List returns the first limit stamps that q selects, tombstones included. After an
	// error they are those that came before it.
	List(q index.Query, limit int) ([]item.Stamp, error)
	// Horizon returns the commit up to which deletions may have been forgotten.
	Horizon() (uint64, error)
}

// A Loader is a Source that can hand over decoded values. Its Read is then used only
// where a payload is wanted, as in an export.
type Loader interface {
	Source
	// Load is Read, decoded.
	Load(item.Key) (Loaded, error)
}

// A Loaded is a decoded item.
type Loaded struct {
	Value  item.Value // nil if it is absent; nobody may change it
	Commit uint64     // the last that changed it
	// Shared says that another cache has Value. A Snapshot then keeps it in its own only
	// to hold it or to poke it.
	Shared bool
}

// Over returns a Snapshot of a source that never changes, and has nothing after the given
// commit. It has a private cache of cacheBytes, and need not be released.
func Over(source Source, commit uint64, cacheBytes int64) Snapshot {
	c := cache.New(cacheBytes, commit)
	return Snapshot{Cache: c, Source: source, Pin: c.PinHead(cache.System)}
}

// Frozen is the [Loader] of the commit that a Snapshot reads, which must outlast it. It
// shares that Snapshot's cached values.
type Frozen struct{ snap Snapshot }

// Frozen returns what s reads, as a source for other Snapshots.
func (s *Snapshot) Frozen() Frozen { return Frozen{*s} }

// Read implements [Source].
func (f Frozen) Read(k item.Key) (item.Stored, error) { return f.snap.export(k) }

// Stat implements [Source].
func (f Frozen) Stat(k item.Key) (item.Stamp, error) { return f.snap.Stat(k) }

// Horizon implements [Source].
func (f Frozen) Horizon() (uint64, error) { return f.snap.Horizon() }

// List implements [Source].
func (f Frozen) List(q index.Query, limit int) (stamps []item.Stamp, err error) {
	for stamp, err := range f.snap.stamps(q) {
		if err != nil {
			return stamps, err
		}
		if stamp.Commit <= q.Since {
			continue
		}
		if stamps = append(stamps, stamp); len(stamps) == limit {
			break
		}
	}
	return stamps, nil
}

// Load implements [Loader].
func (f Frozen) Load(k item.Key) (Loaded, error) {
	if v := f.snap.Cache.Peek(k, f.snap.Pin); v != nil && v.Form() == cache.Loaded && !v.Poked() {
		return Loaded{v.Base(), v.At(f.snap.Pin).Commit, true}, f.snap.Pin.Err()
	}
	value, commit, err := f.snap.load(k, false)
	return Loaded{value, commit, true}, err
}
