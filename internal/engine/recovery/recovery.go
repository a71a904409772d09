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
)

// A Result is what a journal adds to the stored items.
type Result struct {
	Items        []cache.Replayed
	JournalBytes int64
	// Aside has the entries whose items were too damaged to take them. It must be
	// stored with whatever drops the journal.
	Aside   journal.Aside
	Damaged []item.Key
}

// Replay reads the commits after checkpoint. It writes nothing.
func Replay(j journal.Journal, items *disk.Items, checkpoint uint64) (Result, error) {
	r := replay{items: items, targets: map[item.Key]*target{}}
	if err := j.Replay(checkpoint, r.record); err != nil {
		return Result{}, err
	}
	for k, t := range r.targets {
		if err := r.settleHeights(k, t); err != nil {
			return Result{}, k.Wrap(err)
		}
		if t.changed {
			r.Items = append(r.Items, t.Replayed)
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

// A target is an item that the journal mentions. It is kept as a payload and edits,
// never decoded, so replay takes about as much memory as the journal.
type target struct {
	cache.Replayed // until it has changed, Commit is that of what is stored
	changed        bool
	damaged        bool    // only a whole new value can change it
	unlisted       bool    // the index is damaged there, so nothing can
	written        written // under it, if it is heights
}

func (r *replay) record(number uint64, rec journal.Record) error {
	r.JournalBytes += commit.Cost(rec)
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
			r.Aside.Add(number, e)
		}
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
		t = &target{Replayed: cache.Replayed{Key: k, Commit: stamp.Commit}, damaged: err != nil, unlisted: err != nil}
		r.targets[k] = t
	}
	return t, nil
}

// read returns t's stored payload, or notes that it is damaged.
func (r *replay) read(t *target) ([]byte, error) {
	stored, err := r.items.Read(t.Key)
	if errors.Is(err, errs.ErrCorrupt) {
		t.damaged, err = true, nil
	}
	return stored.Payload, err
}

func (r *replay) entry(number uint64, e journal.Entry) (applied bool, err error) {
	t, err := r.target(e.Key)
	switch {
	case err != nil || t.unlisted:
		return false, err
	case t.Commit >= number:
		return true, nil // an interrupted checkpoint has stored it
	case e.Edits.Replaces():
		if t.Replaced, t.Payload, t.Edits = number, nil, nil; !e.Edits.Deletes() {
			t.Payload = bytes.Clone(e.Edits.Payload())
		}
	default:
		if !t.changed && !t.damaged {
			_, err = r.read(t)
		}
		if err != nil || t.damaged {
			return false, err
		}
		t.Edits = append(t.Edits, e.Edits...)
	}
	t.Commit, t.changed, t.damaged = number, true, false
	return true, e.Edits.Check(e.Key.Kind())
}
