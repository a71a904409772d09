package chunkstories

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/voxeldb/voxeldb/region"
)

const format = "chunkstories"

// The parts of a world folder.
const (
	regionsFolder    = "regions"
	heightmapsFolder = "heightmaps"
	summariesFolder  = "summaries" // the earlier name of heightmaps
	playersFolder    = "players"

	propertiesFile  = "properties.json"
	worldInfoFile   = "worldInfo.json"
	firstInfoFile   = "info.txt"
	mappingsFile    = "content_mappings.dat"
	internalFile    = "internalData.json"
	oldInternalFile = "internal.dat"

	regionExt = ".csf"
	playerExt = ".json"
)

// infoFiles lists the names that the info file has had, newest first.
var infoFiles = []string{propertiesFile, worldInfoFile, "worldInfo.dat", "info.world", firstInfoFile}

// Where a world keeps what is not a cell or a cell's component.
const (
	infoRecord        = "chunkstories/info"
	mappingsRecord    = "chunkstories/mappings"
	internalRecord    = "chunkstories/internal"
	oldInternalRecord = "chunkstories/internal.dat"
	playerPrefix      = "chunkstories/player/"
	trailerPrefix     = "chunkstories/region-entities/"

	entitiesComponent       = "chunkstories/entities"
	binaryEntitiesComponent = "chunkstories/entities-0x2D"
)

func regionName(p region.Pos) string { return fmt.Sprintf("%d.%d.%d", p.X, p.Y, p.Z) }

// parseRegionFile returns the region of a file named like "3.0.12.csf".
func parseRegionFile(name string) (p region.Pos, ok bool) {
	numbers, ok := strings.CutSuffix(strings.ToLower(name), regionExt)
	parts := strings.Split(numbers, ".")
	if !ok || len(parts) != 3 {
		return p, false
	}
	for i, axis := range []*int{&p.X, &p.Y, &p.Z} {
		n, err := strconv.ParseInt(parts[i], 10, 32)
		if err != nil {
			return p, false
		}
		*axis = int(n)
	}
	return p, true
}
