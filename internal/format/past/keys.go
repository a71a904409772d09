package past

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/voxeldb/voxeldb/internal/format/item"
)

// The first byte of a name of kind [item.History] says what it is.
const (
	segmentPrefix = "e"
	runPrefix     = "r"
	stateName     = "s"
)

// The keys of the items that there is only one of.
var (
	StateKey = item.Named(item.History, stateName)
	TailKey  = item.Named(item.HistoryTail, "")
)

// Segments is the keys of all segments, and Runs those of all runs.
var (
	Segments = item.WithPrefix(item.History, segmentPrefix)
	Runs     = item.WithPrefix(item.History, runPrefix)
)

// RunKey returns the key of the run with a number.
func RunKey(number uint64) item.Key {
	return item.Named(item.History, string(binary.BigEndian.AppendUint64([]byte(runPrefix), number)))
}

// A zero byte in a subject's name is escaped, so that the end of the name sorts first.
const escapedZero, endOfName = "\x00\x01", "\x00\x00"

func prefixOf(subject item.Key) string {
	if subject.Kind().Spatial() {
		return string(subject.Append([]byte(segmentPrefix)))
	}
	return segmentPrefix + string([]byte{byte(subject.Kind())}) + strings.ReplaceAll(subject.Name(), "\x00", escapedZero) + endOfName
}

// SegmentKey returns the key of the segment of a subject that has no op before the commit
// first. Segments sort by subject, and then from the newest.
func SegmentKey(subject item.Key, first uint64) item.Key {
	return item.Named(item.History, prefixOf(subject)+string(binary.BigEndian.AppendUint64(nil, ^first)))
}

// SegmentsOf returns the keys of a subject's segments that may have ops up to a commit.
func SegmentsOf(subject item.Key, through uint64) item.Range {
	return item.WithPrefix(item.History, prefixOf(subject)).From(SegmentKey(subject, through))
}

// SegmentsFrom returns the keys of the segments of a subject and of all later ones.
func SegmentsFrom(subject item.Key) item.Range {
	return Segments.From(SegmentKey(subject, math.MaxUint64))
}

// FirstOf returns the commit in the key of a segment.
func FirstOf(k item.Key) uint64 {
	const commitBytes = 8
	if name := k.Name(); len(name) > commitBytes {
		return ^binary.BigEndian.Uint64([]byte(name[len(name)-commitBytes:]))
	}
	return 0
}

// SubjectOf returns the subject in the key of a segment, if that is what k is.
func SubjectOf(k item.Key) (subject item.Key, ok bool) {
	const commitBytes = 8
	name, ok := strings.CutPrefix(k.Name(), segmentPrefix)
	if !ok || len(name) <= commitBytes {
		return subject, false
	}
	if name = name[:len(name)-commitBytes]; !item.Kind(name[0]).Spatial() {
		name = name[:1] + strings.ReplaceAll(strings.TrimSuffix(name[1:], endOfName), escapedZero, "\x00")
	}
	subject, ok = item.ParseKey([]byte(name))
	return subject, ok && SegmentKey(subject, FirstOf(k)) == k
}
