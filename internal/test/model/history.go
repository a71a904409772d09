package model

import (
	"maps"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// VerifyEdits checks that the edits since a commit, which tx lists, lead from m back to then.
// Every record must be kept.
func (m *World) VerifyEdits(t storetest.T, tx *store.Tx, since store.Cursor, then *World, visit func(history.Edit)) {
	t.Helper()
	m = m.Clone()
	for e, err := range history.Edits(tx, history.Filter{Since: since, Records: []string{""}, Generated: true, Light: true}) {
		if err != nil {
			t.Fatalf("listing edits: %v", err)
		}
		visit(e)
		m.revert(t, e)
	}
	// No edit says that a chunk was absent, or lists a generated component.
	then = then.Clone()
	for _, pair := range [][2]*World{{m, then}, {then, m}} {
		for at := range pair[0].Chunks {
			if pair[1].Chunks[at] == nil {
				pair[1].Store(at.Origin())
			}
		}
		maps.DeleteFunc(pair[0].components, func(_ componentKey, value string) bool { return value == generated })
	}
	if differ := m.ChangedSince(then); len(differ) > 0 || !maps.Equal(m.records, then.records) {
		t.Fatalf("the edits do not lead back to commit %v: the records or the chunks %v differ", since, differ)
	}
}

func (m *World) revert(t storetest.T, e history.Edit) {
	if e.Record != nil {
		storetest.Equal(t, "an edit has the record that it left", textOf(t, e.Record.After) == m.records[e.Record.Name], true)
		setOrDelete(m.records, e.Record.Name, textOf(t, e.Record.Before))
		return
	}
	if !e.WholeChunk {
		cell := &m.Store(e.Pos)[chunk.IndexOf(e.Pos)]
		if *cell != e.After {
			t.Fatalf("the edit %+v left %v", e, *cell)
		}
		*cell = e.Before
	}
	for _, c := range e.Components {
		key := componentKey{e.Pos, e.WholeChunk, c.Name}
		if left := m.components[key]; left != textOf(t, c.After) && left != generated {
			t.Fatalf("an edit of commit %v left %.20q in %v, not %.20q", e.Cursor, left, key, textOf(t, c.After))
		}
		setOrDelete(m.components, key, textOf(t, c.Before))
	}
}

// FollowUndo checks that a forced undo of everything since then has brought its blocks, components
// and records back. It reads from tx what an undo leaves open: light, and which chunks are stored.
func (m *World) FollowUndo(t storetest.T, tx *store.Tx, then *World) {
	t.Helper()
	got, terrain := Read(t, tx), New(m.Shape)
	terrain.Generates = true
	for _, some := range []*World{m, got, then} {
		for at := range some.Chunks {
			// Generated terrain is not undone.
			if terrain.Generate(at.Origin()); !got.sameBlocks(then, at) && (then.Chunks[at] != nil || !got.sameBlocks(terrain, at)) {
				t.Fatalf("after the undo, chunk %v is not as it was (stored then %v, before %v, now %v)",
					at, then.Chunks[at] != nil, m.Chunks[at] != nil, got.Chunks[at] != nil)
			}
		}
	}
	storetest.Equal(t, "the undo restored the records", maps.Equal(got.records, then.records), true)
	m.Chunks, m.owned, m.components = got.Chunks, got.owned, got.components
	clear(m.records)
	maps.Copy(m.records, got.records)
}

// sameBlocks compares a chunk and its components in two models, but for light. An absent chunk is air.
func (m *World) sameBlocks(other *World, at chunk.Pos) bool {
	var cells [2][chunk.Volume]voxel.Cell
	for i, pair := range [][2]*World{{m, other}, {other, m}} {
		if stored := pair[0].Chunks[at]; stored != nil {
			cells[i] = *stored
		}
		for c, value := range pair[0].components {
			if chunk.Of(c.pos) == at && pair[1].components[c] != value {
				return false
			}
		}
	}
	for i, a := range &cells[0] {
		if b := cells[1][i]; a.ID() != b.ID() || a.Meta() != b.Meta() {
			return false
		}
	}
	return true
}
