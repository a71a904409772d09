package lattice_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.uber.org/goleak"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/lattice"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	air   = lattice.Block{}
	stone = lattice.Block{ID: 1}
	dirt  = lattice.Block{ID: 2}

	errRollback = errors.New("roll back")
)

func global(x, y, z int) lattice.Global { return lattice.Global{X: x, Y: y, Z: z} }
func local(x, y, z int) lattice.Local   { return lattice.Local{X: x, Y: y, Z: z} }
func origin(x, y, z int) lattice.Origin { return lattice.Origin{X: x, Y: y, Z: z} }

func box(x0, y0, z0, x1, y1, z1 int) voxel.Box {
	return voxel.Box{Min: voxel.At(x0, y0, z0), Max: voxel.At(x1, y1, z1)}
}

func body(o lattice.Origin, boxes ...voxel.Box) []lattice.Body {
	return []lattice.Body{{Origin: o, Boxes: boxes}}
}

func check(t testing.TB, errs ...error) {
	t.Helper()
	storetest.Check(t, errors.Join(errs...))
}

func must[T any](v T, err error) T { return storetest.Must(v, err) }

func errOf[T any](_ T, err error) error { return err }

func wantErr(t testing.TB, err, want error, mentions ...string) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
	for _, text := range mentions {
		if !strings.Contains(err.Error(), text) {
			t.Fatalf("error %q does not mention %q", err, text)
		}
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// A fixture is a lattice with its world.
type fixture struct {
	*lattice.Lattice
	t     testing.TB
	world *store.World
}

func openAt(t testing.TB, path string, o store.Options) fixture {
	t.Helper()
	w, err := store.Open(path, &o)
	check(t, err)
	t.Cleanup(func() { _ = w.Close() })
	return fixture{lattice.New(w, nil), t, w}
}

// open returns a new world whose commits wait for no sync.
func open(t testing.TB, o store.Options) fixture {
	t.Helper()
	o.SyncInterval = time.Hour
	return openAt(t, filepath.Join(t.TempDir(), "world.db"), o)
}

func (f fixture) reopen(o store.Options) fixture {
	f.t.Helper()
	check(f.t, f.world.Close())
	return openAt(f.t, f.world.Path(), o)
}

func (f fixture) chunk(g lattice.Global) *lattice.Chunk {
	f.t.Helper()
	c, found, err := f.Chunk(g)
	check(f.t, err)
	equal(f.t, "found the chunk at "+g.String(), found, true)
	return c
}

func (f fixture) origins() (all []lattice.Origin) {
	f.t.Helper()
	for c, err := range f.Chunks() {
		check(f.t, err)
		o, spawned, err := c.Origin()
		check(f.t, err)
		equal(f.t, "a listed chunk is spawned", spawned, true)
		all = append(all, o)
	}
	return all
}

func (f fixture) fill(b voxel.Box, id voxel.BlockID) {
	f.t.Helper()
	check(f.t, f.world.Update(func(tx *store.Tx) error { return tx.Fill(b, voxel.Block(id)) }))
}

func (f fixture) label(p voxel.Pos, text string) {
	f.t.Helper()
	check(f.t, f.world.Update(func(tx *store.Tx) error { return tx.SetComponent(p, "label", text) }))
}

func (f fixture) labels() map[voxel.Pos]string {
	f.t.Helper()
	all := map[voxel.Pos]string{}
	check(f.t, f.world.View(func(tx *store.Tx) error {
		for k, err := range tx.Components(tx.Shape().Bounds()) {
			var text string
			check(f.t, err, k.Value.Decode(&text))
			all[k.Pos] = text
		}
		return nil
	}))
	return all
}

func (f fixture) setLiquid(id voxel.BlockID, liquid bool) {
	f.t.Helper()
	properties := must(components.Marshal(map[string]bool{"isLiquid": liquid}))
	check(f.t, f.world.Update(func(tx *store.Tx) error {
		return tx.SetBlockType(schema.BlockType{ID: id, Name: "water", Properties: properties})
	}))
}

func (f fixture) commit() uint64 { return f.world.Stats().LastCommit }

func (f fixture) tick() lattice.Changes {
	f.t.Helper()
	changes, err := f.Tick(f.t.Context())
	check(f.t, err)
	return changes
}

func (f fixture) wantTick(want lattice.Changes) {
	f.t.Helper()
	same(f.t, "changes", f.tick(), want)
}
