package workload

import (
	"os"
	"path/filepath"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
)

const needsAnvil = "needs `-anvil`"

// A format is how a game keeps its own worlds.
type format struct {
	folder, pattern string // of the region files
	importer        func(contestant.Kind) contestant.Importer
}

var (
	anvilFormat        = format{"region", "*.mca", func(k contestant.Kind) contestant.Importer { return k.ImportAnvil }}
	chunkStoriesFormat = format{"regions", "*.csf", func(k contestant.Kind) contestant.Importer { return k.ImportChunkStories }}
)

// regions returns the folder of region files, given that or the world's.
func (f format) regions(source string) string {
	inner := filepath.Join(source, f.folder)
	if _, err := os.Stat(inner); err != nil {
		return source
	}
	return inner
}

// inImport calls fn with a directory in which a version of voxeldb has an import of source.
func (s *Suite) inImport(k contestant.Kind, f format, source string, fn func(dir string) error) error {
	return s.inScratch(func(dir string) error {
		if err := f.importer(k)(s.ctx, source, dir); err != nil {
			return err
		}
		return fn(dir)
	})
}
