package anvil

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

// targetOf returns the name that a dimension has in a world that holds a whole save.
func targetOf(title string) string {
	switch title {
	case overworld:
		return ""
	case nether:
		return "nether"
	case theEnd:
		return "end"
	}
	return title
}

func samePlace(a, b *source.Entry) bool { return a != nil && b != nil && a.String() == b.String() }

func (d dimension) isOverworld() bool { return d.title() == overworld }

// wholeSave returns the folder of the save that the dimensions found at root belong to,
// and all of its dimensions, of which some may lie outside root. The folder is nil for
// loose region files.
func wholeSave(root *source.Entry, found []dimension) (world *source.Entry, all []dimension, err error) {
	if !root.IsDir() {
		return nil, nil, fmt.Errorf("%v is one region file; to import all dimensions, give the world's folder", root)
	}
	first := found[max(0, slices.IndexFunc(found, dimension.isOverworld))]
	var worlds []string
	for _, d := range found {
		if d.isOverworld() {
			worlds = append(worlds, cmp.Or(d.world, d.regions).String())
		}
	}
	if worlds = slices.Compact(worlds); len(worlds) > 1 {
		return nil, nil, severalWorlds(root, worlds)
	}
	world, all = first.world, found
	if levelIn(world) != nil {
		// The source may be only a part of the save, such as its region folder.
		elsewhere := slices.DeleteFunc(slices.Clone(found), func(d dimension) bool { return samePlace(d.world, world) })
		all = append(dimensionsIn(world), elsewhere...)
	}
	if world == nil {
		return nil, all, nil
	}
	for _, d := range append(paperDimensions(world), modDimensions(world)...) {
		if !slices.ContainsFunc(all, func(known dimension) bool { return samePlace(known.regions, d.regions) }) {
			all = append(all, d)
		}
	}
	return world, all, nil
}

// paperSuffix returns what Bukkit, Spigot and Paper add to a world's name for the
// folder in which they keep d, as in "world_nether".
func (d dimension) paperSuffix() string {
	if d.name == nether {
		return "_nether"
	}
	return "_" + strings.ReplaceAll(strings.TrimPrefix(d.title(), "minecraft:"), ":", "_")
}

// inPaperFolderOf reports whether d is in a folder like "world_nether", which is either
// named after world or inside it.
func (d dimension) inPaperFolderOf(world *source.Entry) bool {
	if d.world == nil || world == nil {
		return false
	}
	return d.world.Named(world.Name()+d.paperSuffix()) ||
		samePlace(d.world.Parent(), world) && strings.HasSuffix(strings.ToLower(d.world.Name()), d.paperSuffix())
}

// paperDimensions returns the dimensions of world that have folders of their own, beside
// it or in it. A folder that has an overworld is another world, whatever its name.
func paperDimensions(world *source.Entry) (found []dimension) {
	prefix := strings.ToLower(world.Name()) + "_"
	beside := slices.DeleteFunc(world.Parent().Contents(), func(e *source.Entry) bool {
		return !strings.HasPrefix(strings.ToLower(e.Name()), prefix)
	})
	inside := slices.DeleteFunc(world.Contents(), func(e *source.Entry) bool { return !strings.Contains(e.Name(), "_") })
	for _, folder := range append(beside, inside...) {
		if in := dimensionsIn(folder); !slices.ContainsFunc(in, dimension.isOverworld) {
			found = append(found, slices.DeleteFunc(in, func(d dimension) bool { return !d.inPaperFolderOf(world) })...)
		}
	}
	return found
}

// modFolder matches the folders that old mods name themselves, such as "DIM_MYST5" and
// "PERSONAL_DIM_180".
var modFolder = regexp.MustCompile(`^([A-Z]+_)*DIM_\w+$`)

func modDimensions(world *source.Entry) (found []dimension) {
	for _, folder := range world.Contents() {
		if !modFolder.MatchString(folder.Name()) {
			continue
		}
		if regions := folder.Lookup("region"); holdsRegions(regions) {
			found = append(found, dimension{name: folder.Name(), regions: regions, folder: folder, world: world})
		}
	}
	return found
}

// chooseEach returns one copy of each dimension, with the overworld first. Upgrades
// leave copies behind, so it prefers the newest layout, and then Paper's folder.
func chooseEach(root, world *source.Entry, all []dimension) (chosen []dimension, err error) {
	rank := func(d dimension) int {
		switch own := samePlace(d.world, world); {
		case own && d.modern:
			return 0
		case d.inPaperFolderOf(world):
			return 1
		case own:
			return 2
		}
		return 3
	}
	sorted := slices.SortedStableFunc(slices.Values(all), func(a, b dimension) int {
		return cmp.Or(cmp.Compare(targetOf(a.title()), targetOf(b.title())), cmp.Compare(rank(a), rank(b)))
	})
	for _, d := range sorted {
		if n := len(chosen); n == 0 || chosen[n-1].title() != d.title() {
			chosen = append(chosen, d)
		} else if best := chosen[n-1]; rank(best) == rank(d) {
			return nil, fmt.Errorf("%v has the dimension %s twice, in %v and in %v; move one away", root, d.title(), best.regions, d.regions)
		}
	}
	return chosen, nil
}
