// Package blob packs sealed frames, each in a numbered slot, into one stored
// value. There is no directory to lose: a frame is found by walking, and damage
// to one leaves the others readable.
package blob

import (
	"iter"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/seal"
)

// A Blob is a stored value: frames end to end, each a slot byte and a sealed value.
type Blob struct {
	Kind byte
	Key  []byte
	Data []byte
}

func (b Blob) frameKey(slot uint8) []byte { return append(slices.Clip(b.Key), slot) }

// frameAt returns the intact frame that starts at offset, and its length, or 0.
func (b Blob) frameAt(offset int) (seal.Value, int) {
	sealed := b.Data[offset+1:]
	if len(sealed) == 0 || sealed[0] != b.Kind {
		return seal.Value{}, 0
	}
	n := seal.Len(sealed)
	if n == 0 {
		return seal.Value{}, 0
	}
	v, err := seal.Open(b.Kind, b.frameKey(b.Data[offset]), sealed[:n])
	if err != nil {
		return seal.Value{}, 0
	}
	return v, 1 + n
}

// A Piece is an intact frame, or a stretch of damage between frames.
type Piece struct {
	Intact bool
	Slot   uint8
	Value  seal.Value
	Bytes  []byte // as stored
}

// Pieces yields all of b. After damage it looks for the next frame at every byte.
func (b Blob) Pieces() iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		done := 0
		for offset := 0; offset < len(b.Data); {
			v, n := b.frameAt(offset)
			if n == 0 {
				offset++
				continue
			}
			if done < offset && !yield(Piece{Bytes: b.Data[done:offset]}) ||
				!yield(Piece{true, b.Data[offset], v, b.Data[offset : offset+n]}) {
				return
			}
			offset += n
			done = offset
		}
		if done < len(b.Data) {
			yield(Piece{Bytes: b.Data[done:]})
		}
	}
}

// Frame returns the frame in a slot, or ErrCorrupt. Its payload aliases b.Data.
func (b Blob) Frame(slot uint8) (seal.Value, error) {
	// Follow the frames' lengths first, which avoids checksumming the other frames.
	for offset := 0; offset < len(b.Data); {
		if b.Data[offset] == slot {
			if v, n := b.frameAt(offset); n > 0 {
				return v, nil
			}
		}
		n := seal.Len(b.Data[offset+1:])
		if n == 0 {
			break
		}
		offset += 1 + n
	}
	problem := "stored value is missing"
	for p := range b.Pieces() {
		if !p.Intact {
			problem = "checksum mismatch"
		} else if p.Slot == slot {
			return p.Value, nil
		}
	}
	return seal.Value{}, errs.Corrupt("%s", problem)
}

// A Change replaces the frame in a slot, or removes it if Payload is nil.
type Change struct {
	Slot    uint8
	Commit  uint64
	Payload []byte
}

// With returns new data for b. Everything that does not change is copied as it
// is, damage included, and so never gets a fresh checksum.
func (b Blob) With(changes []Change) []byte {
	var changed [256]bool
	size := len(b.Data)
	for _, c := range changes {
		changed[c.Slot] = true
		size += 1 + len(c.Payload) + seal.Overhead
	}
	data := make([]byte, 0, size)
	// New frames go first, so that walking to them crosses no damage.
	for _, c := range changes {
		if c.Payload != nil {
			data = seal.Value{Kind: b.Kind, Commit: c.Commit, Payload: c.Payload}.Append(append(data, c.Slot), b.frameKey(c.Slot))
		}
	}
	for p := range b.Pieces() {
		if !p.Intact || !changed[p.Slot] {
			data = append(data, p.Bytes...)
		}
	}
	return data
}
