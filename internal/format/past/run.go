package past

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/compress"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A Run describes a span of commits whose ops are in segments. Runs are numbered in
// order, and history expires a run at a time.
type Run struct {
	After, Last uint64 // it covers the commits in (After, Last]
	Bytes       int64  // that its ops added to the segments
	// Seconds has the first commit of each second in which any recorded ops. It is not empty.
	Seconds []Second
	// Subjects has, for each actor, the sorted subjects in which the actor made an op or had one undone.
	Subjects map[string][]item.Key
}

// A Second is a time, and its first commit.
type Second struct {
	Time   int64
	Commit uint64
}

// FirstTime returns the time of the first commit.
func (r *Run) FirstTime() int64 { return r.Seconds[0].Time }

// LastTime returns the time of the last commit.
func (r *Run) LastTime() int64 { return r.Seconds[len(r.Seconds)-1].Time }

// AllSubjects returns the subjects of every actor, in order.
func (r *Run) AllSubjects() []item.Key {
	return SortedSet(slices.Concat(slices.Collect(maps.Values(r.Subjects))...))
}

// SortedSet sorts keys, and removes repeats.
func SortedSet(keys []item.Key) []item.Key {
	slices.SortFunc(keys, item.Key.Compare)
	return slices.Compact(keys)
}

// Encode returns the stored form of r.
func (r *Run) Encode() item.Bytes {
	var raw []byte
	for _, n := range [...]uint64{r.After, r.Last, uint64(r.Bytes), uint64(len(r.Seconds))} {
		raw = binary.AppendUvarint(raw, n)
	}
	var last Second
	for _, s := range r.Seconds {
		raw, last = binary.AppendUvarint(binary.AppendVarint(raw, s.Time-last.Time), s.Commit-last.Commit), s
	}
	for _, actor := range slices.Sorted(maps.Keys(r.Subjects)) {
		raw = binary.AppendUvarint(wire.AppendBytes(raw, actor), uint64(len(r.Subjects[actor])))
		for _, subject := range r.Subjects[actor] {
			raw = subject.AppendCompact(raw)
		}
	}
	return slices.Clone(compress.Pack(nil, raw, compress.Fast))
}

// DecodeRun is the reverse of [Run.Encode].
func DecodeRun(data item.Bytes) (*Run, error) {
	raw, err := compress.Unpack(nil, data, maxSegmentBytes)
	if err != nil {
		return nil, err
	}
	in := wire.NewReader(raw)
	r := &Run{After: in.Uvarint(), Last: in.Uvarint(), Bytes: int64(in.Uvarint()), Subjects: map[string][]item.Key{}}
	var last Second
	for range in.Int(in.Len() / 2) {
		last = Second{last.Time + in.Varint(), last.Commit + in.Uvarint()}
		r.Seconds = append(r.Seconds, last)
	}
	for in.Len() > 0 {
		actor := string(in.Bytes())
		subjects := make([]item.Key, in.Int(in.Len()/2))
		for i := range subjects {
			subjects[i] = item.ReadCompactKey(in)
		}
		r.Subjects[actor] = subjects
	}
	if len(r.Seconds) == 0 {
		in.Fail()
	}
	return r, in.Close("run of history")
}
