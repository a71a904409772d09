package limits

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/internal/test/reliability/child"
)

// capped runs the body of a test in a process with 1 GiB of memory.
func capped(t *testing.T, body func()) {
	child.Isolate(t, func() {
		capMemory(t, 1<<30)
		body()
	})
}

// wantCheap checks that fn returns one of the errors wanted, which may be nil.
// It also limits what fn allocates, which measures its work more reliably than a
// clock does on a busy machine.
func wantCheap(t *testing.T, name string, fn func() error, wanted ...error) {
	t.Helper()
	const most = 256 << 20
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := fn()
	runtime.ReadMemStats(&after)
	if !slices.ContainsFunc(wanted, func(want error) bool { return errors.Is(err, want) }) {
		t.Errorf("%s: got error %v, want one of %v", name, err, wanted)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > most {
		t.Errorf("%s: allocated %d MiB", name, allocated>>20)
	}
}
