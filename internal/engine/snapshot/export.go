package snapshot

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/surface"
	"github.com/voxeldb/voxeldb/internal/format/heights"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// Prepare returns a version that s sees with its payload, ready to be stored.
// Heights are resolved first, as far as damage allows.
func (s *Snapshot) Prepare(k item.Key, v cache.Version) (change cache.Change, err error) {
	if v.Payload != nil && k.Kind() != item.Heights {
		return cache.Change{Key: k, Commit: v.Commit, Payload: v.Payload}, nil
	}
	change = cache.Change{Key: k, Commit: v.Commit, Value: v.Value, Payload: v.Payload}
	if v.Form == cache.Encoded {
		if change.Value, err = item.Decode(k.Kind(), v.Payload); err != nil {
			return change, k.Wrap(err)
		}
	}
	if patch := item.As[*heights.Patch](change.Value); patch != nil {
		resolved, err := surface.Patch(s, k, patch)
		if err != nil && !errors.Is(err, errs.ErrCorrupt) {
			return change, err
		}
		if resolved == nil {
			change.Value, change.Payload = nil, nil
		} else if resolved != patch {
			change.Value, change.Payload = resolved, nil
		}
	}
	if change.Payload == nil {
		change.Payload, err = item.Encode(k.Kind(), change.Value)
	}
	return change, k.Wrap(err)
}

// ExportChanges yields, in their stored form, the items that [Snapshot.Changes]
// lists. What is on disk is not recompressed. An error ends it.
func (s *Snapshot) ExportChanges(keys item.Range, since uint64) iter.Seq2[item.Stored, error] {
	return func(yield func(item.Stored, error) bool) {
		for stamp, err := range s.Changes(keys, since) {
			it := item.Stored{Key: stamp.Key, Commit: stamp.Commit}
			if stamp.Exists {
				it, err = s.export(stamp.Key)
			}
			if !yield(it, err) || err != nil {
				return
			}
		}
	}
}

func (s *Snapshot) export(k item.Key) (item.Stored, error) {
	v, err := s.Version(k)
	if err != nil {
		return item.Stored{Key: k, Commit: v.Commit}, err
	}
	if v.Form == cache.Loaded && v.Payload == nil && v.Value != nil && k.Kind() != item.Heights {
		// Reading is cheaper than encoding, if the disk has this very version.
		if stored, err := s.Disk.Read(k); err == nil && stored.Commit == v.Commit {
			return stored, nil
		}
	}
	change, err := s.Prepare(k, v)
	return item.Stored{Key: k, Commit: change.Commit, Payload: change.Payload}, err
}

// Stepper returns a function that reports one more step to progress, which may
// be nil. The total is steps times the number of items written after since.
func (s *Snapshot) Stepper(ctx context.Context, since uint64, steps int64, progress func(done, total int64)) (func(), error) {
	if progress == nil {
		return func() {}, nil
	}
	var done, total int64
	for stamp, err := range s.Changes(item.All, since) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if stamp.Exists {
			total += steps
		}
	}
	return func() {
		done++
		progress(min(done, total), total)
	}, nil
}
