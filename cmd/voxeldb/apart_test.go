//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
)

// sampleWithChain is [sample] with the backups full.vxb and later.vxb, and the world copy.db.
func sampleWithChain(t *testing.T) {
	t.Helper()
	sample(t)
	succeed(t, "backup world.db -o full.vxb")
	succeed(t, "backup world.db -o copy.db")
	succeed(t, "poke world.db --at 0,1,0 --block stone")
	succeed(t, "backup world.db -o later.vxb --since full.vxb")
}

func TestNoCommandWritesOverWhatItReads(t *testing.T) {
	sampleWithChain(t)
	const box = " --from 0,0,0 --to 1,1,1"
	for line, sources := range map[string][]string{
		"backup world.db --since full.vxb -f -o DEST":     {"full.vxb"},
		"backup world.db -f -o DEST":                      {"world.db"},
		"restore full.vxb later.vxb -f -o DEST":           {"full.vxb", "later.vxb"},
		"restore copy.db later.vxb -f -o DEST":            {"copy.db"},
		"restore copy.db later.vxb --into DEST" + box:     {"copy.db", "later.vxb"},
		"migrate world.db -f -o DEST":                     {"world.db"},
		"migrate world.db --rename stone=rock -f -o DEST": {"world.db"},
		"compact world.db -f -o DEST":                     {"world.db"},
		"compact world.db --dry-run -f -o DEST":           {"world.db"},
		"trim world.db -f -o DEST" + box:                  {"world.db"},
		"salvage world.db -f -o DEST":                     {"world.db"},
		"render world.db -f -o DEST":                      {"world.db"},
		"export world.db DEST -f --format anvil":          {"world.db"},
		"export world.db DEST -f --format hytopia":        {"world.db"},
		"export world.db DEST -f --format chunkstories":   {"world.db"},
		"import map.json DEST -f":                         {"map.json"},
		"copy world.db -f -o DEST" + box:                  {"world.db"},
		"paste DEST copy.db --at 0,0,0":                   {"copy.db"},
		"apply DEST copy.db":                              {"copy.db"},
	} {
		for _, source := range sources {
			st.Check(t, os.Symlink(source, "symbolic"))
			st.Check(t, os.Link(source, "hard"))
			st.Check(t, os.Symlink(".", "here"))
			dests := []string{"symbolic", "hard", "here/hard"}
			if !strings.HasPrefix(line, "render") && !strings.HasPrefix(line, "export") { // These refuse the name *.db.
				dests = append(dests, source, "here/"+source)
			}
			for _, dest := range dests {
				refuse(t.Context(), t, strings.Replace(line, "DEST", dest, 1), nil, exitFailed, "is being read")
			}
			for _, link := range []string{"symbolic", "hard", "here"} {
				st.Check(t, os.Remove(link))
			}
		}
	}
}

func TestNoCommandWritesOverARedirectedStream(t *testing.T) {
	sampleWithChain(t)
	for line, redirected := range map[string]string{
		"restore - -f -o full.vxb":                         "full.vxb",
		"restore - --into copy.db --from 0,0,0 --to 1,1,1": "copy.db",
		"apply copy.db -":                                  "copy.db",
		"backup world.db -o -":                             "world.db",
		"backup world.db -o - --since full.vxb":            "full.vxb",
	} {
		before := folder(t)[redirected]
		file, err := os.OpenFile(redirected, os.O_RDWR, 0)
		st.Check(t, err)
		var stderr strings.Builder
		if code := run(t.Context(), strings.Fields(line), file, file, &stderr); code != exitFailed || !strings.Contains(stderr.String(), "is being read") {
			t.Errorf("%s: exit %d: %s", line, code, &stderr)
		}
		st.Check(t, file.Close())
		st.Equal(t, line+": the file", folder(t)[redirected], before)
	}
}

func TestAFolderIsNeitherWrittenIntoNorReplacedWhileItIsRead(t *testing.T) {
	sample(t)
	succeed(t, "create wrapped.db --size tiny")
	succeed(t, "poke wrapped.db --at 0,0,0 --block 1")
	succeed(t, "export wrapped.db saved --format chunkstories")
	regions, err := filepath.Glob("saved/regions/*.csf")
	st.Check(t, err)
	refuse(t.Context(), t, "import saved -f "+regions[0], nil, exitFailed, "is being read")
	succeed(t, "import saved saved/new.db")
	refuse(t.Context(), t, "export saved/new.db saved -f --format chunkstories", nil, exitFailed, "is being read")
}

func TestTheKeptOriginalNeverReplacesAFileOrFollowsALink(t *testing.T) {
	sample(t)
	st.Check(t, os.Symlink("map.json", "world.db.1.bak"))
	st.Check(t, os.Link("edits.jsonl", "world.db.2.bak"))
	st.Check(t, os.Symlink("missing", "world.db.3.bak"))
	want := folder(t)
	succeed(t, "migrate world.db --rename stone=rock")
	got := folder(t)
	st.Equal(t, "the original", got["world.db.4.bak"], want["world.db"])
	st.Equal(t, "files", len(got), len(want)+1)
	for _, name := range []string{"map.json", "edits.jsonl"} {
		st.Equal(t, name, got[name], want[name])
	}
}
