// Package driver does the part of an import or an export that is the same for every format.
//
// For an import it opens the source, refuses a destination that would overwrite it, commits
// writes in batches, reports progress, collects what was skipped and publishes the new world.
// An importer only decodes its format.
//
// To add an importer:
//
//  1. Create the package migrate/NAME, with a type that implements [Importer]. It
//     reads files only through [Job.Source], which makes zips work and lets the
//     driver protect each file that it opens. Package pipeline decodes in parallel.
//  2. Export Import, which calls [Run], and Detect, which calls [Detect].
//  3. Add the format to the list in cmd/voxeldb/internal/formats, to the help of
//     "voxeldb import" and to docs/interchange.md.
//
// This package's Example is a complete importer for a small text format. For the other
// direction, [FolderExport] stages and publishes what an exporter writes.
package driver

import (
	"context"

	"github.com/voxeldb/voxeldb/internal/backend"
	"github.com/voxeldb/voxeldb/internal/batch"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
)

// An Importer decodes one source. [Run] calls its methods once each, in order.
type Importer interface {
	// Plan finds the files to read, and returns the shape of the new world and the
	// units of work that Decode will pass to [Job.Advance]. The world does not
	// exist yet, so Plan must not write.
	Plan(job *Job) (shape schema.Shape, work int64, err error)

	// Decode reads the source. It queues writes on [Job.Out], passes bad input to
	// [Job.Damaged], and counts blocks, chunks, components and records in [Job.Report].
	Decode() error

	// Summarize completes the report once every write has been committed.
	Summarize(table *schema.BlockTable)
}

// Run imports the folder, zip or file at path into a new file at world. The report
// names the given format. If Run fails, it leaves no file.
func Run(ctx context.Context, format, path, world string, opts migrate.ImportOptions, importer Importer) (*migrate.Report, error) {
	tree, err := source.Open(path)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	if err := backend.CheckApart(ctx, world, path); err != nil {
		return nil, err
	}
	job := &Job{Context: ctx, Source: tree.Root, Report: report.New(format), opts: opts}
	shape, work, err := importer.Plan(job)
	if err != nil {
		return nil, err
	}
	job.work = max(work, 1)
	write := &store.WriteOptions{Overwrite: opts.Overwrite, Progress: job.publishProgress}
	err = store.Build(ctx, world, shape, write, func(w *store.World) error {
		if err := job.fill(w, importer); err != nil {
			return err
		}
		// An importer may read beyond path, such as the level.dat above a region folder.
		return backend.CheckApart(ctx, world, tree.Opened()...)
	})
	if err != nil {
		return nil, err
	}
	return &job.Report.Report, nil
}

// fill has importer write its content to w and complete the report.
func (j *Job) fill(w *store.World, importer Importer) error {
	j.world, j.Out = w, batch.NewSize(j.Context, w, batchBytes)
	j.Advance(0)
	if err := importer.Decode(); err != nil {
		return err
	}
	if err := j.Out.Flush(); err != nil {
		return err
	}
	return w.View(func(tx *store.Tx) error {
		table, err := tx.BlockTable()
		if err != nil {
			return err
		}
		j.Report.BlockTypes = int64(table.Len())
		importer.Summarize(table)
		return j.checkSaved()
	})
}

// Detect reports whether the source at path can be opened and matches.
func Detect(path string, matches func(root *source.Entry) bool) bool {
	tree, err := source.Open(path)
	if err != nil {
		return false
	}
	defer tree.Close()
	return matches(tree.Root)
}
