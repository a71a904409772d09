// Package checkpoint folds the journal into the stored items, in the background
// and in slices, and slows writers that outrun it.
package checkpoint

import (
	"context"
	"errors"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/parallel"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
)

const (
	// sliceBytes is about how much one batch writes. The storage engine has one
	// writer, so this is how long a commit may be kept waiting.
	sliceBytes = 64 << 10
	// urgentSliceBytes saves syncs when writers are waiting anyway, if the cache is large.
	urgentSliceBytes = 4 << 20
	// pageItems is how many items are encoded at a time.
	pageItems = 256
)

// A pass is one checkpoint: it stores everything as of one durable commit, and
// then, atomically, records that commit and drops the journal up to it. A crash
// before that leaves the journal whole, and replay skips what is already stored.
type pass struct {
	*Writer
	snap   snapshot.Snapshot
	urgent bool

	next    item.Key
	drained bool           // there is nothing from next on
	ready   []cache.Change // encoded, and not yet written
}

// checkpoint runs one pass, and reports whether there was anything to do.
func (w *Writer) checkpoint(ctx context.Context, urgent bool) (bool, error) {
	pin, offset := w.Log.PinDurable()
	defer w.Cache.Release(pin)
	state, err := w.Disk.State()
	if err != nil || state.Checkpoint == pin.Commit() {
		return false, err
	}
	p := pass{Writer: w, snap: snapshot.Snapshot{Cache: w.Cache, Disk: w.Disk, Pin: pin}, urgent: urgent}
	for !p.drained || len(p.ready) > 0 {
		if err := errors.Join(ctx.Err(), p.step(), w.Cache.TrimViews(w.SnapshotBytes)); err != nil {
			return false, err
		}
	}
	finish := slices.Clone(w.Aside)
	journal.DropThrough(&finish, pin.Commit())
	if err := w.Disk.Advance(pin.Commit(), 0, finish); err != nil {
		return false, err
	}
	w.Aside = nil
	w.Log.Dropped(offset)
	// Tombstones are only a cost, so damage elsewhere in the index is no reason to fail.
	if err := w.Disk.DropTombstones(w.Cache.OldestPin()); !errors.Is(err, errs.ErrCorrupt) {
		return true, err
	}
	return true, nil
}

// pace returns the size of a slice, and how many cores to encode on. Half of them
// are left to the game, unless it is waiting.
func (p *pass) pace() (budget, workers int) {
	if p.urgent || p.waiting.Load() {
		return int(min(max(p.DirtyBytes/8, sliceBytes), urgentSliceBytes)), parallel.Workers()
	}
	return sliceBytes, max(1, parallel.Workers()/2)
}

// step encodes more items, or writes a slice once there are enough.
func (p *pass) step() error {
	budget, workers := p.pace()
	bytes := 0
	for _, c := range p.ready {
		bytes += len(c.Payload)
	}
	if !p.drained && bytes < budget && len(p.ready) < 8*pageItems {
		return p.encode(workers)
	}
	// A blob is written once if its items wait for the rest of them.
	count := len(p.ready)
	for !p.drained && count > 0 && disk.SameBlobs(p.ready[count-1].Key, p.ready[len(p.ready)-1].Key) {
		count--
	}
	if count == 0 {
		count = len(p.ready)
	}
	return p.write(p.ready[:count], budget)
}

func (p *pass) encode(workers int) error {
	page, err := p.Cache.Dirty(p.snap.Pin, item.All, p.next, pageItems)
	if p.drained = len(page) < pageItems; err != nil || len(page) == 0 {
		return err
	}
	p.next = page[len(page)-1].Key.Next()
	changes := make([]cache.Change, len(page))
	err = parallel.For(len(page), workers, func(i int) (err error) {
		if snap := p.snap; page[i].Unsaved {
			changes[i], err = snap.Prepare(page[i].Key, page[i].Version)
		}
		return err
	})
	for i, c := range changes {
		if page[i].Unsaved {
			p.ready = append(p.ready, c)
		}
	}
	return err
}

// write stores one slice from the start of changes, which is the start of p.ready.
func (p *pass) write(changes []cache.Change, budget int) error {
	items := make([]item.Stored, len(changes))
	for i, c := range changes {
		if p.Cache.DiskVersionPinned(c.Key) {
			old, err := p.Disk.Read(c.Key)
			if err != nil && !errors.Is(err, errs.ErrCorrupt) {
				return c.Key.Wrap(err)
			}
			p.Cache.Preserve(old, err != nil)
		}
		items[i] = item.Stored{Key: c.Key, Commit: c.Commit, Payload: c.Payload}
	}
	n, err := p.Disk.Write(items, budget)
	if err != nil {
		return err
	}
	p.Cache.Saved(changes[:n])
	clear(changes[:n])
	p.ready = p.ready[n:]
	p.progress.announce(nil)
	return nil
}
