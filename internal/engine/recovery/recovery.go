// Package recovery replays the journal of a world that was not closed.
package recovery

import (
	"bytes"
	"errors"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/commit"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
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
		if err := r.settleHeights(k, t); err != nil {
			return Result{}, k.Wrap(err)
		}
		if t.changed {
			r.Changes = append(r.Changes, cache.Change{Key: k, Commit: t.commit, Value: t.value, Payload: t.payload})
		}
		if t.damaged {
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

// A target is an item that the journal mentions. It stays packed whenever it could
// have been in the cache that was lost, and so takes no more memory than it did.
type target struct {
	commit   uint64 // of the content, or at first of what is stored
	value    item.Value
	payload  item.Packed // instead of value
	changed  bool
	damaged  bool    // only a whole new value can change it
	unlisted bool    // the index is damaged there, so nothing can
	written  written // under it, if it is heights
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

// load reads t's stored payload, unless the journal has given it a newer one.
func (r *replay) load(k item.Key, t *target) error {
	if t.changed || t.damaged {
		return nil
	}
	stored, err := r.items.Read(k)
	t.payload = stored.Payload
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
	case e.Edits.Replaces():
		err = t.replace(e)
	default:
		if err = r.load(e.Key, t); err == nil && !t.damaged {
			err = t.edit(e)
		}
		if err != nil || t.damaged {
			return false, err
		}
	}
	t.commit, t.changed, t.damaged = number, true, false
	return true, err
}

func (t *target) replace(e journal.Entry) error {
	v, err := e.Edits.Apply(e.Key.Kind(), nil)
	if t.value, t.payload = nil, nil; v != nil {
		t.payload = bytes.Clone(e.Edits.Payload())
	}
	return err
}

func (t *target) edit(e journal.Entry) (err error) {
	if t.payload != nil && e.Key.Kind() == item.Cells {
		if amended, ok := e.Edits.Amend(t.payload); ok {
			t.payload = amended
			return nil
		}
	}
	if t.unpack(e.Key.Kind()); !t.damaged {
		t.value, err = e.Edits.Apply(e.Key.Kind(), t.value)
	}
	return err
}

func (t *target) unpack(kind item.Kind) {
	if t.payload == nil {
		return
	}
	v, err := item.Decode(kind, t.payload)
	if t.damaged = err != nil; !t.damaged {
		t.value, t.payload = v, nil
	}
}
