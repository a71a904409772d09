package chunk

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/voxeldb/voxeldb/voxel"
)

// everyByte spreads one byte over a word.
const everyByte = 0x0101010101010101

// A layer has a byte for each of the 32×32 cells at one y. Chunks share layers,
// and copy one before they change it.
type layer [area]uint8

// uniformLayers has the layer that repeats each byte. Every chunk shares them.
var uniformLayers [256]layer

func init() {
	for b := range uniformLayers {
		fill(uniformLayers[b][:], uint8(b))
	}
}

// uniform reports whether l is one of uniformLayers.
func (l *layer) uniform() bool { return l == &uniformLayers[l[0]] }

func (l *layer) clone() *layer { return (*layer)(bytes.Clone(l[:])) }

// kept returns a layer with the bytes of l, which is scratch space.
func (l *layer) kept() *layer {
	if uniform := &uniformLayers[l[0]]; *l == *uniform {
		return uniform
	}
	return l.clone()
}

// run returns how many times byte i repeats.
func (l *layer) run(i int) int {
	if l.uniform() {
		return area - i
	}
	end := i + 1
	for ; end+8 <= area; end += 8 {
		if diff := binary.LittleEndian.Uint64(l[end:]) ^ uint64(l[i])*everyByte; diff != 0 {
			return end + bits.TrailingZeros64(diff)/8 - i
		}
	}
	for end < area && l[end] == l[i] {
		end++
	}
	return end - i
}

// put replaces one of c's layers, and keeps the count of those that take memory.
func (c *Chunk) put(slot **layer, l *layer) {
	if !(*slot).uniform() {
		c.mixed--
	}
	if *slot = l; !l.uniform() {
		c.mixed++
	}
}

// own makes the layers at y safe to change in place.
func (c *Chunk) own(y int) {
	if c.owned&(1<<y) != 0 {
		return
	}
	c.put(&c.low[y], c.low[y].clone())
	if c.wide != nil {
		c.put(&c.wide.high[y], c.wide.high[y].clone())
	}
	c.owned |= 1 << y
}

func fill[T uint8 | uint16 | voxel.Cell](s []T, v T) {
	const worthCopying = 32
	for i := range s[:min(len(s), worthCopying)] {
		s[i] = v
	}
	for n := worthCopying; n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}
