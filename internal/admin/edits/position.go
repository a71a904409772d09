package edits

import (
	"fmt"
	"math"
	"strings"

	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/voxel"
)

// Coordinates returns the whole numbers in a text like "-5,3,2", "(-5, 3, 2)" or
// "-5 3 2".
func Coordinates(text string) ([]int, error) {
	text = strings.Trim(text, "()[] \t")
	parts := strings.Split(text, ",")
	if len(parts) == 1 {
		parts = strings.Fields(text)
	}
	values := make([]int, len(parts))
	for i, part := range parts {
		var err error
		if values[i], err = coordinate(part); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// Position is [Coordinates] for exactly x, y and z.
func Position(text string) (voxel.Pos, error) {
	v, err := Coordinates(text)
	if err != nil {
		return voxel.Pos{}, err
	}
	if len(v) != 3 {
		return voxel.Pos{}, wrongCount(len(v))
	}
	return voxel.At(v[0], v[1], v[2]), nil
}

func wrongCount(n int) error {
	return fmt.Errorf("a position has 3 coordinates (x,y,z), not %d", n)
}

func coordinate(text string) (int, error) {
	v, err := textio.Int(text)
	if err != nil {
		return 0, err
	}
	// No box can hold the largest int.
	if v < math.MinInt || v >= math.MaxInt {
		return 0, fmt.Errorf("coordinate %d is out of range", v)
	}
	return int(v), nil
}
