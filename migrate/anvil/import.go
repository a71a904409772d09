package anvil

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/migrate/internal/driver"
	"github.com/voxeldb/voxeldb/migrate/internal/pipeline"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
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
}

// Import makes a new world file from one dimension of source: a world's folder,
// its region folder, one region file, or a zip of any of these. Its memory does not
// grow with the world, and if it fails, it leaves no file.
//
// A damaged region file, column, block entity, set of biomes or level.dat is a
// [migrate.DamageError]. More than 65535 block states is a [store.ErrTooLarge], and
// a Bedrock, McRegion or Linear world is an [errors.ErrUnsupported].
//
// The report's Skipped lists damage, and its Notes name what no import keeps.
func Import(ctx context.Context, source, world string, opts *Options) (*migrate.Report, error) {
	opts = cmp.Or(opts, new(Options))
	m := &importer{path: source, dimension: opts.Dimension, ids: newBlockIDs()}
	return driver.Run(ctx, "anvil", source, world, opts.ImportOptions, m)
}

// An importer is the [driver.Importer] of one dimension.
type importer struct {
	path      string // of the source, for messages
	dimension string // as the user gave it

	job   *driver.Job
	plan  *plan
	ids   *blockIDs
	stats stats
}

func (m *importer) Plan(job *driver.Job) (shape schema.Shape, work int64, err error) {
	m.job = job
	if m.plan, err = makePlan(job.Source, m.dimension); err != nil {
		return shape, 0, err
	}
	for _, at := range m.plan.order() {
		work += m.plan.size(at)
	}
	return shape, work, nil
}

func (m *importer) Decode() error {
	if err := m.storeLevel(); err != nil {
		return err
	}
	// Air is registered even if the dimension has no columns.
	if err := m.job.Out.Add(0, m.ids.register); err != nil {
		return err
	}
	decode := func(s *columnGroup) (*columnGroup, error) {
		s.decode(m.plan.dimension == overworld)
		return s, nil
	}
	return pipeline.Map(m.job.Context, m.plan.groups(), decode, m.store)
}

func (m *importer) Summarize(*schema.BlockTable) {
	m.job.Report.Notes = append(m.stats.notes(m.plan.dimension), m.plan.notes...)
}

// store reports a group's damage, assigns its block ids and queues it for writing.
// It is called in order of position, so that ids and reports are reproducible.
func (m *importer) store(s *columnGroup) error {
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
		m.stats.add(c.stats)
	}
	m.job.Advance(s.sourceBytes)
	return m.job.Out.AddPrepared(s.size(), s.assemble, func(tx *store.Tx) error {
		if err := m.ids.register(tx); err != nil {
			return err
		}
		r.Chunks += int64(len(s.chunks))
		return s.write(tx)
	})
}

func (m *importer) storeLevel() error {
	if m.plan.level == nil {
		return nil
	}
	value, err := readLevel(m.plan.level)
	if err != nil {
		return m.job.Damaged(m.plan.level.String(), source.Cause(err))
	}
	m.job.Report.Records++
	return m.job.Out.Add(driver.RecordBytes(LevelRecord, value), func(tx *store.Tx) error { return tx.SetRecord(LevelRecord, value) })
}

// readLevel accepts level.dat uncompressed too, as some editors save it.
func readLevel(e *source.Entry) (components.Raw, error) {
	data, err := e.ReadAll(maxDocumentBytes)
	if err == nil && bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		data, err = gzipped.decompress(data)
	}
	if err != nil {
		return nil, err
	}
	root, err := nbt.Parse(data)
	if err != nil {
		return nil, err
	}
	return nbt.Pack(root)
}
