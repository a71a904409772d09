// Package hytopia imports HYTOPIA maps.
package hytopia

import (
	"context"
	"errors"

	"github.com/voxeldb/voxeldb/migrate"
)

// Detect reports whether the file at source is a HYTOPIA map.
func Detect(source string) bool { return source == "" }

// Import makes a new world from the map at source.
func Import(ctx context.Context, source, world string, opts *migrate.ImportOptions) (*migrate.Report, error) {
	return nil, errors.ErrUnsupported
}
