package mapdata

import (
	"context"
	"encoding/binary"
	"errors"
	"image/color"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/idset"
	"github.com/voxeldb/voxeldb/internal/base/parallel"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/picture"
	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A SampleRequest asks for the column that each pixel of some aligned areas shows.
//
// Up to zoom 5, where a pixel is a chunk, that is the highest of its columns, as in [store.Tx.Render]. Beyond
// it is the highest over the first stored chunk in the pixel. So a pixel costs one heightmap at any zoom.
type SampleRequest struct {
	Layer Layer
	Zoom  Zoom
	Areas []Area
}

// Sampled is the answer to [Sample].
type Sampled struct {
	Cursor store.Cursor // the commit that was read
	Pieces []Piece
	Left   []Area // the rest of the request, which is for another
	Colors map[voxel.BlockID]color.RGBA
}

// A Piece is the pixels of an aligned area.
type Piece struct {
	Area    Area
	Pixels  []byte // x fastest; nil if there is nothing to show
	Damaged bool
}

// SampleBytes is the size of a pixel in the answer to [Sample].
const SampleBytes = 10

const (
	cutFlag = 1 << iota
	damagedFlag
)

// DamagedSample is the pixel of land that could not be read.
var DamagedSample = [SampleBytes]byte{SampleBytes - 1: damagedFlag}

func appendSample(dst []byte, c picture.Column) []byte {
	var flags byte
	if c.Cut {
		flags = cutFlag
	}
	le := binary.LittleEndian
	return append(le.AppendUint16(le.AppendUint16(le.AppendUint32(dst, uint32(c.Y)), uint16(c.ID)), uint16(c.Bed)), c.Depth, flags)
}

// ReadSample decodes a pixel. Zeros are nothing.
func ReadSample(b []byte) (c picture.Column, damaged bool) {
	le, flags := binary.LittleEndian, b[SampleBytes-1]
	c.Y, c.ID, c.Bed = int32(le.Uint32(b)), voxel.BlockID(le.Uint16(b[4:])), voxel.BlockID(le.Uint16(b[6:]))
	c.Depth, c.Cut = b[8], flags&cutFlag != 0
	return c, flags&damagedFlag != 0
}

const (
	mostSampleSteps = 8192
	maxDepthZoom    = 1 // the last at which water is shaded by its depth, as in store.Tx.Render
)

func sample(ctx context.Context, w *store.World, req SampleRequest) (Sampled, error) {
	for _, a := range req.Areas {
		if err := req.Zoom.check(a); err != nil {
			return Sampled{}, err
		}
	}
	return view(ctx, w, req.Layer, func(tx *store.Tx) (Sampled, error) {
		blocks, err := tx.BlockTable()
		if err != nil {
			return Sampled{}, err
		}
		s := sampler{ctx: ctx, tx: tx, zoom: req.Zoom, viewer: bridge.ViewerOf(tx, blocks, req.Layer.Below, req.Zoom <= maxDepthZoom)}
		s.Cursor, s.Left = tx.Cursor(), req.Areas
		slices.Reverse(s.Left) // It is a stack, whose top is last.
		for b, more := newBudget(mostSampleSteps, resumableTime), true; more && len(s.Left) > 0; more = b.spend() {
			if err := s.step(); err != nil {
				return Sampled{}, bridge.Fail(tx, err)
			}
		}
		slices.Reverse(s.Left)
		s.Colors = map[voxel.BlockID]color.RGBA{}
		colorOf := bridge.MapColors(blocks)
		for id := range s.seen.Blocks() {
			s.Colors[id] = colorOf(id)
		}
		return s.Sampled, nil
	})
}

// A sampler halves areas until each is empty or is one unit, so its cost follows what is stored.
type sampler struct {
	Sampled
	ctx    context.Context
	tx     *store.Tx
	zoom   Zoom
	viewer bridge.Viewer
	seen   idset.Set
}

// step samples, skips or halves the last area that is left.
func (s *sampler) step() error {
	a, unit := s.Left[len(s.Left)-1], s.zoom.unit()
	s.Left = s.Left[:len(s.Left)-1]
	side := max(a.Dx(), a.Dy())
	if side == unit {
		pixels, err := s.sampleUnit(a)
		damaged := errors.Is(err, store.ErrCorrupt)
		if s.Pieces = append(s.Pieces, Piece{a, pixels, damaged}); damaged {
			return nil
		}
		return err
	}
	if side >= region.Chunks { // Within a region, reading is as quick as listing.
		switch found, err := hasLand(s.tx, a); {
		case !found:
			s.Pieces = append(s.Pieces, Piece{Area: a})
			return nil
		case err != nil && !errors.Is(err, store.ErrCorrupt): // Halving finds out what the damage hides.
			return err
		}
	}
	first, second := a, a
	if half := side / unit / 2 * unit; a.Dx() == side {
		first.Max.X, second.Min.X = a.Min.X+half, a.Min.X+half
	} else {
		first.Max.Y, second.Min.Y = a.Min.Y+half, a.Min.Y+half
	}
	s.Left = append(s.Left, second, first)
	return nil
}

func (s *sampler) sampleUnit(a Area) ([]byte, error) {
	if a.Dx() == 1 {
		return s.sampleChunk(bridge.DimensionOf(s.tx).Above(chunk.Pos{X: a.Min.X, Z: a.Min.Y}))
	}
	tries := 16 // Stored heights can show nothing, as when all their blocks are above Below.
	for key, err := range bridge.SnapshotOf(s.tx).Keys(keysIn(s.tx, item.Heights, a)) {
		if err != nil {
			return nil, err
		}
		if tries--; tries < 0 {
			break
		}
		if pixels, err := s.sampleChunk(key); err != nil || pixels != nil {
			return pixels, err
		}
	}
	return nil, nil
}

// sampleChunk returns nil if the heights under a key show nothing.
func (s *sampler) sampleChunk(key item.Key) ([]byte, error) {
	patch, err := s.viewer.Look(s.ctx, key)
	if err != nil || patch == nil {
		return nil, err
	}
	parallel.Yield()
	columns := patch.Reduce(1 << min(s.zoom, chunkBits))
	if !slices.ContainsFunc(columns, func(c picture.Column) bool { return c.ID != voxel.Air }) {
		return nil, nil
	}
	pixels := make([]byte, 0, len(columns)*SampleBytes)
	for _, c := range columns {
		s.seen.Put(c.ID, true)
		s.seen.Put(c.Bed, true)
		pixels = appendSample(pixels, c)
	}
	return pixels, nil
}
