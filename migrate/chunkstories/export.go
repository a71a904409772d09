package chunkstories

import (
	"cmp"
	"context"
	"fmt"

	"github.com/voxeldb/voxeldb/internal/base/idset"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/internal/driver"
	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
)

// Export writes one commit of w as a world folder with 0x2E regions, heightmaps,
// an id table and both info files, while Updates go on. It holds one region in
// memory at a time. The folder appears only once it is whole and on disk, and
// [migrate.ExportOptions.Overwrite] replaces only one that is empty or is a Chunk
// Stories world.
//
// It writes the one dimension that w is, with the records that all share.
//
// A world of another shape goes into the smallest size that suits it. X and z are
// wrapped, as the game wraps them, and y moves by whole chunks if it is outside 0
// to 1023. Chunks that span more than the game allows are a [store.ErrTooLarge].
//
// The report says where the cells went, and lists what the format has no room
// for, such as components beyond 65535 bytes in one chunk.
func Export(ctx context.Context, w *store.World, dest string, opts *migrate.ExportOptions) (*migrate.Report, error) {
	x := &exporter{ctx: ctx, opts: *cmp.Or(opts, new(migrate.ExportOptions)), unsupported: map[string]int64{}, report: report.New(format)}
	export := driver.FolderExport{Noun: "world", Overwrite: x.opts.Overwrite, CheckReplaceable: checkReplaceable}
	export.Write = func(tx *store.Tx, out *stage.Folder) error {
		x.out = out
		if err := cmp.Or(out.Mkdir(regionsFolder), x.report.SkipOtherDimensions(w, tx), x.report.SkipColumnsElsewhere(w, tx, x.opts.Box)); err != nil {
			return err
		}
		return x.write(tx, bridge.Describe(w))
	}
	if err := export.Run(ctx, w, dest, x.report); err != nil {
		return nil, err
	}
	x.advance()
	return &x.report.Report, nil
}

// checkReplaceable refuses a folder that is not a Chunk Stories world.
func checkReplaceable(folder string) error {
	tree, err := source.Open(folder)
	if err != nil {
		return err
	}
	defer tree.Close()
	if !isWorld(tree.Root) {
		return stage.OccupiedError("it is neither empty nor a Chunk Stories world, so it is never replaced")
	}
	return nil
}

// An exporter holds the state of one export.
type exporter struct {
	ctx   context.Context
	opts  migrate.ExportOptions
	tx    *store.Tx
	place *placement
	table *schema.BlockTable
	out   *stage.Folder

	ids         idset.Set // the ids that the exported cells use
	info        value     // these three are filled from the records
	oldSpawn    value     // that of the internal data
	mappings    mappings
	spawn       spawnSearch
	entities    int64
	wrapped     report.Examples
	unsupported map[string]int64 // how many chunks have each component that the game cannot hold
	done        int64
	report      *report.Builder
}

func (x *exporter) write(tx *store.Tx, world string) (err error) {
	x.tx = tx
	if x.place, err = place(x.ctx, tx, x.opts.Box); err != nil {
		return err
	}
	if err := x.place.fit(); err != nil {
		return fmt.Errorf("%s: %w", world, err)
	}
	if x.table, err = tx.BlockTable(); err != nil {
		return err
	}
	x.place.note(x.report)
	if err := x.writeRegions(); err != nil {
		return err
	}
	return x.writeFiles()
}

// advance counts a step: each chunk is one, and publishing is the last.
func (x *exporter) advance() {
	if x.done++; x.opts.Progress != nil {
		x.opts.Progress(x.done, x.place.chunks+1)
	}
}
