// Package diff compares the content of two worlds. It finds no difference exactly
// when their digests are equal.
package diff

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Report says how two worlds differ.
type Report struct {
	Equal      bool    `json:"equal"`
	Shape      Section `json:"shape"`
	BlockTable Section `json:"blockTable"` // types by id, then old names
	Chunks     Section `json:"chunks"`     // chunks that only one world stores
	Cells      Section `json:"cells"`      // the cells of an absent chunk count as empty
	Components Section `json:"components"`
	Records    Section `json:"records"`
}

// A Section is the differences of one kind.
type Section struct {
	Count int64        `json:"count"`
	First []Difference `json:"first"`
}

// A Difference is one thing, named by those fields that apply to it, and a short
// description of it in each world. That is empty in a world that lacks it.
type Difference struct {
	At    *[3]int        `json:"at,omitempty"`
	Chunk *[3]int        `json:"chunk,omitempty"`
	ID    *voxel.BlockID `json:"id,omitempty"`
	Name  string         `json:"name,omitempty"`
	A     string         `json:"a"`
	B     string         `json:"b"`
}

// Options adjust [Worlds].
type Options struct {
	Listed   int            // how many differences of each kind to describe
	Progress store.Progress // may be nil
}

// Worlds compares the newest commits of a and b, a chunk at a time.
func Worlds(ctx context.Context, a, b *store.World, opts Options) (*Report, error) {
	c := comparison{Options: opts}
	err := a.View(func(txA *store.Tx) error {
		return b.View(func(txB *store.Tx) (err error) {
			if c.a, err = newSide(a, txA); err != nil {
				return err
			}
			if c.b, err = newSide(b, txB); err != nil {
				return err
			}
			return c.run(ctx)
		})
	})
	if err != nil {
		return nil, err
	}
	c.Equal = true
	for _, s := range []*Section{&c.Shape, &c.BlockTable, &c.Chunks, &c.Cells, &c.Components, &c.Records} {
		c.Equal = c.Equal && s.Count == 0
		s.First = append([]Difference{}, s.First...)
	}
	return &c.Report, nil
}

// A side is one of the worlds.
type side struct {
	world  *store.World
	snap   bridge.Snapshot
	blocks *schema.BlockTable
	cells  []voxel.Cell // the cells of the chunk being compared
}

func newSide(w *store.World, tx *store.Tx) (side, error) {
	blocks, err := tx.BlockTable()
	return side{w, bridge.SnapshotOf(tx), blocks, make([]voxel.Cell, chunk.Volume)}, err
}

func (s side) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.world.Path(), err)
}

type comparison struct {
	Options
	Report
	a, b side
}

// note counts a difference, and describes it if it is among the first.
func (c *comparison) note(s *Section, describe func() Difference) {
	if s.Count++; len(s.First) < c.Listed {
		s.First = append(s.First, describe())
	}
}

func (c *comparison) run(ctx context.Context) error {
	if a, b := c.a.world.Shape(), c.b.world.Shape(); a != b {
		c.note(&c.Shape, func() Difference { return Difference{A: a.String(), B: b.String()} })
	}
	if err := c.blockTables(); err != nil {
		return err
	}
	step, err := c.a.snap.Stepper(ctx, 0, 1, c.Progress)
	if err != nil {
		return c.a.wrap(err)
	}
	nextA, stopA := iter.Pull2(c.a.snap.Keys(item.All))
	defer stopA()
	nextB, stopB := iter.Pull2(c.b.snap.Keys(item.All))
	defer stopB()
	a, errA, moreA := nextA()
	b, errB, moreB := nextB()
	for moreA || moreB {
		if err := cmp.Or(c.a.wrap(errA), c.b.wrap(errB), ctx.Err()); err != nil {
			return err
		}
		inA, inB := moreA && (!moreB || a.Compare(b) <= 0), moreB && (!moreA || b.Compare(a) <= 0)
		var key item.Key
		if inA {
			key = a
			a, errA, moreA = nextA()
			step()
		}
		if inB {
			key = b
			b, errB, moreB = nextB()
		}
		if err := c.item(key); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (c *comparison) item(k item.Key) error {
	switch k.Kind() {
	case item.Cells:
		return compareItem(c, k, func(a, b *chunk.Chunk) error { c.chunks(k.Pos(), a, b); return nil })
	case item.Components:
		return compareItem(c, k, func(a, b *components.Set) error { return c.componentSets(k.Pos(), a, b) })
	case item.Record:
		return compareItem(c, k, func(a, b item.Raw) error {
			return c.values(&c.Records, Difference{Name: k.Name()}, components.Raw(a), components.Raw(b))
		})
	}
	return nil
}

// compareItem gives compare an item of each world, or nil where it is missing.
func compareItem[T item.Value](c *comparison, k item.Key, compare func(a, b T) error) error {
	a, errA := c.a.snap.Get(k)
	b, errB := c.b.snap.Get(k)
	if err := cmp.Or(c.a.wrap(errA), c.b.wrap(errB)); err != nil {
		return err
	}
	return k.Wrap(compare(item.As[T](a), item.As[T](b)))
}
