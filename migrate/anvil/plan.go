package anvil

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

// A plan is the files that an import reads.
type plan struct {
	dimension string
	regions   map[point]*regionFiles
	level     *source.Entry // level.dat, if there is one
	bytes     int64         // of the regions
	notes     []string
}

// regionFiles are those of one region. Either may be nil.
type regionFiles struct{ terrain, entities *source.Entry }

func (f *regionFiles) size() (bytes int64) {
	for _, e := range []*source.Entry{f.terrain, f.entities} {
		if e != nil {
			bytes += e.Size()
		}
	}
	return bytes
}

var regionName = regexp.MustCompile(`(?i)^r\.(0|-?[1-9]\d{0,8})\.(0|-?[1-9]\d{0,8})\.mca$`)

// regionOf returns the position in the name of a region file.
func regionOf(e source.Entry) (p point, named bool) {
	match := regionName.FindStringSubmatch(e.Name())
	if match == nil || e.IsDir() {
		return point{}, false
	}
	p.x, _ = strconv.Atoi(match[1]) // nine digits fit
	p.z, _ = strconv.Atoi(match[2])
	return p, true
}

func hasExtension(e source.Entry, extension string) bool {
	return !e.IsDir() && strings.EqualFold(path.Ext(e.Name()), extension)
}

// claimedRegion returns the region that the first readable column of a file gives as
// its position.
func claimedRegion(e source.Entry) (p point, found bool) {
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

func makePlan(root source.Entry, asked string) (*plan, error) {
	all, _, err := findWorlds(root)
	if err != nil {
		return nil, err
	}
	d, err := choose(root, all, asked)
	if err != nil {
		return nil, err
	}
	p := &plan{dimension: d.title(), regions: map[point]*regionFiles{}}
	if d.regions.IsDir() {
		err = p.addFolder(d.regions, true, func(f *regionFiles) **source.Entry { return &f.terrain })
	} else {
		p.addSingleFile(d.regions)
	}
	if err == nil && d.folder != nil {
		err = p.addEntities(*d.folder, d.regions.IsDir())
	}
	if err != nil {
		return nil, err
	}
	for _, files := range p.regions {
		p.bytes += files.size()
	}
	if d.world != nil {
		if level, err := d.world.Find("level.dat"); err == nil && !level.IsDir() {
			p.level = &level
		}
	}
	p.noteNotImported(d, all, root)
	return p, nil
}

func (p *plan) addSingleFile(e source.Entry) {
	at, named := regionOf(e)
	if !named {
		at, _ = claimedRegion(e) // If no column is readable, decoding will report why.
	}
	p.regions[at] = &regionFiles{terrain: &e}
}

func (p *plan) addEntities(dimension source.Entry, allRegions bool) error {
	folder, err := dimension.Find("entities")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return p.addFolder(folder, allRegions, func(f *regionFiles) **source.Entry { return &f.entities })
}

// addFolder stores each region file of folder in the field that role selects, and
// notes the other files. Unless allRegions is set, it takes only regions that are
// already planned.
func (p *plan) addFolder(folder source.Entry, allRegions bool, role func(*regionFiles) **source.Entry) error {
	entries, err := folder.List()
	var ignored []string
	// Lower case sorts last, so going backwards prefers the game's own name to a copy in
	// upper case.
	for _, e := range slices.Backward(entries) {
		at, named := regionOf(e)
		if named && allRegions && p.regions[at] == nil {
			p.regions[at] = new(regionFiles)
		}
		if files := p.regions[at]; named && files != nil && *role(files) == nil {
			*role(files) = &e
		} else if allRegions && !hasExtension(e, ".mcc") {
			ignored = append(ignored, e.Name())
		}
	}
	slices.Reverse(ignored)
	p.leaveOut(" from "+folder.String(), ignored)
	return err
}

// noteNotImported notes the other dimensions, and what else is in the world's folders.
func (p *plan) noteNotImported(d dimension, all []dimension, root source.Entry) {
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
	if d.folder == nil || p.level == nil && (!root.IsDir() || isNamed(root, "region")) {
		return
	}
	p.noteFolder(*d.folder)
	if d.world.String() != d.folder.String() && p.level != nil {
		p.noteFolder(*d.world)
	}
}

func (p *plan) noteFolder(folder source.Entry) {
	accounted := []string{"region", "entities", "level.dat", "dimensions"}
	var names []string
	for _, e := range contents(folder) {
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
	return slices.SortedFunc(maps.Keys(p.regions), func(a, b point) int {
		return cmp.Or(cmp.Compare(a.x, b.x), cmp.Compare(a.z, b.z))
	})
}
