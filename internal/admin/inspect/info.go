// Package inspect computes reports about a world, each from one commit. They are
// plain data that survives JSON, so that one process can compute what another prints.
package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/internal/backend"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Summary describes a world as a whole. Its shape, chunks, regions and extent are
// those of the main dimension.
type Summary struct {
	Path          string  `json:"path"`
	FileBytes     int64   `json:"fileBytes"`
	FreeBytes     int64   `json:"freeBytes"`
	FormatVersion int     `json:"formatVersion"`
	Shape         Shape   `json:"shape"`
	Commit        uint64  `json:"commit"`
	Chunks        int64   `json:"chunks"`
	Regions       int64   `json:"regions"`
	Extent        *Extent `json:"extent"` // covers the stored chunks; nil if there are none
	BlockTypes    int     `json:"blockTypes"`
	Records       int64   `json:"records"`

	Migrations []string    `json:"migrations"` // the names of those applied, in order
	Dimensions []Dimension `json:"dimensions"` // in order of name, so the main one is first

	History      History `json:"history"`
	HistoryError string  `json:"historyError,omitempty"` // set if damage hides the history
}

// A Dimension describes one of a world's dimensions.
type Dimension struct {
	Name    string  `json:"name"`
	Shape   Shape   `json:"shape"`
	Chunks  int64   `json:"chunks"`
	Regions int64   `json:"regions"`
	Extent  *Extent `json:"extent"` // covers the stored chunks; nil if there are none
}

// Shape is [schema.Shape] with the names that it has in JSON.
type Shape struct {
	SizeX int `json:"sizeX"`
	SizeZ int `json:"sizeZ"`
	MinY  int `json:"minY"`
	MaxY  int `json:"maxY"`
}

// An Extent is a box by its corners, which are inclusive.
type Extent struct {
	From [3]int `json:"from"`
	To   [3]int `json:"to"`
}

// Info summarises w, which is now found at path, without loading a chunk.
func Info(ctx context.Context, w *store.World, path string) (*Summary, error) {
	size, err := backend.Size(ctx, path)
	if err != nil {
		return nil, err
	}
	s := &Summary{Path: dburl.Redact(path), FileBytes: size, FreeBytes: w.Stats().FreeBytes}
	err = w.View(func(tx *store.Tx) error {
		blocks, err := tx.BlockTable()
		if err != nil {
			return err
		}
		migrations, err := bridge.SnapshotOf(tx).Migrations()
		if err != nil {
			return fmt.Errorf("%s: %w", s.Path, errs.Advise(err))
		}
		s.FormatVersion = int(bridge.SnapshotOf(tx).Export().Header.Version)
		s.Commit, s.BlockTypes, s.Migrations = tx.Cursor().Commit, blocks.Len(), append([]string{}, migrations...)
		for _, err := range tx.Records("") {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			s.Records++
		}
		if s.History, err = HistoryOf(tx); errors.Is(err, store.ErrCorrupt) {
			s.HistoryError = err.Error()
		} else if err != nil {
			return err
		}
		return s.measureDimensions(ctx, tx)
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Summary) measureDimensions(ctx context.Context, tx *store.Tx) error {
	names, err := tx.Dimensions()
	if err != nil {
		return err
	}
	for _, name := range names {
		d, err := Measure(ctx, tx, name)
		if err != nil {
			return err
		}
		s.Dimensions = append(s.Dimensions, d)
	}
	main := s.Dimensions[0]
	s.Shape, s.Chunks, s.Regions, s.Extent = main.Shape, main.Chunks, main.Regions, main.Extent
	return nil
}

// Measure describes a dimension without loading a chunk.
func Measure(ctx context.Context, tx *store.Tx, dimension string) (Dimension, error) {
	tx, err := tx.In(dimension)
	if err != nil {
		return Dimension{}, err
	}
	d := Dimension{Name: dimension, Shape: Shape(tx.Shape())}
	regions, world := map[region.Pos]bool{}, tx.Shape().Bounds()
	for p, err := range tx.Chunks(world) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Dimension{}, err
		}
		d.Chunks++
		regions[region.Of(p)] = true
		d.Extent = d.Extent.with(p.Box().Intersect(world))
	}
	d.Regions = int64(len(regions))
	return d, nil
}

// with returns e, which may be nil, grown to hold b.
func (e *Extent) with(b voxel.Box) *Extent {
	from, to := triple(b.Min), triple(b.Max.Sub(voxel.At(1, 1, 1)))
	if e == nil {
		return &Extent{from, to}
	}
	for i := range from {
		e.From[i], e.To[i] = min(e.From[i], from[i]), max(e.To[i], to[i])
	}
	return e
}

func triple(p voxel.Pos) [3]int { return [3]int{p.X, p.Y, p.Z} }
