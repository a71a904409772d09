package chunkstories

import (
	"fmt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/migrate/internal/driver"
	"github.com/voxeldb/voxeldb/migrate/internal/pipeline"
	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/store"
)

func (m *importer) storeRegion(r regionEntry) error {
	if err := m.job.Context.Err(); err != nil {
		return err
	}
	data, err := readFile(r.file, maxRegionBytes)
	var f regionFile
	if err == nil {
		f, err = splitRegion(data)
	}
	if err != nil {
		return m.job.Damaged(r.file.String(), err)
	}
	m.stats.files[f.version]++
	if f.wrongLengths {
		m.stats.wrongLengths.Add(r.file.Name())
	}
	layout := LayoutModern
	if f.version == headerless {
		layout = m.layout
	}
	decode := func(s slot) (*content, error) { return s.decode(f.version, layout), nil }
	err = pipeline.Map(m.job.Context, pipeline.Slice(f.slots), decode, func(c *content) error {
		m.job.Advance(r.work() / int64(len(f.slots)))
		return m.storeChunk(r, f.version, c)
	})
	if err != nil {
		return err
	}
	return m.storeTrailer(r, f)
}

func (m *importer) storeChunk(r regionEntry, v version, c *content) error {
	at := slotChunk(r.pos, c.slot.index)
	for _, cause := range c.damage {
		if err := m.job.Damaged(fmt.Sprintf("%s: chunk %v at byte %d", r.file, at, c.slot.offset), cause); err != nil {
			return err
		}
	}
	if c.cells == nil {
		return nil
	}
	m.job.Report.Chunks++
	m.job.Report.Blocks += c.counts.blocks
	m.stats.addChunk(v, c)
	return m.job.Out.Add(driver.ChunkBytes+c.components.MemoryBytes(), func(tx *store.Tx) error { return m.writeChunk(tx, at, c) })
}

func (m *importer) writeChunk(tx *store.Tx, at chunk.Pos, c *content) error {
	err := tx.SetChunk(at, c.cells)
	for e := range c.components.All() {
		switch {
		case err != nil:
			return err
		case e.Owner == components.WholeChunk:
			err = tx.SetChunkComponent(at, e.Name, e.Value)
		default:
			m.job.Report.Components++
			err = tx.SetComponent(at.Origin().Add(chunk.Index(e.Owner).Local()), e.Name, e.Value)
		}
	}
	return err
}

// storeTrailer keeps what follows the records of a headerless file, which is its
// entities in a form that only the game of its day could read.
func (m *importer) storeTrailer(r regionEntry, f regionFile) error {
	switch {
	case len(f.trailer) == 0:
		return nil
	case f.version != headerless:
		m.job.Report.Skip(r.file.String(), report.Count(int64(len(f.trailer)), "byte")+" after the last record, where the game never reads")
		return nil
	}
	m.stats.trailers.Add(r.file.Name())
	return m.storeBytes(trailerPrefix+regionName(r.pos), r.file, f.trailer, nil)
}
