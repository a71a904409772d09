package hytopia

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/internal/skips"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
)

// Options say how to import a map. Nil and the zero value are safe defaults.
type Options struct {
	migrate.ImportOptions
}

// Import makes a new world file from the map at source, in memory that does not
// grow with the number of blocks or entities. If it fails, it leaves no file. The
// source is the map's JSON file, or a zip or a folder that has one map in it.
//
// A damaged block, type, entity or other value is a [migrate.DamageError]. So is
// broken JSON between them, after which [migrate.ImportOptions.SkipDamaged] can
// keep only what came before. A map in an unofficial compressed form is an
// [errors.ErrUnsupported].
func Import(ctx context.Context, source, world string, opts *Options) (*migrate.Report, error) {
	return importFrom(ctx, source, world, cmp.Or(opts, new(Options)).ImportOptions, batchBytes)
}

// importFrom gathers up to budget bytes of blocks at a time.
func importFrom(ctx context.Context, path, world string, opts migrate.ImportOptions, budget int) (*migrate.Report, error) {
	tree, err := source.Open(path)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	src, err := findMap(ctx, tree.Root)
	if err != nil {
		return nil, err
	}
	if stage.SameFile(path, world) || stage.SameFile(src.String(), world) {
		return nil, fmt.Errorf("%s is the map that is being imported: %w", world, fs.ErrExist)
	}
	found, err := surveyOf(ctx, src)
	if err := cmp.Or(err, found.refusal(src)); err != nil {
		return nil, err
	}
	m := &importer{
		ctx: ctx, src: src, skipDamaged: opts.SkipDamaged, budget: budget,
		meter:  meter{report: opts.Progress, size: src.Size()},
		report: migrate.Report{Format: format, Skipped: []migrate.Skip{}},
	}
	write := &store.WriteOptions{Overwrite: opts.Overwrite, Progress: m.meter.publishing}
	if err := store.Build(ctx, world, schema.Shape{}, write, m.fill); err != nil {
		return nil, err
	}
	report := m.report
	if src.packaged {
		report.Notes = append(report.Notes, fmt.Sprintf("only %s was read: a world holds no textures or models", src))
	}
	return &report, nil
}

// An importer is one import under way.
type importer struct {
	ctx         context.Context
	src         mapFile
	skipDamaged bool
	budget      int
	world       *store.World
	scanner     *scanner

	keys    []string // those of the format that have come so far
	values  blockValues
	blocks  batch
	writing errgroup.Group // at most one earlier batch, which owns the census of cells
	types   typeList
	records recordBatch

	meter  meter
	census census
	report migrate.Report
}

func (m *importer) fill(w *store.World) error {
	m.world = w
	err := m.src.scan(m.ctx, m.meter.onRead, m.readMap)
	if err := cmp.Or(err, m.writing.Wait()); err != nil {
		return err
	}
	for _, step := range []func() error{m.storeBlocks, m.storeTypes, m.storeRecords} {
		if err := step(); err != nil {
			return err
		}
	}
	return w.View(func(tx *store.Tx) error { return m.census.complete(&m.report, tx) })
}

func (m *importer) readMap(s *scanner) error {
	m.scanner = s
	s.strayComma = func(f *flaw) error { return m.damaged("stray comma", f.at, f.err) }
	err := s.object(m.readMember)
	if err == nil {
		err = s.end()
	}
	f, broken := errors.AsType[*flaw](err)
	if !broken {
		return err
	}
	if m.skipDamaged {
		// Listed first, so that a full list cannot hide the greatest loss.
		rest := migrate.Skip{Place: m.src.place(f.at), Cause: "the rest of the file: " + f.Error()}
		listed := m.report.Skipped[:min(len(m.report.Skipped), migrate.MaxSkipped-1)]
		m.report.Skipped = slices.Insert(listed, 0, rest)
		m.report.SkippedTotal++
		return nil
	}
	return &migrate.DamageError{Place: m.src.place(f.at), Err: f.err}
}

func (m *importer) readMember(key string, at position) error {
	c, err := m.scanner.peek()
	switch {
	case err != nil:
		return err
	case key != keyTypes && key != keyBlocks && key != keyEntities:
		return m.readRecord("key", otherPrefix, key, at)
	case slices.Contains(m.keys, key):
		return m.refuseMember(key, at, errors.New("the map has this key twice; merge the two"))
	case c != 'n' && !opens(key, c):
		want := "an object"
		if key == keyTypes {
			want = "an array"
		}
		return m.refuseMember(key, at, fmt.Errorf("the value is not %s", want))
	}
	m.keys = append(m.keys, key)
	switch {
	case c == 'n':
		return m.readRecord("key", otherPrefix, key, at)
	case key == keyTypes:
		return m.scanner.array(m.readType)
	case key == keyBlocks:
		return m.scanner.object(m.readBlock)
	}
	return m.scanner.object(func(key string, at position) error { return m.readRecord("entity", entityPrefix, key, at) })
}

func (m *importer) refuseMember(key string, at position, cause error) error {
	if err := m.damaged("key "+textio.Quote(key), at, cause); err != nil {
		return err
	}
	return m.scanner.skip()
}

// damaged returns the error for a part of the map that cannot come over, or nil
// if the import goes on without it. A cause that is a flaw has a better position.
func (m *importer) damaged(part string, at position, cause error) error {
	if f, ok := errors.AsType[*flaw](cause); ok {
		at, cause = f.at, f.err
	}
	damage := &migrate.DamageError{Place: m.src.place(at), Err: fmt.Errorf("%s: %w", part, cause)}
	if !m.skipDamaged {
		return damage
	}
	skips.Add(&m.report, migrate.Skip{Place: damage.Place, Cause: damage.Err.Error()})
	return nil
}
