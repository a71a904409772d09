// Package storetest has what the tests of packages above store share.
package storetest

import (
	"errors"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A T is a [testing.TB] or a *rapid.T.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Check fails the test if err is not nil.
func Check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

// Must returns v, and panics if err is not nil. It is for calls that a test gives no reason to fail.
func Must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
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
func WantErr(t T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

// Equal fails the test unless got is want.
func Equal[V comparable](t T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

// Err returns the error of a call with two results.
func Err[V any](_ V, err error) error { return err }

// Collect returns what a list yields, and fails the test if that is an error.
func Collect[V any](t T, seq iter.Seq2[V, error]) (all []V) {
	t.Helper()
	for v, err := range seq {
		Check(t, err)
		all = append(all, v)
	}
	return all
}

// Path returns a path in a folder of its own.
func Path(t testing.TB, name string) string { return filepath.Join(t.TempDir(), name) }

// ReadFile returns the content of a file.
func ReadFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	Check(t, err)
	return data
}

// Symlink makes a symbolic link, or skips the test on a Windows that cannot. There it needs
// a privilege, and Wine reports success without making one.
func Symlink(t testing.TB, target, link string) {
	t.Helper()
	err := errors.Join(os.Symlink(target, link), Err(os.Lstat(link)))
	if err != nil && runtime.GOOS == "windows" {
		t.Skipf("there are no symbolic links here: %v", err)
	}
	Check(t, err)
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
func WantCell(t T, tx *store.Tx, p voxel.Pos, want voxel.Cell) {
	t.Helper()
	got, err := tx.Peek(p)
	Check(t, err)
	Equal(t, "cell at "+p.String(), got, want)
}

// WantText fails the test unless a cell's component is a string, or is missing and want is empty.
func WantText(t T, tx *store.Tx, p voxel.Pos, name, want string) {
	t.Helper()
	got := "left over"
	found, err := tx.Component(p, name, &got)
	Check(t, err)
	Equal(t, name+" at "+p.String(), got, want)
	Equal(t, name+" found", found, want != "")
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

// Update runs an Update whose function fails the test itself.
func Update(t T, w *store.World, fn func(*store.Tx)) {
	t.Helper()
	Check(t, w.Update(func(tx *store.Tx) error { fn(tx); return nil }))
}

// View runs a View whose function fails the test itself.
func View(t T, w *store.World, fn func(*store.Tx)) {
	t.Helper()
	Check(t, w.View(func(tx *store.Tx) error { fn(tx); return nil }))
}

// HoldView opens a View that lasts until release is called. The test's goroutine
// uses the Tx while the View's own goroutine is parked.
func HoldView(w *store.World) (tx *store.Tx, release func()) {
	opened, done, ended := make(chan *store.Tx, 1), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		defer close(opened)
		_ = w.View(func(tx *store.Tx) error {
			opened <- tx
			<-done
			return nil
		})
	}()
	return <-opened, sync.OnceFunc(func() { close(done); <-ended })
}
