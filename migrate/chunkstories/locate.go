package chunkstories

import (
	"fmt"
	"io"
	"slices"

	"github.com/voxeldb/voxeldb/migrate/internal/driver"
	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

// Detect reports whether path looks like a Chunk Stories world, its regions folder,
// one region file, or a zip of any of these. That includes damaged ones, so that
// [Import] can say what is wrong with them.
func Detect(path string) bool {
	return driver.Detect(path, func(root *source.Entry) bool {
		if !root.IsDir() {
			return looksLikeRegion(root)
		}
		found, err := root.Search(searchDepth, isWorldOrRegions)
		return err == nil && len(found) > 0
	})
}

// searchDepth is how many folders may lie around a world, as in "game/worlds/".
const searchDepth = 2

// sourceFiles says where the parts of a source are.
type sourceFiles struct {
	regions     []*source.Entry // all that the regions folder holds, or the one file
	worldFolder *source.Entry   // the world folder, if there is one
	whole       bool            // the source is the whole world folder, not just regions in it
	entries     []*source.Entry // what the world folder holds, if whole is set
}

func locate(root *source.Entry) (sourceFiles, error) {
	if !root.IsDir() {
		return locateFile(root)
	}
	found, err := root.Search(searchDepth, isWorldOrRegions)
	switch {
	case err != nil:
		return sourceFiles{}, err
	case len(found) == 0:
		return sourceFiles{}, fmt.Errorf("%s is not a Chunk Stories world: it has no region file named like 3.0.12%s, and no info file with a size", root, regionExt)
	case len(found) > 1:
		var worlds report.Examples
		for _, e := range found {
			worlds.Add(e.String())
		}
		return sourceFiles{}, fmt.Errorf("%s holds %d Chunk Stories worlds (%s); import one at a time", root, len(found), worlds)
	}
	folder, regions := found[0], found[0].Lookup(regionsFolder)
	if holdsRegions(folder) && !holdsRegions(regions) {
		files, err := folder.List()
		return sourceFiles{regions: files, worldFolder: worldFolderOf(folder)}, err
	}
	s := sourceFiles{worldFolder: folder, whole: true}
	if s.entries, err = folder.List(); err == nil {
		s.regions, err = regions.List()
	}
	return s, err
}

func locateFile(file *source.Entry) (sourceFiles, error) {
	if _, ok := parseRegionFile(file.Name()); !ok {
		if looksLikeRegion(file) {
			return sourceFiles{}, fmt.Errorf("%s: only its name says where a region lies; rename it to X.Y.Z%s, like 3.0.12%[2]s", file, regionExt)
		}
		return sourceFiles{}, fmt.Errorf("%s is not a Chunk Stories region file or a zip", file)
	}
	return sourceFiles{regions: []*source.Entry{file}, worldFolder: worldFolderOf(file.Parent())}, nil
}

// worldFolderOf returns the world folder that the regions in folder belong to, or nil.
func worldFolderOf(folder *source.Entry) *source.Entry {
	if isWorld(folder) {
		return folder
	}
	if folder.Named(regionsFolder) {
		return folder.Parent()
	}
	return nil
}

func looksLikeRegion(file *source.Entry) bool {
	if file.HasExt(regionExt) {
		return true
	}
	r, err := file.Open()
	if err != nil {
		return false
	}
	defer func() { _ = r.Close() }() // nothing was written
	start := make([]byte, len(magic))
	_, err = io.ReadFull(r, start)
	return err == nil && string(start) == magic
}

func isWorldOrRegions(e *source.Entry) bool {
	return holdsRegions(e.Lookup(regionsFolder)) || holdsRegions(e) || isWorld(e)
}

func holdsRegions(folder *source.Entry) bool {
	return slices.ContainsFunc(folder.Contents(), func(e *source.Entry) bool {
		_, ok := parseRegionFile(e.Name())
		return ok && !e.IsDir()
	})
}

// isWorld reports whether folder has an info file that names one of the game's
// sizes. The file's name alone is too common to go by.
func isWorld(folder *source.Entry) bool {
	file := findInfo(folder)
	if file == nil {
		return false
	}
	text, _, err := readText(file, maxTextBytes)
	if err != nil {
		return false
	}
	info, err := parseInfo(text)
	if err == nil {
		_, err = sizeOf(&info)
	}
	return err == nil
}

// findInfo returns the newest kind of info file in folder, or nil.
func findInfo(folder *source.Entry) *source.Entry {
	for _, name := range infoFiles {
		if file := folder.Lookup(name); file.IsFile() {
			return file
		}
	}
	return nil
}
