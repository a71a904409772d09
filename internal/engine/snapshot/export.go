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

// Prepare returns an item with its payload, ready to be stored. Heights are resolved
// first, as far as damage allows.
func (s *Snapshot) Prepare(k item.Key) (cache.Prepared, error) {
	state, err := s.read(k)
	return s.prepare(k, state, err)
}

// prepare is Prepare, given what read returned.
func (s *Snapshot) prepare(k item.Key, state cache.State, err error) (cache.Prepared, error) {
	it := cache.Prepared{Stored: item.Stored{Key: k, Commit: state.Commit}}
	if err == nil && state.Delta.Empty() {
		if it.Payload = state.Payload; it.Payload != nil && k.Kind() != item.Heights {
			return it, nil
		}
	}
	var value item.Value
	if err == nil {
		value, err = fold(k, state)
	}
	if k.Kind() == item.Heights && errors.Is(err, errs.ErrCorrupt) && !state.Delta.Empty() {
		value, err = heights.Unknown(), nil // heights follow from the cells
	}
	if err != nil {
		return it, err
	}
	if patch := item.As[*heights.Patch](value); patch != nil {
		resolved, err := surface.Patch(s, k, patch)
		if err != nil && !errors.Is(err, errs.ErrCorrupt) {
			return it, err
		}
		if resolved == nil {
			value, it.Payload = nil, nil
		} else if resolved != patch {
			value, it.Payload = resolved, nil
		}
	}
	if state.Form == cache.Loaded {
		it.Value = value
	}
	if it.Payload == nil {
		it.Payload, err = item.Encode(k.Kind(), value)
	}
	return it, k.Wrap(err)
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
	state, err := s.read(k)
	if err == nil && state.Payload == nil && state.Value != nil && k.Kind() != item.Heights {
		// Reading is cheaper than encoding, if the disk has this very version.
		if stored, err := s.Source.Read(k); err == nil && stored.Commit == state.Commit {
			return stored, nil
		}
	}
	it, err := s.prepare(k, state, err)
	return it.Stored, err
}

// Stepper returns a function that reports one more step to progress, which may
// be nil. The total is steps times the number of items in keys written after since.
func (s *Snapshot) Stepper(ctx context.Context, keys item.Range, since uint64, steps int64, progress func(done, total int64)) (func(), error) {
	if progress == nil {
		return func() {}, nil
	}
	var done, total int64
	for stamp, err := range s.Changes(keys, since) {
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
