package hytopia_test

import (
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/hytopia"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

var check = storetest.Check

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s (-want +got):\n%s", what, cmp.Diff(want, got))
	}
}

// save writes map.json in a new folder, and names a world beside it.
func save(t *testing.T, text string) (source, world string) {
	t.Helper()
	dir := t.TempDir()
	source = filepath.Join(dir, "map.json")
	check(t, os.WriteFile(source, []byte(text), 0o600))
	return source, filepath.Join(dir, "world.db")
}

// imported imports a map that must be accepted.
func imported(t *testing.T, text string, opts *hytopia.Options) (*migrate.Report, contents) {
	t.Helper()
	source, world := save(t, text)
	if !hytopia.Detect(source) {
		t.Error("the map is not detected")
	}
	report, err := hytopia.Import(t.Context(), source, world, opts)
	check(t, err)
	return report, load(t, world, report)
}

// refused imports a map that must fail and leave nothing. The message has no folder in it.
func refused(t *testing.T, text string, opts *hytopia.Options) (message string, err error) {
	t.Helper()
	source, world := save(t, text)
	if _, err = hytopia.Import(t.Context(), source, world, opts); err == nil {
		t.Fatalf("%.80q was imported", text)
	}
	nothingBeside(t, source)
	return strings.ReplaceAll(err.Error(), source, "map.json"), err
}

func nothingBeside(t *testing.T, source string) {
	t.Helper()
	if entries, err := os.ReadDir(filepath.Dir(source)); err != nil || len(entries) != 1 {
		t.Errorf("the folder has %v, %v; want only the map", entries, err)
	}
}

// contents is everything in a world.
type contents struct {
	path      string
	cells     map[voxel.Pos]voxel.Cell
	fields    map[voxel.Pos]components.Raw
	spellings map[voxel.Pos]string
	records   map[string]components.Raw
	table     *schema.BlockTable
}

func all[T any](t *testing.T, seq iter.Seq2[T, error]) (list []T) {
	t.Helper()
	for v, err := range seq {
		check(t, err)
		list = append(list, v)
	}
	return list
}

// load reads a world, and checks the counts of its report.
func load(t *testing.T, world string, report *migrate.Report) contents {
	t.Helper()
	w, err := store.Open(world, &store.Options{ReadOnly: true})
	check(t, err)
	defer func() { check(t, w.Close()) }()
	equal(t, "shape", w.Shape(), schema.Shape{})
	c := contents{
		path: world, cells: map[voxel.Pos]voxel.Cell{}, fields: map[voxel.Pos]components.Raw{},
		spellings: map[voxel.Pos]string{}, records: map[string]components.Raw{},
	}
	var chunks []chunk.Pos
	check(t, w.View(func(tx *store.Tx) error {
		chunks = all(t, tx.Chunks(tx.Shape().Bounds()))
		for _, p := range chunks {
			cells, _, err := tx.Chunk(p)
			check(t, err)
			var lists map[string][]chunk.Index
			_, err = tx.ChunkComponent(p, "hytopia/spelling", &lists)
			check(t, err)
			for name, list := range lists {
				for _, i := range list {
					c.spellings[p.Origin().Add(i.Local())] = name
				}
			}
			i := 0
			for cell, n := range cells.Runs() {
				for j := i; cell != voxel.Empty && j < i+n; j++ {
					c.cells[p.Origin().Add(chunk.Index(j).Local())] = cell
				}
				i += n
			}
		}
		for _, extra := range all(t, tx.Components(tx.Shape().Bounds())) {
			equal(t, "component", extra.Name, "hytopia/block")
			c.fields[extra.Pos] = extra.Value
		}
		for _, r := range all(t, tx.Records("")) {
			c.records[r.Key] = r.Value
		}
		c.table, err = tx.BlockTable()
		return err
	}))
	equal(t, "reported blocks, chunks, types, components and records",
		[]int{int(report.Blocks), int(report.Chunks), int(report.BlockTypes), int(report.Components), int(report.Records)},
		[]int{len(c.cells), len(chunks), c.table.Len(), len(c.fields), len(c.records)})
	return c
}

type object = map[string]any

func parse(t *testing.T, text string) (v any) {
	t.Helper()
	check(t, json.Unmarshal([]byte(text), &v))
	return v
}

func unpack(t *testing.T, raw components.Raw) any {
	t.Helper()
	text, err := raw.MarshalJSON()
	check(t, err)
	return parse(t, string(text))
}

// export returns the report and the JSON value of a world's map.
func export(t *testing.T, w *store.World, opts *migrate.ExportOptions) (*migrate.Report, object) {
	t.Helper()
	dest := filepath.Join(t.TempDir(), "out.json")
	report, err := hytopia.Export(t.Context(), w, dest, opts)
	check(t, err)
	text, err := os.ReadFile(dest)
	check(t, err)
	return report, parse(t, string(text)).(object)
}

func open(t *testing.T, world string, opts *store.Options) *store.World {
	t.Helper()
	w, err := store.Open(world, opts)
	check(t, err)
	t.Cleanup(func() { check(t, w.Close()) })
	return w
}

// exported returns the JSON value that c exports as, with nothing left behind.
func (c contents) exported(t *testing.T) any {
	t.Helper()
	report, whole := export(t, open(t, c.path, &store.Options{ReadOnly: true}), nil)
	equal(t, "left behind", report.Skipped, []migrate.Skip{})
	equal(t, "exported blocks", int(report.Blocks), len(c.cells))
	return whole
}
