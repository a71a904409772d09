package past

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/tail"
	"github.com/voxeldb/voxeldb/voxel"
)

// MaxCommitBytes is the most that one commit may record.
const MaxCommitBytes = 128 << 20

// Between ops, these bytes introduce the actor and the subject of those that follow.
const (
	actorTag = 0x80 + iota
	subjectTag
)

// A Recorder gathers the ops of one commit. The zero value is empty. A copy of it is a
// savepoint: assigning the copy back forgets what was recorded since.
type Recorder struct {
	// Actor makes the ops that follow.
	Actor string
	// Undoes, unless it is nil, marks the ops that follow as part of an undo.
	Undoes *Link

	ops     []byte
	actor   string // of the last op
	subject item.Key
	owner   components.Owner
}

// Emptied returns an empty Recorder that reuses the memory of r, unless that is large.
func (r *Recorder) Emptied() Recorder {
	const mostBytesKept = 1 << 20
	if cap(r.ops) > mostBytesKept {
		return Recorder{}
	}
	return Recorder{ops: r.ops[:0]}
}

// Len returns how many bytes have been recorded.
func (r *Recorder) Len() int { return len(r.ops) }

// Ops returns what has been recorded, which stays the Recorder's.
func (r *Recorder) Ops() []byte { return r.ops }

// Add records an op, whose Origin, Seq and Undoes are ignored.
func (r *Recorder) Add(subject item.Key, op Op) {
	if r.Actor != r.actor {
		r.ops, r.actor = wire.AppendBytes(append(r.ops, actorTag), r.Actor), r.Actor
	}
	if subject != r.subject {
		r.ops, r.subject = subject.AppendCompact(append(r.ops, subjectTag)), subject
	}
	w := opWriter{oneColumn(&r.ops), r.owner}
	op.Undoes = r.Undoes
	w.write(&op)
	r.owner = w.owner
}

// AddPoke records a [Poke].
func (r *Recorder) AddPoke(subject item.Key, i chunk.Index, before, after voxel.Cell) {
	r.Add(subject, Op{Type: Poke, Owner: components.Owner(i), Before: before, After: after})
}

// BySubject is lists of ops, each oldest first.
type BySubject map[item.Key]*[]Op

// Of returns the ops of a subject.
func (s BySubject) Of(subject item.Key) []Op {
	if ops := s[subject]; ops != nil {
		return *ops
	}
	return nil
}

// Add adds the ops of a later commit, but only for the wanted subjects. They alias c.
func (s BySubject) Add(c tail.Commit, wanted item.Range) error {
	in := wire.NewReader(c.Ops)
	r, origin := opReader{columns: oneColumn(in)}, &Origin{Commit: c.Number, Time: c.Time}
	var subject item.Key
	var list *[]Op // of subject; nil if it is not wanted
	for in.Len() > 0 {
		switch tag := in.Byte(); tag {
		case actorTag:
			origin = &Origin{c.Number, c.Time, string(in.Bytes())}
		case subjectTag:
			subject = item.ReadCompactKey(in)
			if list = s[subject]; list == nil && wanted.Has(subject) {
				list = new([]Op)
				s[subject] = list
			}
		default:
			op := Op{Origin: origin}
			if r.read(tag, &op); !fits(subject, op.Type) {
				in.Fail()
			}
			if list != nil {
				*list = appendOp(*list, op)
			}
		}
	}
	return in.Close("commit in the history")
}

// appendOp appends the next op of a subject, and numbers it.
func appendOp(ops []Op, op Op) []Op {
	if n := len(ops); n > 0 && ops[n-1].Commit == op.Commit {
		op.Seq = ops[n-1].Seq + 1
	}
	return append(ops, op)
}

// fits reports whether a subject can have ops of a type.
func fits(subject item.Key, t Type) bool {
	switch subject.Kind() {
	case item.Cells:
		return t < SetValue
	case item.Record, item.Blocks:
		return t >= SetValue
	}
	return subject == item.DimensionsKey && t >= SetValue
}
