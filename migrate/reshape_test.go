package migrate_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// Each block carries its own position, so wherever it lands says where it came from.
func TestReshapingMovesEachCellWithItsComponentsOrCountsItsLoss(t *testing.T) {
	shapes := []schema.Shape{{}, {SizeX: 256, SizeZ: 256, MaxY: 50}, {SizeX: 512, MinY: -10, MaxY: 64}, {SizeX: 768, SizeZ: 256}}
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 0))
		from, to := shapes[r.IntN(4)], shapes[r.IntN(4)]
		o := migrate.ReshapeOptions{Shape: &to, Offset: voxel.At(r.IntN(3)*32, 0, 0)}
		window := from.Bounds()
		if r.IntN(3) > 0 {
			o.Offset = voxel.At(r.IntN(2000)-1000, r.IntN(40)-20, r.IntN(9))
		}
		if r.IntN(2) == 0 {
			window = st.Box(-128, 3, -128, 128, 99, 1)
			o.Crop = &window
		}
		blocks := map[voxel.Pos]bool{}
		for range 30 {
			blocks[from.Wrap(voxel.At(r.IntN(3)*256+r.IntN(3)-1, r.IntN(3)*24, r.IntN(3)-1))] = true
		}
		path := st.Make(t, &store.Options{Shape: from}, func(tx *store.Tx) (err error) {
			for p := range blocks {
				err = errors.Join(err, tx.Poke(p, voxel.Block(1)), tx.SetComponent(p, "from", p))
			}
			return err
		})

		var want migrate.Loss
		var cropped int64
		sources := map[voxel.Pos][]voxel.Pos{}
		for p := range blocks {
			inWindow := p
			if o.Crop != nil {
				inWindow = window.Min.Add(from.Wrap(p.Sub(window.Min)))
			}
			switch at := to.Wrap(inWindow.Add(o.Offset)); {
			case !inWindow.In(window):
				cropped++
			case !to.Contains(at):
				want.Outside.Blocks++
			default:
				sources[at] = append(sources[at], p)
				want.Collided.Blocks += int64(min(1, len(sources[at])-1))
			}
		}
		want.Outside.Components, want.Collided.Components = want.Outside.Blocks, want.Collided.Blocks

		if o.AllowLoss = want != (migrate.Loss{}); o.AllowLoss {
			careful := o
			careful.AllowLoss = false
			refusal, ok := errors.AsType[*migrate.LossError](st.Err(migrate.Rewrite(t.Context(), path, nil, migrate.Reshape(careful))))
			if !ok || refusal.Loss != want {
				t.Fatalf("seed %d: refused with %v, want %+v", seed, refusal, want)
			}
		}
		result := rewrite(t, path, migrate.Reshape(o))
		st.Equal(t, "loss", result.Loss, want)
		st.Equal(t, "blocks", result.Content.Blocks, int64(len(blocks))-cropped-want.Outside.Blocks-want.Collided.Blocks)
		st.Read(t, path, func(tx *store.Tx) {
			st.Equal(t, "shape", tx.Shape(), to)
			for at, candidates := range sources {
				var got voxel.Pos
				st.WantCell(t, tx, at, voxel.Block(1))
				if found, err := tx.Component(at, "from", &got); err != nil || !found || !slices.Contains(candidates, got) {
					t.Fatalf("seed %d: %v came from %v, want one of %v (%v)", seed, at, got, candidates, err)
				}
			}
		})
	}
}

func TestMovingThereAndBackChangesNoCell(t *testing.T) {
	area, offset := st.Box(-64, 0, 0, 64, 32, 32), voxel.At(1001, 17, -3)
	path := st.Make(t, &store.Options{Shape: schema.Tiny}, func(tx *store.Tx) error {
		return errors.Join(st.FillRough(st.Box(-2, 0, 0, 1, 1, 1))(tx), tx.SetChunk(chunk.Pos{X: 1}, new(chunk.Chunk)),
			tx.SetComponent(voxel.At(40, 0, 0), "on air", 1), tx.SetChunkComponent(chunk.Pos{X: -1}, "biome", "plain"))
	})
	want, there := st.FileDigest(t, path), area.Add(offset)
	rewrite(t, path, migrate.Reshape(migrate.ReshapeOptions{Crop: &area, Offset: offset, Shape: &schema.Shape{}}))
	st.Read(t, path, func(tx *store.Tx) { st.WantCell(t, tx, there.Min, st.Rough(0).At(0)) })
	rewrite(t, path, migrate.Reshape(migrate.ReshapeOptions{Crop: &there, Offset: voxel.Pos{}.Sub(offset), Shape: &schema.Tiny}))
	st.Equal(t, "digest", st.FileDigest(t, path), want)
}

func TestTrimmingShrinksTheFileInProportion(t *testing.T) {
	for name, step := range map[string]migrate.Step{
		"box":       migrate.Trim(st.Box(0, 0, 0, 4*32, 32, 20*32)),
		"predicate": migrate.TrimFunc(func(_ *store.Tx, p chunk.Pos) (bool, error) { return p.X < 4, nil }),
	} {
		path := st.Make(t, nil, st.FillRough(st.Box(0, 0, 0, 20, 1, 20)))
		result := rewrite(t, path, step)
		st.Equal(t, "kept and trimmed", fmt.Sprint(result.Content.Chunks, result.Trimmed.Chunks), "80 320")
		if size := int64(len(st.ReadFile(t, path))); size != result.BytesAfter || size > result.BytesBefore/4 {
			t.Errorf("by %s, a fifth of %d bytes became %d", name, result.BytesBefore, size)
		}
	}
}

func TestTrimmingToNothingIsRefused(t *testing.T) {
	for _, b := range []voxel.Box{st.Box(0, -9, 0, 9, 0, 9), st.Box(500, 0, 0, 509, 9, 9)} {
		if _, err := migrate.Rewrite(t.Context(), village(t), nil, migrate.Trim(b)); err == nil {
			t.Errorf("trimmed to %v, where there is nothing", b)
		}
	}
}
