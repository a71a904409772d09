package store_test

import (
	"crypto/rand"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	stone = voxel.Block(1)
	dirt  = voxel.Block(2)
	chest = voxel.Block(3)

	errRollback = errors.New("roll back")

	check, wantErr, wantComponent = storetest.Check, storetest.WantErr, storetest.WantText
	update, view, holdView        = storetest.Update, storetest.View, storetest.HoldView
)

type failer = storetest.T

func equal[T comparable](t failer, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func collect[T any](t failer, seq iter.Seq2[T, error]) []T {
	t.Helper()
	return storetest.Collect(t, seq)
}

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "world.db") }

func openAt(t testing.TB, path string, o *store.Options) *store.World {
	t.Helper()
	w, err := store.Open(path, o)
	check(t, err)
	t.Cleanup(func() { _ = w.Close() })
	return w
}

func newWorld(t testing.TB, o *store.Options) *store.World {
	t.Helper()
	return openAt(t, tempPath(t), o)
}

func reopen(t testing.TB, w *store.World, o *store.Options) *store.World {
	t.Helper()
	check(t, w.Close())
	return openAt(t, w.Path(), o)
}

type peeker interface {
	Peek(voxel.Pos) (voxel.Cell, error)
}

func wantCell(t failer, r peeker, p voxel.Pos, want voxel.Cell) {
	t.Helper()
	got, err := r.Peek(p)
	check(t, err)
	equal(t, "cell at "+p.String(), got, want)
}

func wantSurface(t failer, tx *store.Tx, x, z int, want heightmap.Surface) {
	t.Helper()
	got, err := tx.Surface(x, z)
	check(t, err)
	equal(t, "surface over "+voxel.At(x, 0, z).String(), got, want)
}

func box(x0, y0, z0, x1, y1, z1 int) voxel.Box {
	return voxel.Box{Min: voxel.At(x0, y0, z0), Max: voxel.At(x1, y1, z1)}
}

// noise returns bytes that do not compress.
func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.Read(data)
	return data
}

func fileSize(t failer, path string) int64 {
	t.Helper()
	info, err := os.Stat(path)
	check(t, err)
	return info.Size()
}

func readFile(t failer, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

// A tap sits between a world and its file.
type tap struct {
	kv.Store
	path  string
	reads atomic.Int64

	writing sync.RWMutex // excludes writes while the file is copied
	mu      sync.Mutex
	hook    func(b kv.Batch, apply func() error) error
}

func (p *tap) View(fn func(kv.Reader) error) error {
	p.reads.Add(1)
	return p.Store.View(fn)
}

func (p *tap) Apply(b kv.Batch) error {
	apply := func() error {
		p.writing.RLock()
		defer p.writing.RUnlock()
		return p.Store.Apply(b)
	}
	p.mu.Lock()
	hook := p.hook
	p.mu.Unlock()
	if hook == nil {
		return apply()
	}
	return hook(b, apply)
}

// intercept puts hook, or nothing if it is nil, in the way of every write.
func (p *tap) intercept(hook func(b kv.Batch, apply func() error) error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hook = hook
}

// crashCopy writes to path what killing the process now would leave.
func (p *tap) crashCopy(path string) error {
	p.writing.Lock()
	defer p.writing.Unlock()
	data, err := os.ReadFile(p.path)
	return errors.Join(err, os.WriteFile(path, data, 0o600))
}

func (p *tap) crash(t testing.TB, o *store.Options) *store.World {
	t.Helper()
	path := tempPath(t)
	check(t, p.crashCopy(path))
	return openAt(t, path, o)
}

func openTapped(path string, o store.Options, journalBytes int64) (*store.World, *tap, error) {
	p := &tap{path: path}
	w, err := store.OpenWrapped(path, o, journalBytes, func(file kv.Store) kv.Store { p.Store = file; return p })
	return w, p, err
}

// tapWorld closes w, and opens it again with a tap.
func tapWorld(t testing.TB, w *store.World, o store.Options) (*store.World, *tap) {
	t.Helper()
	check(t, w.Close())
	w, p, err := openTapped(w.Path(), o, 0)
	check(t, err)
	t.Cleanup(func() { p.intercept(nil); _ = w.Close() })
	return w, p
}

func newTapped(t testing.TB, o store.Options) (*store.World, *tap) {
	t.Helper()
	return tapWorld(t, newWorld(t, &o), o)
}

// isCommit tells a journal append from a checkpoint's write.
func isCommit(b kv.Batch) bool { return len(b) > 0 && b[0].Bucket == "journal" }
