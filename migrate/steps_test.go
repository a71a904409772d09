package migrate_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

var (
	errBroken       = errors.New("broken")
	discardOriginal = &migrate.Options{DiscardOriginal: true}
)

// village has stone (1), dirt (2) and a chest (3) on top of each other. It once had id 4.
func village(t *testing.T) string {
	return st.Make(t, &store.Options{Shape: schema.Tiny}, func(tx *store.Tx) (err error) {
		for y, name := range []string{"stone", "dirt", "chest"} {
			id, failure := tx.RegisterBlock(schema.BlockType{Name: name})
			err = errors.Join(err, failure, tx.Poke(voxel.At(0, y, 0), voxel.Block(id).WithMeta(5)))
		}
		return errors.Join(err, tx.Poke(voxel.At(1, 0, 0), voxel.Block(4)), tx.Poke(voxel.At(1, 0, 0), voxel.Empty),
			tx.SetComponent(voxel.At(0, 2, 0), "inventory", "gold"), tx.SetComponent(voxel.At(0, 2, 0), "mod", "unknown"),
			tx.SetChunkComponent(chunk.Pos{}, "inventory", "loose"), tx.SetRecord("player/a", "a"), tx.SetRecord("seed", "7"))
	})
}

func rewrite(t *testing.T, path string, steps ...migrate.Step) *migrate.Result {
	t.Helper()
	result, err := migrate.Rewrite(t.Context(), path, discardOriginal, steps...)
	st.Check(t, err)
	return result
}

func wantColumn(t *testing.T, tx *store.Tx, ids ...voxel.BlockID) {
	t.Helper()
	for y, id := range ids {
		st.WantCell(t, tx, voxel.At(0, y, 0), voxel.Block(id).WithMeta(5))
	}
	st.WantText(t, tx, voxel.At(0, 2, 0), "mod", "unknown")
}

// wantTable takes a form like "1:stone 2:dirt | dirt=2 stone=1".
func wantTable(t *testing.T, tx *store.Tx, want string) {
	t.Helper()
	blocks, err := tx.BlockTable()
	st.Check(t, err)
	var parts []string
	for b := range blocks.All() {
		parts = append(parts, fmt.Sprintf("%d:%s", b.ID, b.Name))
	}
	parts = append(parts, "|")
	for name, id := range blocks.Names() {
		parts = append(parts, fmt.Sprintf("%s=%d", name, id))
	}
	st.Equal(t, "block table", strings.Join(parts, " "), want)
}

func TestAnOldNameStillResolvesAfterARename(t *testing.T) {
	path := village(t)
	rewrite(t, path, migrate.RenameBlock("stone", "rock"))
	rewrite(t, path, migrate.RenameBlock("stone", "granite"))
	st.Read(t, path, func(tx *store.Tx) {
		wantColumn(t, tx, 1, 2, 3)
		wantTable(t, tx, "1:granite 2:dirt 3:chest | chest=3 dirt=2 granite=1 rock=1 stone=1")
	})
	st.WantErr(t, st.Err(migrate.Rewrite(t.Context(), path, nil, migrate.RenameBlock("dirt", "rock"))), store.ErrBlockConflict)
	st.WantErr(t, st.Err(migrate.Rewrite(t.Context(), path, nil, migrate.RenameBlock("drit", "soil"))), migrate.ErrUnknownBlock)
}

func TestRemappingKeepsMetaComponentsAndNames(t *testing.T) {
	for _, c := range []struct {
		step   migrate.Step
		column []voxel.BlockID
		table  string
	}{
		{migrate.RemapIDs(map[voxel.BlockID]voxel.BlockID{1: 3, 3: 1}), []voxel.BlockID{3, 2, 1}, "1:chest 2:dirt 3:stone | chest=1 dirt=2 stone=3"},
		{migrate.RemapIDs(map[voxel.BlockID]voxel.BlockID{1: 9, 3: 9}), []voxel.BlockID{9, 2, 9}, "2:dirt 9:stone | chest=9 dirt=2 stone=9"},
		{migrate.MergeBlock("stone", "chest"), []voxel.BlockID{3, 2, 3}, "2:dirt 3:chest | chest=3 dirt=2 stone=3"},
		{migrate.MergeBlock("dirt", "air"), []voxel.BlockID{1, 0, 3}, "0:air 1:stone 3:chest | air=0 chest=3 dirt=0 stone=1"},
	} {
		path := village(t)
		rewrite(t, path, c.step)
		st.Check(t, st.Open(t, path, nil).Update(func(tx *store.Tx) error {
			wantColumn(t, tx, c.column...)
			wantTable(t, tx, c.table)
			id, err := tx.RegisterBlock(schema.BlockType{Name: "new"})
			st.Equal(t, "an id that was never used", id, 5)
			return err
		}))
	}
}

func TestStepsReachEveryIDThatSharesAName(t *testing.T) {
	path := village(t)
	rewrite(t, path, migrate.Func(func(_ context.Context, w *store.World) error {
		return w.Update(func(tx *store.Tx) error { return tx.SetBlockType(schema.BlockType{ID: 2, Name: "stone"}) })
	}), migrate.RenameBlock("stone", "rock"), migrate.MergeBlock("rock", "chest"))
	st.Read(t, path, func(tx *store.Tx) { wantColumn(t, tx, 3, 3, 3) })
}

func TestChangingWhatIsSurfaceChangesHeights(t *testing.T) {
	path := village(t)
	rewrite(t, path, migrate.SetSurface("chest", false))
	st.Read(t, path, func(tx *store.Tx) {
		top, err := tx.Surface(0, 0)
		st.Check(t, err)
		st.Equal(t, "surface", top, heightmap.Surface{Y: 1, ID: 2})
	})
}

func TestSurfaceOfStatesRefusesAnUnknownBlock(t *testing.T) {
	st.WantErr(t, st.Err(migrate.Rewrite(t.Context(), village(t), nil, migrate.SetSurfaceOfStates("ches", false))), migrate.ErrUnknownBlock)
}

func shout(old migrate.Component) (any, error) {
	var text string
	err := old.Value.Decode(&text)
	return text + "!", err
}

func TestValuesAreRewrittenAndDroppedInOrder(t *testing.T) {
	path := village(t)
	result := rewrite(t, path,
		migrate.RewriteComponents("inventory", shout), migrate.DropComponents("mod"),
		migrate.RewriteRecords("player/", func(old store.Record) (any, error) { return shout(migrate.Component{Value: old.Value}) }),
		migrate.Func(func(_ context.Context, w *store.World) error {
			return w.Update(func(tx *store.Tx) error { return tx.SetRecord("seed/copy", 1) })
		}),
		migrate.RewriteComponents("inventory", shout), migrate.DropRecords("seed"))
	st.Equal(t, "content", result.Content, migrate.Count{Chunks: 1, Blocks: 3, Components: 2, Records: 1})
	st.Read(t, path, func(tx *store.Tx) {
		st.WantText(t, tx, voxel.At(0, 2, 0), "inventory", "gold!!")
		var player, loose string
		st.Check(t, errors.Join(st.Err(tx.Record("player/a", &player)), st.Err(tx.ChunkComponent(chunk.Pos{}, "inventory", &loose))))
		st.Equal(t, "values", player+loose, "a!loose!!")
	})
}

func applied(t *testing.T, path string) string {
	w := st.Open(t, path, &store.Options{ReadOnly: true})
	names, err := migrate.Applied(w)
	st.Check(t, errors.Join(err, w.Close()))
	return strings.Join(names, " ")
}

func TestMigrationsApplyOnceInOrderOrNotAtAll(t *testing.T) {
	path, ctx := village(t), t.Context()
	loud := []migrate.Step{migrate.RewriteComponents("inventory", shout)}
	b, a := migrate.Migration{Name: "b", Steps: loud}, migrate.Migration{Name: "a", Steps: loud}
	for _, list := range [][]migrate.Migration{{b}, {b}, {b, a}, {b, a}} {
		st.Check(t, st.Err(migrate.Apply(ctx, path, discardOriginal, list...)))
	}
	rewrite(t, path, migrate.RenameBlock("dirt", "soil"))
	st.Check(t, st.Err(migrate.Compact(ctx, path, nil)))
	st.Equal(t, "applied", applied(t, path), "b a")
	st.Read(t, path, func(tx *store.Tx) { st.WantText(t, tx, voxel.At(0, 2, 0), "inventory", "gold!!") })

	before := string(st.ReadFile(t, path))
	_, err := migrate.Apply(ctx, path, nil, b, a, migrate.Migration{Name: "c", Steps: loud}, migrate.Migration{Name: "d", Steps: []migrate.Step{
		migrate.RewriteComponents("mod", func(migrate.Component) (any, error) { return nil, errBroken }),
	}})
	st.WantErr(t, err, errBroken)
	st.Equal(t, "error", err.Error(), `migration "d": components "mod": cell (0,2,0): broken`)
	for _, list := range [][]migrate.Migration{{}, {b}, {a, b}} {
		st.WantErr(t, st.Err(migrate.Apply(ctx, path, nil, list...)), migrate.ErrUnknownMigration)
		st.WantErr(t, st.Err(migrate.Open(ctx, path, nil, list...)), migrate.ErrUnknownMigration)
	}
	st.Equal(t, "a repeated name is refused", st.Err(migrate.Apply(ctx, path, nil, b, a, b)) != nil, true)
	st.Equal(t, "file is untouched", string(st.ReadFile(t, path)) == before, true)
	st.Equal(t, "files", len(st.Beside(t, path)), 1)
}

func TestARewriteIsToldWhereEachComponentIs(t *testing.T) {
	cell, whole := voxel.At(-1, 33, 2), chunk.Pos{X: 4}
	path := st.Make(t, nil, func(tx *store.Tx) error {
		return errors.Join(tx.SetComponent(cell, "where", ""), tx.SetChunkComponent(whole, "where", ""))
	})
	rewrite(t, path, migrate.RewriteComponents("where", func(old migrate.Component) (any, error) {
		return fmt.Sprint(old.Chunk, " ", old.Cell), nil
	}))
	st.Read(t, path, func(tx *store.Tx) {
		st.WantText(t, tx, cell, "where", "(-1,1,0) (-1,33,2)")
		var text string
		st.Check(t, st.Err(tx.ChunkComponent(whole, "where", &text)))
		st.Equal(t, "the chunk's own", text, "(4,0,0) <nil>")
	})
}

func TestOpenReportsProgressAndCanDiscardTheOriginal(t *testing.T) {
	path, finished := village(t), false
	opts := &migrate.OpenOptions{DiscardOriginal: true, Progress: func(done, total int64) { finished = done == total }}
	w, err := migrate.Open(t.Context(), path, opts, migrate.Migration{Name: "drop", Steps: []migrate.Step{migrate.DropRecords("")}})
	st.Check(t, err)
	st.Check(t, w.Close())
	st.Equal(t, "progress reached the end", finished, true)
	st.Equal(t, "files", fmt.Sprint(st.Beside(t, path)), "[world.db]")
}

func TestOpenMigratesAnOldWorldAndMarksANewOne(t *testing.T) {
	widen := migrate.Migration{Name: "widen", Steps: []migrate.Step{
		migrate.RenameBlock("stone", "rock"), migrate.Reshape(migrate.ReshapeOptions{Shape: &schema.Small}),
	}}
	old, fresh := village(t), st.Path(t, "new.db")
	st.Equal(t, "a read-only open is refused", st.Err(migrate.Open(t.Context(), old, &migrate.OpenOptions{Store: store.Options{ReadOnly: true}}, widen)) != nil, true)
	st.WantErr(t, st.Err(migrate.Open(t.Context(), fresh, &migrate.OpenOptions{Store: store.Options{MustExist: true}}, widen)), fs.ErrNotExist)
	for _, path := range []string{old, fresh, old, fresh} {
		w, err := migrate.Open(t.Context(), path, &migrate.OpenOptions{Store: store.Options{Shape: schema.Small}}, widen)
		st.Check(t, err)
		st.Check(t, w.Close())
		st.Equal(t, "applied", applied(t, path), "widen")
	}
	st.Equal(t, "files", fmt.Sprint(st.Beside(t, old)), "[world.db world.db.1.bak]")
	st.WantErr(t, st.Err(migrate.Open(t.Context(), old, &migrate.OpenOptions{Store: store.Options{Shape: schema.Tiny}}, widen)), store.ErrWrongShape)
}
