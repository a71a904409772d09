package disk

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/voxeldb/voxeldb/internal/format/blob"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// update applies, atomically, the batch and the state that fn prepares. The
// preparing is a read, so it holds up no other writer of the storage engine.
func (d *Items) update(fn func(*State, index.Tree, *kv.Batch) error) error {
	var b kv.Batch
	err := d.view(func(state State, tree index.Tree) error {
		err := fn(&state, tree, &b)
		state.put(&b)
		return err
	})
	if err != nil {
		return err
	}
	return d.store.Apply(b)
}

// Write stores a prefix of items, which are sorted, in one atomic batch of about
// budget bytes, and returns its length. A nil payload leaves a tombstone.
func (d *Items) Write(items []item.Stored, budget int) (n int, err error) {
	err = d.update(func(state *State, tree index.Tree, b *kv.Batch) error {
		w := writer{tree: tree, batch: b, blobs: map[blobID]*rewrite{}}
		for n = 0; n < len(items) && (n == 0 || w.bytes < budget || SameBlobs(items[n-1].Key, items[n].Key) && w.bytes < 4*budget); n++ {
			if err := w.add(items[n]); err != nil {
				return items[n].Key.Wrap(err)
			}
		}
		w.finishBlobs()
		slices.SortStableFunc(*b, func(x, y kv.Op) int {
			return cmp.Or(cmp.Compare(x.Bucket, y.Bucket), bytes.Compare(x.Key, y.Key))
		})
		state.Index, err = tree.Update(b, w.entries)
		return err
	})
	return n, err
}

// SameBlobs reports whether two items are in the same column of blobs, so that
// writing them apart may write a blob twice.
func SameBlobs(a, b item.Key) bool {
	if a.Kind() != b.Kind() || a.Dimension() != b.Dimension() || a.Kind() != item.Cells && a.Kind() != item.Heights {
		return false
	}
	p, q := a.Place(), b.Place()
	return p.Region.X == q.Region.X && p.Region.Z == q.Region.Z && (p.Part == q.Part || a.Kind() == item.Heights)
}

type blobID struct{ bucket, key string }

type rewrite struct {
	old     blob.Blob
	changes []blob.Change
}

type writer struct {
	tree    index.Tree
	batch   *kv.Batch
	blobs   map[blobID]*rewrite
	entries []index.Entry
	bytes   int
}

func (w *writer) add(it item.Stored) error {
	const entryBytes = 32
	w.bytes += entryBytes + len(it.Key.Name()) + len(it.Payload)
	w.entries = append(w.entries, index.Entry{Key: it.Key, Commit: it.Commit, Size: len(it.Payload), Sum: seal.Sum(it.Payload)})
	at := addressOf(it.Key)
	if at.framed {
		return w.addFrame(at, it)
	}
	old, err := w.tree.Get(it.Key)
	if err != nil {
		return err
	}
	kept := 0
	if it.Payload != nil {
		kept = seal.Put(w.batch, at.bucket, at.key, seal.Value{Kind: byte(it.Key.Kind()), Commit: it.Commit, Payload: it.Payload})
	}
	if old.Size > 0 {
		seal.Delete(w.batch, at.bucket, at.key, kept, seal.Segments(old.Size))
	}
	return nil
}

func (w *writer) addFrame(at address, it item.Stored) error {
	id := blobID{at.bucket, string(at.key)}
	r := w.blobs[id]
	if r == nil {
		data, err := w.tree.Reader.Get(at.bucket, at.key)
		if err != nil {
			return err
		}
		r = &rewrite{old: blob.Blob{Kind: byte(it.Key.Kind()), Key: at.key, Data: data}}
		w.blobs[id] = r
		w.bytes += len(data)
	}
	r.changes = append(r.changes, blob.Change{Slot: at.slot, Commit: it.Commit, Payload: it.Payload})
	return nil
}

func (w *writer) finishBlobs() {
	for id, r := range w.blobs {
		if data := r.old.With(r.changes); len(data) > 0 {
			w.batch.Put(id.bucket, r.old.Key, data)
		} else if r.old.Data != nil {
			w.batch.Delete(id.bucket, r.old.Key)
		}
	}
}

// Advance records that every change up to a commit is stored and that
// deletions up to horizon may be forgotten, atomically with the writes in also.
func (d *Items) Advance(checkpoint, horizon uint64, also kv.Batch) error {
	return d.update(func(state *State, _ index.Tree, b *kv.Batch) error {
		state.Checkpoint, state.Horizon = checkpoint, max(state.Horizon, horizon)
		*b = append(*b, also...)
		return nil
	})
}
