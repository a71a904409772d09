package driver

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/batch"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
	"github.com/voxeldb/voxeldb/store"
)

const (
	// ChunkBytes is the memory to declare to [Job.Out] for writing one chunk.
	ChunkBytes = 5 * chunk.Volume

	// batchBytes gives each Update enough chunks for its commit to use every core.
	batchBytes = 128 * ChunkBytes
)

// RecordBytes is the memory to declare to [Job.Out] for writing one record, which
// is copied several times before it is on disk.
func RecordBytes(key string, value components.Raw) int { return 8 * (len(key) + len(value)) }

// A Job is the driver's side of one import. Only [Job.Advance] is safe for
// concurrent use.
type Job struct {
	Context context.Context
	Source  *source.Entry
	Out     *batch.Writer // nil during [Importer.Plan]; the driver does the last Flush
	Report  *report.Builder

	world *store.World // nil during [Importer.Plan]
	opts  migrate.ImportOptions
	work  int64 // as returned by [Importer.Plan]

	firstSkipped *migrate.DamageError // nil until damage is skipped

	mu   sync.Mutex // guards done, and serializes the calls of opts.Progress
	done int64
}

// AddDimension gives the new world an unbounded dimension, which writes reach through
// [store.Tx.In]. The main dimension, "", is always there.
func (j *Job) AddDimension(name string) error {
	if name == "" {
		return nil
	}
	d, err := j.world.Dimension(name, nil)
	if err != nil {
		return err
	}
	return d.Close()
}

// Damaged handles a part of the source that is malformed or beyond a limit. It
// returns a [migrate.DamageError] or, if the user chose to skip damage, lists the
// part in the report and returns nil. The importer then goes on without that part.
func (j *Job) Damaged(place string, cause error) error {
	if err := j.admit(place, cause); err != nil {
		return err
	}
	j.Report.Skip(place, cause.Error())
	return nil
}

// DamagedToEnd is [Job.Damaged] for damage that makes the rest of a file
// unreadable. The report lists it first, so that a full list cannot hide it.
func (j *Job) DamagedToEnd(place string, cause error) error {
	if err := j.admit(place, cause); err != nil {
		return err
	}
	j.Report.SkipFirst(place, "the rest of the file: "+cause.Error())
	return nil
}

// admit returns the error for damage, or nil if it may be skipped.
func (j *Job) admit(place string, cause error) error {
	damage := &migrate.DamageError{Place: place, Err: cause}
	if !j.opts.SkipDamaged {
		return damage
	}
	j.firstSkipped = cmp.Or(j.firstSkipped, damage)
	return nil
}

// checkSaved fails an import that has no block left after skipping damage.
func (j *Job) checkSaved() error {
	if j.firstSkipped == nil || j.Report.Blocks > 0 {
		return nil
	}
	return fmt.Errorf("%w; no block is left after skipping %s, so no world was made", j.firstSkipped, report.Count(j.Report.SkippedTotal, "part"))
}

// Advance reports that n more units of the planned work are done. Decoding takes
// the first two thirds of the progress that the user sees, and publishing the last.
func (j *Job) Advance(n int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.done = min(j.done+n, j.work)
	j.showProgress(2 * j.done)
}

func (j *Job) publishProgress(done, total int64) {
	j.showProgress(2*j.work + int64(float64(j.work)*(float64(done)/float64(max(total, 1)))))
}

func (j *Job) showProgress(done int64) {
	if j.opts.Progress != nil {
		j.opts.Progress(done, 3*j.work)
	}
}
