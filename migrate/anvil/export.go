package anvil

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/migrate/internal/driver"
	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/store"
)

// Export writes one commit of w as a save of Minecraft 1.18 or later, while Updates go
// on. Its memory does not grow with the world. The folder appears only once it is whole
// and on disk. [migrate.ExportOptions.Overwrite] replaces only a folder that is empty, or
// a save that has no "data" or "datapacks" to lose.
//
// It writes every dimension, level.dat and the players. If w is a handle on another
// dimension than the main one, or the options have a Box or OneDimension, it writes only
// the dimension that w is.
//
// Each column keeps its data version. One that has changed since its import is marked
// for the game to relight and, if it was not fully generated, as finished.
//
// Blocks that have no name in Minecraft, and columns from before 1.18, are an
// [errors.ErrUnsupported] that lists the blocks. Blocks beyond a dimension's height are
// a [store.ErrOutOfBounds]. Whatever else a save has no place for is in
// [migrate.Report.Skipped].
func Export(ctx context.Context, w *store.World, dest string, opts *migrate.ExportOptions) (*migrate.Report, error) {
	x := &exporter{ctx: ctx, world: bridge.Describe(w), opts: *cmp.Or(opts, new(migrate.ExportOptions)), report: report.New("anvil")}
	export := driver.FolderExport{Noun: "save", Overwrite: x.opts.Overwrite, CheckReplaceable: checkReplaceable}
	export.Write = func(tx *store.Tx, out *stage.Folder) error {
		x.out = out
		return x.write(w, tx)
	}
	if err := export.Run(ctx, w, dest, x.report); err != nil {
		return nil, err
	}
	x.advance(1)
	return &x.report.Report, nil
}

// An exporter holds the state of one export. Workers read it, and write only refused.
type exporter struct {
	ctx   context.Context
	world string // for messages
	opts  migrate.ExportOptions
	out   *stage.Folder

	level        nbt.Compound // nil if the world has none
	levelVersion int
	hasWorldGen  bool
	version      int // the data version of new columns
	dimensions   []*exportDimension
	states       *blockStates
	commits      *importCommits

	refusals refusals
	refused  atomic.Bool // there is a refusal, so the rest is only searched for more

	done, total int64 // in chunks, and one more for publishing
	left        leftBehind
	report      *report.Builder
}

func (x *exporter) write(w *store.World, tx *store.Tx) error {
	if err := x.plan(w, tx); err != nil {
		return err
	}
	for _, d := range x.dimensions {
		if err := x.writeRegions(d); err != nil {
			return err
		}
	}
	if err := x.refusals.err(); err != nil {
		return fmt.Errorf("%s: %w", x.world, err)
	}
	x.reportColumns()
	if err := x.writeRecords(tx); err != nil {
		return err
	}
	x.left.report(x.report, x.world)
	return nil
}

func (x *exporter) advance(steps int) {
	if x.done += int64(steps); x.opts.Progress != nil {
		x.opts.Progress(x.done, x.total+1)
	}
}

// checkReplaceable refuses a folder that is not itself a save. It also refuses a save
// with maps, scoreboards or data packs, such as the one that the world came from: no
// import takes those, so they would be lost.
func checkReplaceable(folder string) error {
	has := func(name string) bool {
		_, err := os.Lstat(filepath.Join(folder, name))
		return err == nil
	}
	if !slices.ContainsFunc([]string{levelFile, "region"}, has) {
		return stage.OccupiedError("it is neither empty nor a Minecraft save, so it is never replaced")
	}
	for _, name := range []string{"data", "datapacks"} {
		if holdsUnexportedFile(os.DirFS(folder), name) {
			return stage.OccupiedError(fmt.Sprintf("replacing it would lose its %s folder, which an export does not write; export to a new folder, and copy that there", name))
		}
	}
	return nil
}

func holdsUnexportedFile(save fs.FS, folder string) (found bool) {
	_ = fs.WalkDir(save, folder, func(name string, e fs.DirEntry, err error) error { // It returns no error of its own.
		if found = !errors.Is(err, fs.ErrNotExist) && (err != nil || !e.IsDir() && name != worldGenFile); found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
