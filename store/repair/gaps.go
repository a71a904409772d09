package repair

import (
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// recoverGaps recovers the items of a kind that lie in gaps of the index. The gaps
// must be sorted. It returns missing, extended by the items whose newest known
// version it has not found.
func (r *salvager) recoverGaps(kind item.Kind, gaps []index.Gap, missing []indexEntry) ([]indexEntry, error) {
	for _, g := range gaps {
		r.noteGap(g, r.existing()...)
	}
	r.gaps = append(r.gaps, gaps...)
	traces := r.traces(kind, func(k item.Key) bool {
		i, found := slices.BinarySearchFunc(gaps, k, func(g index.Gap, k item.Key) int { return g.From.Compare(k) })
		return found || i > 0 && gaps[i-1].Has(k)
	})
	for _, k := range slices.SortedFunc(maps.Keys(traces), item.Key.Compare) {
		f, found := r.bestGuess(k, traces[k])
		if !found {
			missing = append(missing, traces[k])
		} else if err := r.finish(f); err != nil {
			return nil, err
		}
	}
	return missing, nil
}

func (r *salvager) noteGap(g index.Gap, in ...item.Dimension) {
	for _, f := range r.unindexed(g, r.version, in...) {
		r.note(f)
	}
}

// traces returns the wanted items that the file has any trace of. Each comes with
// its newest entry in any surviving leaf of the index, or else an entry that has
// only its key.
func (r *salvager) traces(kind item.Kind, wanted func(item.Key) bool) map[item.Key]indexEntry {
	traces := map[item.Key]indexEntry{}
	add := func(c indexEntry) {
		if old := traces[c.Key]; wanted(c.Key) && (c.Commit > old.Commit || c.Commit == old.Commit && !c.uncertain) {
			traces[c.Key] = c
		}
	}
	addSeal := func(sealKind byte, key []byte) {
		if k, _, ok := disk.ItemOf(kind, key); ok && sealKind == byte(kind) {
			add(indexEntry{Entry: index.Entry{Key: k}})
		}
	}
	r.tree.eachSeal(r.ctx, disk.BucketOf(kind), func(p disk.Part) { addSeal(p.Kind, p.Key) })
	for k := range r.edits {
		add(indexEntry{Entry: index.Entry{Key: k}})
	}
	r.carveNodes()
	for id, locations := range r.seals() {
		if addSeal(id.kind, []byte(id.key)); id.kind != index.SealKind {
			continue
		}
		for _, at := range locations {
			entries, _ := index.Leaf(r.open(id.kind, []byte(id.key), at).Payload)
			for _, e := range entries {
				add(indexEntry{e, !at.current})
			}
		}
	}
	return traces
}

// bestGuess returns the most likely content of an item in a gap. It returns false
// if c lists a newer version than any that has been found.
func (r *salvager) bestGuess(k item.Key, c indexEntry) (f recovered, found bool) {
	f, current, found := r.newest(k)
	absent := r.absentFromTree(k)
	switch {
	case c.Size == 0 && (absent || c.Commit > f.commit):
		return recovered{key: k, commit: c.Commit, listed: r.state.Horizon}, true
	case absent && c.uncertain:
		// Only free pages mention the item, so it was deleted, or exists only in
		// the journal.
		return recovered{key: k, listed: r.state.Horizon}, true
	case c.Commit > f.commit:
		return f, false
	case !found && !absent:
		f.problem, f.detail = Uncertain, "it is only what the journal wrote, though a stored version may have been lost"
		if len(r.edits[k]) == 0 {
			f.problem, f.detail = Lost, "only a part of it is left"
		}
	case found && !current:
		f.markUncertain()
	}
	return f, true
}

// absentFromTree reports whether the tree proves that an item is not stored.
func (r *salvager) absentFromTree(k item.Key) bool {
	// An older state proves nothing. After "bbolt compact", for one, the state
	// before the last is an empty database or a part of the copy.
	if !r.file.HasLastCommit() || r.tree.state != r.file.States[0] {
		return false
	}
	key := disk.StoredKey(k)
	data, err := r.tree.Get(disk.BucketOf(k.Kind()), key)
	if err != nil || data == nil || !disk.Framed(k.Kind()) {
		return err == nil && data == nil
	}
	frames := 0
	for p := range disk.Parts(key, data) {
		if frames += 1 + p.Size; slices.Equal(p.Key, disk.SealKey(k, 0)) {
			return false
		}
	}
	return frames == len(data)
}
