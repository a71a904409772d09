package repair

import (
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// bridge keeps the items of a kind in the gaps of the index, which are in order.
// It appends to missing those that it knows of but has not found.
func (r *rescue) bridge(kind item.Kind, gaps []index.Gap, missing []claim) ([]claim, error) {
	for _, g := range gaps {
		r.note(unindexed(g))
	}
	leads := r.leads(kind, func(k item.Key) bool {
		i, found := slices.BinarySearchFunc(gaps, k, func(g index.Gap, k item.Key) int { return g.From.Compare(k) })
		return found || i > 0 && gaps[i-1].Has(k)
	})
	for _, k := range slices.SortedFunc(maps.Keys(leads), item.Key.Compare) {
		f, found := r.guess(k, leads[k])
		if !found {
			missing = append(missing, leads[k])
		} else if err := r.finish(f); err != nil {
			return nil, err
		}
	}
	return missing, nil
}

// leads returns the wanted items that the file has any sign of, each with the
// newest claim that a leaf of the index makes for it, if any does.
func (r *rescue) leads(kind item.Kind, wanted func(item.Key) bool) map[item.Key]claim {
	leads := map[item.Key]claim{}
	add := func(c claim) {
		if old := leads[c.Key]; wanted(c.Key) && (c.Commit > old.Commit || c.Commit == old.Commit && !c.doubtful) {
			leads[c.Key] = c
		}
	}
	addSeal := func(sealKind byte, key []byte) {
		if k, _, ok := disk.ItemOf(kind, key); ok && sealKind == byte(kind) {
			add(claim{Entry: index.Entry{Key: k}})
		}
	}
	r.tree.eachSeal(r.ctx, disk.BucketOf(kind), func(p disk.Part) { addSeal(p.Kind, p.Key) })
	for k := range r.edits {
		add(claim{Entry: index.Entry{Key: k}})
	}
	r.carveNodes()
	for id, spots := range r.all() {
		if addSeal(id.kind, []byte(id.key)); id.kind != index.SealKind {
			continue
		}
		for _, at := range spots {
			entries, _ := index.Leaf(r.open(id.kind, []byte(id.key), at).Payload)
			for _, e := range entries {
				add(claim{e, !at.current})
			}
		}
	}
	return leads
}

// guess returns what an item in a gap most likely is, unless c shows that the
// best version has not been found.
func (r *rescue) guess(k item.Key, c claim) (f find, found bool) {
	f, current, found := r.newest(k)
	absent := r.absentFromTree(k)
	switch {
	case c.Size == 0 && (absent || c.Commit > f.commit):
		return find{key: k, commit: c.Commit, listed: r.state.Horizon}, true
	case absent && c.doubtful:
		// Whatever free pages have of it was deleted, or is still in the journal.
		return find{key: k, listed: r.state.Horizon}, true
	case c.Commit > f.commit:
		return f, false
	case !found && !absent:
		f.problem, f.detail = Uncertain, "it is only what the journal wrote, though a stored version may have been lost"
		if len(r.edits[k]) == 0 {
			f.problem, f.detail = Lost, "only a part of it is left"
		}
	case found && !current:
		f.doubt()
	}
	return f, true
}

// absentFromTree reports whether the tree proves that an item is not stored.
func (r *rescue) absentFromTree(k item.Key) bool {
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
