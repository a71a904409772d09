package backup_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/epoch"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/stream"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/store/repair"
	"github.com/voxeldb/voxeldb/voxel"
)

// No cell is in two of these.
var (
	low    = schema.Shape{SizeX: 256, SizeZ: 256, MinY: -64, MaxY: 0}
	middle = schema.Shape{MinY: 0, MaxY: 64}
	high   = schema.Shape{SizeX: 512, MinY: 64, MaxY: 128}
)

// shuffleDimensions creates, renames or drops a dimension, and writes to all of them.
func shuffleDimensions(t *testing.T, r *rand.Rand, w *store.World) {
	name, shape := fmt.Sprint("d", r.IntN(3)), []schema.Shape{low, middle, high}[r.IntN(3)]
	if r.IntN(3) == 0 && w.RenameDimension(name, fmt.Sprint("d", r.IntN(3))) == nil {
		return
	}
	if err := w.DropDimension(name); errors.Is(err, store.ErrNoDimension) || r.IntN(2) == 0 {
		st.Dimension(t, w, name, shape)
	}
	names, err := w.Dimensions()
	st.Check(t, err)
	for _, name := range names {
		st.Check(t, st.Dimension(t, w, name, schema.Shape{}).Update(func(tx *store.Tx) error {
			p := voxel.At(r.IntN(100)-50, tx.Shape().MinY+r.IntN(64), 0)
			return errors.Join(tx.Poke(p, chest), tx.SetComponent(p, "items", r.Int()))
		}))
	}
}

func TestAChainFollowsDimensionsThatAreCreatedRenamedAndDropped(t *testing.T) {
	w, r := newWorld(t, &store.Options{Shape: middle, SyncInterval: time.Hour}), rand.New(rand.NewPCG(1, 1))
	st.Check(t, w.Poke(voxel.Pos{}, stone))
	chain := []*taken{take(t, w, "format 1", nil)}
	for range 16 {
		shuffleDimensions(t, r, w)
		next := take(t, w, "next", chain[len(chain)-1])
		chain = append(chain, next)
		st.Equal(t, "digest", st.FileDigest(t, restore(t, linksOf(chain...))), next.digest)
	}
	last := chain[len(chain)-1]
	for _, links := range [][]backup.Link{
		linksOf(chain...), linksOf(take(t, w, "full", nil)), linksOf(chain[0], chain[1], chain[2], take(t, w, "differential", chain[1])),
	} {
		path := restore(t, links)
		st.Equal(t, "digest", st.FileDigest(t, path), last.digest)
		report, err := repair.Verify(t.Context(), path, nil)
		st.Check(t, err)
		st.Equal(t, "damage", fmt.Sprint(report.Damage), "[]")
	}
}

// forged returns a sound stream with the given table, if any, and one chunk.
func forged(t *testing.T, version disk.Version, table *item.DimensionTable, cells item.Key) backup.Link {
	var out bytes.Buffer
	w := stream.NewWriter(&out, stream.Header{World: disk.Header{Version: version, Shape: middle}, Epochs: epoch.List{}.Extend(0), Head: 1})
	add := func(k item.Key, v item.Value) {
		payload, err := item.Encode(k.Kind(), v)
		st.Check(t, errors.Join(err, w.Item(item.Stored{Key: k, Commit: 1, Payload: payload})))
	}
	if table != nil {
		add(item.DimensionsKey, table)
	}
	add(cells, new(chunk.Chunk))
	st.Check(t, st.Err(w.Finish(0)))
	return backup.Link{Name: "forged", Reader: &out}
}

func TestEachItemMustLieInItsOwnDimension(t *testing.T) {
	table := new(item.DimensionTable).With(item.DimensionEntry{Number: 1, Name: "sky", Shape: high, Created: 1})
	at := func(d item.Dimension, y int) item.Key { return d.At(item.Cells, chunk.Pos{Y: y}) }
	st.Check(t, st.Err(backup.Check(t.Context(), []backup.Link{forged(t, 2, table, at(1, 2))}, nil)))
	for says, link := range map[string]backup.Link{
		"chunk (0,0,0) in dimension 1": forged(t, 2, table, at(1, 0)),
		"outside the world":            forged(t, 2, table, at(0, 2)),
		"does not list its dimension":  forged(t, 2, table, at(2, 2)),
		"table of dimensions":          forged(t, 1, table, at(0, 0)),
		"format 1 cannot hold it":      forged(t, 1, nil, at(1, 2)),
	} {
		_, err := backup.Check(t.Context(), []backup.Link{link}, nil)
		if st.WantErr(t, err, store.ErrCorrupt); !strings.Contains(err.Error(), says) {
			t.Errorf("%q does not say %q", err, says)
		}
	}
}

func TestRestoreBoxMatchesDimensionsByName(t *testing.T) {
	from, p := newWorld(t, &store.Options{Shape: high}), voxel.At(-1, -1, -1)
	st.Check(t, st.Dimension(t, from, "caves", low).Poke(p, stone))
	full := take(t, from, "full", nil)
	st.Check(t, st.Dimension(t, from, "nether", low).Update(func(tx *store.Tx) error {
		return errors.Join(tx.Poke(p, chest), tx.SetComponent(p, "items", "gold"))
	}))
	chain := linksOf(full, take(t, from, "next", full))
	st.Check(t, from.Close())

	for _, links := range [][]backup.Link{chain, backup.Files(from.Path())} {
		w := newWorld(t, nil)
		nether, end := st.Dimension(t, w, "nether", schema.Shape{}), st.Dimension(t, w, "end", low)
		restoreTo := func(w *store.World, source *string) error {
			return st.Err(backup.RestoreBox(t.Context(), links, w, voxel.Span(p, p), &backup.RestoreBoxOptions{SourceDimension: source}))
		}
		err := restoreTo(end, nil)
		if st.WantErr(t, err, store.ErrNoDimension); !strings.Contains(err.Error(), `"end"; the backup has ["" "caves" "nether"]`) {
			t.Errorf("the error does not list the dimensions: %v", err)
		}
		st.WantErr(t, restoreTo(nether, new("")), store.ErrOutOfBounds)
		st.Check(t, errors.Join(restoreTo(nether, nil), restoreTo(end, new("caves"))))
		for d, want := range map[*store.World]voxel.Cell{w: voxel.Empty, nether: chest, end: stone} {
			st.Check(t, d.View(func(tx *store.Tx) error {
				st.WantCell(t, tx, p, want)
				st.WantText(t, tx, p, "items", map[voxel.Cell]string{chest: "gold"}[want])
				return nil
			}))
		}
	}
}
