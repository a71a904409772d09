package draft

import (
	"slices"

	"github.com/voxeldb/voxeldb/internal/format/past"
)

// A mark is a point that the draft can return to. Marks nest.
type mark struct {
	generation  int
	items, undo int // how many of each there were
	size        int64
	history     past.Recorder
}

// An undo is an item as it was before its first change after a mark.
type undo struct {
	item *Item
	was  Item
}

// Mark opens a mark, which [Draft.Keep] or [Draft.Undo] closes.
func (d *Draft) Mark() {
	d.generation++
	d.marks = append(d.marks, mark{d.generation, len(d.items.order), len(d.undo), d.size, d.History})
}

// save remembers it for the innermost mark, and reports whether that was needed.
func (d *Draft) save(it *Item) bool {
	if len(d.marks) == 0 || it.generation >= d.marks[len(d.marks)-1].generation {
		return false
	}
	d.undo = append(d.undo, undo{it, *it})
	it.generation = d.generation
	return true
}

func (d *Draft) pop() mark {
	m := d.marks[len(d.marks)-1]
	d.marks = d.marks[:len(d.marks)-1]
	return m
}

// Keep closes the innermost mark and keeps what was written since.
func (d *Draft) Keep() {
	m := d.pop()
	// The enclosing mark needs only the items that it has not saved itself.
	needed := slices.DeleteFunc(d.undo[m.undo:], func(u undo) bool {
		return len(d.marks) == 0 || u.was.generation >= d.marks[len(d.marks)-1].generation
	})
	d.undo = d.undo[:m.undo+len(needed)]
}

// Undo closes the innermost mark and discards what was written since.
func (d *Draft) Undo() {
	m := d.pop()
	d.splitGapsSince(m)
	for _, u := range slices.Backward(d.undo[m.undo:]) {
		*u.item = u.was
	}
	d.items.truncate(m.items)
	d.History = m.history
	d.undo, d.size = slices.Delete(d.undo, m.undo, len(d.undo)), m.size
}
