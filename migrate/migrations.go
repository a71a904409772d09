package migrate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
)

// A Migration is a change that a game makes to its worlds, once. Like a SQL
// migration, it is never renamed, reordered or removed after its release.
type Migration struct {
	Name  string
	Steps []Step
}

// ErrUnknownMigration means that the migrations that a world has had are not
// the start of the program's: most likely a newer program has opened it.
var ErrUnknownMigration = errors.New("the world has a migration that this program does not know")

// OpenOptions say how [Open] works. Nil is the zero value.
type OpenOptions struct {
	Store store.Options // of the world that is returned

	// These are as in [Options], for when the world must be rewritten.
	DiscardOriginal bool
	Progress        store.Progress
}

// Open brings the world at path up to date, with [Apply], and
// opens it. A world that it creates is recorded as having had every migration.
// A read-only one that lacks any is an error.
func Open(ctx context.Context, path string, opts *OpenOptions, migrations ...Migration) (*store.World, error) {
	if opts == nil {
		opts = new(OpenOptions)
	}
	o, rewrite := opts.Store, &Options{DiscardOriginal: opts.DiscardOriginal, Progress: opts.Progress}
	if err := validate(migrations); err != nil {
		return nil, err
	}
	w, err := openCurrent(ctx, path, o, migrations)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !o.ReadOnly && !o.MustExist:
		err = store.Build(ctx, path, o.Shape, nil, func(w *store.World) error { return recordMigrations(w, namesOf(migrations)) })
		if errors.Is(err, fs.ErrExist) {
			err = nil // Another process created the world meanwhile.
		}
	case !o.ReadOnly && errors.Is(err, errPending):
		var result *Result
		if result, err = Apply(ctx, path, rewrite, migrations...); err == nil && result.HistoryDropped && o.Logger != nil {
			o.Logger.Warn("migrating the world has dropped its history", "world", dburl.Redact(path), "original", result.Original)
		}
	default:
		return w, err
	}
	if err != nil {
		return nil, err
	}
	return openCurrent(ctx, path, o, migrations)
}

var errPending = errors.New("the world has yet to have migration")

// openCurrent opens a world that has had exactly these migrations.
func openCurrent(ctx context.Context, path string, o store.Options, migrations []Migration) (*store.World, error) {
	shape := o.Shape // Checked last, because a pending migration may change the shape.
	o.Shape, o.MustExist = schema.Shape{}, true
	w, err := store.OpenContext(ctx, path, &o)
	if err != nil {
		return nil, err
	}
	switch _, todo, failure := pending(w, migrations); {
	case failure != nil:
		err = failure
	case len(todo) > 0:
		err = fmt.Errorf("%s: %w %q", w.Path(), errPending, todo[0].Name)
	case shape != schema.Shape{} && shape != w.Shape():
		err = fmt.Errorf("%s: %w: the world has (%v), not (%v)", w.Path(), store.ErrWrongShape, w.Shape(), shape)
	default:
		if !o.ReadOnly {
			stage.Tidy(path)
		}
		return w, nil
	}
	return nil, errors.Join(err, w.Close())
}

// Apply applies, in order, those of the migrations that the world at path has
// not had, and records them in it. They land together or not at all.
func Apply(ctx context.Context, path string, opts *Options, migrations ...Migration) (*Result, error) {
	if err := validate(migrations); err != nil {
		return nil, err
	}
	return runJob(ctx, path, opts, func(j *job, w *store.World) (*Result, error) { return j.apply(ctx, w, migrations) })
}

func (j *job) apply(ctx context.Context, w *store.World, migrations []Migration) (*Result, error) {
	had, todo, err := pending(w, migrations)
	if err != nil {
		return nil, err
	}
	if len(todo) == 0 && j.inPlace() {
		return &j.Result, nil
	}
	var steps []Step
	for _, m := range todo {
		for _, step := range m.Steps {
			step.name = fmt.Sprintf("migration %q: %s", m.Name, step.name)
			steps = append(steps, step)
		}
	}
	j.Migrations = namesOf(todo)
	return j.rewrite(ctx, w, steps, append(had, j.Migrations...))
}

// Rewrite applies steps to the world at path, all or none, without recording them.
func Rewrite(ctx context.Context, path string, opts *Options, steps ...Step) (*Result, error) {
	return runJob(ctx, path, opts, func(j *job, w *store.World) (*Result, error) {
		applied, err := Applied(w)
		if err != nil {
			return nil, err
		}
		return j.rewrite(ctx, w, steps, applied)
	})
}

func validate(migrations []Migration) error {
	for i, m := range migrations {
		if err := arg.CheckName(m.Name); err != nil {
			return fmt.Errorf("migration %d: %w", i+1, err)
		}
		if slices.Contains(namesOf(migrations[:i]), m.Name) {
			return fmt.Errorf("two migrations are called %q", m.Name)
		}
	}
	return nil
}

func namesOf(migrations []Migration) (names []string) {
	for _, m := range migrations {
		names = append(names, m.Name)
	}
	return names
}

// pending splits migrations into the names that w has had and those still to apply.
func pending(w *store.World, migrations []Migration) (had []string, todo []Migration, err error) {
	if had, err = Applied(w); err != nil {
		return nil, nil, err
	}
	for i, name := range had {
		if i >= len(migrations) || migrations[i].Name != name {
			return nil, nil, fmt.Errorf("%s: %w: its number %d is %q", bridge.Describe(w), ErrUnknownMigration, i+1, name)
		}
	}
	return had, migrations[len(had):], nil
}

// Applied returns the names of the migrations that a world has had, in order.
func Applied(w *store.World) (names []string, err error) {
	err = w.View(func(tx *store.Tx) error {
		names, err = bridge.SnapshotOf(tx).Migrations()
		return within(bridge.Describe(w), err)
	})
	return names, err
}

// recordMigrations stores the names of applied migrations in a new world. The value of
// each is its position in the list.
func recordMigrations(w *store.World, names []string) error {
	return w.Update(func(tx *store.Tx) error {
		for place, name := range names {
			value, err := components.Marshal(place)
			if err != nil {
				return err
			}
			bridge.Put(tx, item.Named(item.Migration, name), item.Raw(value))
		}
		return nil
	})
}
