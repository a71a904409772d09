// Package diff compares the content of two worlds. It finds no difference exactly
// when their digests are equal, so it ignores history.
package diff

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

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
	Shape      Section `json:"shape"`      // of dimensions, including those that only one world has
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
	Dimension string         `json:"dimension,omitempty"`
	At        *[3]int        `json:"at,omitempty"`
	Chunk     *[3]int        `json:"chunk,omitempty"`
	ID        *voxel.BlockID `json:"id,omitempty"`
	Name      string         `json:"name,omitempty"`
	A         string         `json:"a"`
	B         string         `json:"b"`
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
	world      *store.World
	tx         *store.Tx
	dimensions []string
	snap       bridge.Snapshot
	blocks     *schema.BlockTable
	cells      []voxel.Cell // the cells of the chunk being compared
}

func newSide(w *store.World, tx *store.Tx) (side, error) {
	blocks, errBlocks := tx.BlockTable()
	dimensions, errDimensions := tx.Dimensions()
	return side{w, tx, dimensions, bridge.SnapshotOf(tx), blocks, make([]voxel.Cell, chunk.Volume)}, cmp.Or(errBlocks, errDimensions)
}

func (s side) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", bridge.Describe(s.world), err)
}

type comparison struct {
	Options
	Report
	a, b      side
	dimension string // the one being compared, after what they all share
	step      func() // counts an item of a
}

// note counts a difference, and describes it if it is among the first.
func (c *comparison) note(s *Section, describe func() Difference) {
	if s.Count++; len(s.First) < c.Listed {
		d := describe()
		d.Dimension = c.dimension
		s.First = append(s.First, d)
	}
}

func (c *comparison) run(ctx context.Context) (err error) {
	if c.step, err = c.a.snap.Stepper(ctx, item.World, 0, 1, c.Progress); err != nil {
		return c.a.wrap(err)
	}
	if err := c.blockTables(); err != nil {
		return err
	}
	for _, kind := range [...]item.Kind{item.Dimensions, item.Record, item.Blocks, item.StoredIDs, item.Migration} {
		if err := c.items(ctx, c.a.snap.Keys(item.OfKind(kind)), c.b.snap.Keys(item.OfKind(kind))); err != nil {
			return err
		}
	}
	names := slices.Concat(c.a.dimensions, c.b.dimensions)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if err := c.compareDimension(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func (c *comparison) compareDimension(ctx context.Context, name string) error {
	c.dimension = name
	shapeA, keysA, errA := c.a.open(name)
	shapeB, keysB, errB := c.b.open(name)
	if err := cmp.Or(errA, errB); err != nil {
		return err
	}
	if shapeA != shapeB {
		c.note(&c.Shape, func() Difference { return Difference{A: shapeA, B: shapeB} })
	}
	return c.items(ctx, keysA, keysB)
}

// keys are those of some items of one dimension, in order.
type keys = iter.Seq2[item.Key, error]

// open returns a dimension's shape, as text, and its keys. Both are empty if the world lacks it.
func (s side) open(dimension string) (shape string, _ keys, _ error) {
	if !slices.Contains(s.dimensions, dimension) {
		return "", func(func(item.Key, error) bool) {}, nil
	}
	tx, err := s.tx.In(dimension)
	if err != nil {
		return "", nil, err
	}
	d := bridge.DimensionOf(tx)
	spatial := item.Union([]item.Range{d.OfKind(item.Cells), d.OfKind(item.Components), d.OfKind(item.Heights)})
	return tx.Shape().String(), s.snap.Keys(spatial), nil
}

// compareKeys orders keys without their dimensions, whose numbers differ between worlds.
func compareKeys(a, b item.Key) int {
	if a.Kind().Spatial() {
		b = a.Dimension().At(b.Kind(), b.Pos())
	}
	return a.Compare(b)
}

// items compares the items of two lists, which are both spatial or both not.
func (c *comparison) items(ctx context.Context, keysA, keysB keys) error {
	nextA, stopA := iter.Pull2(keysA)
	defer stopA()
	nextB, stopB := iter.Pull2(keysB)
	defer stopB()
	a, errA, moreA := nextA()
	b, errB, moreB := nextB()
	for moreA || moreB {
		if err := cmp.Or(c.a.wrap(errA), c.b.wrap(errB), ctx.Err()); err != nil {
			return err
		}
		order := compareKeys(a, b)
		inA, inB := moreA && (!moreB || order <= 0), moreB && (!moreA || order >= 0)
		var p pair
		if inA {
			p.a = a
			a, errA, moreA = nextA()
			c.step()
		}
		if inB {
			p.b = b
			b, errB, moreB = nextB()
		}
		if err := c.item(p); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// A pair is the key of one item in each world. It is zero in a world that lacks the item.
type pair struct{ a, b item.Key }

func (c *comparison) item(p pair) error {
	switch k := cmp.Or(p.a, p.b); k.Kind() {
	case item.Cells:
		return compareItem(c, p, func(a, b *chunk.Chunk) error { c.chunks(k.Pos(), a, b); return nil })
	case item.Components:
		return compareItem(c, p, func(a, b *components.Set) error { return c.componentSets(k.Pos(), a, b) })
	case item.Record:
		return compareItem(c, p, func(a, b item.Raw) error {
			return c.values(&c.Records, Difference{Name: k.Name()}, components.Raw(a), components.Raw(b))
		})
	}
	return nil
}

// compareItem gives compare an item of each world, or nil where it is missing.
func compareItem[T item.Value](c *comparison, p pair, compare func(a, b T) error) error {
	a, errA := c.a.get(p.a)
	b, errB := c.b.get(p.b)
	if err := cmp.Or(errA, errB); err != nil {
		return err
	}
	return cmp.Or(p.a, p.b).Wrap(compare(item.As[T](a), item.As[T](b)))
}

func (s side) get(k item.Key) (v item.Value, err error) {
	if k != (item.Key{}) {
		v, err = s.snap.Get(k)
	}
	return v, s.wrap(err)
}
