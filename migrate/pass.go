package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/idset"
	"github.com/voxeldb/voxeldb/internal/batch"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// rewrite passes a world through steps, and records migrations in the result.
func (j *job) rewrite(ctx context.Context, w *store.World, steps []Step, migrations []string) (*Result, error) {
	groups, err := group(steps)
	if err != nil {
		return nil, err
	}
	if err := j.begin(); err != nil {
		return nil, err
	}
	view := w.View
	for n, steps := range groups {
		path := j.nextFile()
		err := view(func(tx *store.Tx) error {
			p := pass{job: j, source: tx, migrations: migrations}
			return p.run(ctx, steps, path, func(i int) store.Progress { return j.phase(3*n+i, 3*len(groups)) })
		})
		if err != nil {
			return nil, err
		}
		view = func(fn func(*store.Tx) error) error { return viewFile(path, fn) }
	}
	return j.publish(ctx, true)
}

// group divides steps into the fewest passes, and at least one.
func group(steps []Step) ([][]Step, error) {
	groups := [][]Step{nil}
	for i, step := range steps {
		if step.plan == nil {
			return nil, errors.New("a step is the zero Step")
		}
		if i > 0 && (step.alone || steps[i-1].alone) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], step)
	}
	return groups, nil
}

// A pass streams one world into a new one. Steps plan it by changing its fields.
type pass struct {
	*job
	source     *store.Tx
	migrations []string

	blocks      *schema.BlockTable
	retired     []voxel.BlockID               // ids that must never be given to a new name
	keep        func(chunk.Pos) (bool, error) // chooses the chunks to copy; nil keeps all
	chunkEdits  []func(*chunkData) error
	recordEdits []func(*store.Record) error // an edit deletes a record by setting its Value to nil
	move        move
	after       func(context.Context, *store.World) error // runs on the finished copy; may be nil

	want summary // what the new world must hold
}

// chunkData is a chunk and its components, read from the source and not yet written.
type chunkData struct {
	pos        chunk.Pos
	cells      *chunk.Chunk
	components *components.Set
}

// cellOf returns the cell that owns a component, or nil if the whole chunk does.
func (c *chunkData) cellOf(owner components.Owner) *voxel.Pos {
	if owner == components.WholeChunk {
		return nil
	}
	return new(c.pos.Origin().Add(chunk.Index(owner).Local()))
}

func (c *chunkData) describe(owner components.Owner) string {
	if cell := c.cellOf(owner); cell != nil {
		return "cell " + cell.String()
	}
	return "chunk " + c.pos.String()
}

func (p *pass) run(ctx context.Context, steps []Step, path string, phase func(int) store.Progress) (err error) {
	if p.blocks, err = p.source.BlockTable(); err != nil {
		return err
	}
	if err := p.planMove(ReshapeOptions{}); err != nil {
		return err
	}
	for _, step := range steps {
		if err := step.plan(p, step.name); err != nil {
			return within(step.name, err)
		}
	}
	err = store.Build(ctx, path, p.move.shape, &store.WriteOptions{Progress: phase(1)}, func(w *store.World) error {
		return p.fill(ctx, w, phase(0))
	})
	if err != nil {
		return err
	}
	p.Content = p.want.Count
	return p.want.checkFile(ctx, path, phase(2))
}

func (p *pass) fill(ctx context.Context, w *store.World, progress store.Progress) (err error) {
	version := bridge.SnapshotOf(p.source).Export().Header.Version
	if err := cmp.Or(bridge.RaiseFormat(w, version), w.Update(p.copyCatalog), recordMigrations(w, p.migrations)); err != nil {
		return err
	}
	if err := p.copyChunks(ctx, w, progress); err != nil {
		return err
	}
	if err := p.checkLoss(); err != nil {
		return err
	}
	if err := p.copyRecords(ctx, w); err != nil || p.after == nil {
		return err
	}
	// The function may change anything, so check the copy before it runs, and
	// summarize the result for the check of the final file.
	if err := p.want.check(ctx, w, noProgress); err != nil {
		return err
	}
	if err := p.after(ctx, w); err != nil {
		return err
	}
	p.want, err = summarize(ctx, w, 0, noProgress)
	return err
}

func noProgress(_, _ int64) {}

// copyCatalog writes the block table and the set of ids that are or were in use.
func (p *pass) copyCatalog(tx *store.Tx) error {
	stored, err := bridge.SnapshotOf(p.source).Get(item.Named(item.StoredIDs, ""))
	if err != nil {
		return within(p.path, err)
	}
	for id := range math.MaxUint16 + 1 {
		if item.As[*idset.Set](stored).Has(voxel.BlockID(id)) {
			p.retired = append(p.retired, voxel.BlockID(id))
		}
	}
	if p.want.addBlocks(p.blocks); p.blocks.Len() > 0 {
		bridge.Put(tx, item.Named(item.Blocks, ""), p.blocks.Clone())
	}
	return bridge.NoteStored(tx, p.retired)
}

func (p *pass) copyChunks(ctx context.Context, w *store.World, progress store.Progress) error {
	var done, trimmed, total int64
	everything := p.source.Chunks(p.source.Shape().Bounds())
	for _, err := range everything {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		total++
	}
	out := batch.New(w)
	for at, err := range everything {
		var c *chunkData
		if err = cmp.Or(err, ctx.Err()); err == nil {
			c, err = p.load(at)
		}
		if c != nil {
			// An offset that is not in whole chunks spreads one chunk over up to eight.
			err = out.Add(8*chunk.Volume+c.components.MemoryBytes(), func(tx *store.Tx) error { return p.place(tx, c) })
		} else {
			trimmed++
		}
		if err != nil {
			return err
		}
		done++
		progress(done, total)
	}
	if total > 0 && trimmed == total {
		return fmt.Errorf("none of the world's %d chunks would be left; check the box", total)
	}
	return out.Flush()
}

// load returns a chunk as the steps leave it, or nil if it is not wanted.
func (p *pass) load(at chunk.Pos) (*chunkData, error) {
	wanted, err := p.move.touches(at), error(nil)
	if wanted && p.keep != nil {
		wanted, err = p.keep(at)
	}
	if !wanted || err != nil {
		p.Trimmed.Chunks++
		return nil, err
	}
	c := &chunkData{pos: at}
	if c.cells, _, err = p.source.Chunk(at); err != nil {
		return nil, err
	}
	set, err := bridge.SnapshotOf(p.source).Get(item.Main.At(item.Components, at))
	if err != nil {
		return nil, within(p.path, err)
	}
	c.components = item.As[*components.Set](set).Clone()
	for _, edit := range p.chunkEdits {
		if err := edit(c); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (p *pass) copyRecords(ctx context.Context, w *store.World) error {
	out := batch.New(w)
	for r, err := range p.source.Records("") {
		err = cmp.Or(err, ctx.Err())
		for _, edit := range p.recordEdits {
			if err == nil {
				err = edit(&r)
			}
		}
		if err == nil && r.Value != nil {
			p.want.addRecord(r)
			err = out.Add(len(r.Value), func(tx *store.Tx) error { return tx.SetRecord(r.Key, r.Value) })
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}
