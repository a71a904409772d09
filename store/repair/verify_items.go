package repair

import (
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/idset"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/voxel"
)

// An inspector checks the items of one kind against others. It gets them in key
// order, with the journal applied. Any field may be nil.
type inspector struct {
	item func(item.Key, item.Value)
	// unknown gets the first and last key of a stretch that cannot be read.
	unknown func(from, to item.Key)
	end     func()
}

func (v *verifier) checkItems() error {
	v.nodes = map[uint64]bool{}
	inspectors := map[item.Kind][]inspector{}
	if v.replayed != nil {
		inspectors[item.Cells] = []inspector{v.storedIDs(), v.heightsOverCells()}
		inspectors[item.Components] = []inspector{{item: v.checkOwner}}
		inspectors[item.Heights] = []inspector{{item: v.checkHeightsHaveCells}}
		inspectors[item.History] = []inspector{v.history()}
	}
	for kind := range item.Kind(len(kinds)) {
		if err := v.walk(kind, inspectors[kind]); err != nil {
			return err
		}
	}
	if root := v.state.Index; !v.hasGaps && (v.items != root.Items || v.tombstones != root.Tombstones) {
		v.passes(Index, fmt.Errorf("it lists %d items and %d deletions, but its root counts %d and %d", v.items, v.tombstones, root.Items, root.Tombstones))
	}
	return nil
}

// walk reads each item of a kind, applies the journal's changes, and passes the
// result to the inspectors.
func (v *verifier) walk(kind item.Kind, inspectors []inspector) error {
	var changed []item.Key
	for k := range v.replayed {
		if k.Kind() == kind {
			changed = append(changed, k)
		}
	}
	slices.SortFunc(changed, item.Key.Compare)
	showChangedBefore := func(end item.Key) {
		for ; len(changed) > 0 && changed[0].Compare(end) < 0; changed = changed[1:] {
			if value, ok := v.get(changed[0]); ok {
				v.show(inspectors, changed[0], value)
			} else {
				if kind.Historic() {
					v.noteAbout(changed[0], Damaged, "it does not decode with the journal applied")
				}
				showUnknown(inspectors, changed[0], changed[0])
			}
		}
	}
	err := v.index.Walk(kind, index.Visitor{
		Node: func(number uint64) { v.nodes[number] = true },
		Entry: func(e index.Entry) error {
			showChangedBefore(e.Key)
			value, err := v.checkEntry(e)
			if _, replaced := v.replayed[e.Key]; !replaced && err != nil {
				showUnknown(inspectors, e.Key, e.Key)
			} else if !replaced {
				v.show(inspectors, e.Key, value)
			}
			return v.ctx.Err()
		},
		Gap: func(g index.Gap) error {
			showChangedBefore(g.From)
			showUnknown(inspectors, g.From, g.To)
			v.noteGap(g)
			return nil
		},
	})
	showChangedBefore(index.Whole(kind, nil).To)
	for _, in := range inspectors {
		if in.end != nil {
			in.end()
		}
	}
	return err
}

func (v *verifier) show(inspectors []inspector, k item.Key, value item.Value) {
	if value == nil || v.dropped(k.Dimension()) || !v.checkPlace(k) {
		return
	}
	if v.add(k, value); v.fingerprint != nil {
		v.fingerprint.add(k, value)
	}
	for _, in := range inspectors {
		if in.item != nil {
			in.item(k, value)
		}
	}
}

func showUnknown(inspectors []inspector, from, to item.Key) {
	for _, in := range inspectors {
		if in.unknown != nil {
			in.unknown(from, to)
		}
	}
}

func (v *verifier) checkEntry(e index.Entry) (item.Value, error) {
	if e.Size == 0 {
		v.tombstones++
		return nil, nil
	}
	if v.items++; v.progress != nil {
		v.progress(int64(v.items), int64(max(v.items, v.state.Index.Items)))
	}
	value, err := v.stored(e)
	if err != nil && !v.purged(e) {
		v.noteAbout(e.Key, Damaged, "%s", cause(err))
	}
	return value, err
}

func (v *verifier) stored(e index.Entry) (item.Value, error) {
	payload, err := disk.PayloadOf(v.tree, e)
	if err == nil && e.Key.Dimension() == item.Main {
		err = e.Key.CheckInside(v.Shape)
	}
	if err != nil {
		return nil, err
	}
	return past.Decode(e.Key, payload)
}

// get returns an item with the journal applied, if it can be read.
func (v *verifier) get(k item.Key) (value item.Value, ok bool) {
	var err error
	replayed := v.replayed[k]
	if replayed.Replaced > 0 {
		value, err = item.Decode(k.Kind(), replayed.Payload)
	} else if e, unlisted := v.index.Get(k); unlisted != nil {
		return nil, false
	} else if e.Size > 0 {
		value, err = v.stored(e)
	}
	if err == nil && len(replayed.Edits) > 0 {
		value, err = replayed.Edits.Apply(k.Kind(), value)
	}
	if err == nil && replayed.Commit > 0 {
		err = past.CheckValue(k, value)
	}
	return value, err == nil
}

// checkOwner checks that components have their chunk.
func (v *verifier) checkOwner(k item.Key, _ item.Value) {
	owner := k.Sibling(item.Cells)
	cells, changed := v.replayed[owner]
	if e, err := v.index.Get(owner); changed && cells.Deleted() || !changed && err == nil && e.Size == 0 {
		v.noteAbout(k, Mismatch, "the chunk is absent")
	}
}

// storedIDs checks that every block id in a chunk counts as stored.
func (v *verifier) storedIDs() inspector {
	key := item.Named(item.StoredIDs, "")
	value, ok := v.get(key)
	if !ok {
		return inspector{}
	}
	ids := item.As[*idset.Set](value).Clone()
	unknown := func(c voxel.Cell) bool { return !c.IsAir() && !ids.Has(c.ID()) }
	return inspector{item: func(k item.Key, value item.Value) {
		if cells := item.As[*chunk.Chunk](value); cells.Contains(unknown) {
			for cell := range cells.Runs() {
				if unknown(cell) {
					ids.Put(cell.ID(), true)
					v.noteAbout(key, Mismatch, "it lacks id %d, which %v has", cell.ID(), v.placeOf(k))
				}
			}
		}
	}}
}
