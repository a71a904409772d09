package store_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func dimension(t failer, w *store.World, name string, o *store.DimensionOptions) *store.World {
	t.Helper()
	d, err := w.Dimension(name, o)
	check(t, err)
	return d
}

func in(t failer, tx *store.Tx, name string) *store.Tx {
	t.Helper()
	other, err := tx.In(name)
	check(t, err)
	return other
}

func wantDimensions(t failer, w *store.World, want ...string) {
	t.Helper()
	names, err := w.Dimensions()
	check(t, err)
	equal(t, "dimensions", fmt.Sprintf("%q", names), fmt.Sprintf("%q", want))
}

func formatOf(t failer, w *store.World) (version disk.Version) {
	view(t, w, func(tx *store.Tx) { version = bridge.SnapshotOf(tx).Export().Header.Version })
	return version
}

// spatialItems counts those of every dimension but the main one, dropped or not.
func spatialItems(t failer, w *store.World) (n int) {
	view(t, w, func(tx *store.Tx) {
		for it, err := range bridge.SnapshotOf(tx).ExportChanges(item.All, 0) {
			if check(t, err); it.Payload != nil && it.Key.Dimension() != item.Main {
				n++
			}
		}
	})
	return n
}

func filler(cell voxel.Cell) store.Generator {
	return func(_ context.Context, c *store.NewChunk) error { return c.Cells.Fill(chunk.Bounds(), cell) }
}

func TestDimensionsHaveTheirOwnCellsAndShareRecords(t *testing.T) {
	w, tap := newTapped(t, store.Options{})
	shape, p := schema.Shape{SizeX: 256, SizeZ: 256, MinY: 0, MaxY: 128}, voxel.At(1, 70, 3)
	nether := dimension(t, w, "nether", &store.DimensionOptions{Shape: shape})
	update(t, w, func(tx *store.Tx) {
		below := in(t, tx, "nether")
		check(t, errors.Join(tx.Poke(p, stone), below.Poke(p.Add(voxel.At(256, 0, 0)), chest), below.Poke(voxel.At(1, 90, 3), dirt)))
		check(t, errors.Join(below.SetComponent(p, "items", "gold"), below.SetRecord("time", "noon")))
		wantErr(t, below.Poke(voxel.At(0, 128, 0), stone), store.ErrOutOfBounds)
		equal(t, "the way back", in(t, below, ""), tx)
	})
	equal(t, "name and shape", fmt.Sprint(nether.DimensionName(), nether.Shape()), fmt.Sprint("nether", shape))

	for _, w := range []*store.World{tap.crash(t, nil), tap.crash(t, &store.Options{ReadOnly: true}), reopen(t, w, nil)} {
		view(t, dimension(t, w, "nether", nil), func(below *store.Tx) {
			tx := in(t, below, "")
			wantCell(t, tx, p, stone)
			wantCell(t, below, p, chest)
			wantComponent(t, tx, p, "items", "")
			wantComponent(t, below, p, "items", "gold")
			wantSurface(t, tx, 1, 3, heightmap.Surface{Y: 70, ID: stone.ID()})
			wantSurface(t, below, 1, 3, heightmap.Surface{Y: 90, ID: dirt.ID()})
			equal(t, "records", len(collect(t, tx.Records(""))), 1)
			equal(t, "chunks", len(collect(t, below.Chunks(shape.Bounds()))), 1)
		})
	}
}

func TestOnlyADimensionRaisesTheFormat(t *testing.T) {
	w := newWorld(t, &store.Options{SyncInterval: time.Hour})
	check(t, dimension(t, w, "", nil).Poke(voxel.Pos{}, stone))
	_, err := w.Dimension("end", &store.DimensionOptions{MustExist: true})
	wantErr(t, err, store.ErrNoDimension)
	equal(t, "format", formatOf(t, w), 1)
	dimension(t, w, "end", nil)
	equal(t, "format before the sync", formatOf(t, w), 2)
	check(t, w.DropDimension("end"))
	equal(t, "stored format", formatOf(t, reopen(t, w, nil)), 2)
}

func TestDimensionErrors(t *testing.T) {
	w := newWorld(t, &store.Options{SyncInterval: time.Hour})
	dimension(t, w, "nether", &store.DimensionOptions{Shape: schema.Shape{MaxY: 128}})
	dimension(t, w, "end\x1b", nil)
	view(t, w, func(tx *store.Tx) {
		_, err := tx.In("Nether")
		if wantErr(t, err, store.ErrNoDimension); !strings.Contains(err.Error(), `["" "end\x1b" "nether"]`) {
			t.Errorf("the error does not list the dimensions: %v", err)
		}
	})
	wantErr(t, storetest.Err(w.Dimension("nether", &store.DimensionOptions{Shape: schema.Shape{MaxY: 256}})), store.ErrWrongShape)
	wantErr(t, storetest.Err(w.Dimension(strings.Repeat("x", 1025), nil)), store.ErrTooLarge)
	wantErr(t, w.RenameDimension("sky", "moon"), store.ErrNoDimension)
	wantErr(t, w.DropDimension("sky"), store.ErrNoDimension)
	for what, err := range map[string]error{
		"a bad shape":           storetest.Err(w.Dimension("sky", &store.DimensionOptions{Shape: schema.Shape{SizeX: 5}})),
		"dropping the main one": w.DropDimension(""),
		"renaming the main one": w.RenameDimension("", "top"),
		"an empty name":         w.RenameDimension("nether", ""),
		"a name that is taken":  w.RenameDimension("nether", "end\x1b"),
	} {
		if err == nil {
			t.Errorf("%s was accepted", what)
		}
	}
	wantDimensions(t, w, "", "end\x1b", "nether")

	for i := 3; i < 256; i++ {
		check(t, dimension(t, w, fmt.Sprint(i), nil).Poke(voxel.Pos{}, voxel.Block(voxel.BlockID(i))))
	}
	wantErr(t, storetest.Err(w.Dimension("one more", nil)), store.ErrTooLarge)
	w = reopen(t, w, &store.Options{ReadOnly: true})
	wantCell(t, dimension(t, w, "255", nil), voxel.Pos{}, voxel.Block(255))
	wantErr(t, storetest.Err(w.Dimension("sky", nil)), store.ErrNoDimension)
}

func TestASavepointUndoesEveryDimension(t *testing.T) {
	w := newWorld(t, nil)
	dimension(t, w, "nether", nil)
	p, q := voxel.At(1, 1, 1), voxel.At(2, 1, 1)
	var kept *store.Tx
	update(t, w, func(tx *store.Tx) {
		kept = in(t, tx, "nether")
		check(t, errors.Join(tx.Poke(p, stone), kept.Poke(p, stone)))
		wantErr(t, tx.Savepoint(func() error {
			check(t, errors.Join(kept.Poke(p, dirt), kept.Poke(q, chest), tx.Poke(p, dirt)))
			wantCell(t, kept, p, dirt)
			return errRollback
		}), errRollback)
		wantCell(t, tx, p, stone)
		wantCell(t, kept, p, stone)
		wantCell(t, kept, q, voxel.Empty)
	})
	wantErr(t, kept.Poke(p, dirt), store.ErrClosed)
	wantErr(t, storetest.Err(kept.Peek(p)), store.ErrClosed)
	wantErr(t, storetest.Err(kept.In("")), store.ErrClosed)
}

func TestScatteredPokesKeepToTheirDimensions(t *testing.T) {
	w := newWorld(t, &store.Options{SyncInterval: time.Hour})
	dimension(t, w, "nether", nil)
	const chunks = 100
	for round := range 4 {
		cell := func(side, i int) voxel.Cell { return voxel.Block(voxel.BlockID(1 + 1000*round + 2*i + side)) }
		update(t, w, func(tx *store.Tx) {
			sides := []*store.Tx{tx, in(t, tx, "nether")}
			for i := range 2 * chunks {
				side := i / 3 % 2
				check(t, sides[side].Poke(voxel.At(32*(i%chunks), 0, i/chunks), cell(side, i)))
			}
		})
		view(t, w, func(tx *store.Tx) {
			sides := []*store.Tx{tx, in(t, tx, "nether")}
			for i := range 2 * chunks {
				side, p := i/3%2, voxel.At(32*(i%chunks), 0, i/chunks)
				wantCell(t, sides[side], p, cell(side, i))
				wantCell(t, sides[1-side], p, voxel.Empty)
			}
		})
	}
}

func TestEachDimensionHasItsGeneratorTokensAndFeed(t *testing.T) {
	w := newWorld(t, &store.Options{Generator: filler(stone)})
	nether := dimension(t, w, "nether", &store.DimensionOptions{Generator: filler(dirt)})
	var start store.Cursor
	update(t, w, func(tx *store.Tx) {
		start = tx.Cursor()
		second := dimension(t, w, "nether", nil) // allowed in an Update, and keeps the generator
		check(t, errors.Join(second.Close(), in(t, tx, "nether").Poke(voxel.At(64, 0, 0), chest)))
	})
	wantCell(t, nether, voxel.At(65, 0, 0), dirt)

	above, below := w.NewToken("above"), nether.NewToken("below")
	for _, token := range []*store.Token{above, below} {
		load, err := token.AcquireChunk(chunk.Pos{})
		check(t, err)
		check(t, load.Wait(t.Context()))
	}
	defer above.ReleaseAll()
	wantCell(t, w, voxel.Pos{}, stone)
	wantCell(t, nether, voxel.Pos{}, dirt)

	feed, err := nether.SubscribeBox(start, box(0, 0, 0, 32, 32, 32))
	check(t, err)
	change, err := feed.Next(t.Context())
	check(t, err)
	equal(t, "the first change in the box", change.Cursor.Commit, start.Commit+3)

	waited := make(chan error)
	go func() { waited <- storetest.Err(feed.Next(t.Context())) }()
	check(t, nether.Close())
	wantErr(t, <-waited, store.ErrClosed)
	wantErr(t, storetest.Err(below.AcquireChunk(chunk.Pos{})), store.ErrClosed)
	wantErr(t, nether.Poke(voxel.Pos{}, chest), store.ErrClosed)
	equal(t, "tokens left", len(w.Stats().Tokens), 1)
	wantCell(t, dimension(t, w, "nether", nil), voxel.Pos{}, dirt)
}

func TestADroppedDimensionIsNeverTakenForItsSuccessor(t *testing.T) {
	w := newWorld(t, nil)
	end := dimension(t, w, "end", &store.DimensionOptions{Generator: filler(dirt)})
	check(t, errors.Join(end.Poke(voxel.Pos{}, chest), w.Poke(voxel.Pos{}, stone)))
	token := end.NewToken("dragon")
	check(t, storetest.Err(token.AcquireChunk(chunk.Pos{})))
	old, release := holdView(end)
	defer release()
	feed, err := end.Subscribe(old.Cursor())
	check(t, err)

	check(t, w.RenameDimension("end", "old end"))
	equal(t, "name", end.DimensionName(), "old end")
	check(t, w.DropDimension("old end"))
	equal(t, "items left", spatialItems(t, w), 0)
	fresh := dimension(t, w, "end", nil)
	check(t, fresh.Poke(voxel.At(40, 0, 0), stone))

	wantErr(t, storetest.Err(end.Peek(voxel.Pos{})), store.ErrClosed)
	wantErr(t, end.Poke(voxel.Pos{}, stone), store.ErrClosed)
	wantErr(t, storetest.Err(feed.Next(t.Context())), store.ErrClosed)
	wantErr(t, storetest.Err(token.AcquireChunk(chunk.Pos{})), store.ErrClosed)
	equal(t, "held bytes", w.Stats().HeldBytes, 0)
	wantCell(t, old, voxel.Pos{}, chest)
	wantCell(t, w, voxel.Pos{}, stone)
	view(t, fresh, func(tx *store.Tx) {
		wantCell(t, tx, voxel.At(41, 0, 0), voxel.Empty)
		wantSurface(t, tx, 0, 0, heightmap.Surface{})
		equal(t, "changes", fmt.Sprint(collect(t, tx.ChunksChangedSince(old.Cursor(), tx.Shape().Bounds()))), "[(1,0,0)]")
	})
}

func TestAPurgeThatWasCutShortGoesOnAtOpen(t *testing.T) {
	w, tap := newTapped(t, store.Options{})
	const columns = 2100 // more than one commit deletes
	update(t, dimension(t, w, "end", nil), func(tx *store.Tx) {
		check(t, errors.Join(tx.Fill(box(0, 0, 0, 32*columns, 32, 32), stone), tx.SetComponent(voxel.Pos{}, "sign", "hi")))
	})
	check(t, w.Checkpoint())
	var crashes []string
	tap.intercept(func(b kv.Batch, apply func() error) error {
		err := apply()
		if isCommit(b) {
			crashes = append(crashes, tempPath(t))
			check(t, tap.crashCopy(crashes[len(crashes)-1]))
		}
		return err
	})
	check(t, w.DropDimension("end"))
	tap.intercept(nil)
	equal(t, "commits", len(crashes), 3)
	empty := storetest.Digest(t, newWorld(t, nil))
	for _, path := range crashes {
		equal(t, "digest", storetest.FileDigest(t, path), empty)
		w := openAt(t, path, nil)
		wantDimensions(t, w, "")
		for spatialItems(t, w) > 0 {
			time.Sleep(time.Millisecond)
		}
		view(t, dimension(t, w, "end", nil), func(tx *store.Tx) { wantSurface(t, tx, 32*columns-1, 0, heightmap.Surface{}) })
	}
}

func TestDimensionsCanBeResetWhileTheyAreInUse(t *testing.T) {
	w := newWorld(t, &store.Options{SyncInterval: time.Hour})
	var players sync.WaitGroup
	for player := range 4 {
		players.Go(func() {
			for range 100 {
				end, err := w.Dimension("end", nil)
				if err == nil {
					err = end.Update(func(tx *store.Tx) error {
						return errors.Join(tx.Poke(voxel.Pos{}, stone), tx.Poke(voxel.At(99, 0, 0), stone))
					})
				}
				if err == nil {
					err = end.View(func(tx *store.Tx) error {
						if n := len(collect(t, tx.Chunks(tx.Shape().Bounds()))); n != 2 {
							return fmt.Errorf("an open handle sees %d chunks", n)
						}
						return nil
					})
				}
				if err == nil && player%2 == 0 {
					err = w.DropDimension("end")
				}
				if err != nil && !errors.Is(err, store.ErrClosed) && !errors.Is(err, store.ErrNoDimension) {
					t.Error(err)
				}
			}
		})
	}
	players.Wait()
}

func TestTheDigestCoversDimensionsByName(t *testing.T) {
	digestOf := func(poked string, names ...string) string {
		w := newWorld(t, &store.Options{SyncInterval: time.Hour})
		for _, name := range names {
			dimension(t, w, name, nil)
		}
		d := dimension(t, w, poked, nil)
		check(t, d.Poke(voxel.Pos{}, stone))
		copied := tempPath(t)
		check(t, storetest.Err(d.CopyTo(t.Context(), copied, nil)))
		equal(t, "digest of a copy", storetest.FileDigest(t, copied), storetest.Digest(t, d))
		return storetest.Digest(t, w)
	}
	equal(t, "digest in another order of creation", digestOf("a", "a", "b"), digestOf("a", "b", "a"))
	digests := []string{digestOf(""), digestOf("", "a"), digestOf("a"), digestOf("b"), digestOf("a", "b"), digestOf("b", "a")}
	slices.Sort(digests)
	equal(t, "different digests", len(slices.Compact(digests)), 6)
}
