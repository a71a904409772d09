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
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/region"
)

// A Kind is a type of item. Its number is stored.
type Kind uint8

// The kinds, each with the type of its value.
const (
	Dimensions  Kind = iota // the one table of them, first so that a reader of all items knows their shapes: *DimensionTable
	Cells                   // of a chunk: *chunk.Chunk
	Components              // of a chunk: *components.Set
	Heights                 // of a column of chunks, at y 0: *heights.Patch
	Record                  // by name: Raw
	Blocks                  // the one block table: *schema.BlockTable
	StoredIDs               // the one set of ids ever stored: *idset.Set
	Migration               // one that has been applied, by name: Raw
	HistoryTail             // the one list of what recent commits changed: *tail.List
	History                 // any other part of the history, by a name that package past defines: Bytes
	endOfKinds
)

// Spatial reports whether items of the kind have a position rather than a name.
func (k Kind) Spatial() bool { return k >= Cells && k <= Heights }

// Historic reports whether items of the kind are part of the history, and not of the world.
func (k Kind) Historic() bool { return k == HistoryTail || k == History }

// A Key names an item. Keys sort by kind; then by name, or by dimension, region
// x, region z, blob, column and falling y. So a column of chunks is one range, read from
// the top down, and so is a column of regions. The zero Key is below all others.
type Key struct {
	region uint64 // kind, dimension, and 24 bits each of region x and z
	place  uint64 // the column in the region, and then 32 bits of depth
	name   string
}

const (
	regionBias = 1 << 23
	regionMask = 1<<24 - 1
	// A region has 64 columns: the part, then the top two bits of the slot.
	columnsPerRegion = region.Chunks * region.Chunks
)

// At returns the key of a spatial item, whose position is wrapped and in range.
func (d Dimension) At(kind Kind, p chunk.Pos) Key {
	// This is on the way to every peek, so it spells out the inverse of Place.Chunk.
	x, z := uint8(p.X), uint8(p.Z)
	return Key{region: d.regionOf(kind, p.X>>3, p.Z>>3), place: placeOf(x&6<<3|z&6<<1|x&1<<1|z&1, p.Y)}
}

// Above returns the key of the heights over a chunk.
func (d Dimension) Above(p chunk.Pos) Key { return d.At(Heights, chunk.Pos{X: p.X, Z: p.Z}) }

// Sibling returns the key of another spatial kind for the same chunk: for Heights,
// those over it.
func (k Key) Sibling(kind Kind) Key {
	if k.region = k.region&^(0xFF<<56) | uint64(kind)<<56; kind == Heights {
		k.place = placeOf(k.column(), 0)
	}
	return k
}

// Column returns the least and the greatest key of a spatial kind in k's column of chunks.
func (k Key) Column(kind Kind) (top, bottom Key) {
	top = k.Sibling(kind)
	top.place &^= math.MaxUint32
	return top, Key{region: top.region, place: placeOf(k.column(), math.MinInt32/chunk.Size)}
}

// Named returns the key of an item that is not spatial. The names of the block table
// and of the stored ids are empty.
func Named(kind Kind, name string) Key { return Key{region: uint64(kind) << 56, name: name} }

func (d Dimension) regionOf(kind Kind, x, z int) uint64 {
	return uint64(kind)<<56 | uint64(d)<<48 | uint64(x+regionBias)&regionMask<<24 | uint64(z+regionBias)&regionMask
}

func placeOf(column uint8, y int) uint64 { return uint64(column)<<32 | uint64(math.MaxInt32-uint32(y)) }

func (k Key) column() uint8 { return uint8(k.place >> 32) }

// Kind returns the item's kind.
func (k Key) Kind() Kind { return Kind(k.region >> 56) }

// Dimension returns the dimension of a spatial item, and [Main] for any other.
func (k Key) Dimension() Dimension { return Dimension(k.region >> 48) }

// Name returns the name of an item that is not spatial.
func (k Key) Name() string { return k.name }

// Place returns where in its region a spatial item is.
func (k Key) Place() Place {
	y := int(int32(math.MaxInt32 - uint32(k.place)))
	return Place{
		Region: region.Pos{X: int(k.region>>24&regionMask) - regionBias, Y: y >> 3, Z: int(k.region&regionMask) - regionBias},
		Part:   k.column() >> 2,
		Slot:   k.column()&3<<3 | uint8(y&7),
	}
}

// Pos returns the position of a spatial item.
func (k Key) Pos() chunk.Pos { return k.Place().Chunk() }

// Compare orders keys as their binary forms are ordered.
func (k Key) Compare(o Key) int {
	switch {
	case k.region != o.region:
		return cmp.Compare(k.region, o.region)
	case k.place != o.place:
		return cmp.Compare(k.place, o.place)
	}
	return strings.Compare(k.name, o.name)
}

// Next returns a key above k, with no item's between the two.
func (k Key) Next() Key {
	if k.Kind().Spatial() {
		k.place++ // the depth cannot overflow: chunk coordinates have 27 bits
	} else {
		k.name += "\x00"
	}
	return k
}

var seed = maphash.MakeSeed()

// Hash returns a hash whose high bits are the best.
func (k Key) Hash() uint64 {
	h := k.region
	if k.name != "" {
		h ^= maphash.String(seed, k.name)
	}
	const golden = 0x9E3779B97F4A7C15
	h *= golden
	return (h ^ h>>32 ^ k.place) * golden
}

// Append appends the binary form of k.
func (k Key) Append(dst []byte) []byte {
	if !k.Kind().Spatial() {
		return append(append(dst, byte(k.Kind())), k.name...)
	}
	dst = append(binary.BigEndian.AppendUint64(dst, k.region), k.column())
	return binary.BigEndian.AppendUint32(dst, uint32(k.place))
}

// ParseKey decodes the binary form of a key, if it is one that an item can have.
func ParseKey(b []byte) (k Key, ok bool) {
	switch {
	case len(b) == 0:
		return Key{}, false
	case !Kind(b[0]).Spatial():
		k = Named(Kind(b[0]), string(b[1:]))
	case len(b) != 13:
		return Key{}, false
	default:
		k = Key{region: binary.BigEndian.Uint64(b), place: uint64(b[8])<<32 | uint64(binary.BigEndian.Uint32(b[9:]))}
	}
	return k, k.Valid()
}

// AppendCompact appends a form of k that is shorter, but does not sort.
func (k Key) AppendCompact(dst []byte) []byte {
	if dst = append(dst, byte(k.Kind())); !k.Kind().Spatial() {
		return wire.AppendBytes(dst, k.name)
	}
	p := k.Pos()
	return binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(append(dst, byte(k.Dimension())), int64(p.X)), int64(p.Y)), int64(p.Z))
}

// ReadCompactKey is the reverse of [Key.AppendCompact]. It fails r if no item can have the key.
func ReadCompactKey(r *wire.Reader) (k Key) {
	if kind := Kind(r.Byte()); kind.Spatial() {
		d := Dimension(r.Byte())
		p := chunk.Pos{X: int(r.Varint()), Y: int(r.Varint()), Z: int(r.Varint())}
		if k = d.At(kind, p); k.Pos() != p {
			r.Fail()
		}
	} else {
		k = Named(kind, string(r.Bytes()))
	}
	if !k.Valid() {
		r.Fail()
	}
	return k
}

// ValidKey reports whether [ParseKey] accepts b. It allocates nothing.
func ValidKey(b []byte) bool {
	if len(b) > 0 && !Kind(b[0]).Spatial() {
		return allowsName(Kind(b[0]), b[1:])
	}
	_, ok := ParseKey(b)
	return ok
}

// Valid reports whether an item can have this key.
func (k Key) Valid() bool {
	if !k.Kind().Spatial() {
		return allowsName(k.Kind(), k.name)
	}
	y := k.Pos().Y
	return k.column() < columnsPerRegion && y >= math.MinInt32/chunk.Size && y <= math.MaxInt32/chunk.Size &&
		(k.Kind() != Heights || y == 0)
}

// maxHistoryName has room for a record's key with every byte escaped.
const maxHistoryName = 2*components.MaxNameBytes + 16

func allowsName[T string | []byte](kind Kind, name T) bool {
	switch length := len(name); kind {
	case Dimensions:
		return string(name) == DimensionsKey.name
	case Record, Migration:
		return length > 0 && length <= components.MaxNameBytes
	case History:
		return length > 0 && length <= maxHistoryName
	case Blocks, StoredIDs, HistoryTail:
		return length == 0
	}
	return false
}

// String says, for people, what the key names.
func (k Key) String() string {
	if d := k.Dimension(); d != Main {
		return fmt.Sprintf("%v in dimension %d", Main.At(k.Kind(), k.Pos()), d)
	}
	switch k.Kind() {
	case Dimensions:
		return "table of dimensions"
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
	case HistoryTail, History:
		return "history"
	case Migration:
		return fmt.Sprintf("migration %q", k.name)
	}
	return fmt.Sprintf("item of kind %d", k.Kind())
}
