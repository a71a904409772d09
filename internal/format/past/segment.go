package past

import (
	"encoding/binary"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/compress"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A Segment is consecutive ops of one subject, and never only part of a commit's.
type Segment struct {
	Count  int    // of its ops
	Last   uint64 // the commit of the last
	packed []byte
}

// maxSegmentBytes is above what settling ever puts in a segment, before compression.
const maxSegmentBytes = item.MaxHistoryBytes

// EncodeSegment returns the segment of some ops, of which there is at least one.
func EncodeSegment(ops []Op) item.Bytes {
	var actors, origins []byte
	var parts [5][]byte
	w := opWriter{columns: columns[[]byte]{&parts[0], &parts[1], &parts[2], &parts[3], &parts[4]}}
	numbers := map[string]int{}
	var last Origin
	for rest := ops; len(rest) > 0; {
		origin, count := rest[0].Origin, 0
		for ; count < len(rest) && (rest[count].Origin == origin || *rest[count].Origin == *origin); count++ {
			w.write(&rest[count])
		}
		actor, known := numbers[origin.Actor]
		if !known {
			actor, actors = len(numbers), wire.AppendBytes(actors, origin.Actor)
			numbers[origin.Actor] = actor
		}
		origins = binary.AppendVarint(binary.AppendUvarint(origins, origin.Commit-last.Commit), origin.Time-last.Time)
		origins = binary.AppendUvarint(binary.AppendUvarint(origins, uint64(actor)), uint64(count))
		last, rest = *origin, rest[count:]
	}
	raw := wire.AppendBytes(wire.AppendBytes(nil, actors), origins)
	for _, part := range parts {
		raw = wire.AppendBytes(raw, part)
	}
	header := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(ops))), last.Commit)
	return slices.Clone(compress.Pack(header, raw, compress.Fast))
}

// ParseSegment reads the header of a segment.
func ParseSegment(data item.Bytes) (Segment, error) {
	r := wire.NewReader(data)
	s := Segment{Count: r.Int(maxSegmentBytes), Last: r.Uvarint(), packed: r.Rest()}
	if s.Count == 0 {
		r.Fail()
	}
	return s, r.Close("segment of history")
}

// Ops decodes the ops of a subject's segment, oldest first.
func (s Segment) Ops(subject item.Key) ([]Op, error) {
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

	const leastOriginBytes = 4
	ops, all := make([]Op, 0, s.Count), make([]Origin, 0, origins.Len()/leastOriginBytes+1)
	for last := (Origin{}); origins.Len() > 0; {
		last = Origin{last.Commit + origins.Uvarint(), last.Time + origins.Varint(), actors[origins.Int(len(actors)-1)]}
		all = append(all, last)
		for range origins.Int(r.types.Len()) {
			ops = appendOp(ops, Op{Origin: &all[len(all)-1]})
			op := &ops[len(ops)-1]
			if r.read(r.types.Byte(), op); !fits(subject, op.Type) || last.Commit > s.Last {
				in.Fail()
			}
		}
	}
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
