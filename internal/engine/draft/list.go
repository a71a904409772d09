package draft

import (
	"iter"

	"github.com/voxeldb/voxeldb/internal/engine/gaps"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// Keys yields, in order, the items in keys that exist. The draft may change
// meanwhile. An error ends it.
func (d *Draft) Keys(keys item.Range) iter.Seq2[item.Key, error] {
	return gaps.Keys(keys, d.stamps, func() gaps.Recorder { return gapRecorder{&d.gaps} })
}

// stamps merges the keys of the base with the draft's own, and says which exist.
func (d *Draft) stamps(keys item.Range) iter.Seq2[item.Stamp, error] {
	return func(yield func(item.Stamp, error) bool) {
		var from item.Key
		emit := func(k item.Key, exists bool) bool {
			if it := d.items.find(k); it != nil {
				exists = it.exists()
			}
			from = k.Next()
			return yield(item.Stamp{Key: k, Exists: exists}, nil)
		}
		// ownBefore yields the draft's new items below end, or all if end is nil.
		ownBefore := func(end *item.Key) bool {
			for {
				k, ok := first(keys.Select(&d.created, from))
				if !ok || end != nil && k.Compare(*end) >= 0 {
					return true
				}
				if !emit(k, false) {
					return false
				}
			}
		}
		for k, err := range d.base.Keys(keys) {
			if err != nil {
				yield(item.Stamp{}, err)
				return
			}
			if !ownBefore(&k) || !emit(k, true) {
				return
			}
		}
		ownBefore(nil)
	}
}

func first[T any](seq iter.Seq[T]) (v T, ok bool) {
	for v := range seq {
		return v, true
	}
	return v, false
}

// noteCreated makes listings look at k, which the base may not list.
func (d *Draft) noteCreated(k item.Key) {
	if d.created.Add(k); !d.gaps.Empty() {
		d.gaps.Split(k)
	}
}

// splitGapsSince takes out of the gaps every key that undoing m may bring back.
func (d *Draft) splitGapsSince(m mark) {
	if d.gaps.Empty() {
		return
	}
	for _, u := range d.undo[m.undo:] {
		d.gaps.Split(u.item.key)
	}
	for _, it := range d.items.order[m.items:] {
		d.gaps.Split(it.key)
	}
}

// A gapRecorder adds to a draft's gaps, which only ever describe its present state.
type gapRecorder struct{ gaps *gaps.Set }

func (r gapRecorder) Record(from item.Key, tombstone item.Stamp) item.Key {
	return r.gaps.Add(gaps.Gap{From: from, To: tombstone.Key.Next()}, func(_, _ uint64) bool { return false }).To
}

func (gapRecorder) Close() {}
