package chunkstories

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
	"github.com/voxeldb/voxeldb/store"
)

// Options say how to import a world. Nil and the zero value are safe defaults.
type Options struct {
	migrate.ImportOptions

	// Layout is that of the cells in headerless region files. By default it is
	// [Layout2015] if the info file is info.txt or there is none, and otherwise
	// [Layout2017].
	Layout Layout

	// Size is the world's size, by a name that [schema.Preset] knows. By default
	// it is the info file's or, without one, the smallest that holds the regions.
	Size string
}

// Import makes a new world file from the source at path: a world folder, its
// regions folder, one region file, or a zip of any of these. Regions that lie in
// a world folder take its info and id table. Memory follows the largest region
// file, not the world. If it fails, it leaves no file.
//
// A damaged file, chunk or line of the id table is a [migrate.DamageError]. A
// region outside the world, which the game never reads, is only reported.
func Import(ctx context.Context, path, world string, opts *Options) (*migrate.Report, error) {
	m := &importer{ctx: ctx, opts: *cmp.Or(opts, new(Options)), report: newReport()}
	if err := m.opts.check(); err != nil {
		return nil, err
	}
	if stage.SameFile(path, world) {
		return nil, fmt.Errorf("%s is the source that is being imported: %w", world, fs.ErrExist)
	}
	tree, err := source.Open(path)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	if m.site, err = locate(tree.Root); err != nil {
		return nil, err
	}
	if err := m.plan(); err != nil {
		return nil, err
	}
	write := &store.WriteOptions{Overwrite: m.opts.Overwrite, Progress: m.meter.publishing}
	if err := store.Build(ctx, world, m.size.shape(), write, m.fill); err != nil {
		return nil, err
	}
	result := m.report.Report
	return &result, nil
}

func (o *Options) check() (err error) {
	layouts := []Layout{Layout2015, Layout2017, LayoutModern}
	if o.Layout != "" && !slices.Contains(layouts, o.Layout) {
		return fmt.Errorf("the cell layout %q is none of %v", o.Layout, layouts)
	}
	if o.Size != "" {
		_, err = parseSize(o.Size)
	}
	return err
}

// An importer is one import under way.
type importer struct {
	ctx  context.Context
	opts Options
	site site

	// The plan, which is made before there is a world.
	infoFile     string // its name, if there is one
	info         components.Raw
	size         size
	layout       Layout
	layoutReason string
	regions      []regionEntry

	world  *store.World
	meter  meter
	census census
	report report
}

func (m *importer) fill(w *store.World) error {
	m.world = w
	if err := m.storeFiles(); err != nil {
		return err
	}
	for _, r := range m.regions {
		if err := m.storeRegion(r); err != nil {
			return err
		}
	}
	return w.View(m.completeReport)
}

// damaged returns the error for a part that cannot come over, or nil if the
// import goes on without it.
func (m *importer) damaged(place string, cause error) error {
	if !m.opts.SkipDamaged {
		return &migrate.DamageError{Place: place, Err: cause}
	}
	m.report.skip(place, cause.Error())
	return nil
}

// A meter joins the stages of an import into one measure, in which each byte of
// the regions counts twice as it is stored and once more as it is published.
type meter struct {
	report store.Progress // may be nil
	size   int64
	stored int64 // of the files that are finished
}

func (m *meter) storing(ofThisFile int64) { m.show(2 * min(m.stored+ofThisFile, m.size)) }

func (m *meter) publishing(done, total int64) {
	m.show(2*m.size + int64(float64(m.size)*(float64(done)/float64(max(total, 1)))))
}

func (m *meter) show(done int64) {
	if m.report != nil {
		m.report(done, 3*m.size)
	}
}
