package chunkstories

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/internal/driver"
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
	m := &importer{opts: *cmp.Or(opts, new(Options)), recordKeys: map[string]bool{}, stats: stats{files: map[version]int64{}}}
	if err := m.opts.check(); err != nil {
		return nil, err
	}
	return driver.Run(ctx, format, path, world, m.opts.ImportOptions, m)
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

// An importer is the [driver.Importer] of one world.
type importer struct {
	opts Options
	job  *driver.Job

	// These are set by Plan.
	files        sourceFiles
	infoFile     string // its name, if there is one
	info         components.Raw
	size         size
	layout       Layout
	layoutReason string
	regions      []regionEntry

	recordKeys map[string]bool // of the records stored so far
	stats      stats
}

func (m *importer) Decode() error {
	if err := m.storeFiles(); err != nil {
		return err
	}
	for _, r := range m.regions {
		if err := m.storeRegion(r); err != nil {
			return err
		}
	}
	return nil
}
