// Package past encodes a world's history. History keeps old values: the past of an item
// is what it is today with its later ops reverted, and expiry deletes a prefix.
//
// It is made of ordinary items, so it is journalled, cached, indexed and backed up
// like the rest of the world:
//
//	the State     the options, and what is kept
//	the tail      the ops of the newest commits, as each commit's Recorder wrote them
//	segments      older ops, by subject and then by commit, compressed in columns
//	Runs          for a span of commits: their times, and which subjects each actor changed
//
// A subject is what an op changed: a chunk with its components, under the key of its
// cells; a record; the block table; or the table of dimensions.
package past

import (
	"cmp"
	"encoding/binary"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Type is a type of op. Its number is stored.
type Type uint8

// The types, each with the fields that it uses.
const (
	// Poke changed the cell at Owner from Before to After. If they are equal it only marks an undo,
	// and Owner may be the whole chunk.
	Poke Type = 1 + iota
	// Write changed many cells of Box. Old is a chunk's payload that has what they were, or
	// is empty if they were all Empty. What they became is not kept, as it can be derived.
	Write
	// Overwrite replaced all the cells of a chunk that was damaged.
	Overwrite
	// Create stored a chunk that was absent, with every cell Empty.
	Create
	// Generate stored a chunk that was absent, with its generator's cells and components.
	Generate
	// Delete removed a chunk, which earlier ops have emptied.
	Delete
	// SetComponent changed the component Name of Owner from Old to New, either of which is
	// empty if there was none. Before and After are the owner's cell.
	SetComponent
	// DropComponent is a SetComponent that was part of the last op on the owner's cell.
	DropComponent
	// LoseComponents removed components whose values could not be kept.
	LoseComponents
	// SetValue changed a record from Old to New, or a table from the payload Old.
	SetValue
	// LoseValue is a SetValue whose old value was damaged.
	LoseValue
	endOfTypes
)

// An Op is one change to a subject.
type Op struct {
	*Origin
	Type          Type
	Owner         components.Owner
	Seq           uint32 // how many ops of this commit and subject came before it
	Before, After voxel.Cell
	*Detail             // nil if the type uses none of it
	Undoes        *Link // nil unless the op is part of an undo
}

// An Origin says who made some ops, and when.
type Origin struct {
	Commit uint64
	Time   int64 // in seconds since 1970
	Actor  string
}

// Detail is the fields that a poke does not need.
type Detail struct {
	Box      voxel.Box // local
	Name     string
	Old, New []byte
}

// A Position orders the ops of one subject.
type Position struct {
	Commit uint64
	Seq    uint32
}

// Compare orders positions from the oldest.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.Commit, q.Commit), cmp.Compare(p.Seq, q.Seq))
}

// Position returns the place of op among those of its subject.
func (op *Op) Position() Position { return Position{op.Commit, op.Seq} }

// A Link says what an undo reverted: every op on the same cell or record from a
// position on. Actor made the first of those.
type Link struct {
	Position
	Actor string
}

func (t Type) hasOwner() bool { return t == Poke || t == SetComponent || t == DropComponent }

// undoFlag is added to the stored type of an op that has a link.
const undoFlag = 0x40

// columns are where the parts of ops are stored. In a segment they are separate, which
// compresses better. In the tail they are all one and the same.
type columns[T any] struct{ types, owners, before, after, details *T }

func oneColumn[T any](c *T) columns[T] { return columns[T]{c, c, c, c, c} }

// An opWriter appends ops. It stores each owner as its distance from the last.
type opWriter struct {
	columns[[]byte]
	owner components.Owner
}

func (w *opWriter) write(op *Op) {
	stored := byte(op.Type)
	if op.Undoes != nil {
		stored |= undoFlag
	}
	if *w.types = append(*w.types, stored); op.Type.hasOwner() {
		*w.owners, w.owner = binary.AppendVarint(*w.owners, int64(int16(op.Owner-w.owner))), op.Owner
		*w.before = binary.AppendUvarint(*w.before, uint64(op.Before))
		*w.after = binary.AppendUvarint(*w.after, uint64(op.After))
	}
	if op.Type == Poke && op.Undoes == nil {
		return
	}
	d := *w.details
	switch op.Type {
	case Write:
		d = binary.BigEndian.AppendUint16(d, uint16(chunk.IndexOf(op.Box.Min)))
		d = binary.BigEndian.AppendUint16(d, uint16(chunk.IndexOf(op.Box.Max.Sub(voxel.At(1, 1, 1)))))
		d = wire.AppendBytes(d, op.Old)
	case SetComponent, DropComponent:
		d = wire.AppendBytes(d, op.Name)
		fallthrough
	case SetValue, LoseValue:
		d = wire.AppendBytes(wire.AppendBytes(d, op.Old), op.New)
	}
	if l := op.Undoes; l != nil {
		d = wire.AppendBytes(binary.AppendUvarint(binary.AppendUvarint(d, l.Commit), uint64(l.Seq)), l.Actor)
	}
	*w.details = d
}

// An opReader is the reverse of an opWriter. The ops alias what it reads.
type opReader struct {
	columns[wire.Reader]
	owner   components.Owner
	skipped int // pokes whose cells before and after are still to be passed
}

// skipPokeOutside passes the next op, which is a poke with no link, if it is outside a local
// box. The columns must be separate, and catchUp must be called before the next read.
func (r *opReader) skipPokeOutside(local voxel.Box) bool {
	distance, n := binary.Varint(r.owners.Peek())
	owner := r.owner + components.Owner(distance)
	if n <= 0 || owner >= chunk.Volume || chunk.Index(owner).Local().In(local) {
		return false
	}
	r.owners.Take(n)
	r.owner = owner
	r.skipped++
	return true
}

// catchUp passes the cells of the pokes that have been skipped.
func (r *opReader) catchUp() {
	if r.skipped > 0 {
		r.before.SkipVarints(r.skipped)
		r.after.SkipVarints(r.skipped)
		r.skipped = 0
	}
}

// read fills in an op whose stored type has been read.
func (r *opReader) read(stored byte, op *Op) {
	if op.Type = Type(stored &^ undoFlag); op.Type.hasOwner() {
		r.owner += components.Owner(r.owners.Varint())
		op.Owner, op.Before, op.After = r.owner, voxel.Cell(r.before.Uvarint()), voxel.Cell(r.after.Uvarint())
		if op.Owner >= chunk.Volume && (op.Type == DropComponent || op.Owner != components.WholeChunk) {
			r.owners.Fail()
		}
	}
	if stored == byte(Poke) {
		return
	}
	switch d := r.details; op.Type {
	case Write:
		first, last := chunk.Index(d.Uint16()), chunk.Index(d.Uint16())
		op.Detail = &Detail{Box: voxel.Span(first.Local(), last.Local()), Old: d.Bytes()}
	case SetComponent, DropComponent:
		op.Detail = &Detail{Name: string(d.Bytes()), Old: d.Bytes(), New: d.Bytes()}
	case SetValue, LoseValue:
		op.Detail = &Detail{Old: d.Bytes(), New: d.Bytes()}
	default:
		if op.Type == 0 || op.Type >= endOfTypes {
			r.types.Fail()
		}
	}
	if d := r.details; stored&undoFlag != 0 {
		op.Undoes = &Link{Position{d.Uvarint(), uint32(d.Uvarint())}, string(d.Bytes())}
	}
}
