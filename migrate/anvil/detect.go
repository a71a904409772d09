package anvil

import (
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/migrate/internal/driver"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

// Detect reports whether path looks like a Minecraft world, its region folder, one
// region file, or a zip of any of these. That includes sources that are damaged or of
// a kind that cannot be imported, so that [Import] can say what is wrong.
func Detect(path string) bool {
	return driver.Detect(path, func(root *source.Entry) bool {
		_, recognised, _ := findWorlds(root)
		return recognised
	})
}

// findWorlds returns the dimensions at root. If there are none, err says why, and
// recognised says whether root belongs to Minecraft nevertheless.
func findWorlds(root *source.Entry) (all []dimension, recognised bool, err error) {
	if root.IsDir() || isRegionFile(root) {
		if all, err = findDimensions(root); all != nil || err != nil {
			return all, err == nil, err
		}
	}
	for _, r := range unsupportedSources {
		if found, _ := root.Search(searchDepth, r.match); len(found) > 0 {
			return nil, true, fmt.Errorf("%v %w", root, r.reason)
		}
	}
	return nil, false, fmt.Errorf("%v is not a Minecraft world: it has no region files, which are named like r.0.0.mca", root)
}

// isRegionFile decides by a file's extension or, if that is not a region file's, by
// whether it holds a readable column.
func isRegionFile(e *source.Entry) bool {
	if e.HasExt(".mca") || e.HasExt(".mcr") {
		return e.HasExt(".mca")
	}
	_, found := claimedRegion(e)
	return found
}

// unsupportedSources are the Minecraft files that have no terrain to import, each with
// the message for it.
var unsupportedSources = []struct {
	match  func(*source.Entry) bool
	reason error
}{
	{
		func(e *source.Entry) bool { return e.HasExt(".mcr") },
		fmt.Errorf("is in the McRegion format (%w); open it once in Minecraft 1.2 to 1.12, which converts it", errors.ErrUnsupported),
	},
	{
		func(e *source.Entry) bool { return e.HasExt(".linear") },
		fmt.Errorf("is in the Linear format (%w); convert its regions to .mca", errors.ErrUnsupported),
	},
	{
		func(e *source.Entry) bool { return e.Named("region3d") || e.HasExt(".3dr") || e.HasExt(".2dr") },
		fmt.Errorf("is a Cubic Chunks world (%w); convert it to Anvil with that mod's converter", errors.ErrUnsupported),
	},
	{
		func(e *source.Entry) bool { return e.Lookup("level.dat") != nil && e.Lookup("db") != nil },
		fmt.Errorf("is a Bedrock Edition world (%w); only the Java Edition's can be imported", errors.ErrUnsupported),
	},
	{
		func(e *source.Entry) bool { return e.Named("level.dat") || e.HasExt(".mca") },
		errors.New("has no terrain; that is in a world's region folder, in files named like r.0.0.mca"),
	},
}
