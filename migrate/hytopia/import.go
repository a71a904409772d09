package hytopia

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/internal/driver"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
	"github.com/voxeldb/voxeldb/schema"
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
	return importFrom(ctx, source, world, cmp.Or(opts, new(Options)).ImportOptions, bufferBytes)
}

// importFrom gathers up to budget bytes of blocks at a time.
func importFrom(ctx context.Context, path, world string, opts migrate.ImportOptions, budget int) (*migrate.Report, error) {
	return driver.Run(ctx, format, path, world, opts, &importer{budget: budget})
}

// An importer is the [driver.Importer] of one map.
type importer struct {
	budget  int // memory for blocks that are waiting to be stored
	job     *driver.Job
	src     *source.Entry // the map's text
	scanner *scanner

	keys      []string // the format's top-level keys that have been read so far
	values    blockValues
	blocks    blockBuffer
	bytesRead int64 // of the file, since blocks was last emptied
	types     typeList
	stats     stats

	// writing stores the previous buffer of blocks while the parse goes on. Until
	// it is done, it owns job.Out and the counts of what has been stored.
	writing errgroup.Group
}

// Plan counts each byte of the map twice: when it is read and when it is stored.
func (m *importer) Plan(job *driver.Job) (shape schema.Shape, work int64, err error) {
	m.job, job.Report.MaxExamples = job, 1
	if m.src, err = findMap(job.Context, job.Source); err != nil {
		return shape, 0, err
	}
	found, err := probeMap(job.Context, m.src)
	return shape, 2 * m.src.Size(), cmp.Or(err, found.check(m.src))
}

func (m *importer) Decode() error {
	err := scan(m.job.Context, m.src, func(n int) {
		m.bytesRead += int64(n)
		m.job.Advance(int64(n))
	}, m.readMap)
	if err := cmp.Or(err, m.writing.Wait()); err != nil {
		return err
	}
	if err := m.storeBlocks(); err != nil {
		return err
	}
	return m.storeTypes()
}

func (m *importer) readMap(s *scanner) error {
	m.scanner = s
	s.strayComma = func(f *textError) error { return m.damaged("stray comma", f.at, f.err) }
	err := s.object(m.readMember)
	if err == nil {
		err = s.end()
	}
	if f, broken := errors.AsType[*textError](err); broken {
		return m.job.DamagedToEnd(f.at.in(m.src), f.err)
	}
	return err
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

// damaged passes a bad part of the map to [driver.Job.Damaged]. If cause has a
// position of its own, that is more exact, and replaces at.
func (m *importer) damaged(part string, at position, cause error) error {
	if f, ok := errors.AsType[*textError](cause); ok {
		at, cause = f.at, f.err
	}
	return m.job.Damaged(at.in(m.src), fmt.Errorf("%s: %w", part, cause))
}
