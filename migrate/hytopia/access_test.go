package hytopia

import (
	"context"

	"github.com/voxeldb/voxeldb/migrate"
)

// ImportInBatches is Import with a given memory for blocks.
func ImportInBatches(ctx context.Context, source, world string, budget int) (*migrate.Report, error) {
	return importFrom(ctx, source, world, migrate.ImportOptions{}, budget)
}
