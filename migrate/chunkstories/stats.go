package chunkstories

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/idset"
	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// cellCounts summarizes the cells of a chunk.
type cellCounts struct {
	ids        *idset.Set
	blocks     int64
	air        int64 // cells of air that have light or meta
	suspectAir int64 // cells of air with meta or full block light, which suggest a wrong layout
}

func countCells(c *chunk.Chunk) cellCounts {
	t := cellCounts{ids: new(idset.Set)}
	for cell, n := range c.Runs() {
		switch {
		case !cell.IsAir():
			t.ids.Put(cell.ID(), true)
			t.blocks += int64(n)
		case cell.Meta() != 0 || cell.Blocklight() == voxel.MaxLight:
			t.suspectAir += int64(n)
			t.air += int64(n)
		case cell != voxel.Empty:
			t.air += int64(n)
		}
	}
	return t
}

// stats collects the facts for the notes of an import's report.
type stats struct {
	files           map[version]int64
	ids             idset.Set
	air, suspectAir int64 // of headerless files
	entities        int64
	binaryEntities  int64
	hasPayloads     bool

	ignored, latin1, wrongLengths, trailers report.Examples
}

func (c *stats) addChunk(v version, d *content) {
	c.ids.Merge(d.counts.ids)
	switch v {
	case headerless:
		c.air += d.counts.air
		c.suspectAir += d.counts.suspectAir
	case version2D:
		c.binaryEntities += int64(d.entities)
		c.hasPayloads = c.hasPayloads || d.components.Len() > min(d.entities, 1)
	case version2E:
		c.entities += int64(d.entities)
	}
}

func (m *importer) Summarize(table *schema.BlockTable) {
	c, r := &m.stats, m.job.Report
	var files []string
	for _, v := range slices.Sorted(maps.Keys(c.files)) {
		files = append(files, report.Count(c.files[v], "region file")+" ("+v.String()+")")
	}
	if len(files) > 0 {
		r.Notef("read %s", strings.Join(files, ", "))
	}
	m.noteLayout()
	var unnamed report.Examples
	for id := range c.ids.Blocks() {
		if _, named := table.Type(id); !named {
			unnamed.Add(strconv.Itoa(int(id)))
		}
	}
	r.NoteList("block ids that no id table names", unnamed)
	if c.entities > 0 {
		r.Notef("kept %s in the chunk component %q", report.Count(c.entities, "entity"), entitiesComponent)
	}
	if c.binaryEntities > 0 {
		r.Notef("kept %s in the chunk component %q, with traits as binary data", report.Count(c.binaryEntities, "entity"), binaryEntitiesComponent)
	}
	if c.hasPayloads {
		r.Notef("the cell components of 0x2D regions are kept as binary data")
	}
	r.NoteList("entities after the last chunk are kept as binary data, in records that start with "+strconv.Quote(trailerPrefix), c.trailers)
	r.NoteList("the table of lengths is wrong, so the records were read in sequence, as the game does", c.wrongLengths)
	r.NoteList("read as Latin-1, since the text is not Unicode", c.latin1)
	r.NoteList("ignored, as no part of the world", c.ignored)
}

func (m *importer) noteLayout() {
	c, r := &m.stats, m.job.Report
	switch {
	case c.files[headerless] > 0:
		r.Notef("headerless regions were read in the %s cell layout, %s", m.layout, m.layoutReason)
	case m.opts.Layout != "":
		r.Notef("the cell layout that was asked for had no effect, since no region is headerless")
	}
	if 2*c.suspectAir > c.air {
		r.Notef("the %s cell layout looks wrong, since it gives the air meta or full block light; import again with another", m.layout)
	}
}
