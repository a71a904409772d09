package recovery

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/format/heights"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/voxel"
)

// written is what the journal wrote under some heights since they were stored.
// Gathering it first keeps in memory only the heights that it affects.
type written struct {
	boxes  []writtenBox
	commit uint64 // the last
}

// A writtenBox is a box in the chunk whose lowest layer is at base.
type writtenBox struct {
	base        int32
	first, last chunk.Index
}

// forgetHeights notes the columns that a write to a chunk may have changed. It is
// needed even if the chunk itself is already stored.
func (r *replay) forgetHeights(number uint64, e journal.Entry) error {
	t, err := r.target(e.Key.Sibling(item.Heights))
	if err != nil || t.unlisted || t.Commit >= number {
		return err
	}
	w, base := &t.written, int32(e.Key.Pos().Origin().Y)
	for b := range e.Edits.Boxes() {
		w.boxes = append(w.boxes, writtenBox{base, chunk.IndexOf(b.Min), chunk.IndexOf(b.Max.Sub(voxel.At(1, 1, 1)))})
	}
	w.commit = number
	return nil
}

// settleHeights marks as unresolved the columns that forgetHeights noted. The result
// is encoded, as many of those writes will have left the heights as they were.
func (r *replay) settleHeights(k item.Key, t *target) error {
	if len(t.written.boxes) == 0 {
		return nil
	}
	payload, err := r.read(t)
	if err != nil {
		return err
	}
	stored, err := item.Decode(item.Heights, payload)
	patch, affected := item.As[*heights.Patch](stored).Clone(), false
	if t.damaged || err != nil {
		patch = heights.Unknown()
	}
	for _, b := range t.written.boxes {
		affected = patch.Forget(voxel.Span(b.first.Local(), b.last.Local()), int(b.base)) || affected
	}
	commit := t.written.commit
	if *t = (target{Replayed: cache.Replayed{Key: k, Commit: commit, Replaced: commit}, changed: affected}); !affected {
		return nil
	}
	t.Payload, err = item.Encode(item.Heights, patch)
	return err
}
