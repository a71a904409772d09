package anvil

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/migrate/anvil/internal/mca"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

const (
	overworld = "minecraft:overworld"
	nether    = "minecraft:the_nether"
	theEnd    = "minecraft:the_end"

	searchDepth    = 3 // of a world below the source, as in .minecraft/saves/World
	dimensionDepth = 5 // of a dimension below "dimensions": its name may have slashes
)

// A dimension says where the files of one of a world's dimensions are.
type dimension struct {
	name    string        // "" if the path does not say
	regions *source.Entry // the folder of region files, or the only file
	folder  *source.Entry // holds regions and entities; nil if there is none
	world   *source.Entry // holds level.dat and the dimensions; nil if there is none
	modern  bool          // in the layout that has all dimensions under "dimensions"
}

var numberedFolder = regexp.MustCompile(`(?i)^DIM-?\d+$`)

// canonical returns the one name for the spellings of a dimension.
func canonical(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	switch strings.TrimPrefix(name, "minecraft:") {
	case "overworld", "dim0", "0":
		return overworld
	case "nether", "the_nether", "dim-1", "-1":
		return nether
	case "end", "the_end", "dim1", "1":
		return theEnd
	}
	if numberedFolder.MatchString(name) {
		return strings.ToUpper(name)
	}
	return name
}

// dimensionAt returns the dimension of a region folder or file, judging by its path.
func dimensionAt(regions *source.Entry) dimension {
	d := dimension{regions: regions}
	if regions.IsFile() {
		regions = regions.Parent()
	}
	if !regions.Named("region") || regions.Parent() == nil {
		return d
	}
	d.folder = regions.Parent()
	if d.world = d.folder.Parent(); d.world != nil && numberedFolder.MatchString(d.folder.Name()) {
		d.name = canonical(d.folder.Name())
		return d
	}
	if d.world = d.folder; d.folder.Lookup("level.dat") != nil {
		d.name = overworld
		return d
	}
	var path []string
	for at := d.folder; at != nil && len(path) <= dimensionDepth; at = at.Parent() {
		if world := at.Parent(); world != nil && len(path) >= 2 && at.Named("dimensions") {
			d.name, d.world, d.modern = canonical(path[0]+":"+strings.Join(path[1:], "/")), world, true
			break
		}
		path = slices.Insert(path, 0, at.Name())
	}
	return d
}

func holdsRegions(folder *source.Entry) bool {
	return slices.ContainsFunc(folder.Contents(), func(e *source.Entry) bool {
		_, named := mca.RegionOf(e)
		return named
	})
}

// dimensionsIn returns the dimensions of a world's folder. A folder of region files
// counts as one dimension.
func dimensionsIn(folder *source.Entry) (found []dimension) {
	var loose []*source.Entry
	for _, e := range folder.Contents() {
		switch {
		case !e.IsDir():
			if e.HasExt(".mca") {
				loose = append(loose, e)
			}
		case e.Named("region") && holdsRegions(e):
			found = append(found, dimensionAt(e))
		case e.Named("dimensions"):
			found = append(found, dimensionsBelow(e, dimensionDepth)...)
		case numberedFolder.MatchString(e.Name()):
			found = append(found, dimensionsBelow(e, 0)...)
		}
	}
	switch {
	case found != nil || loose == nil || folder.Named("entities") || folder.Named("poi"):
		return found
	case holdsRegions(folder):
		return []dimension{dimensionAt(folder)}
	case len(loose) == 1:
		return []dimension{dimensionAt(loose[0])}
	}
	return nil
}

func dimensionsBelow(folder *source.Entry, depth int) (found []dimension) {
	for _, e := range folder.Contents() {
		if e.Named("region") && holdsRegions(e) {
			found = append(found, dimensionAt(e))
		} else if e.IsDir() && depth > 0 {
			found = append(found, dimensionsBelow(e, depth-1)...)
		}
	}
	return found
}

// findDimensions returns the dimensions of the worlds that are nearest to root.
func findDimensions(root *source.Entry) (found []dimension, err error) {
	if !root.IsDir() {
		return []dimension{dimensionAt(root)}, nil
	}
	_, err = root.Search(searchDepth, func(e *source.Entry) bool {
		in := dimensionsIn(e)
		found = append(found, in...)
		return in != nil
	})
	return found, err
}

func (d dimension) title() string { return cmp.Or(d.name, overworld) }

func titles(all []dimension) []string {
	var names []string
	for _, d := range all {
		names = append(names, d.title())
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// choose returns the dimension that was asked for. If none was, that is the
// overworld, or else the only one.
func choose(root *source.Entry, all []dimension, asked string) (dimension, error) {
	want, present := canonical(asked), titles(all)
	switch {
	case want == "" && len(present) == 1:
		want = present[0]
	case want == "":
		want = overworld
	case len(all) == 1 && all[0].name == "" && (all[0].folder == nil || !root.IsDir() || root.Named("region")):
		all[0].name = want // The path names no dimension, so the caller's choice stands.
	}
	matches := slices.DeleteFunc(slices.Clone(all), func(d dimension) bool { return d.title() != want })
	// An upgraded world can have a dimension in both layouts.
	matches = slices.DeleteFunc(slices.Clone(matches), func(old dimension) bool {
		return !old.modern && old.world != nil && slices.ContainsFunc(matches, func(d dimension) bool {
			return d.modern && d.world.String() == old.world.String()
		})
	})
	switch len(matches) {
	case 0:
		return dimension{}, fmt.Errorf("%v has no dimension %q; choose from %s", root, cmp.Or(asked, "overworld"), listNames(present))
	case 1:
		return matches[0], nil
	}
	var places []string
	for _, d := range matches {
		places = append(places, d.regions.String())
	}
	return dimension{}, severalWorlds(root, places)
}

func severalWorlds(root *source.Entry, places []string) error {
	return fmt.Errorf("%v holds several worlds; import one of %s", root, listNames(places))
}
