package workload

import (
	"context"
	"os"
	"path/filepath"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/migrate/anvil"
	"github.com/voxeldb/voxeldb/migrate/chunkstories"
)

const needsAnvil = "needs `-anvil`"

// A format is how a game keeps its own worlds.
type format struct {
	folder, pattern string // of the region files
	importTo        func(ctx context.Context, source, path string) error
}

var (
	anvilFormat = format{"region", "*.mca", func(ctx context.Context, source, path string) error {
		_, err := anvil.Import(ctx, source, path, nil)
		return err
	}}
	chunkStoriesFormat = format{"regions", "*.csf", func(ctx context.Context, source, path string) error {
		_, err := chunkstories.Import(ctx, source, path, nil)
		return err
	}}
)

// regions returns the folder of region files, given that or the world's.
func (f format) regions(source string) string {
	inner := filepath.Join(source, f.folder)
	if _, err := os.Stat(inner); err != nil {
		return source
	}
	return inner
}

// inImport calls fn with a directory in which voxeldb has an import of source.
func (s *Suite) inImport(f format, source string, fn func(dir string) error) error {
	return s.inScratch(func(dir string) error {
		if err := f.importTo(s.ctx, source, contestant.WorldFile(dir)); err != nil {
			return err
		}
		return fn(dir)
	})
}
