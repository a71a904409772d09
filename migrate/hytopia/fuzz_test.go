package hytopia_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/hytopia"
)

// Whatever the input, an import leaves nothing, or a world that matches its report
// and whose map imports to the same value again.
func FuzzImport(f *testing.F) {
	for _, text := range exactMaps {
		f.Add(text, false)
	}
	for text := range damagedMaps {
		f.Add(text, true)
	}
	f.Fuzz(func(t *testing.T, text string, skip bool) {
		source, world := save(t, text)
		report, err := hytopia.Import(t.Context(), source, world, &hytopia.Options{ImportOptions: migrate.ImportOptions{SkipDamaged: skip}})
		if err != nil {
			if !strings.HasPrefix(err.Error(), source) {
				t.Errorf("the error does not name the source: %v", err)
			}
			nothingBeside(t, source)
			return
		}
		got := load(t, world, report).exported(t)
		if report.SkippedTotal > 0 {
			return
		}
		decoded, err := io.ReadAll(textio.NewReader(strings.NewReader(text)))
		if err != nil || !json.Valid(decoded) {
			t.Fatalf("invalid JSON was imported whole (%v)", err)
		}
		exported, err := json.Marshal(got)
		check(t, err)
		_, again := imported(t, string(exported), nil)
		equal(t, "map", again.exported(t), got)
	})
}
