package main

import (
	"regexp"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/remote"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestAMinecraftSaveIsTheSameFromAWorldInUse(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "edits.jsonl", `{"define":"minecraft:stone"}`+"\n"+`{"from":[0,0,0],"to":[19,0,0],"block":"minecraft:stone"}`)
	for _, line := range []string{
		"create first.db", "dimensions first.db add nether", "apply first.db edits.jsonl", "apply first.db edits.jsonl --dimension nether",
		"export first.db first --format anvil", "import first world.db --all-dimensions", "history world.db --enable",
	} {
		succeed(t, line)
	}
	w := st.Open(t, "world.db", nil)
	then := w.Stats().LastCommit
	st.Check(t, w.Poke(voxel.At(0, 0, 0), voxel.Empty))
	st.Check(t, w.Close())
	const export = "export world.db save -f --format anvil"
	cases := map[string][]string{
		export:                                {"39 blocks", "DIM-1/region", "1 column marked for the game to relight"},
		export + " --dimension=":              {"19 blocks", `of their own: "nether"`},
		export + " --dimension nether":        {"20 blocks", "DIM-1/region"},
		export + " --from 0,40,0 --to 3,-9,3": {"3 blocks", "1 column cut by the box"},
		export + " --not-kept today --as-of " + grouped(int64(then)): {"40 blocks"},
	}
	printed, pastName := map[string]string{}, regexp.MustCompile(` as of commit \d+`)
	for line, wants := range cases {
		prints(t, line, wants...)
		printed[line] = pastName.ReplaceAllString(succeed(t, line), "")
	}
	serve(t, nil)
	for line, want := range printed {
		st.Equal(t, line, succeed(t, line), want)
	}
}

// An export of a world that an earlier release imported asks this of the part.
func TestThePartThatCrossesTheSocketKnowsWhenItLastLostAChunk(t *testing.T) {
	sample(t)
	w := serve(t, nil)
	var before store.Cursor
	st.Check(t, w.View(func(tx *store.Tx) error { before = tx.Cursor(); return nil }))
	changes := func() error {
		served, err := remote.Open(t.Context(), "world.db")
		st.Check(t, err)
		defer func() { st.Check(t, served.Close()) }()
		return served.Read(t.Context(), access.Part{}, func(part *store.World) error {
			return part.View(func(tx *store.Tx) error {
				for _, err := range tx.ChunksChangedSince(before, tx.Shape().Bounds()) {
					if err != nil {
						return err
					}
				}
				return nil
			})
		})
	}
	st.Check(t, w.Poke(voxel.At(0, 0, 0), voxel.Block(9)))
	st.Check(t, changes())
	st.Check(t, w.Update(func(tx *store.Tx) error { return tx.DeleteChunk(chunk.Pos{}) }))
	st.WantErr(t, changes(), store.ErrUnknownCursor)
}
