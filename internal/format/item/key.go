// Package item names and encodes the things that a world is made of. The cache,
// the journal and the index treat them all alike: a value under a key, stamped
// with the commit that last changed it.
package item

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"math"
	"strings"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/region"
)

// A Kind is a type of item. Its number is stored.
type Kind uint8

// The kinds, each with the type of its value.
const (
	Cells      Kind = 1 + iota // of a chunk: *chunk.Chunk
	Components                 // of a chunk: *components.Set
	Heights                    // of a column of chunks, at y 0: *heights.Patch
	Record                     // by name: Raw
	Blocks                     // the one block table: *schema.BlockTable
	StoredIDs                  // the one set of ids ever stored: *idset.Set
	Migration                  // one that has been applied, by name: Raw
	endOfKinds
)

// Spatial reports whether items of the kind have a position rather than a name.
func (k Kind) Spatial() bool { return k >= Cells && k <= Heights }

// A Key names an item. Keys sort by kind; then by name, or by region x, region
// z, blob, column and falling y. So a column of chunks is one range, read from
// the top down, and so is a column of regions. The zero Key is below all others.
type Key struct {
	column uint64 // kind, 24 bits each of region x and z, 8 of place in the region
	depth  uint32
	name   string
}

const (
	regionBias = 1 << 23
	regionMask = 1<<24 - 1
	// A region has 64 columns: the part, then the top two bits of the slot.
	columnsPerRegion = region.Chunks * region.Chunks
)

// At returns the key of a spatial item, whose position is wrapped and in range.
func At(kind Kind, p chunk.Pos) Key {
	// This is on the way to every peek, so it spells out the inverse of Place.Chunk.
	x, z := uint8(p.X), uint8(p.Z)
	return Key{column: columnOf(kind, p.X>>3, p.Z>>3, x&6<<3|z&6<<1|x&1<<1|z&1), depth: depthOf(p.Y)}
}

// Above returns the key of the heights over a chunk.
func Above(p chunk.Pos) Key { return At(Heights, chunk.Pos{X: p.X, Z: p.Z}) }

// Sibling returns the key of another spatial kind for the same chunk: for Heights,
// those over it.
func (k Key) Sibling(kind Kind) Key {
	if k.column = k.column&^(0xFF<<56) | uint64(kind)<<56; kind == Heights {
		k.depth = depthOf(0)
	}
	return k
}

// Named returns the key of an item that is not spatial. The name of the only
// item of its kind is empty.
func Named(kind Kind, name string) Key { return Key{column: uint64(kind) << 56, name: name} }

func columnOf(kind Kind, regionX, regionZ int, column uint8) uint64 {
	return uint64(kind)<<56 | uint64(regionX+regionBias)&regionMask<<32 | uint64(regionZ+regionBias)&regionMask<<8 | uint64(column)
}

func depthOf(y int) uint32 { return math.MaxInt32 - uint32(y) }

// Kind returns the item's kind.
func (k Key) Kind() Kind { return Kind(k.column >> 56) }

// Name returns the name of an item that is not spatial.
func (k Key) Name() string { return k.name }

// Place returns where in its region a spatial item is.
func (k Key) Place() Place {
	y := int(int32(math.MaxInt32 - k.depth))
	return Place{
		Region: region.Pos{X: int(k.column>>32&regionMask) - regionBias, Y: y >> 3, Z: int(k.column>>8&regionMask) - regionBias},
		Part:   uint8(k.column) >> 2,
		Slot:   uint8(k.column)&3<<3 | uint8(y&7),
	}
}

// Pos returns the position of a spatial item.
func (k Key) Pos() chunk.Pos { return k.Place().Chunk() }

// Compare orders keys as their binary forms are ordered.
func (k Key) Compare(o Key) int {
	switch {
	case k.column != o.column:
		return cmp.Compare(k.column, o.column)
	case k.depth != o.depth:
		return cmp.Compare(k.depth, o.depth)
	}
	return strings.Compare(k.name, o.name)
}

// Next returns a key above k, with no item's between the two.
func (k Key) Next() Key {
	if k.Kind().Spatial() {
		k.depth++ // cannot overflow: chunk coordinates have 27 bits
	} else {
		k.name += "\x00"
	}
	return k
}

var seed = maphash.MakeSeed()

// Hash returns a hash whose high bits are the best.
func (k Key) Hash() uint64 {
	h := k.column
	if k.name != "" {
		h ^= maphash.String(seed, k.name)
	}
	const golden = 0x9E3779B97F4A7C15
	h *= golden
	return (h ^ h>>32 ^ uint64(k.depth)) * golden
}

// dimension leads every position. There is only one so far.
const dimension = 0

// Append appends the binary form of k.
func (k Key) Append(dst []byte) []byte {
	if dst = append(dst, byte(k.Kind())); !k.Kind().Spatial() {
		return append(dst, k.name...)
	}
	dst = binary.BigEndian.AppendUint64(dst, k.column&^(0xFF<<56)|dimension<<56)
	return binary.BigEndian.AppendUint32(dst, k.depth)
}

// ParseKey decodes the binary form of a key, if it is one that an item can have.
func ParseKey(b []byte) (k Key, ok bool) {
	switch {
	case len(b) == 0:
		return Key{}, false
	case !Kind(b[0]).Spatial():
		k = Named(Kind(b[0]), string(b[1:]))
	case len(b) != 13 || b[1] != dimension:
		return Key{}, false
	default:
		k = Key{column: uint64(b[0])<<56 | binary.BigEndian.Uint64(b[1:]), depth: binary.BigEndian.Uint32(b[9:])}
	}
	return k, k.Valid()
}

// ValidKey reports whether [ParseKey] accepts b. It allocates nothing.
func ValidKey(b []byte) bool {
	if len(b) > 0 && !Kind(b[0]).Spatial() {
		return Kind(b[0]).allowsName(len(b) - 1)
	}
	_, ok := ParseKey(b)
	return ok
}

// Valid reports whether an item can have this key.
func (k Key) Valid() bool {
	if !k.Kind().Spatial() {
		return k.Kind().allowsName(len(k.name))
	}
	y := k.Pos().Y
	return uint8(k.column) < columnsPerRegion && y >= math.MinInt32/chunk.Size && y <= math.MaxInt32/chunk.Size &&
		(k.Kind() != Heights || y == 0)
}

func (k Kind) allowsName(length int) bool {
	switch k {
	case Record, Migration:
		return length > 0 && length <= components.MaxNameBytes
	case Blocks, StoredIDs:
		return length == 0
	}
	return false
}

// String says, for people, what the key names.
func (k Key) String() string {
	switch k.Kind() {
	case Cells:
		return "chunk " + k.Pos().String()
	case Components:
		return "components of chunk " + k.Pos().String()
	case Heights:
		return fmt.Sprintf("heightmap over chunks (%d,*,%d)", k.Pos().X, k.Pos().Z)
	case Record:
		return fmt.Sprintf("record %q", k.name)
	case Blocks:
		return "block table"
	case StoredIDs:
		return "set of stored block ids"
	case Migration:
		return fmt.Sprintf("migration %q", k.name)
	}
	return fmt.Sprintf("item of kind %d", k.Kind())
}
