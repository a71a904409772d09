package lattice

import (
	"fmt"
	"math"

	"github.com/voxeldb/voxeldb/voxel"
)

// A Block is a cell as the lattice sees it. The zero value is air.
//
// The rotation is the cell's meta. Air, and a meta above 23, read as unrotated.
// Setting a block replaces the cell's id and meta and keeps its light; if the id
// changes, the cell's components go.
type Block struct {
	ID       uint8
	Rotation Rotation
}

// blockOf converts a cell, unless its id is above 255.
func blockOf(cell voxel.Cell) (b Block, fits bool) {
	if cell.ID() > math.MaxUint8 {
		return Block{}, false
	}
	return Block{uint8(cell.ID()), rotationOf(cell)}, true
}

func wideID(cell voxel.Cell, where string) error {
	return fmt.Errorf("lattice: block id %d at %s %w: replace the block, or read it through the store", cell.ID(), where, ErrWideID)
}

// applyTo returns the cell that results from setting b on old.
func (b Block) applyTo(old voxel.Cell) voxel.Cell {
	if b.ID == 0 {
		b.Rotation = 0
	}
	return old.WithID(voxel.BlockID(b.ID)).WithMeta(uint8(b.Rotation))
}

func isBlock(cell voxel.Cell) bool { return !cell.IsAir() }
