package hytopia

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/voxel"
)

const textureField = "textureUri"

// A declaration is an entry of an outline's Types.
type declaration struct {
	id      voxel.BlockID
	written fields // nil if the block table has the whole type
}

func declarationOf(raw components.Raw) (d declaration, err error) {
	written, isObject := unpackFields(raw)
	if !isObject {
		err = raw.Decode(&d.id)
		return d, err
	}
	d.written = written
	d.id, err = written.takeID("id")
	return d, err
}

func (e *exporter) readDeclarations() error {
	e.lastDeclared = map[voxel.BlockID]int{}
	for i, raw := range e.outline.Types {
		d, err := declarationOf(raw)
		if err != nil {
			return fmt.Errorf("%s: record %q: block type %d: %w", e.world, outlineRecord, i+1, err)
		}
		e.declared, e.lastDeclared[d.id] = append(e.declared, d), i
	}
	return nil
}

// writeTypes writes the imported map's types in their order, and then the others.
func (e *exporter) writeTypes() error {
	e.doc.begin(keyTypes, "[]")
	for i, d := range e.declared {
		if d.id != voxel.Air && e.palette.mapID[d.id] == 0 {
			continue
		}
		if e.lastDeclared[d.id] == i || d.written == nil {
			d.written = e.declaredType(d)
		}
		if err := e.writeType(d.id, d.written); err != nil {
			return err
		}
	}
	for _, id := range e.palette.ids {
		_, wasDeclared := e.lastDeclared[id]
		_, named := e.palette.table.Type(id)
		if wasDeclared || !named && id <= maxGameID && slices.Contains(e.outline.Untyped, id) {
			continue
		}
		if err := e.writeType(id, e.newType(id)); err != nil {
			return err
		}
	}
	return e.endSection()
}

func (e *exporter) writeType(id voxel.BlockID, f fields) error {
	f["id"] = strconv.AppendUint(nil, uint64(e.palette.mapID[id]), 10)
	e.report.BlockTypes++
	return e.doc.add(f.appendTo(nil, "id", "name"))
}

// tableType returns what the block table says of an id, and its name.
func (e *exporter) tableType(id voxel.BlockID) (fields, string) {
	t, found := e.palette.table.Type(id)
	if !found {
		t.Name = defaultName(id)
		e.counts.named.Add(textio.Quote(t.Name))
	}
	f, isObject := unpackFields(t.Properties)
	if !isObject && t.Properties != nil {
		e.counts.properties++
	}
	if t.Color.A != 0 || t.NotSurface {
		e.counts.appearance++
	}
	f["name"] = quote(t.Name)
	return f, t.Name
}

// declaredType returns the fields of an imported type. One that had no usable name
// gets its original name field back, unless it has been renamed since.
func (e *exporter) declaredType(d declaration) fields {
	f, name := e.tableType(d.id)
	if d.written != nil && name == defaultName(d.id) {
		f["name"] = d.written["name"]
	}
	return f
}

// newType returns a type that no imported map had, with what the game and its editor need.
func (e *exporter) newType(id voxel.BlockID) fields {
	f, name := e.tableType(id)
	if f[textureField] == nil {
		t, _ := e.palette.table.Type(id)
		texture := textureFor(t)
		f[textureField] = quote(texture.uri())
		f.setDefault("sideTextures", texture.sides().appendTo(nil))
		if texture == "water" || texture == "lava" {
			f.setDefault("isLiquid", []byte("true"))
		}
		e.counts.textured.Add(textio.Quote(name) + " as " + string(texture))
	}
	// Otherwise the editor takes an unknown name for its own block with the same id.
	f.setDefault("isCustom", []byte("true"))
	return f
}

func (f fields) setDefault(name string, value []byte) {
	if f[name] == nil {
		f[name] = value
	}
}
