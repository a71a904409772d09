package compat_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
)

func TestReleaseRecordsHaveLostNoLine(t *testing.T) {
	needRelease(t)
	lines := func(path ...string) []string {
		return strings.Split(strings.TrimSpace(string(st.ReadFile(t, filepath.Join(path...)))), "\n")
	}
	for then, now := range map[string]string{
		"internal/release/testdata/api.txt": "internal/test/release/testdata/api.txt",
		"cmd/voxeldb/testdata/commands.txt": "cmd/voxeldb/testdata/commands.txt",
	} {
		recorded := lines("../../..", now)
		for _, line := range lines(releaseDir, "source", then) {
			if !slices.Contains(recorded, line) {
				t.Errorf("%s has lost the released line %q", now, line)
			}
		}
	}
}

func TestReleaseQuickstartDoesTheSameOnTodaysModule(t *testing.T) {
	needRelease(t)
	then, now := newFolder(t), newFolder(t)
	st.Equal(t, "output", now.run(today, "quickstart"), then.run(release, "quickstart"))
	digest := then.digest(release, "quickstart-out/world.db")
	now.wantWhole("quickstart-out/world.db", digest)
	now.wantWhole("quickstart-out/backup.db", digest)
	st.Equal(t, "the map's size", now.image("quickstart-out/map.png").Bounds(), then.image("quickstart-out/map.png").Bounds())
}

// The game server ends by checking that no block which was ever dug is lost.
func TestReleaseGameServerContinuesItsWorldOnTodaysModule(t *testing.T) {
	needRelease(t)
	f, digests := newFolder(t), map[string]bool{}
	for _, b := range []build{release, today, release} {
		out := f.run(b, "gameserver -world world.db -players 4 -cache 1 -duration 300ms")
		if !strings.Contains(out, "blocks dug are with players") {
			t.Fatalf("%s: the game server printed:\n%s", b, out)
		}
		digest := f.digest(b, "world.db")
		f.wantWhole("world.db", digest)
		digests[digest] = true
	}
	st.Equal(t, "runs that changed the world", len(digests), 3)
}
