package hytopia

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	// batchBytes is the memory for blocks that await storing. A map in random
	// order rewrites each of its chunks once for each batch.
	batchBytes = 64 << 20

	// An Update ends at the first chunk that passes either of these.
	updateChunks = 128
	updateBlocks = 1 << 17
)

// A batch groups blocks by chunk. Within a chunk they stay in the map's order, so
// that the last of a repeated key wins. The zero value is empty.
type batch struct {
	chunks  map[chunk.Pos][]placement
	forms   []components.Raw
	formIDs map[string]uint16
	bytes   int
}

// A placement is a block in a known chunk.
type placement struct {
	cell  voxel.Cell
	index chunk.Index
	form  uint16 // 0 for none, or 1 plus an index into forms
}

// The memory of a placement, and of an entry in one of a batch's maps.
const placementBytes, entryBytes = 8, 128

func (b *batch) add(p voxel.Pos, v block) {
	if b.chunks == nil {
		b.chunks, b.formIDs = map[chunk.Pos][]placement{}, map[string]uint16{}
	}
	at := chunk.Of(p)
	old := b.chunks[at]
	if old == nil {
		b.bytes += entryBytes
	}
	list := append(old, placement{v.cell, chunk.IndexOf(p), b.formID(v.form)}) //nolint:gocritic // old is measured below
	b.bytes += (cap(list) - cap(old)) * placementBytes
	b.chunks[at] = list
}

func (b *batch) formID(form components.Raw) uint16 {
	id, found := b.formIDs[string(form)]
	if !found && form != nil {
		b.forms = append(b.forms, form)
		id = uint16(len(b.forms))
		b.formIDs[string(form)] = id
		b.bytes += entryBytes + 2*len(form)
	}
	return id
}

// full reports whether b must be stored before the next add.
func (b *batch) full(budget int) bool { return b.bytes >= budget || len(b.forms) == math.MaxUint16 }

// order returns b's chunks so that those stored together come together, and each
// column from the top down, which settles its heights soonest.
func (b *batch) order() []chunk.Pos {
	const regionShift = 3
	return slices.SortedFunc(maps.Keys(b.chunks), func(p, q chunk.Pos) int {
		return cmp.Or(
			cmp.Compare(p.X>>regionShift, q.X>>regionShift), cmp.Compare(p.Z>>regionShift, q.Z>>regionShift),
			cmp.Compare(p.X, q.X), cmp.Compare(p.Z, q.Z), cmp.Compare(q.Y, p.Y))
	})
}

// storeBlocks writes the batch to the world, and empties it.
func (m *importer) storeBlocks() error {
	order, progress := m.blocks.order(), m.meter.storing()
	for done := 0; done < len(order); {
		err := m.world.UpdateContext(m.ctx, func(tx *store.Tx) error {
			end := min(done+updateChunks, len(order))
			for blocks := 0; done < end && blocks < updateBlocks; done++ {
				blocks += len(m.blocks.chunks[order[done]])
				if err := m.storeChunk(tx, order[done]); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		progress(int64(done), int64(len(order)))
	}
	m.blocks = batch{}
	return nil
}

func (m *importer) storeChunk(tx *store.Tx, at chunk.Pos) error {
	stored, err := tx.HasChunk(at)
	if err != nil {
		return err
	}
	if !stored {
		m.census.chunks++
	}
	for _, b := range m.blocks.chunks[at] {
		p := at.Origin().Add(b.index.Local())
		if err := m.vacate(tx, p); err != nil {
			return err
		}
		if err := tx.Poke(p, b.cell); err != nil {
			return err
		}
		m.census.cells[b.cell.ID()]++
		if b.form != 0 {
			if err := tx.SetComponent(p, formComponent, m.blocks.forms[b.form-1]); err != nil {
				return err
			}
			m.census.forms++
		}
	}
	delete(m.blocks.chunks, at)
	return nil
}

// vacate undoes what an earlier key for p left, apart from the cell itself.
func (m *importer) vacate(tx *store.Tx, p voxel.Pos) error {
	old, err := tx.Peek(p)
	var hasForm bool
	if err == nil && m.census.forms > 0 {
		hasForm, err = tx.Component(p, formComponent, new(components.Raw))
	}
	if err != nil || old.IsAir() && !hasForm {
		return err
	}
	m.census.repeats.add(p.String())
	m.census.cells[old.ID()]--
	if !hasForm {
		return nil
	}
	m.census.forms--
	return tx.DeleteComponent(p, formComponent)
}
