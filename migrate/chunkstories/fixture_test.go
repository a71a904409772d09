package chunkstories_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pierrec/lz4/v4"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/chunkstories"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// The writers here follow the format on their own, and share nothing with the package.

func must[T any](v T, err error) T { return storetest.Must(v, err) }

var check = storetest.Check

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func i16(n int) string { return string(binary.BigEndian.AppendUint16(nil, uint16(n))) }
func i32(n int) string { return string(binary.BigEndian.AppendUint32(nil, uint32(n))) }

// utf needs text that is already in modified UTF-8.
func utf(text string) string     { return i16(len(text)) + text }
func section(data string) string { return i32(len(data)) + data }

// words gives the 32 bits of some cells, by local position.
type words map[voxel.Pos]uint32

func block(order binary.ByteOrder, cells words) string {
	plain := make([]byte, 4*32768)
	for p, w := range cells {
		order.PutUint32(plain[4*(1024*p.X+32*p.Y+p.Z):], w)
	}
	return compressed(plain)
}

func compressed(plain []byte) string {
	out := make([]byte, lz4.CompressBlockBound(len(plain)))
	return string(out[:must(lz4.CompressBlock(plain, out, nil))])
}

// stone is the cells of a chunk with id 1 at local 1,2,3, which is index 1091.
var stone = block(binary.LittleEndian, words{{X: 1, Y: 2, Z: 3}: 1})

func record2E(cells, components, entities string) string {
	return "\x01" + section(cells) + utf(components) + utf(entities)
}

func record2D(cells, components, entities string) string {
	return section(cells) + section(components) + section(entities)
}

var (
	plain2E  = record2E(stone, "[]", "[]")
	header2E = "SRTSKNHC" + i32(0x2E) + i32(365) + i32(0)
	header2D = "SRTSKNHC" + i32(0x2D) + i32(2017)
)

// records is the content of a region by slot, and lengths overrides its table.
type (
	records map[int]string
	lengths map[int]int
)

func regionFile(header string, content records, stated lengths) string {
	var table, body strings.Builder
	for slot := range 512 {
		n, overridden := stated[slot]
		if !overridden {
			n = len(content[slot])
		}
		table.WriteString(i32(n))
		body.WriteString(content[slot])
	}
	return header + table.String() + body.String()
}

var (
	oneStone  = regionFile(header2E, records{0: plain2E}, nil)
	smallInfo = `{"internalName":"town","name":"Town","description":"","seed":"42","size":"SMALL","generatorName":"flat"}`
)

// files is the content of a folder, by slash-separated path.
type files map[string]string

func (f files) folder(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range f {
		path := filepath.Join(dir, filepath.FromSlash(name))
		check(t, os.MkdirAll(filepath.Dir(path), 0o777))
		check(t, os.WriteFile(path, []byte(data), 0o666))
	}
	return dir
}

func (f files) zipped(prefix string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		must(must(w.Create(prefix + name)).Write([]byte(f[name])))
	}
	must(0, w.Close())
	return b.String()
}

func (f files) zip(t testing.TB, prefix string) string {
	t.Helper()
	return filepath.Join(files{"source.zip": f.zipped(prefix)}.folder(t), "source.zip")
}

func readFolder(t testing.TB, dir string) files {
	t.Helper()
	found := files{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			found[path] = string(must(os.ReadFile(filepath.Join(dir, path))))
		}
		return err
	}))
	return found
}

func (f files) names() []string { return slices.Sorted(maps.Keys(f)) }

func entriesOf(dir string) (names []string) {
	for _, e := range must(os.ReadDir(dir)) {
		names = append(names, e.Name())
	}
	return names
}

var skipDamaged = &chunkstories.Options{ImportOptions: migrate.ImportOptions{SkipDamaged: true}}

func imported(t testing.TB, source string, opts *chunkstories.Options) (*store.World, *migrate.Report) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "world.db")
	report, err := chunkstories.Import(t.Context(), source, path, opts)
	check(t, err)
	w, err := store.Open(path, &store.Options{ReadOnly: true})
	check(t, err)
	t.Cleanup(func() { check(t, w.Close()) })
	return w, report
}

// refused returns the error of an import, which must leave nothing behind.
func refused(t testing.TB, source string, opts *chunkstories.Options, mentions ...string) error {
	t.Helper()
	dir := t.TempDir()
	_, err := chunkstories.Import(t.Context(), source, filepath.Join(dir, "world.db"), opts)
	wantError(t, err, mentions...)
	equal(t, "left behind", entriesOf(dir), nil)
	return err
}

func wantError(t testing.TB, err error, mentions ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", mentions)
	}
	for _, m := range mentions {
		if !strings.Contains(err.Error(), m) {
			t.Errorf("error %q lacks %q", err, m)
		}
	}
}

func built(t testing.TB, shape schema.Shape, fill func(tx *store.Tx)) *store.World {
	t.Helper()
	w, err := store.Open(filepath.Join(t.TempDir(), "world.db"), &store.Options{Shape: shape})
	check(t, err)
	t.Cleanup(func() { check(t, w.Close()) })
	check(t, w.Update(func(tx *store.Tx) error { fill(tx); return nil }))
	return w
}

func exported(t testing.TB, w *store.World, box *voxel.Box) (string, *migrate.Report) {
	t.Helper()
	dest := filepath.Join(t.TempDir(), "out")
	report, err := chunkstories.Export(t.Context(), w, dest, &migrate.ExportOptions{Box: box})
	check(t, err)
	equal(t, "beside the export", entriesOf(filepath.Dir(dest)), []string{"out"})
	return dest, report
}

// A dump is all of a small world. Values are JSON, in which binary data is base64.
type dump struct {
	Chunks     []string
	Cells      map[voxel.Pos]voxel.Cell // those that are not Empty
	Components map[string]string        // by position and name
	Records    map[string]string
	Blocks     map[voxel.BlockID]string
}

func dumpOf(t testing.TB, w *store.World) dump {
	t.Helper()
	d := dump{nil, map[voxel.Pos]voxel.Cell{}, map[string]string{}, map[string]string{}, map[voxel.BlockID]string{}}
	text := func(r components.Raw) string { return string(must(r.MarshalJSON())) }
	check(t, w.View(func(tx *store.Tx) error {
		all := tx.Shape().Bounds()
		for at, err := range tx.Chunks(all) {
			check(t, err)
			d.Chunks = append(d.Chunks, at.String())
			cells := make([]voxel.Cell, 32768)
			check(t, tx.ReadBox(at.Box(), cells))
			for i, cell := range cells {
				if cell != voxel.Empty {
					d.Cells[at.Origin().Add(voxel.At(i%32, i/1024, i/32%32))] = cell
				}
			}
		}
		for c, err := range tx.Components(all) {
			check(t, err)
			d.Components[fmt.Sprint(c.Pos, " ", c.Name)] = text(c.Value)
		}
		for c, err := range tx.ChunkComponents(all) {
			check(t, err)
			d.Components[fmt.Sprint("chunk ", c.Pos, " ", c.Name)] = text(c.Value)
		}
		for r, err := range tx.Records("") {
			check(t, err)
			d.Records[r.Key] = text(r.Value)
		}
		for b := range must(tx.BlockTable()).All() {
			d.Blocks[b.ID] = b.Name
		}
		return nil
	}))
	slices.Sort(d.Chunks)
	return d
}

type cells = map[voxel.Pos]voxel.Cell

func hasLine(lines, parts []string) bool {
	return slices.ContainsFunc(lines, func(line string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) })
	})
}

func wantNote(t testing.TB, r *migrate.Report, parts ...string) {
	t.Helper()
	if !hasLine(r.Notes, parts) {
		t.Errorf("no note has %q: %q", parts, r.Notes)
	}
}

func wantSkip(t testing.TB, r *migrate.Report, parts ...string) {
	t.Helper()
	var lines []string
	for _, s := range r.Skipped {
		lines = append(lines, s.Place+": "+s.Cause)
	}
	if !hasLine(lines, parts) {
		t.Errorf("no skip has %q: %q", parts, lines)
	}
}

// counts returns blocks, chunks, types, components, records and skips.
func counts(r *migrate.Report) [6]int64 {
	return [6]int64{r.Blocks, r.Chunks, r.BlockTypes, r.Components, r.Records, r.SkippedTotal}
}

// readHeightmap returns the heights and the ids of a file, by 256*x + z.
func readHeightmap(t testing.TB, file string) (arrays [2][]int32) {
	t.Helper()
	rest := []byte(file)
	for i := range arrays {
		n := int(binary.BigEndian.Uint32(rest))
		plain := make([]byte, 4*65536)
		equal(t, "bytes of a heightmap array", must(lz4.UncompressBlock(rest[4:4+n], plain)), len(plain))
		arrays[i], rest = make([]int32, 65536), rest[4+n:]
		must(binary.Decode(plain, binary.BigEndian, arrays[i]))
	}
	equal(t, "bytes after a heightmap", len(rest), 0)
	return arrays
}
