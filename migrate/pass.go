package migrate

import (
	"cmp"
	"context"
	"errors"
	"math"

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
	if err := j.begin(ctx, w); err != nil {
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
		if step.plan == nil && step.planIn == nil {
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
	retired     []voxel.BlockID             // ids that must never be given to a new name
	recordEdits []func(*store.Record) error // an edit deletes a record by setting its Value to nil
	dimensions  []*dimensionPass            // in order of name, so the main one is first

	want summary // what the new world must hold
}

func (p *pass) run(ctx context.Context, steps []Step, path string, phase func(int) store.Progress) error {
	if err := p.planCopy(); err != nil {
		return err
	}
	for _, step := range steps {
		if err := p.planStep(step); err != nil {
			return within(step.name, err)
		}
	}
	err := store.Build(ctx, path, p.dimensions[0].move.shape, &store.WriteOptions{Progress: phase(1)}, func(w *store.World) error {
		if err := p.fill(ctx, w, phase(0)); err != nil {
			return err
		}
		return p.restartHistory(w)
	})
	if err != nil {
		return err
	}
	p.Content = p.want.Count
	return p.want.checkFile(ctx, path, phase(2))
}

// planCopy plans a pass that changes nothing.
func (p *pass) planCopy() (err error) {
	if p.blocks, err = p.source.BlockTable(); err != nil {
		return err
	}
	names, err := p.source.Dimensions()
	if err != nil {
		return err
	}
	for _, name := range names {
		d := &dimensionPass{job: p.job, name: name}
		if d.source, err = p.source.In(name); err != nil {
			return err
		}
		if err := d.planMove(ReshapeOptions{}); err != nil {
			return err
		}
		p.dimensions = append(p.dimensions, d)
	}
	return nil
}

func (p *pass) planStep(step Step) error {
	if step.plan != nil {
		return step.plan(p, step.name)
	}
	if _, err := p.source.In(step.dimension); err != nil {
		return err
	}
	for _, d := range p.dimensions {
		if step.everywhere || d.name == step.dimension {
			if err := step.planIn(d, step.name); err != nil {
				return withinDimension(d.name, err)
			}
		}
	}
	return nil
}

func (p *pass) fill(ctx context.Context, w *store.World, progress store.Progress) error {
	version := bridge.SnapshotOf(p.source).Export().Header.Version
	if err := cmp.Or(bridge.RaiseFormat(w, version), w.Update(p.copyCatalog), recordMigrations(w, p.migrations)); err != nil {
		return err
	}
	if err := p.copyDimensions(ctx, w, progress); err != nil {
		return err
	}
	if err := p.copyRecords(ctx, w); err != nil {
		return err
	}
	for _, d := range p.dimensions {
		if d.after != nil {
			return p.runFunc(ctx, w, d)
		}
	}
	return nil
}

// runFunc runs the function of a [Func] step, of which a pass has at most one.
func (p *pass) runFunc(ctx context.Context, w *store.World, d *dimensionPass) error {
	// The function may change anything, so check the copy before it runs, and
	// summarize the result for the check of the final file.
	if err := p.want.check(ctx, w, noProgress); err != nil {
		return err
	}
	dimension, err := d.open(w)
	if err != nil {
		return err
	}
	if err := d.after(ctx, dimension); err != nil {
		return withinDimension(d.name, err)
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

func (p *pass) copyDimensions(ctx context.Context, w *store.World, progress store.Progress) error {
	var done, total int64
	for _, d := range p.dimensions {
		chunks, err := d.countChunks(ctx)
		if err != nil {
			return withinDimension(d.name, err)
		}
		total += chunks
	}
	for _, d := range p.dimensions {
		if err := d.copyChunks(ctx, w, func() { done++; progress(done, total) }); err != nil {
			return withinDimension(d.name, err)
		}
		p.want.addDimension(d.name, d.move.shape, d.want)
	}
	return nil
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
