package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/internal/test/testworlds"
	"github.com/voxeldb/voxeldb/migrate/anvil"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/admin"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestAGeneratedWorldSurvivesBackupRestoreAndRewrites(t *testing.T) {
	sample(t)
	w := st.Open(t, "world.db", nil)
	st.Check(t, errors.Join(w.Update(st.FillRough(st.Box(-2, -2, -2, 2, 0, 2))), w.Close()))
	liveThroughOperations(t)
}

func TestARealWorldSurvivesBackupRestoreAndRewrites(t *testing.T) {
	worlds := testworlds.Of(t, "anvil")
	i := slices.IndexFunc(worlds, func(w testworlds.World) bool { return w.Name == "anvil/overworld-1.18" })
	if i < 0 {
		t.Skip("there is no anvil/overworld-1.18")
	}
	t.Chdir(t.TempDir())
	st.Symlink(t, worlds[i].Path, "source")
	succeed(t, "import source world.db")
	liveThroughOperations(t)
}

// liveThroughOperations takes world.db through each operation, and compares its
// digests with those of worlds that ordinary transactions made.
func liveThroughOperations(t *testing.T) {
	write(t, "replay.db", string(st.ReadFile(t, "world.db")))
	commits := backUpDuringPlay(t)

	replay := st.Open(t, "replay.db", nil)
	for i, chain := range []string{"0.vxb", "1.vxb 0.vxb", "1.vxb 2.vxb 0.vxb"} {
		for replay.Stats().LastCommit < commits[i] {
			st.Check(t, replay.Update(play))
		}
		st.Equal(t, "restored commit", commitIn(t, "restore --force -o new.db "+chain), commits[i])
		st.Equal(t, "digest of "+chain, digestOf(t, "new.db"), st.Digest(t, replay))
	}

	succeed(t, "migrate new.db --remap 1=2 --remap 2=1")
	st.Equal(t, "digest after a remap", digestOf(t, "new.db"), swappedDigest(t, replay, replay.Shape(), chunk.Pos{}))

	succeed(t, "migrate new.db --translate -64,128,32 --size 8192 --height 0:512"+dropMinecraftData(t, replay))
	want := swappedDigest(t, replay, schema.Shape{SizeX: 8192, SizeZ: 8192, MaxY: 512}, chunk.Pos{X: -2, Y: 4, Z: 1})
	st.Equal(t, "digest after a reshape", digestOf(t, "new.db"), want)

	succeed(t, "compact new.db")
	st.Equal(t, "digest after compacting", digestOf(t, "new.db"), want)
	st.Check(t, replay.Close())
	prints(t, "diff new.db.1.bak replay.db --exit-code", "same content")
}

// backUpDuringPlay returns the commits of a full backup, 0.vxb, and of the two
// incremental ones after it.
func backUpDuringPlay(t *testing.T) (commits []uint64) {
	w := st.Open(t, "world.db", &store.Options{CacheBytes: 4 << 20})
	server, err := admin.Serve(w)
	st.CheckServing(t, err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ticks, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		defer close(ticks)
		var err error
		for err == nil && ctx.Err() == nil {
			err = w.Update(play)
			select {
			case ticks <- struct{}{}:
			default:
			}
		}
		ended <- err
	}()
	for _, flags := range []string{"-o 0.vxb", "-o 1.vxb --since 0.vxb", "-o 2.vxb --since 1.vxb"} {
		for range 8 {
			<-ticks
		}
		commits = append(commits, commitIn(t, "backup world.db "+flags))
	}
	stop()
	st.Check(t, errors.Join(<-ended, server.Close(), w.Close()))
	st.Equal(t, "each backup is of a later commit", commits[0] < commits[1] && commits[1] < commits[2], true)
	return commits
}

// play makes edits and deletions that depend only on the commit before them.
func play(tx *store.Tx) error {
	r := rand.New(rand.NewPCG(tx.Cursor().Commit, 0))
	somewhere := func() voxel.Pos { return voxel.At(r.IntN(128)-64, r.IntN(64)-32, r.IntN(128)-64) }
	player, p := func() string { return fmt.Sprint("player/", r.IntN(4)) }, somewhere()
	return errors.Join(
		tx.DeleteChunk(chunk.Of(somewhere())), tx.DeleteRecord(player()),
		tx.Poke(p, voxel.Block(voxel.BlockID(1+r.IntN(3)))), tx.SetComponent(p, "placed", tx.Cursor().Commit), tx.SetRecord(player(), p),
	)
}

// dropMinecraftData returns flags that drop the components whose values a move would
// rewrite, which [swappedDigest] has no model of.
func dropMinecraftData(t *testing.T, w *store.World) string {
	names := map[string]bool{anvil.BlockEntityComponent: true}
	st.Check(t, w.View(func(tx *store.Tx) error {
		for c, err := range tx.ChunkComponents(tx.Shape().Bounds()) {
			if st.Check(t, err); strings.HasPrefix(c.Name, "anvil/") {
				names[c.Name] = true
			}
		}
		return nil
	}))
	flags := ""
	for name := range names {
		flags += " --drop-component " + name
	}
	return flags
}

// swappedDigest returns the digest of a copy of w in which ids 1 and 2 have
// changed places, and every chunk has moved. A copy that moves has none of Minecraft's components.
func swappedDigest(t *testing.T, w *store.World, shape schema.Shape, by chunk.Pos) string {
	must := func(err error) { st.Check(t, err) }
	swap := func(id voxel.BlockID) voxel.BlockID {
		if id == 1 || id == 2 {
			return 3 - id
		}
		return id
	}
	moved := func(p chunk.Pos) chunk.Pos { return chunk.Pos(voxel.Pos(p).Add(voxel.Pos(by))) }
	kept := func(name string) bool { return by == chunk.Pos{} || !strings.HasPrefix(name, "anvil/") }
	rebuild := func(from, to *store.Tx) {
		table, err := from.BlockTable()
		must(err)
		for block := range table.All() {
			block.ID = swap(block.ID)
			must(to.SetBlockType(block))
		}
		all, cells := from.Shape().Bounds(), make([]voxel.Cell, chunk.Volume)
		for p, err := range from.Chunks(all) {
			must(errors.Join(err, from.ReadBox(p.Box(), cells)))
			for i, cell := range cells {
				cells[i] = cell.WithID(swap(cell.ID()))
			}
			c := chunk.New(voxel.Empty)
			c.Write(0, cells)
			must(to.SetChunk(moved(p), c))
		}
		for c, err := range from.Components(all) {
			if must(err); kept(c.Name) {
				must(to.SetComponent(c.Pos.Add(by.Origin()), c.Name, c.Value))
			}
		}
		for c, err := range from.ChunkComponents(all) {
			if must(err); kept(c.Name) {
				must(to.SetChunkComponent(moved(c.Pos), c.Name, c.Value))
			}
		}
		for r, err := range from.Records("") {
			must(errors.Join(err, to.SetRecord(r.Key, r.Value)))
		}
	}
	return st.FileDigest(t, st.Make(t, &store.Options{Shape: shape}, func(to *store.Tx) error {
		return w.View(func(from *store.Tx) error { rebuild(from, to); return nil })
	}))
}
