// Package testworlds gives tests real worlds, and their right answers. The worlds
// are other people's, so they live outside the repository, in the folder that the
// environment variable VOXELDB_WORLDS names. Without it, tests that need them skip.
package testworlds

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A World is a real world, with its entry in the folder's expected.json. A field
// is zero if the format or the entry has no such value.
type World struct {
	Name string `json:"-"` // like "hytopia/arena.json"
	Path string `json:"-"` // of its file or folder, which must only be read

	Blocks        int64            `json:"blocks"` // cells whose id is not 0
	Counts        map[string]int64 `json:"counts"` // by name without properties for Anvil, and otherwise by id
	BlockTypes    int64            `json:"blockTypes"`
	Chunks        int64            `json:"chunks"`
	Columns       int64            `json:"columns"`
	Entities      int64            `json:"entities"`
	BlockEntities int64            `json:"blockEntities"`

	Surface            []Surface     `json:"surface"`
	BlockEntitySamples []BlockEntity `json:"blockEntitySamples"`
}

// A Surface is the highest block of its column that is no kind of air.
type Surface struct {
	Pos   [3]int `json:"pos"`
	Block string `json:"block"`
}

// A BlockEntity is the position and kind of one of Minecraft's block entities.
type BlockEntity struct {
	Pos [3]int `json:"pos"`
	ID  string `json:"id"`
}

// Of returns the worlds of one format, such as "hytopia", in order of name. It
// skips the test if VOXELDB_WORLDS is unset, and fails it if there are none.
func Of(t testing.TB, format string) []World {
	t.Helper()
	dir := os.Getenv("VOXELDB_WORLDS")
	if dir == "" {
		t.Skip("set VOXELDB_WORLDS to test on real worlds")
	}
	path := filepath.Join(dir, "expected.json")
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var all map[string]World
	if err := json.Unmarshal(text, &all); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	var worlds []World
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if w := all[name]; strings.HasPrefix(name, format+"/") {
			w.Name, w.Path = name, filepath.Join(dir, filepath.FromSlash(name))
			worlds = append(worlds, w)
		}
	}
	if len(worlds) == 0 {
		t.Fatalf("%s lists no %s world", path, format)
	}
	return worlds
}
