package anvil_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/anvil"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// meadow is a lit column as the game saves it: stone up to y = 15, with a chest, a pig
// and a scheduled tick at 1,15,2, and two biomes.
func meadow(x, z int) tags {
	var sections []tags
	for y := -4; y < 20; y++ {
		s := solid(y, "minecraft:air")
		switch y {
		case 0:
			entries := append(palette("minecraft:stone"), tags{"Name": nbt.String("minecraft:chest"), "Properties": tags{"facing": nbt.String("west")}.nbt()}.nbt())
			s = section(0, entries, func(i int) int { return map[int]int{15*256 + 2*16 + 1: 1}[i] })
		case 1:
			s["SkyLight"], s["BlockLight"] = nibbles(always(15)), nibbles(func(i int) int { return i % 7 })
		}
		s["biomes"] = tags{
			"palette": nbt.List{nbt.String("minecraft:meadow"), nbt.String("minecraft:river")},
			"data":    longs(64, 1, false, func(i int) int { return (i/3 + y) & 1 }),
		}.nbt()
		sections = append(sections, s)
	}
	return column(x, z, sections...).with(tags{
		"block_entities": list(blockEntity("minecraft:chest", 16*x+1, 15, 16*z+2)),
		"block_ticks":    list(blockEntity("minecraft:chest", 16*x+1, 15, 16*z+2)),
		"entities":       list(pigAt(16*x+1, 16, 16*z+2)),
		"InhabitedTime":  nbt.Long(7),
	})
}

func pigAt(x, y, z int) tags {
	return tags{"id": nbt.String("minecraft:pig"), "Pos": nbt.List{nbt.Double(x) + 0.5, nbt.Double(y), nbt.Double(z) + 0.5}}
}

func unfinished(status string, column tags) tags {
	return column.with(tags{"Status": nbt.String(status), "isLightOn": nil})
}

// regionWith returns the region file that holds the columns.
func regionWith(columns ...tags) (r regionFile) {
	for _, c := range columns {
		r = r.add(int(c["xPos"].(nbt.Int)), int(c["zPos"].(nbt.Int)), c)
	}
	return r
}

func levelOfVersion(version int) []byte {
	return compress(gzipped, tags{"Data": tags{"DataVersion": nbt.Int(version)}.nbt()}.bytes())
}

// importedFile returns the path of a new world that has all of a save.
func importedFile(t *testing.T, source string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "world.db")
	must(anvil.Import(t.Context(), source, path, &anvil.Options{AllDimensions: true}))
	return path
}

func importedColumns(t *testing.T, columns ...tags) *store.World {
	t.Helper()
	return st.Open(t, importedFile(t, worldOf(t, regionWith(columns...))), nil)
}

// asFirstReleased returns a copy of an imported world as the first release would have
// written it: with no baselines, and with level.dat in a commit before the chunks.
func asFirstReleased(t *testing.T, imported string) string {
	path, from := filepath.Join(t.TempDir(), "released.db"), st.Open(t, imported, nil)
	check(from.View(func(old *store.Tx) error {
		all := old.Shape().Bounds()
		return store.Build(t.Context(), path, schema.Shape{}, nil, func(w *store.World) error {
			for r, err := range old.Records("") {
				check(err)
				check(w.Update(func(tx *store.Tx) error { return tx.SetRecord(r.Key, r.Value) }))
			}
			return w.Update(func(tx *store.Tx) error {
				for b := range must(old.BlockTable()).All() {
					check(tx.SetBlockType(b))
				}
				for _, p := range listed(old.Chunks(all)) {
					c, _, err := old.Chunk(p)
					check(err)
					check(tx.SetChunk(p, c))
				}
				for _, c := range listed(old.ChunkComponents(all)) {
					if !strings.Contains(c.Name, string(anvil.PartBaseline)) {
						check(tx.SetChunkComponent(c.Pos, c.Name, c.Value))
					}
				}
				return nil
			})
		})
	}))
	return path
}

func listed[T any](seq func(func(T, error) bool)) (list []T) {
	for v, err := range seq {
		list = append(list, must(v, err))
	}
	return list
}

func place(w *store.World, name string, at ...voxel.Pos) {
	check(w.Update(func(tx *store.Tx) error {
		id, found := must(tx.BlockTable()).Lookup(name)
		if !found {
			id = must(tx.RegisterBlock(schema.BlockType{Name: name}))
		}
		for _, p := range at {
			check(tx.Poke(p, voxel.Block(id)))
		}
		return nil
	}))
}

// A save is an export, which is read without the importer's region reader.
type save struct {
	*migrate.Report
	t    *testing.T
	path string
}

func exported(t *testing.T, w *store.World, opts *migrate.ExportOptions) *save {
	t.Helper()
	path := filepath.Join(t.TempDir(), "save")
	report, err := anvil.Export(t.Context(), w, path, opts)
	if err != nil {
		t.Fatal(err)
	}
	return &save{report, t, path}
}

// notExported returns the error of an export that must fail with those words, and leave nothing.
func notExported(t *testing.T, w *store.World, opts *migrate.ExportOptions, words ...string) error {
	t.Helper()
	dir := t.TempDir()
	_, err := anvil.Export(t.Context(), w, filepath.Join(dir, "save"), opts)
	wantWords(t, fmt.Sprint(err), words...)
	if left := must(os.ReadDir(dir)); err == nil || len(left) > 0 {
		t.Fatalf("the export gave %v, and left %v", err, left)
	}
	return err
}

func wantWords(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, w := range words {
		if !strings.Contains(text, w) {
			t.Errorf("%q lacks %q", text, w)
		}
	}
}

func (s *save) wantReport(words ...string) {
	s.t.Helper()
	wantWords(s.t, fmt.Sprint(s.Notes, s.Skipped), words...)
}

func (s *save) files() (names []string) {
	check(filepath.WalkDir(s.path, func(path string, e os.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			names = append(names, filepath.ToSlash(must(filepath.Rel(s.path, path))))
		}
		return err
	}))
	return names
}

func (s *save) dat(name string) nbt.Compound {
	r := must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(filepath.Join(s.path, name))))))
	return must(nbt.Parse(must(io.ReadAll(r))))
}

// document returns that of a column in a folder of region files, or nil.
func (s *save) document(folder string, x, z int) nbt.Compound {
	file, err := os.ReadFile(filepath.Join(s.path, folder, fmt.Sprintf("r.%d.%d.mca", x>>5, z>>5)))
	if err != nil {
		return nil
	}
	location := binary.BigEndian.Uint32(file[4*(x&31+32*(z&31)):])
	if location == 0 {
		return nil
	}
	sectors := file[location>>8*4096:][:location&0xff*4096]
	data := sectors[5 : 4+binary.BigEndian.Uint32(sectors)]
	if sectors[4] == zlibbed|external {
		data = must(os.ReadFile(filepath.Join(s.path, folder, fmt.Sprintf("c.%d.%d.mcc", x, z))))
	}
	return must(nbt.Parse(must(io.ReadAll(must(zlib.NewReader(bytes.NewReader(data)))))))
}

// state sums up a column like "full lit", "carvers" or "absent". A lit column must have
// light arrays, and any other must have none.
func (s *save) state(x, z int) string {
	c := s.document("region", x, z)
	if c == nil {
		return "absent"
	}
	state := strings.TrimPrefix(string(c.Get("Status").(nbt.String)), "minecraft:")
	arrays := slices.ContainsFunc(c.Get("sections").(nbt.List), func(v nbt.Value) bool {
		return v.(nbt.Compound).Get("SkyLight") != nil || v.(nbt.Compound).Get("BlockLight") != nil
	})
	if flag := c.Get("isLightOn") == nbt.Byte(1); flag && arrays {
		return state + " lit"
	} else if flag || arrays {
		return state + " half lit"
	}
	return state
}

// wantStates checks the columns from 0,0 along x.
func (s *save) wantStates(want ...string) {
	s.t.Helper()
	var got []string
	for x := range want {
		got = append(got, s.state(x, 0))
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("the columns are %q, want %q", got, want)
	}
}

// wantContentOf imports s, and compares its blocks, block entities, entities and biomes
// with those of w. Where w has no biomes, s may have any.
func (s *save) wantContentOf(w *store.World) *store.World {
	s.t.Helper()
	back := st.Open(s.t, importedFile(s.t, s.path), nil)
	check(w.View(func(want *store.Tx) error {
		return back.View(func(got *store.Tx) error {
			st.Equal(s.t, "dimensions", fmt.Sprint(must(got.Dimensions())), fmt.Sprint(must(want.Dimensions())))
			for _, name := range must(want.Dimensions()) {
				want, got := contentOf(must(want.In(name))), contentOf(must(got.In(name)))
				for key := range got {
					if _, found := want[key]; !found && strings.Contains(key, "biomes") {
						delete(got, key)
					}
				}
				if diff := cmp.Diff(want, got); diff != "" {
					s.t.Errorf("dimension %q (-want +got):\n%.2000s", name, diff)
				}
			}
			return nil
		})
	}))
	return back
}

func contentOf(tx *store.Tx) map[string]string {
	content, all, table := map[string]string{}, tx.Shape().Bounds(), must(tx.BlockTable())
	names := map[voxel.BlockID]uint64{}
	for b := range table.All() {
		for _, r := range b.Name {
			names[b.ID] = names[b.ID]*131 + uint64(r)
		}
	}
	for _, p := range listed(tx.Chunks(all)) {
		c, _, err := tx.Chunk(p)
		check(err)
		var sum, at uint64
		for cell, n := range c.Runs() {
			// The sum of the indexes' squares does not depend on where light ends a run.
			squares := func(n uint64) uint64 { return n * (n + 1) * (2*n + 1) / 6 }
			if at += uint64(n); !cell.IsAir() {
				sum += names[cell.ID()] * (squares(at) - squares(at-uint64(n)))
			}
		}
		if sum != 0 {
			content[fmt.Sprint("blocks of ", p)] = fmt.Sprint(sum)
		}
	}
	for _, c := range listed(tx.Components(all)) {
		content[fmt.Sprint(c.Name, c.Pos)] = string(c.Value)
	}
	for _, c := range listed(tx.ChunkComponents(all)) {
		if strings.HasPrefix(c.Name, "anvil/biomes") || strings.HasPrefix(c.Name, "anvil/entities") {
			content[fmt.Sprint(c.Name, c.Pos)] = string(c.Value)
		}
	}
	return content
}

// wantLightOf checks that each finished column has the same cells, light included, in both worlds.
func wantLightOf(t *testing.T, w, back *store.World) {
	t.Helper()
	check(w.View(func(want *store.Tx) error {
		return back.View(func(got *store.Tx) error {
			for _, c := range listed(want.ChunkComponents(want.Shape().Bounds())) {
				column, isStatus := strings.CutPrefix(c.Name, "anvil/status/")
				if !isStatus || !bytes.HasSuffix(c.Value, []byte("full")) {
					continue
				}
				var before, after map[string]any
				must(want.ChunkComponent(c.Pos, "anvil/baseline/"+column, &before))
				must(got.ChunkComponent(c.Pos, "anvil/baseline/"+column, &after))
				if before == nil || before["checksum"] != after["checksum"] {
					t.Fatalf("column %s of chunk %v was %v, and is %v", column, c.Pos, before, after)
				}
			}
			return nil
		})
	}))
}
