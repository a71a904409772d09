package hytopia

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/internal/pipeline"
	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// Export writes one commit of w as a map's JSON file at dest, in memory that does
// not grow with the world. The file appears only once it is whole. Updates may go
// on meanwhile, so like any View it can get [store.ErrSnapshotTooOld].
//
// It writes the one dimension that w is, with the records that all share.
//
// A world from [Import] gives its map's JSON value back, with any edits since. Other
// types are listed only if a cell has them, and get one of the game's default textures
// unless their properties name one. In every world, ids above 255 take free ones, and
// using more than 255 ids is a [store.ErrTooLarge]. What a map cannot hold is in
// [migrate.Report.Skipped].
func Export(ctx context.Context, w *store.World, dest string, opts *migrate.ExportOptions) (*migrate.Report, error) {
	e := &exporter{ctx: ctx, world: bridge.Describe(w), opts: *cmp.Or(opts, new(migrate.ExportOptions)), report: report.New(format)}
	e.report.MaxExamples = 1
	err := stage.WriteFile(dest, e.opts.Overwrite, func(file io.Writer) error {
		if err := stage.CheckApart(dest, bridge.FileOf(w)); err != nil {
			return err
		}
		err := w.View(func(tx *store.Tx) error {
			if err := cmp.Or(e.report.SkipOtherDimensions(w, tx), e.report.SkipColumnsElsewhere(w, tx, e.opts.Box)); err != nil {
				return err
			}
			return e.export(tx, file)
		})
		return cmp.Or(err, ctx.Err())
	})
	if err != nil {
		return nil, err
	}
	return &e.report.Report, nil
}

// An exporter holds the state of one export.
type exporter struct {
	ctx   context.Context
	world string // for messages
	opts  migrate.ExportOptions
	tx    *store.Tx

	boxes    []voxel.Box // what to export, none of it across a seam
	imported bool        // the world has an outline
	outline  outline
	palette  palette
	doc      document

	declared     []declaration         // the outline's types
	lastDeclared map[voxel.BlockID]int // the index there of the one that counts for each id

	done, total int64 // in chunks, each of which is read twice
	counts      counts
	report      *report.Builder
}

func (e *exporter) export(tx *store.Tx, file io.Writer) (err error) {
	e.tx, e.doc = tx, document{out: bufio.NewWriterSize(file, 256<<10)}
	if e.boxes, err = boxesOf(tx.Shape(), e.opts.Box); err != nil {
		return fmt.Errorf("%s: %w", e.world, err)
	}
	if e.imported, err = tx.Record(outlineRecord, &e.outline); err != nil {
		return err
	}
	if !e.imported {
		e.outline.Keys = []string{keyTypes, keyBlocks}
	}
	for _, step := range []func() error{e.readDeclarations, e.countChunks, e.choosePalette, e.writeTypes, e.writeBlocks, e.writeEntities, e.writeOtherKeys} {
		if err := step(); err != nil {
			return err
		}
	}
	e.counts.complete(e.report, e.world, e.imported)
	return e.doc.finish()
}

func (e *exporter) countChunks() error {
	for _, box := range e.boxes {
		for _, err := range e.tx.Chunks(box) {
			if err := cmp.Or(err, e.ctx.Err()); err != nil {
				return err
			}
			e.report.Chunks++
		}
	}
	e.total = 2 * e.report.Chunks
	return nil
}

func (e *exporter) step() {
	if e.done++; e.opts.Progress != nil {
		e.opts.Progress(e.done, e.total)
	}
}

// usedIDs returns the ids of the cells to export.
func (e *exporter) usedIDs() (map[voxel.BlockID]bool, error) {
	used := map[voxel.BlockID]bool{}
	return used, pipeline.Map(e.ctx, e.chunkParts(false), idsOf, func(ids []voxel.BlockID) error {
		for _, id := range ids {
			used[id] = true
		}
		e.step()
		return nil
	})
}

func (e *exporter) writeBlocks() error {
	e.doc.begin(keyBlocks, "{}")
	err := pipeline.Map(e.ctx, e.chunkParts(true), e.palette.format, func(t *blockText) error {
		e.counts.add(t.counts)
		e.step()
		return e.doc.add(t.text)
	})
	if err != nil {
		return err
	}
	return e.endSection()
}
