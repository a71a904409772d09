package lattice

import (
	"fmt"

	"github.com/voxeldb/voxeldb/voxel"
)

// A Rotation is one of the 24 orientations of a block, in HYTOPIA's numbering:
// the face that points up, plus 0 to 3 quarter turns about Y, as in UpX + 2.
type Rotation uint8

// The face that points up, with no turn. N is for negative.
const (
	UpY Rotation = turns * iota // unrotated
	UpNY
	UpX
	UpNX
	UpZ
	UpNZ
)

const (
	turns     = 4
	rotations = 6 * turns
)

func rotationOf(cell voxel.Cell) Rotation {
	if cell.IsAir() || cell.Meta() >= rotations {
		return UpY
	}
	return Rotation(cell.Meta())
}

// Validate returns [ErrInvalid] if r is above 23.
func (r Rotation) Validate() error {
	if r >= rotations {
		return fmt.Errorf("lattice: rotation %d is %w: it must be from 0 to %d", r, ErrInvalid, rotations-1)
	}
	return nil
}

// Apply rotates a vector from the centre of a block, such as the normal of a
// face. An invalid r leaves it as it is.
func (r Rotation) Apply(v voxel.Pos) voxel.Pos {
	switch r - r%turns {
	case UpY:
	case UpNY:
		v = voxel.At(-v.X, -v.Y, v.Z)
	case UpX:
		v = voxel.At(-v.Y, v.X, v.Z)
	case UpNX:
		v = voxel.At(v.Y, -v.X, v.Z)
	case UpZ:
		v = voxel.At(v.X, v.Z, -v.Y)
	case UpNZ:
		v = voxel.At(v.X, -v.Z, v.Y)
	default:
		return v
	}
	for range r % turns {
		v = voxel.At(-v.Z, v.Y, v.X)
	}
	return v
}

// String returns a form like "NX_90".
func (r Rotation) String() string {
	if r >= rotations {
		return fmt.Sprintf("Rotation(%d)", r)
	}
	faces := [...]string{"Y", "NY", "X", "NX", "Z", "NZ"}
	return fmt.Sprintf("%s_%d", faces[r/turns], 90*int(r%turns))
}
