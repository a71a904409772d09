// Package disk reads and writes a world's items in their stored form, checked
// against the index. It knows nothing of the cache or the journal.
package disk

import (
	"bytes"
	"iter"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/blob"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// Items are the stored items of a world. Any number of goroutines may read
// while one writes. Each call is one short read of the storage engine.
type Items struct {
	store kv.Store
	nodes *index.Cache
}

// New returns the items in store, keeping about cacheBytes of the index in memory.
func New(store kv.Store, cacheBytes int64) *Items {
	return &Items{store, index.NewCache(cacheBytes)}
}

func (d *Items) view(fn func(State, index.Tree) error) error {
	return d.store.View(func(r kv.Reader) error {
		state, err := ReadState(r)
		if err != nil {
			return err
		}
		return fn(state, index.Tree{Root: state.Index, Reader: r, Cache: d.nodes})
	})
}

// State returns the current state.
func (d *Items) State() (state State, err error) {
	err = d.view(func(s State, _ index.Tree) error {
		state = s
		return nil
	})
	return state, err
}

// Horizon returns the [State.Horizon].
func (d *Items) Horizon() (uint64, error) {
	state, err := d.State()
	return state.Horizon, err
}

// Stat returns what the index says of an item.
func (d *Items) Stat(k item.Key) (stamp item.Stamp, err error) {
	err = d.view(func(_ State, tree index.Tree) error {
		e, err := tree.Get(k)
		stamp = e.Stamp()
		return err
	})
	return stamp, err
}

// List returns the first limit stamps that q selects, tombstones included.
// After an error they are those that came before it.
func (d *Items) List(q index.Query, limit int) (stamps []item.Stamp, err error) {
	err = d.view(func(_ State, tree index.Tree) error {
		return tree.Scan(q, func(e index.Entry) bool {
			stamps = append(stamps, e.Stamp())
			return len(stamps) < limit
		})
	})
	return stamps, err
}

// Pages yields the whole index, a part at a time. An error ends it.
func (d *Items) Pages() iter.Seq2[[]item.Stamp, error] {
	return func(yield func([]item.Stamp, error) bool) {
		const pageSize = 4096
		for q := (index.Query{Keys: item.All}); ; {
			page, err := d.List(q, pageSize)
			if !yield(page, err) || err != nil || len(page) < pageSize {
				return
			}
			q.From = page[len(page)-1].Key.Next()
		}
	}
}

// Read returns an item. If only its payload is damaged, the result has its commit.
func (d *Items) Read(k item.Key) (item.Stored, error) {
	stored := item.Stored{Key: k}
	err := d.view(func(_ State, tree index.Tree) error {
		e, err := tree.Get(k)
		if stored.Commit = e.Commit; err != nil || e.Size == 0 {
			return err
		}
		stored.Payload, err = PayloadOf(tree.Reader, e)
		return err
	})
	return stored, err
}

// Remote reports whether each read may cost a round trip, which [Items.Prefetch] saves.
func (d *Items) Remote() bool {
	_, remote := d.store.(kv.Remote)
	return remote
}

// Prefetch makes reading or writing some items take few round trips.
func (d *Items) Prefetch(keys []item.Key) {
	remote, ok := d.store.(kv.Remote)
	if !ok {
		return
	}
	remote.Prefetch(func(r kv.Reader) {
		state, err := ReadState(r)
		tree := index.Tree{Root: state.Index, Reader: r, Cache: d.nodes}
		for i := 0; i < len(keys) && err == nil; i++ {
			// A blob's key needs no index, and even a chunk that is absent is written into one.
			if at := addressOf(keys[i]); at.framed {
				_, _ = r.Get(at.bucket, at.key)
			}
			if e, err := tree.Get(keys[i]); err == nil && e.Size > 0 && !Framed(e.Key.Kind()) {
				for segment := range seal.Segments(e.Size) {
					_, _ = r.Get(BucketOf(e.Key.Kind()), SealKey(e.Key, segment))
				}
			}
		}
	})
}

// PayloadOf returns the payload that an entry of the index describes.
func PayloadOf(r kv.Reader, e index.Entry) ([]byte, error) {
	v, err := ReadValue(r, e.Key)
	if err != nil {
		return nil, err
	}
	if v.Commit != e.Commit || len(v.Payload) != e.Size || seal.Sum(v.Payload) != e.Sum {
		return nil, errs.Corrupt("stale value: the one from commit %d is missing", e.Commit)
	}
	return v.Payload, nil
}

// ReadValue returns a copy of what is at an item's address, intact but not
// checked against the index.
func ReadValue(r kv.Reader, k item.Key) (seal.Value, error) {
	at := addressOf(k)
	if !at.framed {
		return seal.Get(r, at.bucket, byte(k.Kind()), at.key)
	}
	data, err := r.Get(at.bucket, at.key)
	if err != nil {
		return seal.Value{}, err
	}
	v, err := blob.Blob{Kind: byte(k.Kind()), Key: at.key, Data: data}.Frame(at.slot)
	v.Payload = bytes.Clone(v.Payload)
	return v, err
}
