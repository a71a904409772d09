package history

import (
	"slices"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
)

// emitDeletion calls fn with the changes that [Change.Deletion] describes. Ops are those
// of a commit, up to and including the deletion.
func (w *walker) emitDeletion(ops []past.Op, fn func(*Change) error) error {
	c := &Change{Op: &ops[len(ops)-1], Subject: w.subject, Absent: w.stored.Type == 0}
	if c.Absent {
		return fn(c)
	}
	// A chunk that was damaged cannot be brought back, so what has replaced it should stay.
	if w.stored.Type != past.Generate || slices.ContainsFunc(ops, func(op past.Op) bool { return op.Type == past.Overwrite }) {
		return nil
	}
	generated, err := w.componentsAfter(&w.stored)
	if err != nil {
		return err
	}
	if c.Owner, c.Components = components.WholeChunk, generated[components.WholeChunk]; c.Components != nil && w.wants(c.Owner) {
		if err := fn(c); err != nil {
			return err
		}
	}
	return w.emitCells(&w.stored, c, generated, fn)
}

// componentsAfter returns ops that would set the components which the chunk had after an op.
// It leaves out those that history has not kept since.
func (w *walker) componentsAfter(op *past.Op) (map[components.Owner][]*past.Op, error) {
	if err := w.components.rewindTo(op, w.span, w.subject.Sibling(item.Components)); err != nil {
		return nil, err
	}
	ops := map[components.Owner][]*past.Op{}
	for c := range item.As[*components.Set](w.components.item.value).All() {
		if w.State.KeptComponentSince(op.Commit, c.Name) {
			ops[c.Owner] = append(ops[c.Owner], &past.Op{Type: past.SetComponent, Detail: &past.Detail{Name: c.Name, New: c.Value}})
		}
	}
	return ops, nil
}
