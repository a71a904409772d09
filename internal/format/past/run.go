package past

import (
	"cmp"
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
	var data, seconds, subjects, keys []byte
	for _, n := range [...]uint64{r.After, r.Last, uint64(r.Bytes), uint64(r.FirstTime())} {
		data = binary.AppendUvarint(data, n)
	}
	// Times and commits each compress better on their own.
	var commits []byte
	last := Second{r.FirstTime(), r.After}
	for _, s := range r.Seconds {
		seconds, commits = binary.AppendUvarint(seconds, uint64(s.Time-last.Time)), binary.AppendUvarint(commits, s.Commit-last.Commit)
		last = s
	}
	for _, actor := range slices.Sorted(maps.Keys(r.Subjects)) {
		keys = keys[:0]
		for _, subject := range r.Subjects[actor] {
			keys = subject.AppendCompact(keys)
		}
		subjects = wire.AppendBytes(wire.AppendBytes(subjects, actor), keys)
	}
	for _, part := range [...][]byte{seconds, commits, subjects} {
		data = wire.AppendBytes(data, compress.Pack(nil, part, compress.Fast))
	}
	return slices.Clone(data)
}

// A StoredRun is a [Run] whose parts are decoded only when they are wanted.
type StoredRun struct {
	After, Last              uint64
	Bytes, FirstTime         int64
	times, commits, subjects []byte // packed
}

const runName = "run of history"

// ParseRun reads the header of a run.
func ParseRun(data item.Bytes) (StoredRun, error) {
	in := wire.NewReader(data)
	r := StoredRun{in.Uvarint(), in.Uvarint(), int64(in.Uvarint()), int64(in.Uvarint()), in.Bytes(), in.Bytes(), in.Bytes()}
	return r, in.Close(runName)
}

func unpack(packed []byte) (*wire.Reader, error) {
	raw, err := compress.Unpack(nil, packed, maxSegmentBytes)
	return wire.NewReader(raw), err
}

// Seconds decodes [Run.Seconds].
func (r StoredRun) Seconds() ([]Second, error) {
	times, timesErr := unpack(r.times)
	commits, err := unpack(r.commits)
	var seconds []Second
	for last := (Second{r.FirstTime, r.After}); times.Len() > 0 && !commits.Failed(); {
		last = Second{last.Time + int64(times.Uvarint()), last.Commit + commits.Uvarint()}
		seconds = append(seconds, last)
	}
	if len(seconds) == 0 || seconds[0].Time != r.FirstTime {
		times.Fail()
	}
	return seconds, cmp.Or(timesErr, err, times.Close(runName), commits.Close(runName))
}

// Subjects decodes [Run.Subjects]: only those of one actor, unless that is empty.
func (r StoredRun) Subjects(actor string) (map[string][]item.Key, error) {
	in, err := unpack(r.subjects)
	subjects := map[string][]item.Key{}
	for in.Len() > 0 {
		name, keys := in.Bytes(), wire.NewReader(in.Bytes())
		if actor != "" && string(name) != actor {
			continue
		}
		var list []item.Key
		for keys.Len() > 0 {
			list = append(list, item.ReadCompactKey(keys))
		}
		subjects[string(name)], err = list, cmp.Or(err, keys.Close(runName))
	}
	return subjects, cmp.Or(err, in.Close(runName))
}

// DecodeRun is the reverse of [Run.Encode].
func DecodeRun(data item.Bytes) (*Run, error) {
	stored, err := ParseRun(data)
	r := &Run{After: stored.After, Last: stored.Last, Bytes: stored.Bytes}
	if err == nil {
		r.Seconds, err = stored.Seconds()
	}
	if err == nil {
		r.Subjects, err = stored.Subjects("")
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}
