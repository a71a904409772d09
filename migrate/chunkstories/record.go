package chunkstories

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
)

// maxSectionBytes limits the components, and the entities, of a 0x2D record.
const maxSectionBytes = components.MaxValueBytes

// maxUTFBytes is the longest string that Java's writeUTF can write.
const maxUTFBytes = math.MaxUint16

// A record is one chunk in a region file, with its parts still encoded. Without
// cells it is all air.
type record struct {
	cells, components, entities []byte
}

// The first byte of a 0x2E record.
const airRecord, cellsRecord = 0, 1

func readRecord(v version, c *cursor) (r record) {
	switch v {
	case headerless:
		r.cells = c.bytes(len(c.rest), "the cells")
	case version2D:
		r.cells = c.section(maxBlockBytes, "the cells")
		r.components = c.section(maxSectionBytes, "the components")
		r.entities = c.section(maxSectionBytes, "the entities")
	case version2E:
		if c.byte("the record") != airRecord {
			if r.cells = c.section(maxBlockBytes, "the cells"); len(r.cells) == 0 {
				c.failf("the record is not air, yet has no cells")
			}
			r.components = c.encodedUTF("the components")
		}
		r.entities = c.encodedUTF("the entities")
	}
	return r
}

// append2E appends r in version 0x2E. Its components and its entities must each be at
// most maxUTFBytes.
func (r record) append2E(b []byte) []byte {
	if len(r.cells) == 0 {
		b = append(b, airRecord)
	} else {
		b = appendSection(append(b, cellsRecord), r.cells)
		b = append(binary.BigEndian.AppendUint16(b, uint16(len(r.components))), r.components...)
	}
	return append(binary.BigEndian.AppendUint16(b, uint16(len(r.entities))), r.entities...)
}

func appendSection(b, section []byte) []byte {
	return append(binary.BigEndian.AppendUint32(b, uint32(len(section))), section...)
}

// A content is a decoded slot.
type content struct {
	slot       slot
	counts     cellCounts
	cells      *chunk.Chunk   // nil if they are damaged, and then only slot and damage are set
	components components.Set // with the entities, which belong to the whole chunk
	entities   int
	damage     []error // one error for each part that could not be decoded
}

func (s slot) decode(v version, layout Layout) *content {
	r, cells := s.record, new(chunk.Chunk)
	if s.err == nil && len(r.cells) > 0 {
		cells, s.err = decodeCells(r.cells, layout)
	}
	if s.err != nil {
		return &content{slot: s, damage: []error{s.err}}
	}
	c := &content{slot: s, cells: cells, counts: countCells(cells)}
	readComponents, readEntities := c.readJSONComponents, c.readJSONEntities
	if v == version2D {
		readComponents, readEntities = c.readBinaryComponents, c.readBinaryEntities
	}
	if len(r.components) > 0 {
		if err := readComponents(r.components); err != nil {
			c.components = components.Set{}
			c.damage = append(c.damage, fmt.Errorf("components: %w", err))
		}
	}
	if len(r.entities) > 0 {
		if err := readEntities(r.entities); err != nil {
			c.entities = 0
			c.damage = append(c.damage, fmt.Errorf("entities: %w", err))
		}
	}
	return c
}

// put adds a component to the cell that the game numbers index.
func (c *content) put(index int, name string, v components.Raw) error {
	return c.components.Put(components.Entry{Owner: components.Owner(fromGameIndex(index)), Name: name, Value: v})
}

func (c *content) putEntities(name string, count int, v components.Raw) error {
	c.entities = count
	return c.components.Put(components.Entry{Owner: components.WholeChunk, Name: name, Value: v})
}

func indexError(index float64) error {
	return fmt.Errorf("cell index %v is not a whole number from 0 to %d", index, chunk.Volume-1)
}
