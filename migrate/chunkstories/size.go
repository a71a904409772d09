package chunkstories

import (
	"fmt"
	"strings"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/schema"
)

// The height of every world of the game.
const (
	heightChunks  = 32
	heightRegions = heightChunks / region.Chunks
)

// A size is one of the game's world sizes, by its name there.
type size string

// sizes is in rising order.
var sizes = []size{"TINY", "SMALL", "MEDIUM", "BIG", "LARGE", "VERYLARGE", largest}

const largest size = "HUGE"

func parseSize(name string) (size, error) {
	for _, s := range sizes {
		if strings.EqualFold(string(s), strings.TrimSpace(name)) {
			return s, nil
		}
	}
	return "", fmt.Errorf("the size %s is none of %v", textio.Quote(name), sizes)
}

func (s size) shape() schema.Shape {
	shape, _ := schema.Preset(string(s))
	return shape
}

func (s size) blocks() int { return s.shape().SizeX }
func (s size) chunks() int { return s.blocks() / chunk.Size }

func (s size) holds(p region.Pos) bool {
	across := s.blocks() / region.Size
	return 0 <= min(p.X, p.Y, p.Z) && max(p.X, p.Z) < across && p.Y < heightRegions
}
