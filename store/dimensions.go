package store

import (
	"errors"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/schema"
)

// DimensionOptions say how [World.Dimension] opens a dimension. Nil is the zero value.
type DimensionOptions struct {
	// Shape is the shape of a new dimension. The zero value is unbounded, whatever the shape
	// of the main dimension. If it is set, an existing dimension must match it.
	Shape schema.Shape
	// Generator, if set, fills the dimension's absent chunks from now until the world
	// closes, through any handle and through [Tx.In]. A read-only world ignores it.
	Generator Generator
	// MustExist makes a missing dimension an [ErrNoDimension], instead of creating it.
	MustExist bool
}

// Dimension returns a handle on a dimension, such as "nether", and creates the dimension
// if it is missing. A name is any text of up to 1 KiB. The name "" gives the main dimension,
// which is the World that [Open] returned. The handle need not be closed.
//
// A dimension has its own shape, chunks, components, heights and generator. It shares the
// block table, the records, the cache and the commits with the others, so [Tx.In] can
// change several in one Update. A call that takes a position or a box acts on one dimension.
// A call that takes a whole world, such as a backup, a copy or a digest, covers them all.
// A world has at most 256 dimensions.
//
// Creating a dimension is an Update, so it must not be done inside one. It permanently
// raises the file to format 2, which the first release of voxeldb cannot open.
func (w *World) Dimension(name string, opts *DimensionOptions) (*World, error) {
	o := arg.OrZero(opts)
	if err := o.Shape.Validate(); err != nil {
		return nil, named(w.path, err)
	}
	for {
		d, err := w.findDimension(name)
		if errors.Is(err, ErrNoDimension) && !o.MustExist && !w.readOnly {
			if err = w.createDimension(name, o.Shape); err == nil {
				continue
			}
		}
		if err != nil {
			return nil, err
		}
		if err := checkShape(o.Shape, d.Shape); err != nil {
			return nil, named(w.path, fmt.Errorf("dimension %q: %w", name, err))
		}
		// It may have been dropped since it was found.
		if shared := w.openDimension(d); shared != nil && shared.lifetime.Err() == nil {
			handle := w.newHandle(shared)
			handle.setGenerator(o.Generator)
			return handle, nil
		}
	}
}

// DimensionName returns the name of the dimension that w is a handle on. It is "" for the
// main dimension, which is the World that [Open] returns.
func (w *World) DimensionName() string {
	if w != w.main {
		table, _ := w.dimensionTable()
		if now, found := table.Numbered(w.dimension.Number); found && now.Created == w.dimension.Created {
			return now.Name
		}
	}
	return w.dimension.Name
}

func (w *World) findDimension(name string) (d item.DimensionEntry, err error) {
	err = w.View(func(tx *Tx) error {
		d, err = tx.findDimension(name)
		return tx.fail(err)
	})
	return d, err
}

// createDimension does nothing if the dimension has been created meanwhile.
func (w *World) createDimension(name string, shape schema.Shape) error {
	if err := checkDimensionName(name); err != nil {
		return named(w.path, err)
	}
	// Dropped dimensions keep their numbers until they have been purged.
	if table, err := w.dimensionTable(); err == nil {
		if _, free := table.FreeNumber(); !free {
			w.purgeDropped()
		}
	}
	return w.changeDimensions(func(tx *Tx, table *item.DimensionTable) (*item.DimensionTable, error) {
		if _, exists := table.Named(name); exists {
			return table, nil
		}
		number, free := table.FreeNumber()
		if !free {
			return nil, fmt.Errorf("dimension %q: %w: a world has at most %d", name, ErrTooLarge, item.MaxDimensions)
		}
		return table.With(item.DimensionEntry{Number: number, Name: name, Shape: shape, Created: tx.pin.Commit() + 1}), nil
	})
}

func checkDimensionName(name string) error {
	if err := arg.CheckName(name); err != nil {
		return fmt.Errorf("dimension %.64q: %w", name, err)
	}
	return nil
}

// changeDimensions commits the table that change makes of the present one.
func (w *World) changeDimensions(change func(*Tx, *item.DimensionTable) (*item.DimensionTable, error)) error {
	return w.Update(func(tx *Tx) error {
		table, err := tx.dimensionTable()
		if err != nil {
			return tx.fail(err)
		}
		changed, err := change(tx, table)
		if err == nil && changed != table {
			err = tx.putDimensions(changed)
		}
		return tx.fail(err)
	})
}

func (tx *Tx) putDimensions(table *item.DimensionTable) (err error) {
	if err = tx.prepareWrite(); err == nil {
		err = tx.recordTable(item.DimensionsKey)
	}
	tx.draft.Put(item.DimensionsKey, table)
	return err
}

// RenameDimension renames a dimension. The new name must not be in use. Handles on the
// dimension stay open. The main dimension, "", cannot be renamed.
func (w *World) RenameDimension(from, to string) error {
	return w.changeDimensions(func(tx *Tx, table *item.DimensionTable) (*item.DimensionTable, error) {
		d, err := tx.findDimension(from)
		switch _, taken := table.Named(to); {
		case err != nil || from == to:
			return table, err
		case d.Number == item.Main:
			return nil, errors.New("the main dimension cannot be renamed")
		case taken:
			return nil, fmt.Errorf("dimension %q cannot be renamed to %q, which exists", from, to)
		}
		d.Name = to
		return table.With(d), checkDimensionName(to)
	})
}

// DropDimension removes a dimension with all of its chunks and components, in one commit.
// Its handles then return [ErrClosed], and its name can be used again. Views that were
// already open still see it. The main dimension, "", cannot be dropped.
//
// It then frees the dimension's space before it returns, in small commits that let other Updates
// run between them. If that fails or the process dies, the next writable [Open] finishes it.
func (w *World) DropDimension(name string) error {
	err := w.markDropped(name)
	if err == nil {
		w.purgeDropped()
	}
	return err
}

func (w *World) markDropped(name string) error {
	w.dropping.Lock()
	defer w.dropping.Unlock()
	var dropped item.DimensionEntry
	err := w.changeDimensions(func(tx *Tx, table *item.DimensionTable) (_ *item.DimensionTable, err error) {
		if dropped, err = tx.findDimension(name); err == nil && dropped.Number == item.Main {
			err = errors.New("the main dimension cannot be dropped")
		}
		dropped.Dropped = true
		return table.With(dropped), err
	})
	if err == nil {
		w.closeDimension(dropped)
	}
	return err
}

// Dimensions is [Tx.Dimensions] in a View of its own.
func (w *World) Dimensions() (names []string, err error) {
	table, err := w.dimensionTable()
	if err != nil {
		return nil, err
	}
	return table.Names(), nil
}

func (w *World) dimensionTable() (table *item.DimensionTable, err error) {
	err = w.View(func(tx *Tx) error {
		table, err = tx.dimensionTable()
		return tx.fail(err)
	})
	return table, err
}

// Dimensions returns the sorted names of the world's dimensions. The first is "", the main one.
func (tx *Tx) Dimensions() ([]string, error) {
	table, err := tx.dimensionTable()
	if err != nil {
		return nil, tx.fail(err)
	}
	return table.Names(), nil
}

func (tx *Tx) dimensionTable() (*item.DimensionTable, error) {
	if err := tx.readable(); err != nil {
		return nil, err
	}
	return get[*item.DimensionTable](tx, item.DimensionsKey)
}

// findDimension reads no table for the main dimension, so that damage to it costs
// only the others.
func (tx *Tx) findDimension(name string) (item.DimensionEntry, error) {
	if name == "" {
		return tx.db.main.dimension.DimensionEntry, tx.readable()
	}
	table, err := tx.dimensionTable()
	d, found := table.Named(name)
	if err != nil || found {
		return d, err
	}
	if names := table.Names(); len(names) > 1 {
		return d, fmt.Errorf("%w %.64q; the world has %.64q", ErrNoDimension, name, names)
	}
	return d, fmt.Errorf(`%w %.64q; the world has only its main dimension, ""`, ErrNoDimension, name)
}

// In returns the same transaction in another dimension, which must exist: see
// [World.Dimension]. The two commit together and share their actor, and a savepoint
// that fails in either undoes the writes of both.
func (tx *Tx) In(dimension string) (*Tx, error) {
	d, err := tx.findDimension(dimension)
	if err != nil {
		return nil, tx.fail(err)
	}
	return tx.in(d), nil
}

func (tx *Tx) in(d item.DimensionEntry) *Tx {
	if d.Number == tx.first.dimension {
		return &tx.first
	}
	i := slices.IndexFunc(tx.others, func(other *Tx) bool { return other.dimension == d.Number })
	if i < 0 {
		i, tx.others = len(tx.others), append(tx.others, new(Tx))
		tx.others[i].enter(tx.transaction, &d)
	}
	return tx.others[i]
}

// checkExists returns ErrClosed if the dimension of tx has been dropped.
func (tx *Tx) checkExists() error {
	if tx.dimension == item.Main {
		return nil
	}
	table, err := tx.dimensionTable()
	if now, found := table.Numbered(tx.dimension); err == nil && (!found || now.Dropped || now.Created != tx.created) {
		return errDropped
	}
	return err
}
