package edits

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"image/color"
	"math"
	"strings"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

var editKeys = []string{
	"at", "x", "y", "z", "from", "to", "block", "id", "meta", "sunlight", "blocklight", "components", "dimension",
	"record", "value", "define", "color", "surface",
}

// An editor turns lines into calls on a transaction.
type editor struct {
	tx    *store.Tx
	table *schema.BlockTable // kept in step with the world's table, to avoid copying that for each line
}

func (e editor) apply(line value) error {
	f, err := fieldsOf(line, editKeys)
	if err == nil && f.has("dimension") {
		e.tx, err = e.in(f)
	}
	switch {
	case err != nil:
		return err
	case f.has("define"):
		return e.define(f)
	case f.has("record"):
		return e.record(f)
	case f.has("from", "to"):
		return e.fill(f)
	case f.has("at", "x", "y", "z"):
		return e.poke(f)
	}
	return errors.New(`an edit needs "at", "from" and "to", "record" or "define"`)
}

// in returns the transaction in the dimension that a line names.
func (e editor) in(f fields) (*store.Tx, error) {
	switch name := f["dimension"]; {
	case f.has("define", "record"):
		return nil, errors.New(`"dimension" does not go with "define" or "record": all dimensions share the blocks and the records`)
	case !name.is('"'):
		return nil, fmt.Errorf(`"dimension" is %s, but must be a name in quotes, or "" for the main one`, textio.Quote(name.text()))
	default:
		return e.tx.In(name.text())
	}
}

func (e editor) poke(f fields) error {
	if err := f.only("at", "at", "x", "y", "z", "block", "id", "meta", "sunlight", "blocklight", "components", "dimension"); err != nil {
		return err
	}
	p, err := f.at()
	if err != nil {
		return err
	}
	if !f.has("block", "id", "meta", "sunlight", "blocklight") {
		if !f.has("components") {
			return errors.New(`nothing to do there; give "block" or "components"`)
		}
		return e.setComponents(p, f["components"])
	}
	var cell voxel.Cell
	if f.has("block", "id") {
		cell, err = e.block(f)
	} else {
		cell, err = e.tx.Peek(p)
	}
	if err != nil {
		return err
	}
	if cell, err = f.withMetaAndLight(cell); err != nil {
		return err
	}
	if err := e.tx.Poke(p, cell); err != nil {
		return err
	}
	return e.setComponents(p, f["components"])
}

func (f fields) at() (voxel.Pos, error) {
	switch {
	case !f.has("at"):
		return f.xyz()
	case f.has(axes...):
		return voxel.Pos{}, errors.New(`give "at" or "x", "y" and "z", not both`)
	}
	return f.position("at")
}

func (e editor) fill(f fields) error {
	from, errFrom := f.position("from")
	to, errTo := f.position("to")
	cell, errBlock := e.block(f)
	cell, errDress := f.withMetaAndLight(cell)
	errKeys := f.only("from", "from", "to", "block", "id", "meta", "sunlight", "blocklight", "dimension")
	if err := cmp.Or(errKeys, errFrom, errTo, errBlock, errDress); err != nil {
		return err
	}
	return e.tx.Fill(voxel.Span(from, to), cell)
}

// block returns the unlit cell that a line names.
func (e editor) block(f fields) (voxel.Cell, error) {
	v := f["block"]
	if !v.given() {
		v = f["id"]
	} else if f.has("id") {
		return 0, errors.New(`give "block" or "id", not both`)
	}
	if !v.given() {
		return 0, errors.New(`"block" is missing`)
	}
	if !v.is('"') && !isNumber(v.text()) {
		return 0, fmt.Errorf(`"block" is %s, but must be a name or an id`, textio.Quote(v.text()))
	}
	id, err := Block(e.table, v.text())
	return voxel.Block(id), err
}

// withMetaAndLight returns cell with the meta and light that a line gives, if any.
func (f fields) withMetaAndLight(cell voxel.Cell) (voxel.Cell, error) {
	meta, errMeta := f.number("meta", math.MaxUint8, int(cell.Meta()))
	sun, errSun := f.number("sunlight", voxel.MaxLight, int(cell.Sunlight()))
	light, errLight := f.number("blocklight", voxel.MaxLight, int(cell.Blocklight()))
	return cell.WithMeta(uint8(meta)).WithSunlight(uint8(sun)).WithBlocklight(uint8(light)), cmp.Or(errMeta, errSun, errLight)
}

func (e editor) setComponents(p voxel.Pos, object value) error {
	if !object.given() {
		return nil
	}
	if !object.is('{') {
		return errors.New(`"components" must be an object, like {"sign":{"text":"hello"}}`)
	}
	seen := map[string]bool{}
	for name, v := range object.members() {
		if seen[name] {
			return fmt.Errorf("component %s is given twice", textio.Quote(name))
		}
		seen[name] = true
		var err error
		if !v.given() {
			err = e.tx.DeleteComponent(p, name)
		} else if raw, bad := v.msgpack(); bad != nil {
			err = fmt.Errorf("component %s: %w", textio.Quote(name), bad)
		} else {
			err = e.tx.SetComponent(p, name, raw)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (v value) msgpack() (raw components.Raw, err error) {
	err = raw.UnmarshalJSON(v)
	return raw, err
}

func (e editor) record(f fields) error {
	key, err := f.name("record")
	if err := cmp.Or(f.only("record", "record", "value"), err); err != nil {
		return err
	}
	switch v := f["value"]; {
	case v == nil:
		return errors.New(`"value" is missing; null deletes the record`)
	case !v.given():
		return e.tx.DeleteRecord(key)
	}
	raw, err := f["value"].msgpack()
	if err != nil {
		return fmt.Errorf(`"value": %w`, err)
	}
	return e.tx.SetRecord(key, raw)
}

// define adds a block type, or changes only what the line gives of a known one.
func (e editor) define(f fields) error {
	name, err := f.name("define")
	if err := cmp.Or(f.only("define", "define", "id", "color", "surface"), err); err != nil {
		return err
	}
	if name = strings.TrimSpace(name); name == "" || isNumber(name) {
		return fmt.Errorf(`%s cannot name a block; write {"define":"stone","id":7}`, textio.Quote(name))
	}
	var t schema.BlockType
	id, known := e.table.Lookup(name)
	if known {
		t, _ = e.table.Type(id)
	}
	wanted, errID := f.number("id", math.MaxUint16, int(id))
	if errID == nil && wanted == 0 && f.has("id") && (!known || id != voxel.Air) {
		errID = errors.New(`id 0 is air; leave "id" out to get a free one`)
	}
	t.Name, t.ID = name, voxel.BlockID(wanted)
	if err := cmp.Or(errID, f.color(&t), f.surface(&t)); err != nil {
		return err
	}
	if t.ID, err = e.tx.RegisterBlock(t); err != nil {
		return err
	}
	return e.table.Set(t)
}

func (f fields) color(t *schema.BlockType) error {
	if !f.has("color") {
		return nil
	}
	digits := strings.TrimPrefix(strings.TrimSpace(f["color"].text()), "#")
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	rgb, err := hex.DecodeString(digits)
	if err != nil || len(rgb) != 3 || !f["color"].is('"') {
		return fmt.Errorf(`"color" is %s, but must be like "#5a9e3c"`, textio.Quote(f["color"].text()))
	}
	t.Color = color.RGBA{rgb[0], rgb[1], rgb[2], 255}
	return nil
}

func (f fields) surface(t *schema.BlockType) error {
	if !f.has("surface") {
		return nil
	}
	text := strings.ToLower(strings.TrimSpace(f["surface"].text()))
	if text != "true" && text != "false" {
		return fmt.Errorf(`"surface" is %s, but must be true or false`, textio.Quote(text))
	}
	t.NotSurface = text == "false"
	return nil
}
