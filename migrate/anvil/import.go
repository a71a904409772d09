package anvil

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/parallel"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/migrate/internal/pipeline"
	"github.com/voxeldb/voxeldb/migrate/internal/skips"
	sources "github.com/voxeldb/voxeldb/migrate/internal/source"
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
	tree, err := sources.Open(source)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	if stage.SameFile(source, world) {
		return nil, fmt.Errorf("%s is what is being imported: %w", world, fs.ErrExist)
	}
	files, err := makePlan(tree.Root, opts.Dimension)
	if err != nil {
		return nil, err
	}
	m := &importer{
		ctx: ctx, source: source, opts: opts.ImportOptions, plan: files, ids: newBlockIDs(),
		report: migrate.Report{Format: "anvil", Skipped: []migrate.Skip{}},
	}
	write := &store.WriteOptions{Overwrite: opts.Overwrite, Progress: m.publishing}
	if err := store.Build(ctx, world, schema.Shape{}, write, m.fill); err != nil {
		return nil, err
	}
	report := m.report
	report.BlockTypes = int64(len(m.ids.byName))
	report.Notes = append(m.census.notes(files.dimension), files.notes...)
	return &report, nil
}

// batchBytes is the memory of decoded columns that makes an Update: about 100
// chunks of terrain, enough for its commit to use every core.
const batchBytes = 20 << 20

// An importer is one import under way.
type importer struct {
	ctx    context.Context
	source string
	opts   migrate.ImportOptions
	plan   *plan
	world  *store.World

	ids     *blockIDs
	batch   []*stack
	batched int // the size of batch

	census census
	report migrate.Report
}

func (m *importer) fill(w *store.World) error {
	m.world = w
	m.show(0)
	if err := m.storeLevel(); err != nil {
		return err
	}
	decode := func(_ context.Context, s *stack) (*stack, error) {
		s.decode(m.plan.dimension == overworld)
		return s, nil
	}
	if err := pipeline.Map(m.ctx, 0, m.plan.stacks(), decode, m.accept); err != nil {
		return err
	}
	return m.storeBatch()
}

// accept takes the next stack in order, which is all that must not be parallel.
func (m *importer) accept(s *stack) error {
	for _, d := range s.damage {
		if err := m.damaged(d); err != nil {
			return err
		}
	}
	s.damage = nil
	for _, c := range s.present() {
		blocks, err := m.ids.assign(c)
		if err != nil {
			return fmt.Errorf("%s: chunk %v: %w", m.source, c.at, err)
		}
		m.report.Blocks += blocks
		m.report.Components += int64(len(c.blockEntities))
		m.census.add(c.findings)
	}
	m.show(s.progress)
	if m.batch, m.batched = append(m.batch, s), m.batched+s.size(); m.batched >= batchBytes {
		return m.storeBatch()
	}
	return nil
}

// damaged returns d, or nil if the import goes on without that part.
func (m *importer) damaged(d *migrate.DamageError) error {
	if !m.opts.SkipDamaged {
		return d
	}
	skips.Add(&m.report, migrate.Skip{Place: d.Place, Cause: d.Err.Error()})
	return nil
}

func (m *importer) storeBatch() error {
	batch := m.batch
	m.batch, m.batched = nil, 0
	if err := parallel.For(len(batch), 0, func(i int) error {
		batch[i].assemble()
		return m.ctx.Err()
	}); err != nil {
		return err
	}
	return m.world.UpdateContext(m.ctx, func(tx *store.Tx) error {
		if err := m.ids.register(tx); err != nil {
			return err
		}
		for _, s := range batch {
			if err := s.write(tx); err != nil {
				return err
			}
			m.report.Chunks += int64(len(s.chunks))
		}
		return nil
	})
}

func (m *importer) storeLevel() error {
	if m.plan.level == nil {
		return nil
	}
	value, err := readLevel(*m.plan.level)
	if err != nil {
		return m.damaged(&migrate.DamageError{Place: m.plan.level.String(), Err: causeOf(err)})
	}
	m.report.Records++
	return m.world.UpdateContext(m.ctx, func(tx *store.Tx) error { return tx.SetRecord(LevelRecord, value) })
}

// readLevel accepts level.dat uncompressed too, as some editors save it.
func readLevel(e sources.Entry) (components.Raw, error) {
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

// show reports progress, in which each byte of the regions counts twice: when it
// is read and when it is published.
func (m *importer) show(done int64) {
	if m.opts.Progress != nil {
		m.opts.Progress(done, 2*m.plan.bytes)
	}
}

func (m *importer) publishing(done, total int64) {
	m.show(m.plan.bytes + int64(float64(m.plan.bytes)*(float64(done)/float64(max(total, 1)))))
}
