package hytopia

import (
	"maps"
	"slices"
	"strconv"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

// A blockText is the members of the blocks object for one chunkPart.
type blockText struct {
	text   []byte
	counts counts

	origin voxel.Pos
	fields map[chunk.Index]fields
	spelt  spellings
}

// format returns the JSON of the blocks in one chunkPart. It is safe for concurrent
// use.
func (p *palette) format(from *chunkPart) (*blockText, error) {
	t := &blockText{origin: from.origin}
	t.takeComponents(from)
	start := 0
	for cell, n := range from.cells.Runs() {
		id, rotation := p.mapID[cell.ID()], cell.Meta()
		if cell.Sunlight() != 0 || cell.Blocklight() != 0 {
			t.counts.lit += int64(n)
		}
		if rotation != 0 && (id == 0 || rotation > maxRotation || p.unrotated[cell.ID()]) {
			t.counts.meta, rotation = t.counts.meta+int64(n), 0
		}
		if rotation != 0 {
			t.counts.rotated += int64(n)
		}
		for i := start; id != 0 && i < start+n; i++ {
			t.counts.blocks++
			t.add(chunk.Index(i), id, rotation)
		}
		start += n
	}

	// Air has a member only where the imported map had one.
	special := slices.AppendSeq(slices.Collect(maps.Keys(t.fields)), maps.Keys(t.spelt))
	slices.Sort(special)
	for _, i := range slices.Compact(special) {
		wasWritten := t.fields[i] != nil || t.spelt[i].isAir()
		if wasWritten && i < chunk.Volume && i.Local().In(from.local) && p.mapID[from.cells.At(i).ID()] == 0 {
			t.add(i, 0, 0)
		}
	}
	return t, nil
}

// takeComponents keeps the components that a map can hold, and counts the others.
func (t *blockText) takeComponents(from *chunkPart) {
	t.fields = map[chunk.Index]fields{}
	for _, c := range from.ofCells {
		if c.Name == fieldsComponent {
			if f, isObject := unpackFields(c.Value); isObject {
				t.fields[chunk.IndexOf(c.Pos)] = f
				t.counts.fields++
				continue
			}
		}
		t.counts.cellComponents++
	}
	for _, c := range from.ofChunk {
		var lists map[string][]chunk.Index
		if c.Name == spellingComponent && c.Value.Decode(&lists) == nil {
			t.spelt = spellingsOf(lists)
		} else {
			t.counts.chunkComponents++
		}
	}
}

func (t *blockText) add(i chunk.Index, id, rotation uint8) {
	text, p := t.text, t.origin.Add(i.Local())
	if len(text) > 0 {
		text = append(text, itemSeparator...)
	}
	text = appendInt(append(text, '"'), p.X)
	text = appendInt(append(text, ','), p.Y)
	text = appendInt(append(text, ','), p.Z)
	text = append(text, `":`...)

	f, spelt := t.fields[i], t.spelt[i]
	if spelt.isAir() != (id == 0) {
		spelt = usual // the cell has changed since
	}
	switch {
	case f != nil:
		if f["i"] = appendInt(nil, int(id)); rotation != 0 {
			f["r"] = appendInt(nil, int(rotation))
		}
		text = f.appendTo(text, "i", "r")
	case rotation != 0 || spelt == unrotated || spelt == airUnrotated:
		text = appendInt(append(text, `{"i":`...), int(id))
		text = append(appendInt(append(text, `,"r":`...), int(rotation)), '}')
	case spelt == onlyID || spelt == airID:
		text = append(appendInt(append(text, `{"i":`...), int(id)), '}')
	default:
		text = appendInt(text, int(id))
	}
	t.text = text
}

func appendInt(text []byte, n int) []byte { return strconv.AppendInt(text, int64(n), 10) }
