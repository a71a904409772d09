// Package inspect computes reports about a world, each from one commit. They are
// plain data that survives JSON, so that one process can compute what another prints.
package inspect

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Summary describes a world as a whole.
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

	Migrations []string `json:"migrations"` // the names of those applied, in order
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

// Info summarises w, whose file is now found at path, without loading a chunk.
func Info(ctx context.Context, w *store.World, path string) (*Summary, error) {
	file, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	s := &Summary{Path: path, FileBytes: file.Size(), FreeBytes: w.Stats().FreeBytes, Shape: Shape(w.Shape())}
	err = w.View(func(tx *store.Tx) error {
		blocks, err := tx.BlockTable()
		if err != nil {
			return err
		}
		migrations, err := bridge.SnapshotOf(tx).Migrations()
		if err != nil {
			return fmt.Errorf("%s: %w", path, errs.Advise(err))
		}
		s.FormatVersion = int(bridge.SnapshotOf(tx).Export().Header.Version)
		s.Commit, s.BlockTypes, s.Migrations = tx.Cursor().Commit, blocks.Len(), append([]string{}, migrations...)
		for _, err := range tx.Records("") {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			s.Records++
		}
		return s.measureChunks(ctx, tx)
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Summary) measureChunks(ctx context.Context, tx *store.Tx) error {
	regions, world := map[region.Pos]bool{}, tx.Shape().Bounds()
	for p, err := range tx.Chunks(world) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		s.Chunks++
		regions[region.Of(p)] = true
		s.Extent = s.Extent.with(p.Box().Intersect(world))
	}
	s.Regions = int64(len(regions))
	return nil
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
