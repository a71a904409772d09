// Package bulk writes a whole world into a new file: sorted, checked by reading
// it back, and only then given its name. Every rewrite of a world ends here.
package bulk

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"iter"

	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/epoch"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
)

// A World is everything that a file holds.
type World struct {
	Header disk.Header
	Epochs epoch.List
	Head   uint64
	// Horizon, which may be nil, is asked after Items have been read.
	Horizon func() (uint64, error)
	// Items are in order, and may be nil. Deletions are not written: they raise
	// the horizon instead.
	Items iter.Seq2[item.Stored, error]
}

// Empty returns a world that nothing has been done to.
func Empty(h disk.Header) World { return World{Header: h, Epochs: epoch.List{}.Extend(0)} }

// After returns a world with no items that is at some commit. No cursor of another
// world is one of its own, and it knows of no deletion up to that commit.
func After(h disk.Header, commit uint64) World {
	w := Empty(h)
	w.Head, w.Horizon = commit, func() (uint64, error) { return commit, nil }
	w.Items = func(func(item.Stored, error) bool) {}
	return w
}

const (
	indexCacheBytes = 4 << 20
	// A batch ends between regions once it has batchBytes, so that keys reach the
	// storage engine in order and fill its pages.
	batchBytes    = 4 << 20
	maxBatchBytes = 32 << 20
)

// A Stage is a directory in which to write a file, and the means to publish that at a
// destination. Package backend has one for each kind of destination.
type Stage interface {
	Path(name string) string
	Publish(name string) error
	Dest() string
}

// Publish writes w in s, as [WriteFile] does, and gives it its name.
func Publish(ctx context.Context, s Stage, w World, step func()) error {
	const name = "new.db"
	if err := WriteFile(ctx, s.Path(name), w, step); err != nil {
		return fmt.Errorf("writing %s: %w", s.Dest(), err)
	}
	return s.Publish(name)
}

// WriteFile writes w to a new file at path and reads it back. It does not sync.
// Step, which may be nil, is called for each item, once in each of the two passes.
func WriteFile(ctx context.Context, path string, w World, step func()) error {
	if step == nil {
		step = func() {}
	}
	store, err := boltkv.Create(path, boltkv.Options{NoSync: true})
	if err != nil {
		return err
	}
	written, err := Write(ctx, store, w, step)
	if err := errors.Join(err, store.Close()); err != nil {
		return err
	}
	if store, err = boltkv.Open(path, boltkv.Options{ReadOnly: true}); err != nil {
		return err
	}
	found, err := readBack(ctx, store, step)
	if err == nil && !bytes.Equal(found, written) {
		err = errors.New("it does not hold what was written")
	}
	if err := errors.Join(err, store.Close()); err != nil {
		return fmt.Errorf("checking the new file: %w", err)
	}
	return nil
}

// Write writes w to an empty store, and returns a digest of its items.
func Write(ctx context.Context, store kv.Store, w World, step func()) ([]byte, error) {
	var b kv.Batch
	disk.Format(&b, w.Header)
	journal.PutEpochs(&b, w.Epochs.UpTo(w.Head))
	journal.PutHead(&b, w.Head, w.Epochs)
	if err := store.Apply(b); err != nil {
		return nil, err
	}
	digest := sha256.New()
	if w.Items == nil {
		return digest.Sum(nil), nil
	}
	var horizon uint64
	out := batcher{items: disk.New(store, indexCacheBytes)}
	// Record the checkpoint first. Salvage may use an earlier state of the file, and
	// would take a checkpoint behind the head for a lost journal.
	if err := out.items.Advance(w.Head, 0, nil); err != nil {
		return nil, err
	}
	for it, err := range w.Items {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		if it.Payload == nil {
			horizon = max(horizon, it.Commit)
			continue
		}
		if err := w.Header.Version.Check(it.Key); err != nil {
			return nil, err
		}
		step()
		hashItem(digest, it)
		if err := out.add(it); err != nil {
			return nil, err
		}
	}
	if err := out.flush(); err != nil {
		return nil, err
	}
	if w.Horizon != nil {
		inherited, err := w.Horizon()
		if err != nil {
			return nil, err
		}
		horizon = max(horizon, inherited)
	}
	return digest.Sum(nil), out.items.Advance(w.Head, horizon, nil)
}

type batcher struct {
	items   *disk.Items
	pending []item.Stored
	bytes   int
}

func (b *batcher) add(it item.Stored) (err error) {
	if b.bytes > maxBatchBytes || b.bytes > batchBytes && !sameRegions(b.pending[len(b.pending)-1].Key, it.Key) {
		err = b.flush()
	}
	const overhead = 128
	b.pending, b.bytes = append(b.pending, it), b.bytes+overhead+len(it.Payload)
	return err
}

func sameRegions(a, b item.Key) bool {
	p, q := a.Place().Region, b.Place().Region
	return a.Kind() == b.Kind() && a.Kind().Spatial() && a.Dimension() == b.Dimension() && p.X == q.X && p.Z == q.Z
}

func (b *batcher) flush() error {
	for len(b.pending) > 0 {
		n, err := b.items.Write(b.pending, 2*maxBatchBytes)
		if err != nil {
			return err
		}
		b.pending = b.pending[n:]
	}
	b.pending, b.bytes = nil, 0
	return nil
}

func hashItem(h hash.Hash, it item.Stored) {
	key := it.Key.Append(nil)
	header := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(key))), uint64(len(it.Payload)))
	h.Write(append(binary.AppendUvarint(header, it.Commit), key...))
	h.Write(it.Payload)
}

func readBack(ctx context.Context, store kv.Store, step func()) ([]byte, error) {
	items, digest := disk.New(store, indexCacheBytes), sha256.New()
	for page, err := range items.Pages() {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		for _, stamp := range page {
			it, err := items.Read(stamp.Key)
			if err != nil {
				return nil, stamp.Key.Wrap(err)
			}
			step()
			hashItem(digest, it)
		}
	}
	return digest.Sum(nil), nil
}
