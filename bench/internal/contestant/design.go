package contestant

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

// A design is a peer: cubes of cells, each encoded alone and kept under a key.
type design struct {
	shift  uint // a cube is 1<<shift cells wide
	key    func(x, y, z int) key
	pack   func(cells []voxel.Cell) cube
	decode func(blob []byte) (cube, error) // keeps no reference to blob
	open   func(dir string, o Options) (engine, error)
}

// A cube is decoded cells, numbered x fastest, then z, then y.
type cube interface {
	set(i int, c voxel.Cell)
	unpack(dst []voxel.Cell)
	encode() []byte
	bytes() int64 // of memory
}

// An engine keeps blobs. Its get and scan are safe for concurrent use.
type engine interface {
	get(k key) ([]byte, error)
	// scan visits the keys from first to last. A blob is valid only during its visit.
	scan(first, last key, visit func(key, []byte) error) error
	// put is given rows in key order, and returns once they are on disk.
	put(rows []row) error
	settle() error
	close() error
}

type row struct {
	key  key
	blob []byte
}

// A key orders positions by x, then z, then y.
type key int64

const (
	keyBits = 18 // for each axis
	keyBias = 1 << (keyBits - 1)
)

func keyOf(x, y, z int) key {
	return key(x+keyBias)<<(2*keyBits) | key(z+keyBias)<<keyBits | key(y+keyBias)
}

func (k key) position() (x, y, z int) {
	axis := func(n int) int { return int(k>>(n*keyBits)&(1<<keyBits-1)) - keyBias }
	return axis(2), axis(0), axis(1)
}

// locate returns the cube of a cell, and its number there.
func (d *design) locate(p voxel.Pos) (key, int) {
	s, mask := d.shift, 1<<d.shift-1
	return d.key(p.X>>s, p.Y>>s, p.Z>>s), (p.Y&mask)<<(2*s) | (p.Z&mask)<<s | p.X&mask
}

func (d *design) volume() int { return 1 << (3 * d.shift) }

func (d *design) cubesPerChunk() int { return chunk.Volume / d.volume() }

// corner returns the lowest cell of the n'th cube of a chunk.
func (d *design) corner(p chunk.Pos, n int) voxel.Pos {
	across := chunk.Size >> d.shift
	return p.Origin().Add(voxel.At(n%across<<d.shift, n/(across*across)<<d.shift, n/across%across<<d.shift))
}

// lines pairs each line along x in a cube's cells with the same line in its chunk's.
func (d *design) lines(corner voxel.Pos, ofCube, ofChunk []voxel.Cell, pair func(inCube, inChunk []voxel.Cell)) {
	width, start := 1<<d.shift, int(chunk.IndexOf(corner))
	for y := range width {
		for z := range width {
			pair(ofCube[(y*width+z)*width:][:width], ofChunk[start+(y*chunk.Size+z)*chunk.Size:][:width])
		}
	}
}
