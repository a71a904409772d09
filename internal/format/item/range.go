package item

import (
	"iter"
	"strings"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/ordered"
	"github.com/voxeldb/voxeldb/region"
)

// A Range is a set of keys. It returns its first key that is not below from, so
// that a scan can skip what it does not want.
type Range func(from Key) (first Key, ok bool)

// All is every key.
func All(from Key) (Key, bool) { return from, from.Kind() < endOfKinds }

// OfKind returns the keys of one kind, in every dimension.
func OfKind(kind Kind) Range { return WithPrefix(kind, "") }

// WithPrefix returns the keys of a kind whose names start with prefix.
func WithPrefix(kind Kind, prefix string) Range {
	first := Named(kind, prefix)
	return func(from Key) (Key, bool) {
		if from.Compare(first) < 0 {
			return first, true
		}
		return from, from.Kind() == kind && strings.HasPrefix(from.name, prefix)
	}
}

// OfKind returns the keys of a spatial kind in d.
func (d Dimension) OfKind(kind Kind) Range {
	first := Key{region: d.regionOf(kind, -regionBias, -regionBias)}
	return func(from Key) (Key, bool) {
		if from.Compare(first) < 0 {
			return first, true
		}
		return from, from.Kind() == kind && from.Dimension() == d
	}
}

// Within returns the keys of a spatial kind from the chunk low to the chunk
// high, inclusive on each axis.
func (d Dimension) Within(kind Kind, low, high chunk.Pos) Range {
	if kind == Heights {
		low.Y, high.Y = 0, 0
	}
	first, last := region.Of(low), region.Of(high)
	top := func(x, z int, column uint8) Key {
		return Key{region: d.regionOf(kind, x, z), place: placeOf(column, high.Y)}
	}
	return func(k Key) (Key, bool) {
		if start := top(first.X, first.Z, 0); k.Compare(start) < 0 {
			k = start
		}
		for k.Kind() == kind && k.Dimension() == d {
			place := k.Place()
			r, p, column := place.Region, place.Chunk(), k.column()
			inColumn := low.X <= p.X && p.X <= high.X && low.Z <= p.Z && p.Z <= high.Z
			switch {
			case r.X > last.X:
				return Key{}, false
			case r.Z < first.Z:
				k = top(r.X, first.Z, 0)
			case r.Z <= last.Z && inColumn && p.Y > high.Y:
				k = top(r.X, r.Z, column)
			case r.Z <= last.Z && inColumn && p.Y >= low.Y:
				return k, true
			case r.Z <= last.Z && column+1 < columnsPerRegion:
				k = top(r.X, r.Z, column+1)
			case r.Z < last.Z:
				k = top(r.X, r.Z+1, 0)
			case r.X < last.X:
				k = top(r.X+1, first.Z, 0)
			default:
				return Key{}, false
			}
		}
		return Key{}, false
	}
}

// Union returns the keys that are in any of ranges.
func Union(ranges []Range) Range {
	return func(from Key) (first Key, ok bool) {
		for _, r := range ranges {
			if k, found := r(from); found && (!ok || k.Compare(first) < 0) {
				first, ok = k, true
			}
		}
		return first, ok
	}
}

// From returns the keys of r that are not below start.
func (r Range) From(start Key) Range {
	return func(from Key) (Key, bool) {
		if from.Compare(start) < 0 {
			from = start
		}
		return r(from)
	}
}

// Between returns the keys from first to last, inclusive.
func Between(first, last Key) Range {
	return Range(func(from Key) (Key, bool) { return from, from.Compare(last) <= 0 }).From(first)
}

// World is every key but those of the history.
func World(from Key) (Key, bool) { return from, from.Kind() < HistoryTail }

// Has reports whether k is in r.
func (r Range) Has(k Key) bool {
	first, ok := r(k)
	return ok && first == k
}

// Select yields the keys of set that are in r, starting at from.
func (r Range) Select(set *ordered.Set[Key], from Key) iter.Seq[Key] {
	return func(yield func(Key) bool) {
		want, ok := r(from)
		for skipped := true; ok && skipped; {
			skipped = false
			for k := range set.From(want) {
				if want, ok = r(k); !ok || want != k {
					skipped = true
					break
				}
				if !yield(k) {
					return
				}
			}
		}
	}
}
