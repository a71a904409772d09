// Package checkpoint folds the journal into the stored items, in the background
// and in slices, and slows writers that outrun it.
package checkpoint

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/parallel"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/kv"
)

const (
	// sliceBytes is about how much one batch writes. The storage engine has one
	// writer, so this is how long a commit may be kept waiting.
	sliceBytes = 64 << 10
	// remoteSliceBytes takes about as long to send as a round trip does.
	remoteSliceBytes = 512 << 10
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
	since  uint64 // the last checkpoint
	urgent bool

	next    item.Key
	drained bool             // there is nothing from next on
	listed  []cache.Dirty    // unsaved, and not yet encoded
	ready   []cache.Prepared // encoded, and not yet written
	begun   int              // how many of ready the cache has been told are being saved

	aside     journal.Aside
	abandoned []item.Key // whose edits this pass has added to aside
}

// done reports whether every item has been encoded.
func (p *pass) done() bool { return p.drained && len(p.listed) == 0 }

// checkpoint runs one pass, and reports whether there was anything to do.
func (w *Writer) checkpoint(ctx context.Context, urgent bool) (bool, error) {
	pin, offset := w.Log.PinDurable()
	defer w.Cache.Release(pin)
	state, err := w.Disk.State()
	if err != nil || state.Checkpoint == pin.Commit() {
		return false, err
	}
	if err := w.Log.Journal.Settle(); err != nil {
		return false, err
	}
	p := pass{Writer: w, snap: snapshot.Snapshot{Cache: w.Cache, Source: w.Disk, Pin: pin}, since: state.Checkpoint, urgent: urgent, aside: maps.Clone(w.Aside)}
	for !p.done() || len(p.ready) > 0 {
		if err := errors.Join(ctx.Err(), p.step(), w.Cache.TrimViews(w.SnapshotBytes)); err != nil {
			return false, err
		}
	}
	err = w.Log.Journal.Drop(pin.Commit(), func(finish kv.Batch) error {
		p.aside.Put(&finish)
		return w.Disk.Advance(pin.Commit(), 0, finish)
	})
	if err != nil {
		return false, err
	}
	w.Aside = nil
	for _, k := range p.abandoned {
		w.Logger.Error("set aside edits to damaged data", "place", k.String())
		w.Cache.Abandon(k, pin.Commit())
	}
	w.Log.Dropped(offset)
	// Tombstones are only a cost, so damage elsewhere in the index is no reason to fail.
	if err := w.Disk.DropTombstones(w.Cache.OldestPin()); !errors.Is(err, errs.ErrCorrupt) {
		return true, err
	}
	return true, nil
}

// hurried reports whether anyone is waiting for the pass.
func (p *pass) hurried() bool { return p.urgent || p.waiting.Load() }

// pace returns the size of a slice, and how many cores to encode on. Half of them
// are left to the game, unless it is waiting.
func (p *pass) pace() (budget, workers int) {
	if p.hurried() {
		return int(min(max(p.DirtyBytes/8, sliceBytes), urgentSliceBytes)), parallel.Workers()
	}
	if p.Prefetch != nil {
		return remoteSliceBytes, max(1, parallel.Workers()/2)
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
	if !p.done() && bytes < budget && len(p.ready) < 8*pageItems {
		return p.encode(workers)
	}
	// A blob is written once if its items wait for the rest of them.
	count := len(p.ready)
	for !p.done() && count > 0 && disk.SameBlobs(p.ready[count-1].Key, p.ready[len(p.ready)-1].Key) {
		count--
	}
	if count == 0 {
		count = len(p.ready)
	}
	return p.write(p.ready[:count], budget)
}

// list finds the next unsaved items.
func (p *pass) list() error {
	page, err := p.Cache.Dirty(p.snap.Pin, item.All, p.next, pageItems)
	if p.drained = len(page) < pageItems; len(page) > 0 {
		p.next = page[len(page)-1].Key.Next()
	}
	p.listed = slices.DeleteFunc(page, func(d cache.Dirty) bool { return !d.Unsaved })
	if p.Prefetch != nil {
		keys := make([]item.Key, len(p.listed))
		for i, d := range p.listed {
			keys[i] = d.Key
		}
		p.Prefetch(keys)
	}
	return err
}

// take returns the listed items to encode together. Components that must be read
// from disk can be of any size, so it takes only one of those for each worker.
func (p *pass) take(workers int) (page []cache.Dirty) {
	n := 0
	for ; n < len(p.listed) && workers > 0; n++ {
		if d := p.listed[n]; d.Form == cache.OnDisk && !disk.Framed(d.Key.Kind()) {
			workers--
		}
	}
	page, p.listed = p.listed[:n], p.listed[n:]
	return page
}

func (p *pass) encode(workers int) error {
	if len(p.listed) == 0 {
		if err := p.list(); err != nil {
			return err
		}
	}
	page := p.take(workers)
	items, damaged := make([]cache.Prepared, len(page)), make([]bool, len(page))
	err := parallel.For(len(page), workers, func(i int) (err error) {
		snap := p.snap
		if !p.hurried() {
			parallel.Yield()
		}
		items[i], err = snap.Prepare(page[i].Key)
		if damaged[i] = errors.Is(err, errs.ErrCorrupt); damaged[i] {
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	for i, it := range items {
		if !damaged[i] {
			p.ready = append(p.ready, it)
		} else if err := p.setAside(it.Key); err != nil {
			return err
		}
	}
	clear(page)
	return nil
}

// setAside keeps, for salvage, the edits to an item whose base has been damaged
// since they were made.
func (p *pass) setAside(k item.Key) error {
	v, err := p.Cache.Find(k, p.snap.Pin)
	if err != nil {
		return err
	}
	for commit, edits := range v.At(p.snap.Pin).Delta.After(p.since).All() {
		p.aside.Add(commit, journal.Entry{Key: k, Edits: edits})
	}
	p.abandoned = append(p.abandoned, k)
	return nil
}

// write stores one slice from the start of items, which is the start of p.ready.
func (p *pass) write(items []cache.Prepared, budget int) error {
	stored := make([]item.Stored, len(items))
	for i, it := range items {
		if i >= p.begun && p.Cache.BeginSave(it) {
			old, err := p.Disk.Read(it.Key)
			if err != nil && !errors.Is(err, errs.ErrCorrupt) {
				return it.Key.Wrap(err)
			}
			p.Cache.Preserve(old, err != nil)
		}
		stored[i] = it.Stored
	}
	n, err := p.Disk.Write(stored, budget)
	if err != nil {
		return err
	}
	p.Cache.Saved(items[:n])
	clear(items[:n])
	p.ready, p.begun = p.ready[n:], max(p.begun, len(items))-n
	p.progress.announce(nil)
	return nil
}
