package hytopia

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/migrate/internal/driver"
	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	// bufferBytes is the memory for blocks that are waiting to be stored. A map in random
	// order rewrites each of its chunks once for each buffer.
	bufferBytes = 48 << 20

	// A buffer is stored early, while the next is read, once it has
	// bufferBytes/earlyDivisor bytes and denseBlocks blocks for each chunk, since
	// rewriting so few chunks is cheap.
	earlyDivisor = 16
	denseBlocks  = 2048

	// pokeBytes is about the memory that a transaction needs for one block.
	pokeBytes = 160
)

// A blockBuffer groups blocks by chunk. Within a chunk they stay in the map's order,
// so that the last of a repeated key wins. The zero value is empty.
type blockBuffer struct {
	chunks   map[chunk.Pos][]bufferedBlock
	fields   []components.Raw
	interned map[string]uint16
	blocks   int
	bytes    int
}

// A bufferedBlock is a block in a known chunk.
type bufferedBlock struct {
	index    chunk.Index
	id       voxel.BlockID
	meta     uint8
	spelling spelling
	fields   uint16 // 0 for none, or 1 plus an index into the buffer's fields
}

// The memory of a bufferedBlock, and of an entry in one of a buffer's maps.
const blockBytes, entryBytes = 8, 128

func (b *blockBuffer) add(p voxel.Pos, v block) {
	if b.chunks == nil {
		b.chunks, b.interned = map[chunk.Pos][]bufferedBlock{}, map[string]uint16{}
	}
	at := chunk.Of(p)
	list := b.chunks[at]
	room := cap(list)
	if room == 0 {
		b.bytes += entryBytes
	}
	list = append(list, bufferedBlock{chunk.IndexOf(p), v.cell.ID(), v.cell.Meta(), v.spelling, b.intern(v.fields)})
	b.bytes += (cap(list) - room) * blockBytes
	b.chunks[at] = list
	b.blocks++
}

func (b *blockBuffer) intern(fields components.Raw) uint16 {
	n, found := b.interned[string(fields)]
	if !found && fields != nil {
		b.fields = append(b.fields, fields)
		n = uint16(len(b.fields))
		b.interned[string(fields)] = n
		b.bytes += entryBytes + 2*len(fields)
	}
	return n
}

// full reports whether b must be stored before the next add.
func (b *blockBuffer) full(budget int) bool {
	return b.bytes >= budget || len(b.fields) == math.MaxUint16
}

func (b *blockBuffer) dense(budget int) bool {
	return b.bytes >= budget/earlyDivisor && b.blocks >= denseBlocks*len(b.chunks)
}

// order returns b's chunks region by region, as the world stores them. Each column
// goes from the top down, so that lower chunks seldom change its heightmap.
func (b *blockBuffer) order() []chunk.Pos {
	return slices.SortedFunc(maps.Keys(b.chunks), func(p, q chunk.Pos) int {
		return cmp.Or(
			cmp.Compare(region.Of(p).X, region.Of(q).X), cmp.Compare(region.Of(p).Z, region.Of(q).Z),
			cmp.Compare(p.X, q.X), cmp.Compare(p.Z, q.Z), cmp.Compare(q.Y, p.Y))
	})
}

// storeBlocks writes the buffer to the world, and empties it.
func (m *importer) storeBlocks() error {
	if err := m.startStoring(); err != nil {
		return err
	}
	return m.writing.Wait()
}

// startStoring waits until the previous buffer is stored, and starts storing this one
// in the background.
func (m *importer) startStoring() error {
	if err := m.writing.Wait(); err != nil {
		return err
	}
	b, work := m.blocks, m.bytesRead
	m.blocks, m.bytesRead = blockBuffer{}, 0
	m.writing.Go(func() error { return m.storeBuffer(&b, work) })
	return nil
}

// storeBuffer commits b, which stands for the given units of progress.
func (m *importer) storeBuffer(b *blockBuffer, work int64) error {
	order := b.order()
	for _, at := range order {
		bytes := max(driver.ChunkBytes, pokeBytes*len(b.chunks[at]))
		if err := m.job.Out.Add(bytes, func(tx *store.Tx) error { return m.storeChunk(tx, b, at) }); err != nil {
			return err
		}
		m.job.Advance(work / int64(len(order)))
	}
	return m.job.Out.Flush()
}

func (m *importer) storeChunk(tx *store.Tx, from *blockBuffer, at chunk.Pos) error {
	stored, err := tx.HasChunk(at)
	if err != nil {
		return err
	}
	if !stored {
		m.job.Report.Chunks++
	}
	spelt, err := loadSpellings(tx, at)
	if err != nil {
		return err
	}
	for _, b := range from.chunks[at] {
		if err := m.place(tx, at.Origin().Add(b.index.Local()), b, from.fields, spelt); err != nil {
			return err
		}
	}
	delete(from.chunks, at)
	return spelt.save(tx, at)
}

// place puts b at p, instead of whatever an earlier key left there.
func (m *importer) place(tx *store.Tx, p voxel.Pos, b bufferedBlock, fields []components.Raw, spelt spellings) error {
	old, err := tx.Peek(p)
	var hadFields bool
	if err == nil && m.job.Report.Components > 0 {
		hadFields, err = tx.Component(p, fieldsComponent, new(components.Raw))
	}
	if err == nil && hadFields {
		m.job.Report.Components--
		err = tx.DeleteComponent(p, fieldsComponent)
	}
	if err != nil {
		return err
	}
	if !old.IsAir() || hadFields || spelt[b.index] != usual {
		m.stats.repeats.Add(p.String())
		m.stats.cells[old.ID()]--
	}
	m.stats.cells[b.id]++
	spelt.set(b.index, b.spelling)
	if err := tx.Poke(p, voxel.Block(b.id).WithMeta(b.meta)); err != nil || b.fields == 0 {
		return err
	}
	m.job.Report.Components++
	return tx.SetComponent(p, fieldsComponent, fields[b.fields-1])
}
