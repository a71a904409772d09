package main

import (
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/internal/admin/inspect"
)

func TestInfoAdvisesCompactingWhenMuchIsFree(t *testing.T) {
	for _, c := range []struct {
		fileMiB, freeMiB int64
		advised          bool
	}{{2, 1, false}, {100, 40, true}, {1000, 100, false}, {10_000, 300, true}} {
		var out strings.Builder
		printInfo(&out, &inspect.Summary{FileBytes: c.fileMiB << 20, FreeBytes: c.freeMiB << 20})
		if !strings.Contains(out.String(), "Free space\t"+byteSize(c.freeMiB<<20)) || strings.Contains(out.String(), "voxeldb compact") != c.advised {
			t.Errorf("%+v: got\n%s", c, &out)
		}
	}
}
