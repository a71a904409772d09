// Package overlay stores a fork: its own items, over one commit of its template.
//
// Every commit of the fork comes after that one. So an item that the fork has stored, or
// has a tombstone for, hides the template's, and all others are the template's.
package overlay

import (
	"fmt"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// Items are the stored items of a fork. Any number of goroutines may read while one writes.
type Items struct {
	own     *disk.Items
	written atomic.Bool // own may have items; most forks end before their first checkpoint
	base    snapshot.Loader
	forked  uint64 // the commit that base has

	tombstonesLeft uint64 // by the last search for some to drop
}

// New returns own, which has no items yet, over base, which has the commit forked.
func New(own *disk.Items, base snapshot.Loader, forked uint64) *Items {
	return &Items{own: own, base: base, forked: forked}
}

func inTemplate(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("in the template: %w", err)
}

// Read implements [snapshot.Source].
func (o *Items) Read(k item.Key) (item.Stored, error) {
	if stored, found, err := o.readOwn(k); found || err != nil {
		return stored, err
	}
	stored, err := o.base.Read(k)
	return stored, inTemplate(err)
}

// Load implements [snapshot.Loader].
func (o *Items) Load(k item.Key) (snapshot.Loaded, error) {
	stored, found, err := o.readOwn(k)
	loaded := snapshot.Loaded{Commit: stored.Commit}
	switch {
	case err != nil:
	case found:
		loaded.Value, err = item.Decode(k.Kind(), stored.Payload)
	default:
		loaded, err = o.base.Load(k)
		err = inTemplate(err)
	}
	return loaded, err
}

func (o *Items) readOwn(k item.Key) (stored item.Stored, found bool, err error) {
	if o.written.Load() {
		stored, err = o.own.Read(k)
	}
	return stored, stored.Commit > o.forked, err
}

// Stat implements [snapshot.Source].
func (o *Items) Stat(k item.Key) (item.Stamp, error) {
	if o.written.Load() {
		if stamp, err := o.own.Stat(k); stamp.Commit > o.forked || err != nil {
			return stamp, err
		}
	}
	stamp, err := o.base.Stat(k)
	return stamp, inTemplate(err)
}

// List implements [snapshot.Source].
func (o *Items) List(q index.Query, limit int) ([]item.Stamp, error) {
	own, err := o.own.List(q, limit)
	if err != nil {
		return nil, err
	}
	if q.Since > 0 && q.Since >= o.forked {
		return own, nil
	}
	base, err := o.base.List(q, limit)
	var merged []item.Stamp
	// Nothing is known beyond the end of a list that failed.
	for len(merged) < limit && (len(base) > 0 || len(own) > 0 && err == nil) {
		if len(own) == 0 || len(base) > 0 && base[0].Key.Compare(own[0].Key) < 0 {
			merged, base = append(merged, base[0]), base[1:]
			continue
		}
		if len(base) > 0 && base[0].Key == own[0].Key {
			base = base[1:]
		}
		merged, own = append(merged, own[0]), own[1:]
	}
	if len(merged) == limit {
		return merged, nil
	}
	return merged, inTemplate(err)
}

// Horizon implements [snapshot.Source]. A fork's starts at the commit that it was forked
// from, so the template's never matters.
func (o *Items) Horizon() (uint64, error) { return o.own.Horizon() }
