package migrate_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

var (
	nearSign, farSign = voxel.At(1, 1, 1), voxel.At(100, 1, 1)
	netherShape       = schema.Shape{SizeX: 256, SizeZ: 256, MaxY: 128}
)

// threeDimensions makes a world whose dimensions each have two blocks with signs, and an
// empty one besides. Their numbers have a gap and are not in order of name, so a rewrite changes them.
func threeDimensions(t *testing.T) string {
	t.Helper()
	w := st.Open(t, st.Path(t, "world.db"), nil)
	for _, name := range []string{"dropped", "nether", "end", ""} {
		var o store.DimensionOptions
		if name == "nether" {
			o.Shape = netherShape
		}
		d, err := w.Dimension(name, &o)
		st.Check(t, err)
		st.Check(t, d.Update(func(tx *store.Tx) error {
			return errors.Join(tx.Poke(nearSign, voxel.Block(1)), tx.SetComponent(nearSign, "sign", "near "+name),
				tx.Poke(farSign, voxel.Block(1)), tx.SetComponent(farSign, "sign", "far "+name), tx.SetChunkComponent(chunk.Pos{}, "biome", name))
		}))
	}
	st.Check(t, errors.Join(st.Err(w.Dimension("empty", nil)), w.DropDimension("dropped"), w.Close()))
	return w.Path()
}

// signs describes the signs of each dimension: the x and the block of their cells.
func signs(t *testing.T, path string) string {
	t.Helper()
	var found []string
	st.Read(t, path, func(tx *store.Tx) {
		names, err := tx.Dimensions()
		st.Check(t, err)
		for _, name := range names {
			in, err := tx.In(name)
			st.Check(t, err)
			for c, err := range in.Components(in.Shape().Bounds()) {
				cell, errPeek := in.Peek(c.Pos)
				st.Check(t, errors.Join(err, errPeek))
				found = append(found, fmt.Sprintf("%s:%d=%d", name, c.Pos.X, cell.ID()))
			}
		}
	})
	return strings.Join(found, " ")
}

func TestEveryRewriteCarriesEveryDimension(t *testing.T) {
	path, ctx := threeDimensions(t), t.Context()
	want := st.FileDigest(t, path)
	nothing := migrate.Func(func(context.Context, *store.World) error { return nil })
	for name, rewrite := range map[string]func(*migrate.Options) (*migrate.Result, error){
		"Compact": func(o *migrate.Options) (*migrate.Result, error) { return migrate.Compact(ctx, path, o) },
		"Upgrade": func(o *migrate.Options) (*migrate.Result, error) { return migrate.Upgrade(ctx, path, o) },
		"Rewrite": func(o *migrate.Options) (*migrate.Result, error) { return migrate.Rewrite(ctx, path, o) },
		"Apply": func(o *migrate.Options) (*migrate.Result, error) {
			return migrate.Apply(ctx, path, o, migrate.Migration{Name: "one", Steps: []migrate.Step{nothing, migrate.DropRecords("x")}})
		},
	} {
		output := st.Path(t, "out.db")
		result, err := rewrite(&migrate.Options{Output: output})
		st.Check(t, err)
		st.Equal(t, name+": content", result.Content, migrate.Count{Chunks: 6, Blocks: 6, Components: 9})
		st.Equal(t, name+": digest", st.FileDigest(t, output), want)
	}
}

func TestARewriteLeavesOutADimensionWhoseDropWasInterrupted(t *testing.T) {
	w := st.Open(t, threeDimensions(t), nil)
	end, err := w.Dimension("end", nil)
	st.Check(t, err)
	st.Check(t, end.Update(st.FillRough(st.Box(0, 0, 0, 8, 1, 8))))
	st.Check(t, w.Update(func(tx *store.Tx) error {
		stored, err := bridge.SnapshotOf(tx).Get(item.DimensionsKey)
		table := item.As[*item.DimensionTable](stored)
		entry, _ := table.Named("end")
		entry.Dropped = true
		bridge.Put(tx, item.DimensionsKey, table.With(entry))
		return err
	}))
	want, output := st.Digest(t, w), st.Path(t, "out.db")
	st.Check(t, w.Close())
	st.Check(t, st.Err(migrate.Rewrite(t.Context(), w.Path(), &migrate.Options{Output: output})))
	st.Equal(t, "digest of the rewritten world", st.FileDigest(t, output), want)
	result, err := migrate.Compact(t.Context(), w.Path(), nil)
	st.Check(t, err)
	st.Equal(t, "digest of the compacted world", st.FileDigest(t, w.Path()), want)
	if result.BytesAfter > result.BytesBefore/4 {
		t.Errorf("%d bytes became %d", result.BytesBefore, result.BytesAfter)
	}
}

func TestAStepChangesOnlyItsDimensions(t *testing.T) {
	path := threeDimensions(t)
	trim := migrate.Trim(st.Box(0, 0, 0, 9, 9, 9))
	for _, c := range []struct {
		step migrate.Step
		want string
	}{
		{migrate.RemapIDs(map[voxel.BlockID]voxel.BlockID{1: 2}), ":1=2 :100=2 end:1=2 end:100=2 nether:1=2 nether:100=2"},
		{migrate.DropComponents("sign"), ""},
		{migrate.DropComponents("sign").In(""), "end:1=1 end:100=1 nether:1=1 nether:100=1"},
		{trim, ":1=1 end:1=1 end:100=1 nether:1=1 nether:100=1"},
		{trim.In("end"), ":1=1 :100=1 end:1=1 nether:1=1 nether:100=1"},
		{migrate.Reshape(migrate.ReshapeOptions{Offset: voxel.At(200, 0, 0)}).In("nether"), ":1=1 :100=1 end:1=1 end:100=1 nether:44=1 nether:201=1"},
		{migrate.TrimFunc(func(tx *store.Tx, p chunk.Pos) (bool, error) {
			return tx.Shape() == netherShape && p.X > 0, nil
		}).In("nether"), ":1=1 :100=1 end:1=1 end:100=1 nether:100=1"},
		{migrate.RewriteComponents("sign", func(c migrate.Component) (any, error) {
			if c.Dimension == "end" {
				return c.Value, nil
			}
			return nil, nil
		}), "end:1=1 end:100=1"},
		{migrate.Func(func(_ context.Context, w *store.World) error {
			return errors.Join(w.Poke(farSign, voxel.Empty), w.DropDimension("nether"))
		}).In("end"), ":1=1 :100=1 end:1=1"},
	} {
		output := st.Path(t, "out.db")
		st.Check(t, st.Err(migrate.Rewrite(t.Context(), path, &migrate.Options{Output: output}, c.step)))
		st.Equal(t, "signs", signs(t, output), c.want)
	}
}

func TestAStepThatCannotBeMadeInADimensionChangesNothing(t *testing.T) {
	path := threeDimensions(t)
	before := st.FileDigest(t, path)
	for want, step := range map[string]migrate.Step{
		`unknown dimension "dropped"; the world has ["" "empty" "end" "nether"]`: migrate.DropComponents("sign").In("dropped"),
		`cannot be limited to dimension "end"`:                                   migrate.DropRecords("").In("end"),
		`dimension "nether": reshaping would lose`:                               migrate.Reshape(migrate.ReshapeOptions{Offset: voxel.At(0, 200, 0)}).In("nether"),
		`dimension "end": none of the world's 2 chunks`:                          migrate.Trim(st.Box(0, 99, 0, 1, 100, 1)).In("end"),
		"zero Step": migrate.Step{}.In("end"),
	} {
		if _, err := migrate.Rewrite(t.Context(), path, nil, step); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	st.Equal(t, "digest", st.FileDigest(t, path), before)
}
