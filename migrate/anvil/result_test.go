package anvil_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/anvil"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A result is an imported world, open until its test ends.
type result struct {
	*migrate.Report
	t     *testing.T
	world *store.World
	table *schema.BlockTable
}

var skipping = &anvil.Options{ImportOptions: migrate.ImportOptions{SkipDamaged: true}}

func imported(t *testing.T, source string, opts *anvil.Options) *result {
	t.Helper()
	if !anvil.Detect(source) {
		t.Errorf("%s is not detected", source)
	}
	path := filepath.Join(t.TempDir(), "world.db")
	report, err := anvil.Import(t.Context(), source, path, opts)
	if err != nil {
		t.Fatal(err)
	}
	r := &result{Report: report, t: t, world: must(store.Open(path, &store.Options{ReadOnly: true}))}
	t.Cleanup(func() { check(r.world.Close()) })
	r.view(func(tx *store.Tx) { r.table = must(tx.BlockTable()) })
	return r
}

// refused returns the error of an import that must fail with those words, and leave nothing.
func refused(t *testing.T, source string, opts *anvil.Options, words ...string) error {
	t.Helper()
	dir := t.TempDir()
	_, err := anvil.Import(t.Context(), source, filepath.Join(dir, "world.db"), opts)
	if err == nil {
		t.Fatal("the import succeeded")
	}
	for _, w := range words {
		if !strings.Contains(err.Error(), w) {
			t.Errorf("%q lacks %q", err, w)
		}
	}
	if left := must(os.ReadDir(dir)); len(left) > 0 {
		t.Errorf("the import left %v", left)
	}
	return err
}

func (r *result) view(fn func(*store.Tx)) {
	check(r.world.View(func(tx *store.Tx) error {
		fn(tx)
		return nil
	}))
}

func (r *result) cell(x, y, z int) voxel.Cell { return must(r.world.Peek(voxel.At(x, y, z))) }

func (r *result) nameOf(id voxel.BlockID) string {
	t, _ := r.table.Type(id)
	return t.Name
}

func (r *result) wantBlock(x, y, z int, want string) {
	r.t.Helper()
	if got := r.nameOf(r.cell(x, y, z).ID()); got != want {
		r.t.Errorf("the block at %d,%d,%d is %q, want %q", x, y, z, got, want)
	}
}

func (r *result) wantNotes(words ...string) {
	r.t.Helper()
	for _, w := range words {
		if !slices.ContainsFunc(r.Notes, func(note string) bool { return strings.Contains(note, w) }) {
			r.t.Errorf("no note has %q: %q", w, r.Notes)
		}
	}
}

// section returns the cells of one, in Minecraft's order.
func (r *result) section(x, y, z int) []voxel.Cell {
	cells, corner := make([]voxel.Cell, 4096), voxel.At(16*x, 16*y, 16*z)
	r.view(func(tx *store.Tx) {
		check(tx.ReadBox(voxel.Box{Min: corner, Max: corner.Add(voxel.At(16, 16, 16))}, cells))
	})
	return cells
}

// part returns that of the column around a block, or nil.
func (r *result) part(x, z int, part anvil.Part) (raw components.Raw) {
	home, name := anvil.ColumnComponent(x, z, part)
	r.view(func(tx *store.Tx) { must(tx.ChunkComponent(home, name, &raw)) })
	return raw
}

func (r *result) biomes(x, z int) *anvil.Biomes {
	b := new(anvil.Biomes)
	check(r.part(x, z, anvil.PartBiomes).Decode(b))
	return b
}

func (r *result) blockEntity(x, y, z int) nbt.Compound {
	var raw components.Raw
	r.view(func(tx *store.Tx) { must(tx.Component(voxel.At(x, y, z), anvil.BlockEntityComponent, &raw)) })
	if raw == nil {
		return nil
	}
	return must(nbt.Unpack(raw)).(nbt.Compound)
}
