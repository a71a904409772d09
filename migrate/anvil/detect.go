package anvil

import (
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/migrate/internal/driver"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

// Detect reports whether path is meant as a Minecraft world, its region folder,
// one region file, or a zip of any of these. That includes sources that are damaged
// or of a kind that cannot be imported, so that [Import] gets to say what is wrong.
func Detect(path string) bool {
	return driver.Detect(path, func(root source.Entry) bool {
		_, meant, _ := survey(root)
		return meant
	})
}

// survey returns the dimensions at root, or else why there are none and whether
// root is Minecraft's all the same.
func survey(root source.Entry) (all []dimension, meant bool, err error) {
	if root.IsDir() || isRegionFile(root) {
		if all, err = findDimensions(root); all != nil || err != nil {
			return all, err == nil, err
		}
	}
	for _, r := range refusals {
		if found, _ := root.Search(searchDepth, r.match); len(found) > 0 {
			return nil, true, fmt.Errorf("%v %w", root, r.reason)
		}
	}
	return nil, false, fmt.Errorf("%v is not a Minecraft world: it has no region files, which are named like r.0.0.mca", root)
}

// isRegionFile goes by a file's extension, or else by its first column.
func isRegionFile(e source.Entry) bool {
	if hasExtension(e, ".mca") || hasExtension(e, ".mcr") {
		return hasExtension(e, ".mca")
	}
	_, found := claimedRegion(e)
	return found
}

func hasChild(e source.Entry, path string) bool {
	_, err := e.Find(path)
	return err == nil
}

// refusals recognise what is Minecraft's but has no terrain to import.
var refusals = []struct {
	match  func(source.Entry) bool
	reason error
}{
	{
		func(e source.Entry) bool { return hasExtension(e, ".mcr") },
		fmt.Errorf("is in the McRegion format (%w); open it once in Minecraft 1.2 to 1.12, which converts it", errors.ErrUnsupported),
	},
	{
		func(e source.Entry) bool { return hasExtension(e, ".linear") },
		fmt.Errorf("is in the Linear format (%w); convert its regions to .mca", errors.ErrUnsupported),
	},
	{
		func(e source.Entry) bool { return hasChild(e, "level.dat") && hasChild(e, "db") },
		fmt.Errorf("is a Bedrock Edition world (%w); only the Java Edition's can be imported", errors.ErrUnsupported),
	},
	{
		func(e source.Entry) bool { return isNamed(e, "level.dat") || hasExtension(e, ".mca") },
		errors.New("has no terrain; that is in a world's region folder, in files named like r.0.0.mca"),
	},
}
