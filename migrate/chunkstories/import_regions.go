package chunkstories

import (
	"context"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/migrate/internal/pipeline"
	"github.com/voxeldb/voxeldb/store"
)

// updateChunks is the number of chunks in one Update.
const updateChunks = 128

// An arrival is a chunk that is ready to be stored.
type arrival struct {
	*content
	slot  slot
	tally tally
}

func (m *importer) storeRegion(r regionEntry) error {
	defer func() { m.meter.stored += min(r.file.Size(), maxRegionBytes) }()
	if err := m.ctx.Err(); err != nil {
		return err
	}
	data, err := readFile(r.file, maxRegionBytes)
	var f regionFile
	if err == nil {
		f, err = splitRegion(data)
	}
	if err != nil {
		return m.damaged(r.file.String(), err)
	}
	m.census.addFile(r.file.Name(), f)
	layout := LayoutModern
	if f.version == headerless {
		layout = m.layout
	}
	decode := func(_ context.Context, s slot) (arrival, error) {
		if s.err != nil {
			return arrival{content: &content{damage: []error{s.err}}, slot: s}, nil
		}
		c := s.record.decode(f.version, layout)
		return arrival{c, s, tallyOf(c.cells)}, nil
	}
	for batch := range slices.Chunk(f.slots, updateChunks) {
		err := m.world.UpdateContext(m.ctx, func(tx *store.Tx) error {
			return pipeline.Map(m.ctx, 0, pipeline.Slice(batch), decode, func(a arrival) error {
				return m.storeChunk(tx, r, f.version, a)
			})
		})
		if err != nil {
			return err
		}
		m.meter.storing(int64(batch[len(batch)-1].offset))
	}
	return m.storeTrailer(r, f)
}

func (m *importer) storeChunk(tx *store.Tx, r regionEntry, v version, a arrival) error {
	at := slotChunk(r.pos, a.slot.index)
	for _, cause := range a.damage {
		if err := m.damaged(fmt.Sprintf("%s: chunk %v at byte %d", r.file, at, a.slot.offset), cause); err != nil {
			return err
		}
	}
	if a.cells == nil {
		return nil
	}
	err := tx.SetChunk(at, a.cells)
	for e := range a.components.All() {
		switch {
		case err != nil:
			return err
		case e.Owner == components.WholeChunk:
			err = tx.SetChunkComponent(at, e.Name, e.Value)
		default:
			m.report.Components++
			err = tx.SetComponent(at.Origin().Add(chunk.Index(e.Owner).Local()), e.Name, e.Value)
		}
	}
	m.report.Chunks++
	m.report.Blocks += a.tally.blocks
	m.census.addChunk(v, a)
	return err
}

// storeTrailer keeps what follows the records of a headerless file, which is its
// entities in a form that only the game of its day could read.
func (m *importer) storeTrailer(r regionEntry, f regionFile) error {
	switch {
	case len(f.trailer) == 0:
		return nil
	case f.version != headerless:
		m.report.skip(r.file.String(), counted(int64(len(f.trailer)), "byte")+" after the last record, where the game never reads")
		return nil
	}
	m.census.trailers.add(r.file.Name())
	return m.storeBytes(trailerPrefix+regionName(r.pos), r.file, f.trailer, nil)
}
