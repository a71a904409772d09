package anvil

import (
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/migrate/anvil/internal/mca"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

// A plan is the files that an import reads for one dimension.
type plan struct {
	dimension         string // as Minecraft names it
	target            string // as the new world names it
	terrain, entities regionFiles
	omissions
}

// regionFiles are the files of one folder, by the position of their region.
type regionFiles map[mca.Pos]*source.Entry

// size returns the bytes of a region's files.
func (p *plan) size(at mca.Pos) (bytes int64) {
	for _, e := range []*source.Entry{p.terrain[at], p.entities[at]} {
		if e != nil {
			bytes += e.Size()
		}
	}
	return bytes
}

// claimedRegion returns the region that the first readable column of a file gives as
// its position.
func claimedRegion(e *source.Entry) (p mca.Pos, found bool) {
	r, _ := mca.Open(e) // A file that cannot be opened gives nil, which has no slots.
	defer r.Close()
	for i := range mca.Side * mca.Side {
		if s := r.Slot(mca.At(i%mca.Side, i/mca.Side)); s != nil {
			root, _, err := s.Document()
			f := levelOf(root)
			if claimed, found := f.origin(); found && err == nil {
				return mca.At(claimed.X>>5, claimed.Z>>5), true
			}
		}
	}
	return mca.Pos{}, false
}

func makePlan(d dimension, target string) (p *plan, err error) {
	p = &plan{dimension: d.title(), target: target}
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
	return p, nil
}

// listRegions returns the region files of a folder, and notes its other files. Unless
// allRegions is set, it takes only the regions that have terrain. A single file is
// one region.
func (p *plan) listRegions(from *source.Entry, allRegions bool) (regionFiles, error) {
	if from.IsFile() {
		at, named := mca.RegionOf(from)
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
		if at, named := mca.RegionOf(e); named && files[at] == nil && (allRegions || p.terrain[at] != nil) {
			files[at] = e
		} else if allRegions && !e.HasExt(".mcc") {
			ignored = append(ignored, e.Name())
		}
	}
	slices.Reverse(ignored)
	p.leaveOut(" from "+from.String(), ignored)
	return files, err
}

// order returns the regions in the order in which the world stores them.
func (p *plan) order() []mca.Pos {
	regions := slices.AppendSeq(slices.Collect(maps.Keys(p.terrain)), maps.Keys(p.entities))
	slices.SortFunc(regions, mca.Pos.Compare)
	return slices.Compact(regions)
}
