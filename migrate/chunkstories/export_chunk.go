package chunkstories

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/internal/mutf8"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// maxUnpackBytes limits the msgpack that is converted to JSON. A larger value cannot
// fit in a record: the most that JSON shrinks it is from 9 bytes to 4, for a float.
const maxUnpackBytes = 1 << 20

var errChunkFull = fmt.Errorf("it does not fit in the %d bytes that a chunk has for them all", maxUTFBytes)

// An exportChunk is a chunk that is being exported. It is loaded in the View, and then
// encoded on any goroutine.
type exportChunk struct {
	pos         chunk.Pos
	slot        int
	cells       *chunk.Chunk
	components  []store.Component
	entities    components.Raw
	unsupported []string // the names of the chunk components that the game cannot hold

	record                      record
	counts                      cellCounts
	surface                     chunkSurface
	componentCount, entityCount int64
	wrapped                     []string
	skipped                     []migrate.Skip
}

// loadExportChunk returns nil for an absent chunk.
func loadExportChunk(tx *store.Tx, at chunk.Pos, slot int) (*exportChunk, error) {
	if found, err := tx.HasChunk(at); !found || err != nil {
		return nil, err
	}
	cells, _, err := tx.Chunk(at)
	if err != nil {
		return nil, err
	}
	d := &exportChunk{pos: at, slot: slot, cells: cells}
	for c, err := range tx.Components(at.Box()) {
		if err != nil {
			return nil, err
		}
		d.components = append(d.components, c)
	}
	for c, err := range tx.ChunkComponents(at.Box()) {
		switch {
		case err != nil:
			return nil, err
		case c.Name == entitiesComponent:
			d.entities = c.Value
		default:
			d.unsupported = append(d.unsupported, c.Name)
		}
	}
	return d, nil
}

func (d *exportChunk) encode(p *placement, table *schema.BlockTable) (err error) {
	buf := cellBuffers.Get().(*cellBuffer)
	defer cellBuffers.Put(buf)
	d.cells.Read(0, buf.cells[:])
	chosen := p.maskOf(d.pos)
	if chosen != wholeChunk {
		for i := range buf.cells {
			if !chosen.has(chunk.Index(i).Local()) {
				buf.cells[i] = voxel.Empty
			}
		}
		d.cells.Write(0, buf.cells[:])
	}
	d.counts = countCells(d.cells)
	if d.counts.blocks > 0 {
		d.surface.find(&buf.cells, table)
	}
	d.record.components = d.encodeComponents(chosen)
	d.record.entities = d.encodeEntities(p, chosen)
	if d.counts.blocks+d.counts.air+d.componentCount > 0 {
		d.record.cells, err = buf.encodeCells()
	}
	return err
}

func (d *exportChunk) skip(what string, cause error) {
	d.skipped = append(d.skipped, migrate.Skip{Place: what, Cause: cause.Error()})
}

// encodeComponents returns the array of as many whole components as fit.
func (d *exportChunk) encodeComponents(chosen mask) []byte {
	indexOf := func(c store.Component) int { return gameIndex(chunk.IndexOf(c.Pos)) }
	slices.SortStableFunc(d.components, func(a, b store.Component) int { return cmp.Compare(indexOf(a), indexOf(b)) })
	const endCell = "]}"
	list, open := []byte("["), -1
	for _, c := range d.components {
		if !chosen.has(chunk.IndexOf(c.Pos).Local()) {
			continue
		}
		lead := ","
		if index := indexOf(c); index != open {
			if lead = fmt.Sprintf(`{"index":%d.0,"components":[`, index); open >= 0 {
				lead = endCell + "," + lead
			}
		}
		what := fmt.Sprintf("%s at %v", textio.Quote(c.Name), c.Pos)
		entry, wrapped, err := encodeComponent(c.Name, c.Value)
		if err == nil && len(list)+len(lead)+len(entry)+len(endCell+"]") > maxUTFBytes {
			err = errChunkFull
		}
		if err != nil {
			d.skip("component "+what, err)
			continue
		}
		if wrapped {
			d.wrapped = append(d.wrapped, what)
		}
		list, open = append(append(list, lead...), entry...), indexOf(c)
		d.componentCount++
	}
	if open >= 0 {
		list = append(list, endCell...)
	}
	return append(list, ']')
}

func encodeComponent(name string, raw components.Raw) (entry []byte, wrapped bool, err error) {
	switch {
	case len(raw) > maxUnpackBytes:
		return nil, false, errChunkFull
	case !utf8.ValidString(name):
		return nil, false, errors.New("its name is not UTF-8")
	}
	data, err := unpack(raw)
	if wrapped = err != nil || strings.HasPrefix(name, wrappedPrefix); wrapped {
		name, data = wrappedPrefix+name, textValue(base64.StdEncoding.EncodeToString(raw))
	}
	object := value{kind: objectKind, keys: []string{"name", "data"}, items: []value{textValue(name), data}}
	return encodeJSON(&object), wrapped, nil
}

// encodeJSON returns v as the game writes it in a record.
func encodeJSON(v *value) []byte { return mutf8.Append(nil, string(gameJSON.append(nil, v))) }

// encodeEntities returns the array of as many whole entities as fit.
func (d *exportChunk) encodeEntities(p *placement, chosen mask) []byte {
	list := []byte("[")
	for i, entity := range d.unpackEntities() {
		location := locationOf(&entity)
		if local, known := localCell(location); known && !chosen.has(local) {
			continue
		}
		p.shiftPosition(location)
		entry := encodeJSON(&entity)
		if d.entityCount > 0 {
			entry = slices.Insert(entry, 0, ',')
		}
		if len(list)+len(entry)+len("]") > maxUTFBytes {
			d.skip(fmt.Sprintf("entity %d of chunk %v", i+1, d.pos), errChunkFull)
			continue
		}
		list = append(list, entry...)
		d.entityCount++
	}
	return append(list, ']')
}

func (d *exportChunk) unpackEntities() []value {
	if d.entities == nil {
		return nil
	}
	list, err := value{}, errChunkFull
	if len(d.entities) <= maxUnpackBytes {
		list, err = unpack(d.entities)
	}
	if err == nil && list.kind != arrayKind {
		err = errors.New("it is not an array")
	}
	if err != nil {
		d.skip(fmt.Sprintf("component %q of chunk %v", entitiesComponent, d.pos), err)
		return nil
	}
	return list.items
}

// localCell returns the cell of its chunk that an entity's location is in.
func localCell(location *value) (local voxel.Pos, known bool) {
	if location.kind != arrayKind || len(location.items) != 3 {
		return local, false
	}
	for i, axis := range []*int{&local.X, &local.Y, &local.Z} {
		f, ok := location.items[i].number()
		if !ok || math.IsNaN(f) || math.IsInf(f, 0) {
			return local, false
		}
		*axis = int(math.Mod(math.Floor(f), chunk.Size)+chunk.Size) % chunk.Size
	}
	return local, true
}
