package limits

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/anvil"
	"github.com/voxeldb/voxeldb/migrate/chunkstories"
	"github.com/voxeldb/voxeldb/migrate/hytopia"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/store/lattice"
	"github.com/voxeldb/voxeldb/voxel"
)

var (
	stone    = voxel.Block(1)
	refusals = []error{store.ErrTooLarge, store.ErrOutOfBounds}
	// A call whose cost depends on what is stored, not on the box, may also succeed.
	anyOutcome = append([]error{nil}, refusals...)
)

// eachHugeBox calls fn with a small, closed world of each shape, and boxes whose
// volume is beyond an int: multiplied out, it would be 0, 1 or negative.
func eachHugeBox(t *testing.T, fn func(name, path string, b voxel.Box)) {
	const low, high = math.MinInt, math.MaxInt
	for _, shape := range []schema.Shape{{}, {SizeX: schema.MaxSize, SizeZ: schema.MaxSize}} {
		path := storetest.Make(t, &store.Options{Shape: shape}, func(tx *store.Tx) error {
			return errors.Join(tx.Poke(voxel.At(1, 1, 1), stone), tx.SetComponent(voxel.At(1, 1, 1), "a", 1))
		})
		boxes := []voxel.Box{
			storetest.Box(low, low, low, high, high, high), shape.Bounds(), storetest.Box(0, 0, 0, high, 2, high),
			storetest.Box(-1<<20, -1<<20, -1<<20, 1<<20, 1<<20, 1<<20), storetest.Box(-1, 0, -1, 1<<30-1, 16, 1<<30-1),
		}
		if testing.Short() {
			boxes = boxes[:2]
		}
		for _, b := range boxes {
			storetest.Equal(t, "volume of "+b.String(), b.Volume(), math.MaxInt)
			fn(fmt.Sprintf(" of %v in (%v)", b, shape), path, b)
		}
	}
}

func drain[T any](list iter.Seq2[T, error]) error {
	for _, err := range list {
		if err != nil {
			return err
		}
	}
	return nil
}

var errUndo = errors.New("undo")

// try runs fn in an Update that it rolls back.
func try(w *store.World, fn func(*store.Tx) error) func() error {
	return func() (err error) {
		_ = w.Update(func(tx *store.Tx) error {
			err = fn(tx)
			return errUndo
		})
		return err
	}
}

func TestTransactionsTakeBoxesWhoseVolumeOverflows(t *testing.T) {
	capped(t, func() {
		generator := func(_ context.Context, c *store.NewChunk) error { return c.Cells.Fill(chunk.Bounds(), stone) }
		eachHugeBox(t, func(of, path string, b voxel.Box) {
			for _, o := range []*store.Options{nil, {Generator: generator}} {
				w := storetest.Open(t, path, o)
				refusedCalls(t, of, w, b)
				cheapCalls(t, of, w, b)
				storetest.Check(t, w.Close())
			}
		})
	})
}

func refusedCalls(t *testing.T, of string, w *store.World, b voxel.Box) {
	for name, call := range map[string]func(*store.Tx) error{
		"ReadBox":             func(tx *store.Tx) error { return tx.ReadBox(b, make([]voxel.Cell, 8)) },
		"WriteBox of nothing": func(tx *store.Tx) error { return tx.WriteBox(b, nil) },
		"WriteBox of a cell":  func(tx *store.Tx) error { return tx.WriteBox(b, []voxel.Cell{stone}) },
		"Fill":                func(tx *store.Tx) error { return tx.Fill(b, stone) },
		"HoldBox":             func(*store.Tx) error { return storetest.Err(w.NewToken("huge").HoldBox(b)) },
		"Chunk.Fill":          func(*store.Tx) error { return new(chunk.Chunk).Fill(b, stone) },
		"NewCanvas":           func(*store.Tx) error { return storetest.Err(heightmap.NewCanvas(b, 1)) },
		"Render": func(tx *store.Tx) error {
			return storetest.Err(tx.Render(t.Context(), &store.RenderOptions{Box: &b, Scale: 1}))
		},
	} {
		wantCheap(t, name+of, try(w, call), refusals...)
	}
}

func cheapCalls(t *testing.T, of string, w *store.World, b voxel.Box) {
	paste := func(o *store.PasteOptions) func(*store.Tx) error {
		return func(tx *store.Tx) error {
			c, err := tx.Copy(b)
			if err != nil {
				return err
			}
			return tx.Paste(c, b.Min, o)
		}
	}
	for name, call := range map[string]func(*store.Tx) error{
		"Fill with air":      func(tx *store.Tx) error { return tx.Fill(w.Shape().Clip(b), voxel.Empty) },
		"Chunks":             func(tx *store.Tx) error { return drain(tx.Chunks(b)) },
		"Regions":            func(tx *store.Tx) error { return drain(tx.Regions(b)) },
		"Tiles":              func(tx *store.Tx) error { return drain(tx.Tiles(b)) },
		"Components":         func(tx *store.Tx) error { return drain(tx.Components(b)) },
		"ChunkComponents":    func(tx *store.Tx) error { return drain(tx.ChunkComponents(b)) },
		"ChunksChangedSince": func(tx *store.Tx) error { return drain(tx.ChunksChangedSince(tx.Cursor(), b)) },
		"SubscribeBox":       func(tx *store.Tx) error { return storetest.Err(w.SubscribeBox(tx.Cursor(), b)) },
		"Copy and Paste":     paste(nil),
		"Paste without air":  paste(&store.PasteOptions{SkipAir: true}),
		"Render to fit":      func(tx *store.Tx) error { return storetest.Err(tx.Render(t.Context(), &store.RenderOptions{Box: &b})) },
	} {
		wantCheap(t, name+of, try(w, call), anyOutcome...)
	}
}

func TestRewritesTakeBoxesWhoseVolumeOverflows(t *testing.T) {
	capped(t, func() {
		ctx := t.Context()
		eachHugeBox(t, func(of, path string, b voxel.Box) {
			saved := storetest.Path(t, "saved.db")
			for name, step := range map[string]migrate.Step{"Trim": migrate.Trim(b), "Reshape": migrate.Reshape(migrate.ReshapeOptions{Crop: &b})} {
				wantCheap(t, name+of, func() error { return storetest.Err(migrate.Rewrite(ctx, path, nil, step)) }, anyOutcome...)
			}
			w := storetest.Open(t, path, nil)
			storetest.Check(t, storetest.Err(w.CopyTo(ctx, saved, nil)))
			o := &migrate.ExportOptions{Box: &b}
			for name, call := range map[string]func() error{
				"RestoreBox":           func() error { return storetest.Err(backup.RestoreBox(ctx, backup.Files(saved), w, b, nil)) },
				"HYTOPIA export":       func() error { return storetest.Err(hytopia.Export(ctx, w, saved+".json", o)) },
				"Chunk Stories export": func() error { return storetest.Err(chunkstories.Export(ctx, w, saved+".folder", o)) },
				"SimulateOnly": func() error {
					l := lattice.New(w, nil)
					l.SimulateOnly(b)
					return storetest.Err(l.Tick(ctx))
				},
			} {
				wantCheap(t, name+of, call, anyOutcome...)
			}
			exportSave := func() error { return storetest.Err(anvil.Export(ctx, w, saved+".save", o)) }
			wantCheap(t, "Minecraft export"+of, exportSave, nil, store.ErrOutOfBounds, errors.ErrUnsupported)
			storetest.Check(t, w.Close())
		})
	})
}
