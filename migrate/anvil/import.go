package anvil

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/internal/driver"
	"github.com/voxeldb/voxeldb/migrate/internal/pipeline"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
)

// Options say how to import a world. Nil and the zero value are safe defaults.
type Options struct {
	migrate.ImportOptions

	// Dimension is "overworld", "nether", "end", a name like "namespace:name", or
	// a folder like "DIM-1". The default is the overworld, or else the source's
	// only dimension. The error for one that is not there lists those that are.
	Dimension string

	// AllDimensions imports the whole save: every dimension, including those in
	// folders like "world_nether" beside it, and the players' files. The overworld
	// becomes the main dimension, and the others "nether", "end", "namespace:name"
	// or, like "DIM7", their folder's name. Dimension must then be empty.
	AllDimensions bool
}

// Import makes a new world file from one or all of the dimensions of source: a world's
// folder, its region folder, one region file, or a zip of any of these. Its memory does
// not grow with the world, and if it fails, it leaves no file.
//
// A damaged region file, column, block entity, set of biomes, level.dat or player's file
// is a [migrate.DamageError]. More than 65535 block states is a [store.ErrTooLarge], and
// a Bedrock, McRegion, Linear or Cubic Chunks world is an [errors.ErrUnsupported].
//
// The report's Skipped lists damage, and its Notes name what no import keeps.
func Import(ctx context.Context, source, world string, opts *Options) (*migrate.Report, error) {
	opts = cmp.Or(opts, new(Options))
	if opts.AllDimensions && opts.Dimension != "" {
		return nil, errors.New("an import takes either Dimension or AllDimensions")
	}
	m := &importer{path: source, opts: *opts, ids: newBlockIDs()}
	return driver.Run(ctx, "anvil", source, world, opts.ImportOptions, m)
}

// An importer is the [driver.Importer] of one save.
type importer struct {
	path string // of the source, for messages
	opts Options

	job       *driver.Job
	selection *selection
	ids       *blockIDs
	records   recordStats
}

func (m *importer) Plan(job *driver.Job) (shape schema.Shape, work int64, err error) {
	m.job = job
	if m.opts.AllDimensions {
		m.selection, err = selectAll(job.Source)
	} else {
		m.selection, err = selectOne(job.Source, m.opts.Dimension)
	}
	if err != nil {
		return shape, 0, err
	}
	for _, p := range m.selection.plans {
		for _, at := range p.order() {
			work += p.size(at)
		}
	}
	for _, p := range m.selection.players {
		work += p.entry.Size()
	}
	return shape, work, nil
}

func (m *importer) Decode() error {
	// The dimensions come first, so that a save with too many is refused at once.
	for _, p := range m.selection.plans {
		if err := m.job.AddDimension(p.target); err != nil {
			return err
		}
	}
	if err := m.storeLevel(); err != nil {
		return err
	}
	if err := m.storePlayers(); err != nil {
		return err
	}
	// Air is registered even if there are no columns.
	if err := m.job.Out.Add(0, m.ids.register); err != nil {
		return err
	}
	for _, p := range m.selection.plans {
		if err := m.storeDimension(p); err != nil {
			return err
		}
	}
	return m.job.Out.Add(0, func(tx *store.Tx) error { return m.ids.forge.register(tx, m.job.Report) })
}

func (m *importer) Summarize(*schema.BlockTable) {
	r := m.job.Report
	m.records.note(r)
	r.Notes = append(r.Notes, m.selection.omissions...)
}

func (m *importer) storeDimension(p *plan) error {
	var sum stats
	decode := func(s *columnGroup) (*columnGroup, error) {
		s.decode(p.dimension == overworld)
		return s, nil
	}
	err := pipeline.Map(m.job.Context, p.groups(), decode, func(s *columnGroup) error { return m.store(s, p, &sum) })
	r := m.job.Report
	for i, note := range sum.notes() {
		if i == 0 || len(m.selection.plans) > 1 {
			note = p.dimension + ": " + note
		}
		r.Notes = append(r.Notes, note)
	}
	r.Notes = append(r.Notes, p.omissions...)
	return err
}

// store reports a group's damage, assigns its block ids and queues it for writing.
// It is called in order of position, so that ids and reports are reproducible.
func (m *importer) store(s *columnGroup, p *plan, sum *stats) error {
	r := m.job.Report
	for _, d := range s.damage {
		if err := m.job.Damaged(d.Place, d.Err); err != nil {
			return err
		}
	}
	s.damage = nil
	for _, c := range s.present() {
		blocks, err := m.ids.assign(c)
		if err != nil {
			return fmt.Errorf("%s: chunk %v: %w", m.path, c.at, err)
		}
		r.Blocks += blocks
		r.Components += int64(len(c.blockEntities))
		sum.add(c.stats)
	}
	m.job.Advance(s.sourceBytes)
	prepare := func() {
		s.assemble()
		s.keepBaselines(p.dimension)
	}
	return m.job.Out.AddPrepared(s.size(), prepare, func(tx *store.Tx) error {
		if err := m.ids.register(tx); err != nil {
			return err
		}
		r.Chunks += int64(len(s.chunks))
		in, err := tx.In(p.target)
		if err != nil {
			return err
		}
		return s.write(in)
	})
}
