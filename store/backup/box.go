package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/blockmatch"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// RestoreBoxOptions say how [RestoreBox] works. Nil is the zero value.
type RestoreBoxOptions struct {
	// SourceDimension names the dimension of the backup to take the box from, where "" is
	// the main one. Nil means the one with the same name as the dimension restored to.
	SourceDimension *string
	Actor           string         // who restores it, as for [store.Tx.SetActor]
	Progress        store.Progress // may be nil
}

// RestoreBox makes a box of a running world what it is in a chain, in one
// transaction: its cells and their components, and the components of chunks that
// are wholly inside it. Such chunks are restored even if they are damaged, and
// become absent if the chain lacks them. Where it lacks a chunk that is only partly
// inside, that part is generated again or, without a generator, becomes air.
// Records are left alone. Only what differs is written, so history records no more.
//
// It acts on the dimension of w alone. If the chain has no dimension of that name, the
// error is [store.ErrNoDimension].
//
// The chain may be of another world. Blocks are matched by name, names that the
// world lacks are added, and unnamed ids are kept. The chain is read before the
// transaction starts.
func RestoreBox(ctx context.Context, links []Link, w *store.World, b voxel.Box, opts *RestoreBoxOptions) (Info, error) {
	if err := checkApartFrom(ctx, w, links); err != nil {
		return Info{}, err
	}
	o := arg.OrZero(opts)
	spans, err := space.SplitWhole(w.Shape(), b)
	if err != nil {
		return Info{}, fmt.Errorf("%s: %w", bridge.Describe(w), err)
	}
	c, err := openChain(links)
	if err != nil {
		return Info{}, err
	}
	defer c.close()
	name := *cmp.Or(o.SourceDimension, new(w.DimensionName()))
	source, found := c.layout.Named(name)
	if !found {
		return Info{}, c.newest().wrap(fmt.Errorf("%w %.64q; the backup has %.64q", store.ErrNoDimension, name, c.layout.Table.Names()))
	}
	// A box as wide as a wrapped world could start and end in the same chunk. Starting
	// it at the seam covers the same cells and keeps every chunk in one piece.
	if shape := source.Shape; shape.SizeX == w.Shape().SizeX && shape.SizeZ == w.Shape().SizeZ {
		b = space.FromSeam(shape, b)
		spans, _ = space.Split(w.Shape(), b)
	}
	r := boxRestore{box: b, dimension: source.Number, shape: source.Shape, payloads: map[item.Key][]byte{}, chunks: map[chunk.Pos]bool{}}
	if err := r.read(ctx, c, bridge.TxBytes(w), o.Progress); err != nil {
		return Info{}, err
	}
	return c.info(), w.UpdateContext(ctx, func(tx *store.Tx) error {
		if err := tx.SetActor(o.Actor); err != nil {
			return err
		}
		return r.write(ctx, tx, spans)
	})
}

// A boxRestore holds the part of a chain that a box touches, still compressed.
type boxRestore struct {
	box       voxel.Box
	dimension item.Dimension // in the chain
	shape     schema.Shape   // of that dimension
	payloads  map[item.Key][]byte
	chunks    map[chunk.Pos]bool // to write, in the box's coordinates

	blocks *schema.BlockTable  // the chain's block table
	names  *blockmatch.Matcher // from its ids to the world's
}

// read collects the payloads that the box touches, up to a budget in bytes.
func (r *boxRestore) read(ctx context.Context, c *chain, budget int64, progress store.Progress) error {
	// The backup says nothing about cells outside its world, so the box must be inside.
	spans, err := space.SplitWhole(r.shape, r.box)
	if err != nil {
		return c.newest().wrap(err)
	}
	ranges := []item.Range{item.OfKind(item.Blocks)}
	for _, span := range spans {
		ranges = append(ranges, span.Keys(r.dimension, item.Cells), span.Keys(r.dimension, item.Components))
	}
	for it, err := range c.items(ctx, item.Union(ranges), progress) {
		if err != nil {
			return err
		}
		if budget -= int64(len(it.Payload)); budget < 0 {
			return fmt.Errorf("box %v is %w for one transaction; restore it in parts", r.box, store.ErrTooLarge)
		}
		r.payloads[it.Key] = it.Payload
		for _, span := range spans {
			if it.Key.Kind() == item.Cells && span.Touches(it.Key.Pos()) {
				r.chunks[chunk.Of(span.Piece(it.Key.Pos()).Origin)] = true
			}
		}
	}
	r.blocks, err = decode[*schema.BlockTable](r, item.Named(item.Blocks, ""))
	return err
}

func decode[T item.Value](r *boxRestore, k item.Key) (T, error) {
	v, err := item.Decode(k.Kind(), r.payloads[k])
	return item.As[T](v), err
}

func (r *boxRestore) write(ctx context.Context, tx *store.Tx, spans []space.Span) error {
	for _, span := range spans {
		for p, err := range tx.Chunks(span.Box.Add(span.Shift)) {
			if err != nil {
				return err
			}
			r.chunks[p] = true
		}
	}
	order := slices.SortedFunc(maps.Keys(r.chunks), func(p, q chunk.Pos) int {
		return cmp.Or(cmp.Compare(p.X, q.X), cmp.Compare(p.Z, q.Z), cmp.Compare(q.Y, p.Y))
	})
	r.names = blockmatch.New(tx, r.blocks)
	// Reserve all unnamed ids first, so that no newly registered name takes one of them.
	for _, step := range []func(*store.Tx, chunk.Pos) error{r.reserveIDs, r.writeChunk} {
		for _, p := range order {
			if err := cmp.Or(ctx.Err(), step(tx, p)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *boxRestore) cellsAt(p chunk.Pos) (*chunk.Chunk, chunk.Pos, error) {
	source, _ := space.ChunkIn(r.shape, p)
	cells, err := decode[*chunk.Chunk](r, r.dimension.At(item.Cells, source))
	return cells, source, err
}

func (r *boxRestore) writeChunk(tx *store.Tx, p chunk.Pos) error {
	cells, source, err := r.cellsAt(p)
	if err != nil {
		return err
	}
	part := r.box.Intersect(p.Box())
	whole := part == tx.Shape().Clip(p.Box())
	switch {
	case cells == nil && whole:
		return tx.DeleteChunk(p)
	case cells == nil:
		return regenerate(tx, p, part)
	case whole:
		err = deleteIfComponentsAreDamaged(tx, p)
	}
	if err == nil {
		err = r.writeCells(tx, p, cells, whole)
	}
	if err != nil {
		return err
	}
	set, err := decode[*components.Set](r, r.dimension.At(item.Components, source))
	if err == nil {
		err = writeCellComponents(tx, p, part, set)
	}
	if err == nil && whole {
		err = writeChunkComponents(tx, p, set)
	}
	return err
}

// deleteIfComponentsAreDamaged deletes a chunk if that is the only way to replace its components.
func deleteIfComponentsAreDamaged(tx *store.Tx, p chunk.Pos) error {
	for _, err := range tx.ChunkComponents(p.Box()) {
		if errors.Is(err, store.ErrCorrupt) {
			return tx.DeleteChunk(p)
		}
		return err
	}
	return nil
}

// writeCellComponents gives the cells in part of a chunk the components that they have in set.
func writeCellComponents(tx *store.Tx, p chunk.Pos, part voxel.Box, set *components.Set) error {
	for c, err := range tx.Components(part) {
		if _, wanted := set.Get(components.Owner(chunk.IndexOf(c.Pos)), c.Name); err == nil && !wanted {
			err = tx.DeleteComponent(c.Pos, c.Name)
		}
		if err != nil {
			return err
		}
	}
	for c := range set.All() {
		if at := p.Origin().Add(chunk.Index(c.Owner).Local()); c.Owner != components.WholeChunk && at.In(part) {
			if err := tx.SetComponent(at, c.Name, c.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeChunkComponents is writeCellComponents for those of the chunk itself.
func writeChunkComponents(tx *store.Tx, p chunk.Pos, set *components.Set) error {
	for c, err := range tx.ChunkComponents(p.Box()) {
		if _, wanted := set.Get(components.WholeChunk, c.Name); err == nil && !wanted {
			err = tx.DeleteChunkComponent(p, c.Name)
		}
		if err != nil {
			return err
		}
	}
	for c := range set.Of(components.WholeChunk) {
		if err := tx.SetChunkComponent(p, c.Name, c.Value); err != nil {
			return err
		}
	}
	return nil
}

// errRollBack undoes a savepoint whose writes were only a means to read.
var errRollBack = errors.New("roll back the savepoint")

// regenerate makes part of a chunk what it would be if the chunk were absent:
// what the world's generator gives, or else air.
func regenerate(tx *store.Tx, p chunk.Pos, part voxel.Box) error {
	var fresh *store.Clipboard
	err := tx.Savepoint(func() (err error) {
		// Any write runs the generator, even one that changes nothing.
		if err = cmp.Or(tx.DeleteChunk(p), tx.DeleteChunkComponent(p, "-")); err == nil {
			fresh, err = tx.Copy(part)
		}
		return cmp.Or(err, errRollBack)
	})
	if !errors.Is(err, errRollBack) {
		return err
	}
	return tx.Paste(fresh, part.Min, nil)
}

func (r *boxRestore) writeCells(tx *store.Tx, p chunk.Pos, from *chunk.Chunk, whole bool) error {
	part := r.box.Intersect(p.Box())
	cells := make([]voxel.Cell, 0, part.Volume())
	for at := range part.All() {
		cell, err := r.names.Match(from.At(chunk.IndexOf(at)))
		if err != nil {
			return err
		}
		cells = append(cells, cell)
	}
	if !whole {
		return tx.WriteBox(part, cells)
	}
	// SetChunk stores it even if it is all air, runs no generator, and replaces damage.
	c := new(chunk.Chunk)
	if _, err := c.WriteBox(part.Sub(p.Origin()), cells); err != nil {
		return err
	}
	return tx.SetChunk(p, c)
}

// reserveIDs keeps the unnamed ids of a chunk from being given to new names.
func (r *boxRestore) reserveIDs(_ *store.Tx, p chunk.Pos) error {
	cells, _, err := r.cellsAt(p)
	if cells == nil {
		return err
	}
	return r.names.Reserve(cells)
}
