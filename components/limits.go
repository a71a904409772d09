package components

import (
	"fmt"

	"github.com/voxeldb/voxeldb/components/internal/syntax"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// The limits, all inclusive.
const (
	MaxValueBytes = syntax.MaxBytes  // of one encoded value: 16 MiB
	MaxDepth      = syntax.MaxDepth  // of nested arrays and maps: 512
	MaxNameBytes  = arg.MaxNameBytes // of a component's name or a record's key: 1 KiB
	MaxSetBytes   = 256 << 20        // of one encoded Set
)

var errSetTooLarge = fmt.Errorf("%w: a chunk's components are over %d MiB", errs.ErrTooLarge, MaxSetBytes>>20)
