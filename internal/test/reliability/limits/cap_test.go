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

// quickly checks that fn returns one of the errors wanted, which may be nil.
// What it allocates stands for its work, as a clock cannot on a busy machine.
func quickly(t *testing.T, name string, fn func() error, wanted ...error) {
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
