package journal

import (
	"encoding/binary"
	"iter"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/heights"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/tail"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// Edits are what one commit did to one item: a list of absolute writes, which
// mean the same whatever was there before.
type Edits []byte

const (
	opReplace         = 1 + iota // any kind, and alone: the payload, empty for a deletion
	opPoke                       // cells: index, cell
	opFill                       // cells: first and last index, cell
	opPutComponent               // components: owner, name, value
	opDeleteComponent            // components: owner, name
	opSetBlocks                  // block table: a table of the types to set
	opSetColumn                  // heights, which are never journalled: x, z, y, id, unresolved
	opAddCommit                  // the history's tail: number, time, ops
	opDropCommits                // the history's tail: the last number to drop
)

// Replace returns the edits that store a payload, or delete the item if it is nil.
func Replace(payload []byte) Edits { return append(Edits{opReplace}, payload...) }

// Unencoded stands, in a record that has not been stored yet, for the replacing of an
// item whose payload is still to be made.
func Unencoded() Edits { return Edits{opReplace, 0} }

// Replaces reports whether e owes nothing to the item's old value.
func (e Edits) Replaces() bool { return len(e) > 0 && e[0] == opReplace }

// Payload returns the payload that e stores, given that it replaces the item.
func (e Edits) Payload() []byte { return e[1:] }

// Deletes reports whether e removes the item.
func (e Edits) Deletes() bool { return e.Replaces() && len(e) == 1 }

// Fill appends the filling of a local box that is not empty.
func (e Edits) Fill(b voxel.Box, cell voxel.Cell) Edits {
	e = binary.BigEndian.AppendUint16(append(e, opFill), uint16(chunk.IndexOf(b.Min)))
	e = binary.BigEndian.AppendUint16(e, uint16(chunk.IndexOf(b.Max.Sub(voxel.At(1, 1, 1)))))
	return binary.BigEndian.AppendUint32(e, uint32(cell))
}

// PutComponent appends the setting of a component.
func (e Edits) PutComponent(c components.Entry) Edits {
	return wire.AppendBytes(e.component(opPutComponent, c.Owner, c.Name), c.Value)
}

// DeleteComponent appends the removal of a component.
func (e Edits) DeleteComponent(owner components.Owner, name string) Edits {
	return e.component(opDeleteComponent, owner, name)
}

func (e Edits) component(op byte, owner components.Owner, name string) Edits {
	return wire.AppendBytes(binary.BigEndian.AppendUint16(append(e, op), uint16(owner)), name)
}

// SetBlock appends the setting of a block type, which must be valid.
func (e Edits) SetBlock(t schema.BlockType) Edits {
	var one schema.BlockTable
	_ = one.Set(t)
	encoded, _ := one.AppendBinary(nil)
	return wire.AppendBytes(append(e, opSetBlocks), encoded)
}

// SetColumn appends the setting of one column of heights, by the low bits of x and z.
func (e Edits) SetColumn(x, z int, c heights.Column) Edits {
	e = binary.BigEndian.AppendUint32(append(e, opSetColumn, byte(x), byte(z)), uint32(c.Y))
	if e = binary.BigEndian.AppendUint16(e, uint16(c.ID)); c.Unresolved {
		return append(e, 1)
	}
	return append(e, 0)
}

// AddCommit appends the adding of a commit to the tail of the history.
func (e Edits) AddCommit(c tail.Commit) Edits { return c.Append(append(e, opAddCommit)) }

// DropCommits appends the removal, from the tail of the history, of the commits up to a number.
func (e Edits) DropCommits(through uint64) Edits {
	return binary.AppendUvarint(append(e, opDropCommits), through)
}

// Apply returns what e makes of v, which it may change in place. Unless e
// replaces it, v must come from [item.Clone] or from Apply.
func (e Edits) Apply(kind item.Kind, v item.Value) (item.Value, error) {
	if e.Replaces() {
		if e.Deletes() {
			return nil, nil
		}
		return item.Decode(kind, e.Payload())
	}
	if v == nil {
		v = item.Clone(kind, nil)
	}
	r := wire.NewReader(e)
	for r.Len() > 0 {
		var err error
		switch v := v.(type) {
		case *chunk.Chunk:
			err = applyCells(r, v)
		case *heights.Patch:
			applyColumn(r, v)
		case *components.Set:
			err = applyComponent(r, v)
		case *schema.BlockTable:
			err = applyBlocks(r, v)
		case *tail.List:
			applyTail(r, v)
		default:
			r.Fail()
		}
		if err != nil {
			return nil, errs.Corrupt("journal entry: %s", err.Error())
		}
	}
	return v, r.Close("journal entry")
}

// Check returns an ErrCorrupt if e is malformed for an item of the kind.
func (e Edits) Check(kind item.Kind) error {
	if kind != item.Cells || e.Replaces() {
		_, err := e.Apply(kind, nil)
		return err
	}
	r := wire.NewReader(e)
	for r.Len() > 0 {
		readCells(r)
	}
	return r.Close("journal entry")
}

// Boxes yields the local boxes that edits of a chunk's cells wrote.
func (e Edits) Boxes() iter.Seq[voxel.Box] {
	return func(yield func(voxel.Box) bool) {
		if e.Replaces() {
			yield(chunk.Bounds())
			return
		}
		for r := wire.NewReader(e); r.Len() > 0; {
			if b, _ := readCells(r); !yield(b) {
				return
			}
		}
	}
}

func readCells(r *wire.Reader) (voxel.Box, voxel.Cell) {
	op, first := r.Byte(), chunk.Index(r.Uint16())
	last := first
	if op == opFill {
		last = chunk.Index(r.Uint16())
	} else if op != opPoke {
		r.Fail()
	}
	return voxel.Span(first.Local(), last.Local()), voxel.Cell(r.Uint32())
}

func applyCells(r *wire.Reader, cells *chunk.Chunk) error {
	if next := *r; next.Byte() != opPoke || next.Len() < PokeBytes-1 {
		return cells.Fill(readCells(r))
	}
	Edits(r.Take(PokeBytes)).ApplyPokes(cells)
	return nil
}

func applyColumn(r *wire.Reader, p *heights.Patch) {
	if r.Byte() != opSetColumn {
		r.Fail()
	}
	p.Set(int(r.Byte()), int(r.Byte()), heights.Column{Y: int32(r.Uint32()), ID: voxel.BlockID(r.Uint16()), Unresolved: r.Byte() != 0})
}

func applyComponent(r *wire.Reader, set *components.Set) error {
	op, owner, name := r.Byte(), components.Owner(r.Uint16()), string(r.Bytes())
	switch op {
	case opDeleteComponent:
		set.Delete(owner, name)
	case opPutComponent:
		value := append(components.Raw(nil), r.Bytes()...)
		if err := value.Validate(); err != nil {
			return err
		}
		return set.Put(components.Entry{Owner: owner, Name: name, Value: value})
	default:
		r.Fail()
	}
	return nil
}

func applyTail(r *wire.Reader, l *tail.List) {
	switch r.Byte() {
	case opAddCommit:
		l.Add(tail.ReadCommit(r))
	case opDropCommits:
		l.DropThrough(r.Uvarint())
	default:
		r.Fail()
	}
}

func applyBlocks(r *wire.Reader, table *schema.BlockTable) error {
	if r.Byte() != opSetBlocks {
		r.Fail()
	}
	var changes schema.BlockTable
	if err := changes.UnmarshalBinary(r.Bytes()); err != nil {
		return err
	}
	for t := range changes.All() {
		if err := table.Set(t); err != nil {
			return err
		}
	}
	return nil
}
