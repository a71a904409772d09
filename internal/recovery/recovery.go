// Package recovery replays the journal of a world that was not closed.
package recovery

import (
	"errors"

	"github.com/voxeldb/voxeldb/internal/cache"
	"github.com/voxeldb/voxeldb/internal/commit"
	"github.com/voxeldb/voxeldb/internal/disk"
	"github.com/voxeldb/voxeldb/internal/errs"
	"github.com/voxeldb/voxeldb/internal/heights"
	"github.com/voxeldb/voxeldb/internal/item"
	"github.com/voxeldb/voxeldb/internal/journal"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// A Result is what a journal adds to the stored items.
type Result struct {
	Changes      []cache.Change
	JournalBytes int64
	// Aside saves the entries whose items were too damaged to take them. It
	// must be applied with whatever drops the journal.
	Aside   kv.Batch
	Damaged []item.Key
}

// Replay reads the commits after checkpoint, up to head. It writes nothing.
func Replay(store kv.Store, items *disk.Items, checkpoint, head uint64) (Result, error) {
	r := replay{items: items, targets: map[item.Key]*target{}}
	if err := journal.Replay(store, checkpoint, head, r.record); err != nil {
		return Result{}, err
	}
	for k, t := range r.targets {
		switch {
		case t.changed:
			r.Changes = append(r.Changes, cache.Change{Key: k, Commit: t.commit, Value: t.value})
		case t.damaged:
			r.Damaged = append(r.Damaged, k)
		}
	}
	return r.Result, nil
}

type replay struct {
	Result
	items   *disk.Items
	targets map[item.Key]*target
}

// A target is an item that the journal mentions.
type target struct {
	commit   uint64 // of value, or at first of what is stored
	value    item.Value
	changed  bool
	damaged  bool // only a whole new value can change it
	unlisted bool // the index is damaged there, so nothing can
}

func (r *replay) record(number uint64, rec journal.Record) error {
	r.JournalBytes += commit.Cost(rec)
	var aside journal.Record
	for e, err := range rec.Entries() {
		if err != nil {
			return err
		}
		applied, err := r.entry(number, e)
		if err == nil && e.Key.Kind() == item.Cells {
			err = r.forgetHeights(number, e)
		}
		if err != nil {
			return e.Key.Wrap(err)
		}
		if !applied {
			aside = aside.Append(e)
		}
	}
	if aside != nil {
		journal.PutAside(&r.Aside, number, aside)
	}
	return nil
}

// target returns the target of k, which starts with only its stored commit.
func (r *replay) target(k item.Key) (*target, error) {
	t := r.targets[k]
	if t == nil {
		stamp, err := r.items.Stat(k)
		if err != nil && !errors.Is(err, errs.ErrCorrupt) {
			return nil, err
		}
		t = &target{commit: stamp.Commit, damaged: err != nil, unlisted: err != nil}
		r.targets[k] = t
	}
	return t, nil
}

// load reads t's stored value, unless the journal has given it a newer one.
func (r *replay) load(k item.Key, t *target) error {
	if t.changed || t.damaged {
		return nil
	}
	stored, err := r.items.Read(k)
	if err == nil {
		t.value, err = item.Decode(k.Kind(), stored.Payload)
	}
	if t.damaged = errors.Is(err, errs.ErrCorrupt); t.damaged {
		return nil
	}
	return err
}

func (r *replay) entry(number uint64, e journal.Entry) (applied bool, err error) {
	t, err := r.target(e.Key)
	switch {
	case err != nil || t.unlisted:
		return false, err
	case t.commit >= number:
		return true, nil // an interrupted checkpoint has stored it
	case !e.Edits.Replaces():
		if err := r.load(e.Key, t); err != nil || t.damaged {
			return false, err
		}
	}
	t.value, err = e.Edits.Apply(e.Key.Kind(), t.value)
	t.commit, t.changed, t.damaged = number, true, false
	return true, err
}

// forgetHeights marks as unresolved every column that a write to a chunk may
// have changed. It is needed even if the chunk itself is already stored.
func (r *replay) forgetHeights(number uint64, e journal.Entry) error {
	k := item.Above(e.Key.Pos())
	t, err := r.target(k)
	if err != nil || t.unlisted || !t.changed && t.commit >= number {
		return err
	}
	if !t.changed {
		if err := r.load(k, t); err != nil {
			return err
		}
		if t.value = item.Clone(item.Heights, t.value); t.damaged {
			t.value = heights.Unknown()
		}
	}
	for b := range e.Edits.Boxes() {
		t.value.(*heights.Patch).Forget(b, e.Key.Pos().Origin().Y)
	}
	t.commit, t.changed, t.damaged = number, true, false
	return nil
}
