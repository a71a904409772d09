package past

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/compress"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Segment is consecutive ops of one subject, and never only part of a commit's.
type Segment struct {
	Count  int    // of its ops
	Last   uint64 // the commit of the last
	parts  uint64 // of the chunk that it has pokes in; all of them if it has any other op
	packed []byte
}

// maxSegmentBytes is above what settling ever puts in a segment, before compression.
const maxSegmentBytes = item.MaxHistoryBytes

// partSize divides a chunk into 64 parts.
const partSize = chunk.Size / 4

func partOf(local voxel.Pos) uint64 {
	return 1 << (local.Y/partSize<<4 | local.Z/partSize<<2 | local.X/partSize)
}

func partsOf(local voxel.Box) (parts uint64) {
	first, last := local.Min, local.Max.Sub(voxel.At(1, 1, 1))
	for p := range voxel.Span(voxel.At(first.X/partSize, first.Y/partSize, first.Z/partSize), voxel.At(last.X/partSize, last.Y/partSize, last.Z/partSize)).All() {
		parts |= partOf(voxel.At(p.X*partSize, p.Y*partSize, p.Z*partSize))
	}
	return parts
}

// cell returns the local position of a poke. It reports false for any other op.
func (op *Op) cell() (voxel.Pos, bool) {
	return chunk.Index(op.Owner).Local(), op.Type == Poke && op.Owner != components.WholeChunk
}

// EncodeSegment returns the segment of some ops, of which there is at least one.
func EncodeSegment(ops []Op) item.Bytes {
	var actors, origins []byte
	var parts [5][]byte
	w := opWriter{columns: columns[[]byte]{&parts[0], &parts[1], &parts[2], &parts[3], &parts[4]}}
	numbers := map[string]int{}
	var last Origin
	var touched uint64
	actor := -1
	for rest := ops; len(rest) > 0; {
		origin, count := rest[0].Origin, 0
		for ; count < len(rest) && (rest[count].Origin == origin || *rest[count].Origin == *origin); count++ {
			w.write(&rest[count])
			if p, isPoke := rest[count].cell(); isPoke {
				touched |= partOf(p)
			} else {
				touched = math.MaxUint64
			}
		}
		origins = binary.AppendUvarint(binary.AppendUvarint(origins, origin.Commit-last.Commit), uint64(origin.Time-last.Time))
		if actor >= 0 && origin.Actor == last.Actor {
			origins = binary.AppendUvarint(origins, uint64(count)<<1)
		} else {
			var known bool
			if actor, known = numbers[origin.Actor]; !known {
				actor, actors = len(numbers), wire.AppendBytes(actors, origin.Actor)
				numbers[origin.Actor] = actor
			}
			origins = binary.AppendUvarint(binary.AppendUvarint(origins, uint64(count)<<1|1), uint64(actor))
		}
		last, rest = *origin, rest[count:]
	}
	raw := wire.AppendBytes(wire.AppendBytes(nil, actors), origins)
	for _, part := range parts {
		raw = wire.AppendBytes(raw, part)
	}
	header := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(ops))), last.Commit)
	return slices.Clone(compress.Pack(binary.BigEndian.AppendUint64(header, touched), raw, compress.Fast))
}

// ParseSegment reads the header of a segment.
func ParseSegment(data item.Bytes) (Segment, error) {
	r := wire.NewReader(data)
	s := Segment{Count: r.Int(maxSegmentBytes), Last: r.Uvarint(), parts: r.Uint64(), packed: r.Rest()}
	if s.Count == 0 {
		r.Fail()
	}
	return s, r.Close("segment of history")
}

// Ops decodes the ops of a subject's segment, oldest first.
func (s Segment) Ops(subject item.Key) ([]Op, error) { return s.OpsIn(subject, voxel.Box{}) }

// OpsIn is Ops without the pokes that are outside a local box, unless that is empty.
func (s Segment) OpsIn(subject item.Key, local voxel.Box) ([]Op, error) {
	all := local.Empty() || local == chunk.Bounds()
	if !all && s.parts&partsOf(local) == 0 {
		return nil, nil
	}
	raw, err := compress.Unpack(nil, s.packed, maxSegmentBytes)
	if err != nil {
		return nil, err
	}
	in := wire.NewReader(raw)
	var actors []string
	names := wire.NewReader(in.Bytes())
	for names.Len() > 0 {
		actors = append(actors, string(names.Bytes()))
	}
	var parts [6]wire.Reader
	for i := range parts {
		parts[i] = *wire.NewReader(in.Bytes())
	}
	origins, r := &parts[0], opReader{columns: columns[wire.Reader]{&parts[1], &parts[2], &parts[3], &parts[4], &parts[5]}}
	if s.Count != r.types.Len() || len(actors) == 0 || names.Failed() {
		in.Fail()
		return nil, in.Close("segment of history")
	}

	var ops []Op
	if all {
		ops = make([]Op, 0, s.Count)
	}
	var kept []Origin // that ops point to; they are allocated a block at a time
	for last, seq := (Origin{Actor: actors[0]}), uint32(0); origins.Len() > 0; {
		commits, seconds, count := origins.Uvarint(), origins.Uvarint(), origins.Int(2*r.types.Len()+1)
		if last.Commit, last.Time = last.Commit+commits, last.Time+int64(seconds); count&1 != 0 {
			last.Actor = actors[origins.Int(len(actors)-1)]
		}
		if last.Commit > s.Last || commits > last.Commit {
			in.Fail()
		}
		if commits != 0 {
			seq = 0
		}
		var origin *Origin
		for _, stored := range r.types.Take(count >> 1) {
			seq++
			if !all && stored == byte(Poke) && r.skipPokeOutside(local) {
				continue
			}
			op := Op{Seq: seq - 1}
			r.catchUp()
			if r.read(stored, &op); !fits(subject, op.Type) {
				in.Fail()
			}
			if p, isPoke := op.cell(); !all && isPoke && !p.In(local) {
				continue
			}
			if origin == nil {
				if len(kept) == cap(kept) {
					kept = make([]Origin, 0, 8+len(ops)/2)
				}
				kept = append(kept, last)
				origin = &kept[len(kept)-1]
			}
			op.Origin = origin
			ops = append(ops, op)
		}
	}
	r.catchUp()
	for i := range parts {
		if parts[i].Failed() || parts[i].Len() > 0 {
			in.Fail()
		}
	}
	if err := in.Close("segment of history"); err != nil {
		return nil, err
	}
	return ops, nil
}
