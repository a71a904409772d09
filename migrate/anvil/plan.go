package anvil

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

// A plan is the files that an import reads.
type plan struct {
	dimension         string
	terrain, entities regionFiles
	level             *source.Entry // level.dat, if there is one
	notes             []string
}

// regionFiles are the files of one folder, by the position of their region.
type regionFiles map[point]*source.Entry

// size returns the bytes of a region's files.
func (p *plan) size(at point) (bytes int64) {
	for _, e := range []*source.Entry{p.terrain[at], p.entities[at]} {
		if e != nil {
			bytes += e.Size()
		}
	}
	return bytes
}

var regionName = regexp.MustCompile(`(?i)^r\.(0|-?[1-9]\d{0,8})\.(0|-?[1-9]\d{0,8})\.mca$`)

// regionOf returns the position in the name of a region file.
func regionOf(e *source.Entry) (p point, named bool) {
	match := regionName.FindStringSubmatch(e.Name())
	if match == nil || e.IsDir() {
		return point{}, false
	}
	p.x, _ = strconv.Atoi(match[1]) // nine digits fit
	p.z, _ = strconv.Atoi(match[2])
	return p, true
}

// claimedRegion returns the region that the first readable column of a file gives as
// its position.
func claimedRegion(e *source.Entry) (p point, found bool) {
	r, _ := openRegion(e) // A file that cannot be opened gives nil, which has no slots.
	defer r.close()
	for i := range regionSide * regionSide {
		if s := r.slot(point{i % regionSide, i / regionSide}); s != nil {
			root, _, err := s.document()
			f := levelOf(root)
			if claimed := f.origin(); err == nil && f.err == nil {
				return point{claimed.x >> 5, claimed.z >> 5}, true
			}
		}
	}
	return point{}, false
}

func makePlan(root *source.Entry, asked string) (*plan, error) {
	all, _, err := findWorlds(root)
	if err != nil {
		return nil, err
	}
	d, err := choose(root, all, asked)
	if err != nil {
		return nil, err
	}
	p := &plan{dimension: d.title()}
	if p.terrain, err = p.listRegions(d.regions, true); err != nil {
		return nil, err
	}
	entities, err := d.folder.Find("entities")
	if entities.IsDir() {
		p.entities, err = p.listRegions(entities, d.regions.IsDir())
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if level := d.world.Lookup("level.dat"); level.IsFile() {
		p.level = level
	}
	p.noteNotImported(d, all, root)
	return p, nil
}

// listRegions returns the region files of a folder, and notes its other files. Unless
// allRegions is set, it takes only the regions that have terrain. A single file is
// one region.
func (p *plan) listRegions(from *source.Entry, allRegions bool) (regionFiles, error) {
	if from.IsFile() {
		at, named := regionOf(from)
		if !named {
			at, _ = claimedRegion(from) // If no column is readable, decoding will report why.
		}
		return regionFiles{at: from}, nil
	}
	entries, err := from.List()
	files := regionFiles{}
	var ignored []string
	// Lower case sorts last, so going backwards prefers the game's own name to a copy in
	// upper case.
	for _, e := range slices.Backward(entries) {
		if at, named := regionOf(e); named && files[at] == nil && (allRegions || p.terrain[at] != nil) {
			files[at] = e
		} else if allRegions && !e.HasExt(".mcc") {
			ignored = append(ignored, e.Name())
		}
	}
	slices.Reverse(ignored)
	p.leaveOut(" from "+from.String(), ignored)
	return files, err
}

// noteNotImported notes the other dimensions, and what else is in the world's folders.
func (p *plan) noteNotImported(d dimension, all []dimension, root *source.Entry) {
	var others []string
	for _, other := range all {
		if other.title() != d.title() {
			others = append(others, "the dimension "+other.title())
		} else if other.regions.String() != d.regions.String() {
			others = append(others, "the older copy in "+other.regions.String())
		}
	}
	p.leaveOut("", others)
	// A folder above the source that has no level.dat may not be a world, so it is not
	// listed.
	if d.folder == nil || p.level == nil && (!root.IsDir() || root.Named("region")) {
		return
	}
	p.noteFolder(d.folder)
	if d.world.String() != d.folder.String() && p.level != nil {
		p.noteFolder(d.world)
	}
}

func (p *plan) noteFolder(folder *source.Entry) {
	accounted := []string{"region", "entities", "level.dat", "dimensions"}
	var names []string
	for _, e := range folder.Contents() {
		if !slices.Contains(accounted, strings.ToLower(e.Name())) && !numberedFolder.MatchString(e.Name()) {
			names = append(names, e.Name())
		}
	}
	p.leaveOut(" from "+folder.String(), names)
}

func (p *plan) leaveOut(from string, names []string) {
	if len(names) > 0 {
		p.notes = append(p.notes, fmt.Sprintf("not imported%s: %s", from, listNames(names)))
	}
}

// order returns the regions in the order in which the world stores them.
func (p *plan) order() []point {
	regions := slices.AppendSeq(slices.Collect(maps.Keys(p.terrain)), maps.Keys(p.entities))
	slices.SortFunc(regions, func(a, b point) int { return cmp.Or(cmp.Compare(a.x, b.x), cmp.Compare(a.z, b.z)) })
	return slices.Compact(regions)
}
