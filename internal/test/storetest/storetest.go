// Package storetest has what the tests of packages above store share.
package storetest

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// Check fails the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

// CheckServing is [Check] for the error of making an admin socket. It skips the test on a
// Windows that has no Unix sockets, such as Wine.
func CheckServing(t testing.TB, err error) {
	t.Helper()
	if runtime.GOOS == "windows" && errors.Is(err, errors.ErrUnsupported) && strings.Contains(err.Error(), "no Unix sockets") {
		t.Skip(err)
	}
	Check(t, err)
}

// WantErr fails the test unless err is a want.
func WantErr(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

// Equal fails the test unless got is want.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

// Err returns the error of a call with two results.
func Err[T any](_ T, err error) error { return err }

// Path returns a path in a folder of its own.
func Path(t testing.TB, name string) string { return filepath.Join(t.TempDir(), name) }

// ReadFile returns the content of a file.
func ReadFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	Check(t, err)
	return data
}

// Beside returns the names of the files in the folder that holds path.
func Beside(t testing.TB, path string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Dir(path))
	Check(t, err)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

// Open opens a world until the test ends.
func Open(t testing.TB, path string, o *store.Options) *store.World {
	t.Helper()
	w, err := store.Open(path, o)
	Check(t, err)
	t.Cleanup(func() { _ = w.Close() })
	return w
}

// Make returns the path of a closed world that fill has written.
func Make(t testing.TB, o *store.Options, fill func(*store.Tx) error) string {
	t.Helper()
	w := Open(t, Path(t, "world.db"), o)
	Check(t, errors.Join(w.Update(fill), w.Close()))
	return w.Path()
}

// Read runs fn on the world at path, and closes it again.
func Read(t testing.TB, path string, fn func(*store.Tx)) {
	t.Helper()
	w := Open(t, path, &store.Options{ReadOnly: true})
	Check(t, errors.Join(w.View(func(tx *store.Tx) error { fn(tx); return nil }), w.Close()))
}

// Digest returns the digest of an open world.
func Digest(t testing.TB, w *store.World) (digest string) {
	t.Helper()
	Check(t, w.View(func(tx *store.Tx) (err error) {
		digest, err = tx.Digest(t.Context(), nil)
		return err
	}))
	return digest
}

// FileDigest returns the digest of the world at path.
func FileDigest(t testing.TB, path string) string {
	t.Helper()
	w := Open(t, path, &store.Options{ReadOnly: true})
	defer func() { Check(t, w.Close()) }()
	return Digest(t, w)
}

// WantCell fails the test unless the cell at p is want.
func WantCell(t testing.TB, tx *store.Tx, p voxel.Pos, want voxel.Cell) {
	t.Helper()
	got, err := tx.Peek(p)
	Check(t, err)
	Equal(t, "cell at "+p.String(), got, want)
}

// WantText fails the test unless a cell's component is a string, or is missing and want is empty.
func WantText(t testing.TB, tx *store.Tx, p voxel.Pos, name, want string) {
	t.Helper()
	var got string
	Check(t, Err(tx.Component(p, name, &got)))
	Equal(t, name+" at "+p.String(), got, want)
}

// Box is shorthand for a [voxel.Box].
func Box(x0, y0, z0, x1, y1, z1 int) voxel.Box {
	return voxel.Box{Min: voxel.At(x0, y0, z0), Max: voxel.At(x1, y1, z1)}
}

// Rough returns a chunk of ids 1 to 7 that takes about 34 KiB in memory and 2 KiB on disk.
func Rough(seed uint64) *chunk.Chunk {
	r, c := rand.New(rand.NewPCG(seed, 1)), chunk.New(voxel.Block(1))
	for range 700 {
		c.Set(chunk.Index(r.IntN(chunk.Volume)), voxel.Block(voxel.BlockID(1+r.IntN(7))))
	}
	return c
}

// FillRough returns an Update that sets each chunk in a box of chunks to a [Rough] one.
func FillRough(chunks voxel.Box) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		for p := range chunks.All() {
			if err := tx.SetChunk(chunk.Pos(p), Rough(uint64(chunks.Index(p)))); err != nil {
				return err
			}
		}
		return nil
	}
}

// Dimension returns a handle on a dimension, which it creates if it is missing.
func Dimension(t testing.TB, w *store.World, name string, shape schema.Shape) *store.World {
	t.Helper()
	d, err := w.Dimension(name, &store.DimensionOptions{Shape: shape})
	Check(t, err)
	return d
}
