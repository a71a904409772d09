package model

import (
	"maps"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// Read returns the records, and the dimension that tx is in.
func Read(t storetest.T, tx *store.Tx) *World {
	t.Helper()
	m := New(tx.Shape())
	for _, at := range storetest.Collect(t, tx.Chunks(m.Shape.Bounds())) {
		m.readChunk(t, tx, at)
	}
	for _, r := range storetest.Collect(t, tx.Records("")) {
		m.records[r.Key] = textOf(t, r.Value)
	}
	return m
}

// Follow reads from tx what a change names, and nothing else.
func (m *World) Follow(t storetest.T, tx *store.Tx, change store.Change) {
	t.Helper()
	for _, c := range change.Chunks {
		if c.Deleted {
			m.DeleteChunk(c.Pos.Origin())
			continue
		}
		for _, b := range c.Cells {
			cells, stored := make([]voxel.Cell, b.Volume()), m.Store(b.Min)
			storetest.Check(t, tx.ReadBox(b, cells))
			for p := range b.All() {
				stored[chunk.IndexOf(p)], cells = cells[0], cells[1:]
			}
		}
		if c.Components {
			m.readComponents(t, tx, c.Pos)
		}
	}
	for _, key := range change.Records {
		m.readRecord(t, tx, key)
	}
}

// CatchUp reads from tx what it says has changed since a cursor, and nothing else.
func (m *World) CatchUp(t storetest.T, tx *store.Tx, since store.Cursor) {
	t.Helper()
	for _, at := range storetest.Collect(t, tx.ChunksChangedSince(since, m.Shape.Bounds())) {
		m.readChunk(t, tx, at)
	}
	for _, key := range storetest.Collect(t, tx.RecordsChangedSince(since, "")) {
		m.readRecord(t, tx, key)
	}
}

func (m *World) readChunk(t storetest.T, tx *store.Tx, at chunk.Pos) {
	t.Helper()
	c, found, err := tx.Chunk(at)
	storetest.Check(t, err)
	if m.DeleteChunk(at.Origin()); found {
		c.Read(0, m.Store(at.Origin())[:])
		m.readComponents(t, tx, at)
	}
}

func (m *World) readComponents(t storetest.T, tx *store.Tx, at chunk.Pos) {
	t.Helper()
	maps.DeleteFunc(m.components, func(c componentKey, _ string) bool { return chunk.Of(c.pos) == at })
	maps.Copy(m.components, readComponents(t, tx, at.Box()))
}

func (m *World) readRecord(t storetest.T, tx *store.Tx, key string) {
	t.Helper()
	var raw components.Raw
	storetest.Check(t, storetest.Err(tx.Record(key, &raw)))
	setOrDelete(m.records, key, textOf(t, raw))
}

func setOrDelete[K comparable](values map[K]string, key K, value string) {
	if values[key] = value; value == "" {
		delete(values, key)
	}
}
