package components

import (
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/components/internal/pack"
	"github.com/voxeldb/voxeldb/internal/errs"
)

// The limits, all inclusive.
const (
	MaxValueBytes = pack.MaxBytes // of one encoded value: 16 MiB
	MaxDepth      = pack.MaxDepth // of nested arrays and maps: 512
	MaxNameBytes  = 1024          // of a component's name or a record's key
	MaxSetBytes   = 256 << 20     // of one encoded Set
)

var errSetTooLarge = fmt.Errorf("%w: a chunk's components are over %d MiB", errs.ErrTooLarge, MaxSetBytes>>20)

// CheckName returns an error if name is empty or longer than [MaxNameBytes].
func CheckName(name string) error {
	switch {
	case name == "":
		return errors.New("name is empty")
	case len(name) > MaxNameBytes:
		return fmt.Errorf("%w: name is %d bytes, over the limit of %d", errs.ErrTooLarge, len(name), MaxNameBytes)
	}
	return nil
}
