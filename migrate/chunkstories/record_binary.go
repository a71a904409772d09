package chunkstories

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/migrate/internal/report"
)

// The marks in the sections of a 0x2D record.
const (
	endOfCell   = "\n" // in place of a component's name
	endOfTraits = -1   // in place of a trait's length
	namedTrait  = -1   // in place of a trait's number
)

// more reads the byte that says whether a section has another cell or entity.
func (c *cursor) more() bool {
	switch mark := c.byte("the list"); {
	case mark > 1:
		c.failf("the list has the mark %d where 0 or 1 should be", mark)
	case mark == 1:
		return true
	case len(c.rest) > 0:
		c.failf("the list is followed by %s", report.Count(int64(len(c.rest)), "byte"))
	}
	return false
}

// readBinaryComponents keeps each payload as binary data: only the class that
// wrote it knows its form.
func (c *content) readBinaryComponents(section []byte) error {
	r := cursor{rest: section}
	for r.more() {
		index := r.int32("a cell index")
		if index < 0 || index >= chunk.Volume {
			return indexError(float64(index))
		}
		for name := r.utf("a name"); name != endOfCell; name = r.utf("a name") {
			payload := r.bytes(r.int16("a payload"), "a payload")
			if r.err != nil {
				return r.err
			}
			raw, err := components.Marshal(payload)
			if err == nil {
				err = c.put(index, name, raw)
			}
			if err != nil {
				return err
			}
		}
	}
	return r.err
}

type binaryEntity struct {
	UUID   int64         `msgpack:"uuid"`
	Type   int           `msgpack:"type"` // an id of the id table
	Traits []binaryTrait `msgpack:"traits"`
}

type binaryTrait struct {
	Number int    `msgpack:"number"`
	Name   string `msgpack:"name,omitempty"`
	Data   []byte `msgpack:"data"`
}

func (c *content) readBinaryEntities(section []byte) error {
	r := cursor{rest: section}
	var entities []binaryEntity
	for r.more() {
		e := binaryEntity{UUID: r.int64("a uuid"), Type: r.int16("a type")}
		for n := r.int32("a trait"); n != endOfTraits; n = r.int32("a trait") {
			body := cursor{rest: r.bytes(n, "a trait"), err: r.err}
			t := binaryTrait{Number: body.int32("a trait's number")}
			if t.Number == namedTrait {
				t.Name = body.utf("a trait's name")
			}
			if body.err != nil {
				return body.err
			}
			t.Data = body.rest
			e.Traits = append(e.Traits, t)
		}
		entities = append(entities, e)
	}
	if r.err != nil || len(entities) == 0 {
		return r.err
	}
	raw, err := components.Marshal(entities)
	if err != nil {
		return err
	}
	return c.putEntities(binaryEntitiesComponent, len(entities), raw)
}
