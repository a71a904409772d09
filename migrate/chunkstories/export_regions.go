package chunkstories

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate/internal/pipeline"
	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/region"
)

// writeRegions writes each column of regions, and then its heightmap.
func (x *exporter) writeRegions() error {
	regions, err := x.listRegions()
	if err != nil {
		return err
	}
	var file regionWriter
	heights, saved := newHeightmap(), time.Now()
	encode := func(d *exportChunk) (*exportChunk, error) { return d, d.encode(x.place, x.table) }
	for i, r := range regions {
		file.begin(saved)
		err := pipeline.Map(x.ctx, x.chunksOf(r), encode, func(d *exportChunk) error {
			file.add(d.slot, d.record)
			heights.add(slotChunk(r, d.slot), &d.surface)
			x.spawn.add(x.place, d.pos, &d.surface)
			x.count(d)
			return nil
		})
		if err == nil {
			err = x.out.WriteFile(regionsFolder+"/"+regionName(r)+regionExt, file.data)
		}
		if lastOfColumn := i+1 == len(regions) || regions[i+1].X != r.X || regions[i+1].Z != r.Z; err == nil && lastOfColumn {
			err = x.writeHeightmap(r, heights)
		}
		if err != nil {
			return err
		}
	}
	x.noteChunks()
	return nil
}

func (x *exporter) writeHeightmap(r region.Pos, heights *heightmap) error {
	data, err := heights.encode()
	if err != nil {
		return err
	}
	heights.reset()
	return x.out.WriteFile(heightmapsFolder+"/"+fmt.Sprintf("%d.%d.heightmap", r.X, r.Z), data)
}

// listRegions returns the game's regions that get a chunk, column by column.
func (x *exporter) listRegions() ([]region.Pos, error) {
	used := map[region.Pos]bool{}
	for at, err := range x.tx.Chunks(x.place.box) {
		if err := cmp.Or(err, x.ctx.Err()); err != nil {
			return nil, err
		}
		used[region.Of(x.place.toGame(at))] = true
	}
	return slices.SortedFunc(maps.Keys(used), func(a, b region.Pos) int {
		return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Z, b.Z), cmp.Compare(a.Y, b.Y))
	}), nil
}

// chunksOf yields the chunks that go into one of the game's regions, in slot order.
func (x *exporter) chunksOf(r region.Pos) iter.Seq2[*exportChunk, error] {
	return func(yield func(*exportChunk, error) bool) {
		for slot := range slotCount {
			at, ok := x.place.fromGame(slotChunk(r, slot))
			if !ok {
				continue
			}
			d, err := loadExportChunk(x.tx, at, slot)
			if (d != nil || err != nil) && !yield(d, err) {
				return
			}
		}
	}
}

// maxUnsupported limits how many names of chunk components get one total each in the
// report. Further ones are listed chunk by chunk.
const maxUnsupported = 32

func (x *exporter) count(d *exportChunk) {
	x.report.Chunks++
	x.report.Blocks += d.counts.blocks
	x.report.Components += d.componentCount
	x.entities += d.entityCount
	x.ids.Merge(d.counts.ids)
	for _, s := range d.skipped {
		x.report.Skip(s.Place, s.Cause)
	}
	for _, name := range d.wrapped {
		x.wrapped.Add(name)
	}
	for _, name := range d.unsupported {
		if x.unsupported[name] == 0 && len(x.unsupported) == maxUnsupported {
			x.report.Skip(fmt.Sprintf("component %s of chunk %v", textio.Quote(name), d.pos), unsupportedCause(name))
			continue
		}
		x.unsupported[name]++
	}
	x.advance()
}

func unsupportedCause(name string) string {
	if name == binaryEntitiesComponent {
		return "0x2E has no form for the binary entities of 0x2D"
	}
	return "the game has no components of whole chunks"
}

func (x *exporter) noteChunks() {
	for _, name := range slices.Sorted(maps.Keys(x.unsupported)) {
		x.report.Skip(fmt.Sprintf("component %s of %s", textio.Quote(name), report.Count(x.unsupported[name], "chunk")), unsupportedCause(name))
	}
	if x.entities > 0 {
		x.report.Notef("wrote %s", report.Count(x.entities, "entity"))
	}
	x.report.NoteList("components that JSON cannot hold are in base64, under names that start with "+
		textio.Quote(wrappedPrefix)+", which an import restores and the game drops", x.wrapped)
}
