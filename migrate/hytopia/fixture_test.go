package hytopia_test

import (
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/hytopia"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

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
func imported(t *testing.T, text string, opts *migrate.ImportOptions) (*migrate.Report, contents) {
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
func refused(t *testing.T, text string, opts *migrate.ImportOptions) (message string, err error) {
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
		cells: map[voxel.Pos]voxel.Cell{}, fields: map[voxel.Pos]components.Raw{},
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
		c.table, err = tx.Blocks()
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

// rebuild returns the JSON value of the map that c came from, going only by
// docs/interchange.md.
func (c contents) rebuild(t *testing.T) any {
	t.Helper()
	outline := unpack(t, c.records["hytopia/map"]).(object)
	entities := object{}
	parts := object{"blockTypes": c.rebuildTypes(t, outline["blockTypes"].([]any)), "blocks": c.rebuildBlocks(t), "entities": entities}
	whole := object{}
	for _, key := range outline["keys"].([]any) {
		whole[key.(string)] = parts[key.(string)]
	}
	for key, value := range c.records {
		if name, ok := strings.CutPrefix(key, "hytopia/entity/"); ok {
			entities[name] = unpack(t, value)
		} else if name, ok := strings.CutPrefix(key, "hytopia/key/"); ok {
			whole[name] = unpack(t, value)
		}
	}
	return whole
}

func (c contents) rebuildTypes(t *testing.T, entries []any) []any {
	for i, entry := range entries {
		if id, ok := entry.(float64); ok {
			kind, _ := c.table.Type(voxel.BlockID(id))
			fields := object{}
			if kind.Properties != nil {
				fields = unpack(t, kind.Properties).(object)
			}
			fields["id"], fields["name"] = id, kind.Name
			entries[i] = fields
		}
	}
	return entries
}

func (c contents) rebuildBlocks(t *testing.T) object {
	blocks := object{}
	put := func(p voxel.Pos) {
		key, cell := fmt.Sprintf("%d,%d,%d", p.X, p.Y, p.Z), c.cells[p]
		fields := map[string]object{"id": {}, "unrotated": {"r": 0.0}}[c.spellings[p]]
		if raw, found := c.fields[p]; found {
			fields = unpack(t, raw).(object)
		} else if cell.Meta() != 0 {
			fields = object{}
		}
		if fields == nil {
			blocks[key] = float64(cell.ID())
			return
		}
		blocks[key], fields["i"] = fields, float64(cell.ID())
		if cell.Meta() != 0 {
			fields["r"] = float64(cell.Meta())
		}
	}
	for p := range c.cells {
		put(p)
	}
	for p := range c.spellings {
		put(p)
	}
	for p := range c.fields {
		put(p)
	}
	return blocks
}
