package migrate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"

	"github.com/voxeldb/voxeldb/internal/backend"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/internal/base/progress"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/store"
)

// Options say how to rewrite a world. Nil is the zero value: in place, keeping
// the original if the content changes.
type Options struct {
	// DryRun does all the work, in temporary files, and then discards it. It takes no
	// lease on a world in PostgreSQL.
	DryRun bool
	// Output is the path of a new world to write, leaving the world as it is.
	Output string
	// Overwrite lets Output replace an existing file, unless it is a world in use.
	Overwrite bool
	// DiscardOriginal does not keep the original of a world whose content changes in
	// place, so that its space is returned at once.
	DiscardOriginal bool
	Progress        store.Progress // may be nil
	// WithoutHistory leaves the new world with no history, and with history off. Otherwise
	// [Compact] keeps it, and any other rewrite starts it afresh with the same options.
	WithoutHistory bool
}

// A Result describes a rewritten world or, after a dry run, what it would be.
type Result struct {
	Rewritten  bool     `json:"rewritten"`  // false if there was nothing to do
	Migrations []string `json:"migrations"` // the names of those that were applied
	Original   string   `json:"original"`   // where the old world is kept, if it is

	BytesBefore int64 `json:"bytesBefore"`
	BytesAfter  int64 `json:"bytesAfter"`
	Content     Count `json:"content"` // what the new world holds, in all dimensions
	Trimmed     Count `json:"trimmed"` // chunks left out whole, blocks cut from others, and all else that went with either
	Loss

	// Notes tell of what could not be counted, and of positions that could not be moved.
	Notes []string `json:"notes,omitzero"`

	// HistoryDropped says that the old world has a history, and the new one has none of it.
	HistoryDropped bool `json:"historyDropped"`
	// HistoryOn says that the new world records history.
	HistoryOn bool `json:"historyOn"`
}

// A Count is an amount of content.
type Count struct {
	Chunks     int64 `json:"chunks"`
	Blocks     int64 `json:"blocks"`     // cells that are not air
	Components int64 `json:"components"` // of cells and of chunks
	Records    int64 `json:"records"`

	// These are of Minecraft's columns, and are counted only where they are dropped.
	Entities int64 `json:"entities,omitzero"` // each with its passengers
	Ticks    int64 `json:"ticks,omitzero"`    // scheduled updates of blocks and fluids
}

func (c *Count) add(more Count) {
	c.Chunks += more.Chunks
	c.Blocks += more.Blocks
	c.Components += more.Components
	c.Records += more.Records
	c.Entities += more.Entities
	c.Ticks += more.Ticks
}

// cacheBytes is plenty for a world that is read once, in order.
const cacheBytes = 32 << 20

// A job is one rewrite. It writes new files in a staging folder, and then swaps
// the last of them in, so that a kill at any point leaves one world or the other.
type job struct {
	Options
	Result
	path   string
	stage  backend.Stage
	unlock func() error // closes the world, which is locked until then
	files  int          // how many the job has written
}

func newJob(path string, opts *Options) *job {
	j := &job{path: path}
	if opts != nil {
		j.Options = *opts
	}
	if j.mustCloseFirst() && !j.readOnly() {
		stage.Tidy(path)
	}
	return j
}

func (j *job) inPlace() bool { return j.Output == "" }

// mustCloseFirst reports whether the world's file can be replaced, or a link to it removed,
// only while it is closed.
func (j *job) mustCloseFirst() bool { return runtime.GOOS == "windows" && !dburl.Is(j.path) }

// readOnly reports whether the job leaves its world alone.
func (j *job) readOnly() bool { return j.DryRun || !j.inPlace() }

// runJob opens and locks the world at path, calls work, and cleans up. The work
// calls [job.begin], writes and checks each [job.nextFile], and ends with [job.publish].
func runJob(ctx context.Context, path string, opts *Options, work func(*job, *store.World) (*Result, error)) (*Result, error) {
	j := newJob(path, opts)
	w, err := store.OpenContext(ctx, path, &store.Options{MustExist: true, ReadOnly: j.readOnly(), CacheBytes: cacheBytes})
	if err != nil {
		return nil, err
	}
	j.holdLock(w.Close)
	defer j.end()
	bridge.AwaitPurge(w) // Otherwise the job's Views would keep what is being purged, and Compact would copy it.
	return work(j, w)
}

// holdLock records that the job has locked the world, and how to unlock it. With
// an exclusive lock it is safe to remove what killed runs left behind.
func (j *job) holdLock(unlock func() error) {
	if j.unlock = unlock; !j.mustCloseFirst() && !j.readOnly() {
		stage.Tidy(j.path)
	}
}

// begin makes the staging folder, and clears away those of killed runs.
func (j *job) begin(ctx context.Context, w *store.World) (err error) {
	if j.inPlace() {
		j.stage, err = backend.BeginReplace(ctx, j.path, w)
		return err
	}
	if err := backend.CheckApart(ctx, j.Output, j.path); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%w, or none to rewrite the world in place", err)
	} else if err != nil {
		return err
	}
	begin := backend.Begin
	if j.DryRun {
		begin = backend.BeginDryRun
	}
	if j.stage, err = begin(ctx, j.Output, j.Overwrite); err == nil {
		j.stage.AsPrivateAs(j.path)
	}
	return err
}

// end removes the staging folder and unlocks the world.
func (j *job) end() {
	if j.stage != nil {
		j.stage.Discard()
	}
	_ = j.unlock() // The job committed nothing to the world, so an error loses nothing.
}

func (j *job) latest() string { return fmt.Sprintf("step-%d.db", j.files) }

// nextFile returns where to write the next version of the world.
func (j *job) nextFile() string {
	if j.files > 1 { // The next file is made from the latest, so the one before that can go.
		_ = os.Remove(j.stage.Path(fmt.Sprintf("step-%d.db", j.files-1)))
	}
	j.files++
	return j.stage.Path(j.latest())
}

// publish moves the latest file to the destination, unless this is a dry run.
func (j *job) publish(ctx context.Context, keepOriginal bool) (*Result, error) {
	if j.mustCloseFirst() {
		// If a game opens the world meanwhile, the replacement fails. Closing also cuts off
		// the padding that an open file has on Windows, so it comes before measuring.
		err := j.unlock()
		if err == nil && j.inPlace() {
			err = j.stage.Unlocked()
		}
		if err != nil {
			return nil, err
		}
	}
	before, errBefore := backend.Size(ctx, j.path)
	after, errAfter := j.stage.Size(j.latest())
	if err := errors.Join(errBefore, errAfter, ctx.Err()); err != nil {
		return nil, err
	}
	j.Rewritten, j.BytesBefore, j.BytesAfter = true, before, after
	if j.DryRun {
		return &j.Result, nil
	}
	var err error
	if j.inPlace() && keepOriginal && !j.DiscardOriginal {
		j.Original, err = j.stage.KeepOriginal()
	}
	if err == nil {
		err = j.stage.Publish(j.latest())
	}
	if err != nil {
		if stage.SameFile(j.Original, j.path) {
			_ = os.Remove(j.Original) // The world was not replaced, so this is only a hard link to it.
		}
		return nil, err
	}
	return &j.Result, nil
}

// phase returns the progress function for phase n, out of count equal phases.
func (j *job) phase(n, count int) store.Progress { return progress.Phase(j.Progress, n, count) }

func openReadOnly(path string) (*store.World, error) {
	return store.Open(path, &store.Options{ReadOnly: true, CacheBytes: cacheBytes})
}

// viewFile runs fn in a View of a file that the job has written.
func viewFile(path string, fn func(*store.Tx) error) error {
	w, err := openReadOnly(path)
	if err != nil {
		return err
	}
	return errors.Join(w.View(fn), w.Close())
}

// ErrMismatch means that a rewritten world did not hold what it should, and so
// was discarded. It is a fault in voxeldb or in the machine.
var ErrMismatch = errors.New("the rewritten world failed its check, and the original is unchanged")
