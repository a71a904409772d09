package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// Verify checks that tx holds exactly what m does.
func (m *World) Verify(t storetest.T, tx *store.Tx) {
	t.Helper()
	m.VerifyCells(t, tx)
	m.verifyHeights(t, tx)
	m.verifyComponents(t, tx)
	m.verifyRecords(t, tx, "")
	if m.Dimensions != nil {
		m.verifyDimensions(t, tx)
	}
}

// VerifyCells checks that tx has exactly the chunks that m does.
func (m *World) VerifyCells(t storetest.T, tx *store.Tx) {
	t.Helper()
	listed := storetest.Collect(t, tx.Chunks(m.Shape.Bounds()))
	storetest.Equal(t, "stored chunks", len(listed), len(m.Chunks))
	cells := new([chunk.Volume]voxel.Cell)
	for _, at := range listed {
		c, found, err := tx.Chunk(at)
		storetest.Check(t, err)
		c.Read(0, cells[:])
		if want := m.Chunks[at]; !found || want == nil || *cells != *want {
			t.Fatalf("chunk %v differs: found %v, in the model %v", at, found, want != nil)
		}
	}
}

func (m *World) verifyHeights(t storetest.T, tx *store.Tx) {
	t.Helper()
	want := map[heightmap.Pos]*heightmap.Tile{}
	for _, p := range storetest.Collect(t, tx.Tiles(m.Shape.Bounds())) {
		want[p] = new(heightmap.Tile)
	}
	done := map[chunk.Pos]bool{}
	for at := range m.Chunks {
		if at.Y = 0; done[at] {
			continue
		}
		done[at] = true
		for i, s := range m.surfaces(at.X, at.Z) {
			if p := at.Origin().Add(chunk.Index(i).Local()); s.ID != voxel.Air {
				tile := want[heightmap.Of(p.X, p.Z)]
				if tile == nil {
					t.Fatalf("the tile over %v is not listed", p)
				}
				tile.Set(p.X&255, p.Z&255, s)
			}
		}
	}
	for p, tile := range want {
		got, found, err := tx.Tile(p)
		storetest.Check(t, err)
		if *got != *tile || found != (*tile != heightmap.Tile{}) {
			t.Fatalf("tile %v differs (found %v)", p, found)
		}
	}
}

func (m *World) verifyComponents(t storetest.T, tx *store.Tx) {
	t.Helper()
	if got := readComponents(t, tx, m.Shape.Bounds()); !maps.Equal(got, m.components) {
		t.Fatalf("components: got %.20v, want %.20v", got, m.components)
	}
}

func readComponents(t storetest.T, tx *store.Tx, b voxel.Box) map[componentKey]string {
	t.Helper()
	found := map[componentKey]string{}
	for _, c := range storetest.Collect(t, tx.Components(b)) {
		found[componentKey{c.Pos, false, c.Name}] = textOf(t, c.Value)
	}
	for _, c := range storetest.Collect(t, tx.ChunkComponents(b)) {
		found[componentKey{c.Pos.Origin(), true, c.Name}] = textOf(t, c.Value)
	}
	return found
}

// textOf returns a value as a model keeps it, which is "" for none.
func textOf(t storetest.T, raw components.Raw) string {
	t.Helper()
	if raw == nil {
		return ""
	}
	var value any // a string, or the number that a lattice keeps
	storetest.Check(t, raw.Decode(&value))
	return fmt.Sprint(value)
}

func (m *World) verifyRecords(t storetest.T, tx *store.Tx, prefix string) {
	t.Helper()
	want := slices.DeleteFunc(slices.Sorted(maps.Keys(m.records)), func(key string) bool { return !strings.HasPrefix(key, prefix) })
	got := storetest.Collect(t, tx.Records(prefix))
	storetest.Equal(t, "records", len(got), len(want))
	for i, r := range got {
		storetest.Equal(t, "record key", r.Key, want[i])
		storetest.Equal(t, "record "+r.Key+" is as written", textOf(t, r.Value) == m.records[r.Key], true)
	}
}
