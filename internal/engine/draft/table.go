package draft

import (
	"math/bits"

	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A table holds a draft's items in the order in which they were added, and finds
// them by key. It is several times cheaper than a map for the thousand short-lived
// entries of a typical commit.
type table struct {
	order  []*Item
	slots  []uint32            // open addressing: a place in order, plus one
	blocks []*[blockItems]Item // the memory of order, which is reused
	kinds  uint32              // a bit for each kind that has ever been added
}

const blockItems = 32

// slot returns the slot of k, or the empty one where it belongs.
func (t *table) slot(k item.Key) *uint32 {
	i, _ := bits.Mul64(k.Hash(), uint64(len(t.slots)))
	for t.slots[i] != 0 && t.order[t.slots[i]-1].key != k {
		i = (i + 1) & uint64(len(t.slots)-1)
	}
	return &t.slots[i]
}

func (t *table) find(k item.Key) *Item {
	if t.kinds&(1<<k.Kind()) == 0 {
		return nil
	}
	if place := *t.slot(k); place != 0 {
		return t.order[place-1]
	}
	return nil
}

// add returns a new item for a key that t does not have.
func (t *table) add(k item.Key) *Item {
	if 2*len(t.order) >= len(t.slots) {
		t.slots = make([]uint32, max(16, 4*len(t.slots)))
		for i, it := range t.order {
			*t.slot(it.key) = uint32(i + 1)
		}
	}
	n := len(t.order)
	if n == len(t.blocks)*blockItems {
		t.blocks = append(t.blocks, new([blockItems]Item))
	}
	it := &t.blocks[n/blockItems][n%blockItems]
	if it.key = k; it.Edits == nil {
		it.Edits = it.firstEdits[:0]
	}
	*t.slot(k) = uint32(len(t.order) + 1)
	t.order, t.kinds = append(t.order, it), t.kinds|1<<k.Kind()
	return it
}

// truncate removes all but the first n items. Taking the newest first leaves the
// slots as they were before it came.
func (t *table) truncate(n int) {
	for last := len(t.order) - 1; last >= n; last-- {
		*t.slot(t.order[last].key) = 0
		t.order[last].reset()
		t.order = t.order[:last]
	}
}

// reset removes every item.
func (t *table) reset() {
	if len(t.order) < len(t.slots)/64 {
		t.truncate(0)
	} else {
		clear(t.slots)
		for _, it := range t.order {
			it.reset()
		}
	}
	t.order, t.kinds = t.order[:0], 0
}

// reset empties it, but keeps a small buffer of edits for the next item.
func (it *Item) reset() {
	const mostBytesKept = 256
	edits := it.Edits[:0]
	if *it = (Item{}); cap(edits) <= mostBytesKept {
		it.Edits = edits
	}
}
