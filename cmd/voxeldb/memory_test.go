package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"testing"

	"github.com/voxeldb/voxeldb/internal/base/parallel"
	"github.com/voxeldb/voxeldb/internal/test/reliability/child"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
)

// measuredLineVariable holds the command line that a child process runs and measures.
const measuredLineVariable = "VOXELDB_TEST_MEASURED_LINE"

// Pools of workers are sized once in a process, so each command runs in its own.
func TestMemoryDoesNotGrowWithCoresBeyondTheCap(t *testing.T) {
	if line := os.Getenv(measuredLineVariable); line != "" {
		succeed(t, line)
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		fmt.Println(stats.TotalAlloc)
		return
	}
	allocated := func(line string, cores int) (bytes int64) {
		cmd := child.Self(t, "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), measuredLineVariable+"="+line, fmt.Sprint("GOMAXPROCS=", cores))
		out, err := cmd.CombinedOutput()
		if _, scanErr := fmt.Sscan(string(out), &bytes); err != nil || scanErr != nil {
			t.Fatalf("%s: %v: %s", line, err, out)
		}
		return bytes
	}
	sample(t)
	w := st.Open(t, "world.db", nil)
	st.Check(t, errors.Join(w.Update(st.FillRough(st.Box(-2, -2, -2, 2, 0, 2))), w.Close()))
	for _, line := range []string{
		"compact world.db -f -o new.db",
		"migrate world.db --translate 32,0,0 -f -o new.db",
		"salvage world.db -f -o new.db",
		"backup world.db -f -o new.db",
		"import map.json new.db -f",
		"verify world.db",
	} {
		const cores, slack = 64, 16 << 20
		if atCap, beyond := allocated(line, parallel.MaxWorkers), allocated(line, cores); beyond > atCap+atCap/4+slack {
			t.Errorf("%s allocates %d MiB on %d cores, and %d MiB on %d", line, beyond>>20, cores, atCap>>20, parallel.MaxWorkers)
		}
	}
}
