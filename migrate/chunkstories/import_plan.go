package chunkstories

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/migrate/internal/driver"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/schema"
)

type regionEntry struct {
	pos  region.Pos
	file *source.Entry
}

// work returns the units of progress that r stands for.
func (r regionEntry) work() int64 { return min(r.file.Size(), maxRegionBytes) }

// Plan chooses the world's size, the cell layout and the files to read.
func (m *importer) Plan(job *driver.Job) (shape schema.Shape, work int64, err error) {
	m.job = job
	if m.files, err = locate(job.Source); err != nil {
		return shape, 0, err
	}
	m.listRegions()
	stated, err := m.readInfo()
	if err == nil {
		err = m.chooseSize(stated)
	}
	if err != nil {
		return shape, 0, err
	}
	m.chooseLayout()
	listed := m.regions
	m.regions = nil
	for _, r := range listed {
		if !m.size.holds(r.pos) {
			m.job.Report.Skip(r.file.String(), "the region lies outside the world, where the game never reads")
			continue
		}
		m.regions = append(m.regions, r)
		work += r.work()
	}
	if len(listed) > 0 && len(m.regions) == 0 {
		return shape, 0, fmt.Errorf("%s: no region of the source lies inside the world, which is %s, and %d regions high", listed[0].file, describe(m.size), heightRegions)
	}
	return m.size.shape(), work, nil
}

// listRegions sorts the regions column by column, as the world stores them. Each
// column goes from the top down, so that lower regions seldom change its heightmap.
func (m *importer) listRegions() {
	chosen := map[region.Pos]int{}
	for _, file := range m.files.regions {
		pos, ok := parseRegionFile(file.Name())
		i, repeated := chosen[pos]
		switch {
		case !ok && file.HasExt(regionExt):
			m.job.Report.Skip(file.String(), "its name is not X.Y.Z"+regionExt+", so it has no place in the world")
		case file.IsDir() || !ok:
			// The info and the id table are read even when the source is only regions.
			if m.files.whole || !file.Named(mappingsFile) && !slices.ContainsFunc(infoFiles, file.Named) {
				m.stats.ignored.Add(file.Name())
			}
		case repeated:
			if file.Name() == regionName(pos)+regionExt {
				file, m.regions[i].file = m.regions[i].file, file
			}
			m.job.Report.Skip(file.String(), m.regions[i].file.Name()+" holds the same region")
		default:
			chosen[pos] = len(m.regions)
			m.regions = append(m.regions, regionEntry{pos, file})
		}
	}
	slices.SortFunc(m.regions, func(a, b regionEntry) int {
		return cmp.Or(cmp.Compare(a.pos.X, b.pos.X), cmp.Compare(a.pos.Z, b.pos.Z), cmp.Compare(b.pos.Y, a.pos.Y))
	})
}

// readInfo returns the size that the info file states, if any.
func (m *importer) readInfo() (size, error) {
	file := findInfo(m.files.worldFolder)
	if file == nil {
		return "", nil
	}
	m.infoFile = file.Name()
	info, raw, err := m.readDocument(file, parseInfo)
	if err != nil {
		return "", m.job.Damaged(file.String(), err)
	}
	m.info = raw
	stated, err := sizeOf(&info)
	if err != nil && m.opts.Size == "" {
		return "", m.job.Damaged(file.String(), err)
	}
	return stated, nil
}

func (m *importer) chooseSize(stated size) error {
	// The game never reads regions beyond the stated size, so they may be left out.
	needed, farthest := sizes[0], ""
	for _, r := range m.regions {
		if cmp.Or(stated, largest).holds(r.pos) && !needed.holds(r.pos) {
			needed = sizes[slices.IndexFunc(sizes, func(s size) bool { return s.holds(r.pos) })]
			farthest = r.file.String()
		}
	}
	switch asked, err := parseSize(m.opts.Size); {
	case err == nil && asked.blocks() < needed.blocks():
		return fmt.Errorf("%s lies outside a world of size %s; choose %s or larger", farthest, asked, needed)
	case err == nil:
		m.size = asked
		m.job.Report.Notef("the size is %s, as asked", describe(m.size))
	case stated != "":
		m.size = stated
		m.job.Report.Notef("the size is %s, as %s says", describe(m.size), m.infoFile)
	default:
		m.size = needed
		m.job.Report.Notef("no info file gives the size, so it is the smallest that holds the regions: %s; the size can be chosen", describe(m.size))
	}
	return nil
}

func (m *importer) chooseLayout() {
	switch {
	case m.opts.Layout != "":
		m.layout, m.layoutReason = m.opts.Layout, "as asked"
	case m.infoFile == "":
		m.layout, m.layoutReason = Layout2015, "a guess, because there is no info file"
	case strings.EqualFold(m.infoFile, firstInfoFile):
		m.layout, m.layoutReason = Layout2015, "because the info file is "+m.infoFile
	default:
		m.layout, m.layoutReason = Layout2017, "because the info file is "+m.infoFile
	}
}
