package feed

import (
	"cmp"
	"iter"
	"slices"
	"sync"
	"unsafe"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
)

// An index finds one commit's entries by chunk. The first subscriber that needs it
// builds it, and the others share it.
type index struct {
	once   sync.Once
	places []place // sorted
	err    error
	bytes  int64 // that the feed has counted for it; guarded by the feed's lock
}

// A place is where in a record the entry for a chunk starts.
type place struct {
	x, z, y int32
	offset  uint32
}

func (p place) compare(q place) int {
	switch {
	case p.x != q.x:
		return cmp.Compare(p.x, q.x)
	case p.z != q.z:
		return cmp.Compare(p.z, q.z)
	}
	return cmp.Compare(p.y, q.y)
}

// Touching yields, in order, some entries of a commit's record, among them all those
// for chunks that the spans touch. An error ends it.
func (f *Feed) Touching(commit uint64, rec journal.Record, spans []space.Span) iter.Seq2[journal.Entry, error] {
	const worthIndexing = 256
	if len(rec) < worthIndexing {
		return rec.Entries()
	}
	return func(yield func(journal.Entry, error) bool) {
		places, err := f.placesOf(commit, rec)
		if err != nil {
			yield(journal.Entry{}, err)
			return
		}
		var offsets []uint32
		for _, span := range spans {
			low, high := span.Corners()
			offsets = appendWithin(offsets, places, low, high)
		}
		slices.Sort(offsets)
		for _, offset := range slices.Compact(offsets) {
			if e, _, err := rec[offset:].Cut(); !yield(e, err) {
				return
			}
		}
	}
}

// placesOf returns the index of a commit. Building it holds up no writer.
func (f *Feed) placesOf(commit uint64, rec journal.Record) ([]place, error) {
	f.mu.Lock()
	ix := f.indexes[commit]
	if ix == nil {
		if ix = new(index); commit > f.forgotten() {
			f.indexes[commit] = ix
		}
	}
	f.mu.Unlock()
	ix.once.Do(func() {
		ix.places, ix.err = findPlaces(rec)
		f.mu.Lock()
		defer f.mu.Unlock()
		if commit > f.forgotten() {
			const overhead = 128
			ix.bytes = overhead + int64(cap(ix.places))*int64(unsafe.Sizeof(place{}))
			f.bytes += ix.bytes
		}
	})
	return ix.places, ix.err
}

func findPlaces(rec journal.Record) (places []place, _ error) {
	for rest := rec; len(rest) > 0; {
		e, after, err := rest.Cut()
		if err != nil {
			return nil, err
		}
		if e.Key.Kind().Spatial() {
			p := e.Key.Pos()
			places = append(places, place{int32(p.X), int32(p.Z), int32(p.Y), uint32(len(rec) - len(rest))})
		}
		rest = after
	}
	slices.SortFunc(places, place.compare)
	return slices.Clone(places), nil // without spare capacity
}

// appendWithin appends the offsets of the places from the chunk low to the chunk high,
// inclusive on each axis.
func appendWithin(offsets []uint32, places []place, low, high chunk.Pos) []uint32 {
	seek := func(x, z int) {
		i, _ := slices.BinarySearchFunc(places, place{x: int32(x), z: int32(z), y: int32(low.Y)}, place.compare)
		places = places[i:]
	}
	for seek(low.X, low.Z); len(places) > 0 && int(places[0].x) <= high.X; {
		switch x, z, y := int(places[0].x), int(places[0].z), int(places[0].y); {
		case z > high.Z:
			seek(x+1, low.Z)
		case z < low.Z || y < low.Y:
			seek(x, max(z, low.Z))
		case y > high.Y:
			seek(x, z+1)
		default:
			offsets, places = append(offsets, places[0].offset), places[1:]
		}
	}
	return offsets
}
